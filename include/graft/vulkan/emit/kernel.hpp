// Writes one dispatch: a family's GLSL, with constants and with functions that reach its tensors.
// Those functions hide dtypes, layouts, bindings and all the operators that are fused in.
#pragma once
#include <graft/vulkan/emit/job.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// An `int` parameter of a reader or a writer. An element's position is the sum of their walks.
struct counter {
  std::string name;
  glsl::walk over;
  /// Whether it counts fours of steps, so that the function reads or writes a vector. Beyond the
  /// walk's end a reader gives zeros and a writer does nothing. One counter at most does this.
  bool in_quads = false;
};

inline counter each(std::string name, const size_expr& extent, const size_expr& stride) {
  return {std::move(name), glsl::walk().then(extent, stride)};
}

inline counter in_quads(counter steps) {
  steps.in_quads = true;
  return steps;
}

/// The first counter varies slowest over a row-major tensor of these extents.
inline std::vector<counter> row_major(const std::vector<std::string>& names,
                                      const dimensions& extents) {
  const dimensions strides = glsl::strides_of(extents);
  std::vector<counter> counters;
  for (std::size_t i = 0; i < names.size(); ++i)
    counters.push_back(each(names[i], extents[i], strides[i]));
  return counters;
}

inline std::vector<counter> ending_in_quads(std::vector<counter> counters) {
  counters.back().in_quads = true;
  return counters;
}

class kernel {
public:
  /// An operand or a result of the launch's node, or memory of the launch's own.
  using tensor_ref = std::variant<value, glsl::place>;

  kernel(launch_context& work, std::string_view family)
      : work_(work), family_(family), shader_(work.target()), workgroup_(work.target().workgroup) {}

  glsl::shader& shader() { return shader_; }
  void set_workgroup(std::int64_t invocations) { workgroup_ = invocations; }
  /// For `gvk::dispatch::work`.
  void set_work(const size_expr& multiply_adds) { multiply_adds_ = multiply_adds; }

  /// Lets each `span` neighbours shuffle.
  void require_shuffles(std::int64_t span) {
    shader_.require("GL_KHR_shader_subgroup_shuffle");
    work_.scope().method.program().require(message(gvk::shuffle_span_feature, span));
  }

  void define(std::string_view name, const size_expr& size) {
    shader_.define(name, shader_.spell(size));
  }
  /// For a size that need not be a constant expression, so that more dispatches share the shader.
  void define_shareable(std::string_view name, const size_expr& size) {
    shader_.define(name, shader_.shareable(size));
  }
  void define_text(std::string_view name, std::string_view text) { shader_.define(name, text); }
  void include(const shaders::file& file) { shader_.include(file); }
  void define_flag(std::string_view name, bool set) { shader_.define(name, set ? "1" : "0"); }

  /// `SCALAR` and `VEC4` name the types of one element and of four.
  void define_types(dtype element) {
    shader_.define("SCALAR", glsl::type_name(element));
    shader_.define("VEC4", glsl::quad_name(element));
  }

  /// Defines `TYPE name(int counter, ...)`. Of a tensor that the kernel also writes, ask for the
  /// writer first.
  void reader(std::string_view name, const tensor_ref& from, const std::vector<counter>& counters) {
    element_code code(shader_, work_.scope());
    const dtype element = element_of(from);
    const value* v = std::get_if<value>(&from);
    std::string elements;
    const std::vector<glsl::windowed> positions = positions_of(code, counters);
    for (const auto& [inside, at] : positions) {
      const std::string x =
          v ? code.read(*v, at) : glsl::load(code, std::get<glsl::place>(from), at);
      elements += message(elements.empty() ? "" : ", ",
                          code.select(element, inside, x, glsl::literal(element, 0)));
    }
    const auto type = positions.size() == 1 ? glsl::type_name(element) : glsl::quad_name(element);
    code.statement(positions.size() == 1 ? "return " + elements
                                         : message("return ", type, '(', elements, ')'));
    shader_.append(
        message('\n', type, ' ', name, '(', parameters(counters), ") {\n", code.text(), "}\n"),
        name);
  }

  /// Defines `void name(int counter, ..., TYPE y)`, which rounds `y` to the tensor's dtype.
  void writer(std::string_view name, const tensor_ref& to, const std::vector<counter>& counters) {
    element_code code(shader_, work_.scope());
    const dtype element = element_of(to);
    const value* v = std::get_if<value>(&to);
    const glsl::place where = v ? work_.place_for(*v) : std::get<glsl::place>(to);
    const std::vector<glsl::windowed> positions = positions_of(code, counters);
    std::vector<glsl::assignment> elements;
    for (const auto& [inside, at] : positions) {
      std::string y = positions.size() == 1 ? "y" : message("y[", elements.size(), ']');
      y = code.let(element, glsl::narrowed(element, y));
      if (v) {
        code.assume(*v, y);
        y = code.read(work_.stored_for(*v), at);
      }
      elements.push_back({glsl::stored_position(code, where, at), y, inside});
    }
    glsl::store(code, where, elements);
    const auto type = positions.size() == 1 ? glsl::type_name(element) : glsl::quad_name(element);
    shader_.append(message("\nvoid ", name, '(', parameters(counters), counters.empty() ? "" : ", ",
                           type, " y) {\n", code.text(), "}\n"),
                   name);
  }

  /// `source` defines `void run(int id)`. No invocation loops more than `loop_steps` times in all.
  void dispatch(const shaders::file& source, const size_expr& invocations,
                const size_expr& loop_steps = 0) {
    if (invocations == 0)
      return;
    // Every device takes 65535 workgroups along an axis.
    const size_expr groups = ceil_div(invocations, workgroup_);
    const size_expr rows = max_size(ceil_div(groups, 65535), 1);
    gvk::dispatch made = finish(source, invocations, {ceil_div(groups, rows), rows, 1});
    made.loop_steps = loop_steps;
    made.work = multiply_adds_;
    if (made.loop_steps.range().low > most_loop_steps)
      fail("an invocation would loop ", loop_steps, " times, and some drivers stop at ",
           most_loop_steps);
    if (!work_.scope().tests.empty())
      made.indirect = {gate(made.groups).buffer};
    work_.scope().method.add(std::move(made));
  }

private:
  dtype element_of(const tensor_ref& ref) {
    const value* v = std::get_if<value>(&ref);
    const dtype element =
        v ? work_.graph().type_of(*v).element : std::get<glsl::place>(ref).element;
    shader_.library.add_type(element);
    return element;
  }

  static std::string parameters(const std::vector<counter>& counters) {
    std::string list;
    for (const counter& each : counters)
      list += message(list.empty() ? "const int " : ", const int ", each.name);
    return list;
  }

  /// One position, or four.
  static std::vector<glsl::windowed> positions_of(glsl::block& code,
                                                  const std::vector<counter>& counters) {
    glsl::index shared;
    const counter* quads = nullptr;
    for (const counter& each : counters)
      if (each.in_quads)
        quads = &each;
      else
        shared = shared + code.follow(glsl::index::of(each.name, each.over.count()), each.over);
    if (quads == nullptr)
      return {{"", shared}};
    const size_expr count = quads->over.count();
    std::vector<glsl::windowed> positions;
    for (std::int64_t part = 0; part < 4; ++part) {
      const auto step =
          code.window(glsl::index::of(quads->name, ceil_div(count, 4)) * 4 + part, 0, count);
      positions.push_back({step.inside, shared + code.follow(step.local, quads->over)});
    }
    return positions;
  }

  gvk::dispatch finish(const shaders::file& source, const size_expr& invocations,
                       dimensions groups) {
    method_builder& method = work_.scope().method;
    gvk::dispatch made;
    shader_.include(source);
    if (shader_.library.doubles)
      method.program().require(gvk::float64_feature);
    if (std::ranges::any_of(shader_.bindings(), &glsl::binding::halved)) {
      if (!work_.target().float16)
        fail("float16 activations need the native profile of a device with shaderFloat16 and "
             "storageBuffer16BitAccess");
      shader_.require("GL_EXT_shader_explicit_arithmetic_types_float16");
      method.program().require(gvk::float16_feature);
    }
    if (shader_.uses_status) {
      shader_.library.integers = true;
      shader_.bind_status(method.status());
      std::vector<std::string_view> causes{""};
      const std::vector<node_id>& nodes = work_.fused().nodes;
      for (auto n = nodes.rbegin(); n != nodes.rend(); ++n)
        if (const std::string_view cause = work_.scope().entry_of(*n).failure;
            std::ranges::count(causes, cause) == 0)
          made.failure += message(made.failure.empty() ? "" : ", or ", causes.emplace_back(cause));
    }
    made.label = work_.graph().where(work_.node());
    made.shader = method.program().shaders.add(family_, shader_.finish(workgroup_, invocations),
                                               shader_.bindings());
    for (const glsl::binding& bound : shader_.bindings())
      made.buffers.push_back(bound.buffer);
    made.parameters = shader_.parameters();
    made.groups = std::move(groups);
    return made;
  }

  /// Within a branch, the device itself writes the workgroup counts: zeros unless it is taken.
  glsl::place gate(const dimensions& groups) {
    kernel gate(work_, "gate");
    const glsl::place counts = work_.scratch(dtype::int32, 4);
    std::string taken;
    for (std::size_t i = 0; const auto& [test, wanted] : work_.scope().tests) {
      gate.reader(message("test", i), test, {});
      taken = glsl::both(taken, message(wanted ? "" : "!", "test", i++, "()"));
    }
    gate.define_text("TAKEN", message('(', taken, ')'));
    gate.define("GROUPS_X", groups[0]);
    gate.define("GROUPS_Y", groups[1]);
    gate.writer("write_counts", counts, {in_quads(each("quad", 4, 1))});
    work_.scope().method.add(gate.finish(shaders::gate, 1, {1, 1, 1}));
    return counts;
  }

  launch_context& work_;
  std::string_view family_;
  glsl::shader shader_;
  std::int64_t workgroup_;
  size_expr multiply_adds_;
};

}
