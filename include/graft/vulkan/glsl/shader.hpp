// The text of one compute shader, with the buffers and the sizes that a dispatch gives it.
#pragma once
#include <graft/vulkan/glsl/index.hpp>
#include <graft/vulkan/glsl/library.hpp>
#include <graft/vulkan/glsl/place.hpp>
#include <graft/vulkan/glsl/scalars.hpp>
#include <graft/vulkan/glsl/source.hpp>
#include <graft/vulkan/profile.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

struct binding {
  std::uint32_t buffer = 0;
  gvk::binding_kind kind = gvk::binding_kind::read;
};

/// Names in the text depend only on the order of calls, so equal kernels get equal text.
class shader {
public:
  explicit shader(const profile& target) : profile_(target) {}

  const std::vector<binding>& bindings() const { return bindings_; }
  const std::vector<size_expr>& parameters() const { return parameters_; }

  /// The number of the binding. `quadN(i)` and `wordN(i)` read it, and `tensorN[i]` writes it.
  std::size_t bind(const place& tensor, bool writes) {
    if (tensor.bytes().range().low > profile_.storage_bytes)
      fail("a tensor of ", tensor.bytes(), " bytes exceeds the ", profile_.storage_bytes,
           " that the ", profile_.name, " profile can bind");
    using enum gvk::binding_kind;
    const auto same = [&](const binding& bound) { return bound.buffer == tensor.buffer; };
    const std::size_t at =
        std::find_if(bindings_.begin(), bindings_.end(), same) - bindings_.begin();
    if (at == bindings_.size())
      bindings_.push_back(
          {tensor.buffer, profile_.reads_as_texels(tensor.bytes()) ? texels : read});
    if (writes)
      bindings_[at].kind = write;
    return at;
  }

  /// An `int` expression that needs no parentheses. What is not static is a push constant.
  std::string spell(const size_expr& size) { return spelt(size, false); }

  /// Like `spell`, but never a constant expression: where dispatches differ in such sizes alone,
  /// they share a shader and push them. Do not divide by one in an inner loop.
  std::string loose(const size_expr& size) { return spelt(size, true); }

  std::string spell(const index& at) {
    if (at.terms.empty())
      return spell(at.offset);
    std::string sum;
    for (const index::term& term : at.terms)
      sum += message(sum.empty() ? "" : " + ", term.variable,
                     term.factor == 1 ? "" : " * " + loose(term.factor));
    return at.offset == 0 ? sum : message(sum, " + ", loose(at.offset));
  }

  /// A push constant. The runtime checks that it fits an `int`.
  std::string parameter(const size_expr& size) {
    const std::size_t at =
        std::find(parameters_.begin(), parameters_.end(), size) - parameters_.begin();
    if (at == most_parameters)
      fail("a shader would need more than ", at, " dynamic sizes");
    if (at == parameters_.size())
      parameters_.push_back(size);
    return message("size", at);
  }

  void define(std::string_view name, std::string_view text) {
    defines_ += message("#define ", name, ' ', text, '\n');
  }

  void require(std::string_view extension) {
    extensions_ += message("#extension ", extension, " : require\n");
  }

  void append(std::string_view code) { body_ += code; }

  /// Shaders that differ in this cannot be shared.
  outline outline_so_far() const { return source({}, parameters_.size(), defines_ + body_).form; }

  /// Whether the text so far can report a failure, or asks whether there was one.
  bool uses_status() const {
    const std::string code = defines_ + body_;
    const linkage linked = link(code);
    return linked.called.contains("report_failure") || linked.called.contains("has_failed");
  }

  void bind_status(const place& status) {
    status_ = fill_in(status_source, {message("tensor", bind(status, true), "[0]")});
  }

  /// The whole shader. It calls `run(int)`, which the appended text defines, once an invocation.
  source text(std::int64_t workgroup, const size_expr& invocations) {
    check_bindings();
    define("WORKGROUP", message(workgroup));
    define("INVOCATIONS", loose(invocations));
    std::string tensors;
    for (std::size_t i = 0; i < bindings_.size(); ++i)
      tensors += fill_in(declarations[std::size_t(bindings_[i].kind)], {message(i)});
    const std::string code = message(defines_, body_, main_source);
    return {message("#version 450\n#extension GL_EXT_control_flow_attributes : require\n",
                    extensions_, "layout(local_size_x = ", workgroup, ") in;\n\n"),
            parameters_.size(),
            message(tensors, unroll_source, status_, link(code).functions, code)};
  }

private:
  static constexpr std::array<std::string_view, 3> declarations{
      R"glsl(
layout(binding = $0) readonly buffer Tensor$0 { uvec4 tensor$0[]; };
#define quad$0(i) tensor$0[i]
#define word$0(i, part) tensor$0[i][part]
)glsl",
      R"glsl(
layout(binding = $0) buffer Tensor$0 { uvec4 tensor$0[]; };
#define word$0(i, part) tensor$0[i][part]
)glsl",
      R"glsl(
layout(binding = $0) uniform usamplerBuffer tensor$0;
#define quad$0(i) texelFetch(tensor$0, i)
#define word$0(i, part) quad$0(i)[part]
)glsl"};

  static constexpr std::string_view unroll_source = R"glsl(
#define UNROLL(i, n) [[unroll]] for (int i = 0; i < (n); ++i)

)glsl";

  static constexpr std::string_view status_source = R"glsl(bool has_failed() { return $0.x != 0u; }

void report_failure(uvec2 culprit) {
  if (atomicCompSwap($0.x, 0u, dispatch) == 0u) $0.zw = culprit;
}

)glsl";

  static constexpr std::string_view main_source = R"glsl(
void main() {
  uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  int id = int(group) * WORKGROUP + int(gl_LocalInvocationID.x);
  if (id < INVOCATIONS) run(id);
}
)glsl";

  std::string spelt(const size_expr& size, bool is_loose) {
    const auto number = [&](std::int64_t fixed) {
      if (!std::in_range<std::int32_t>(fixed))
        fail("the size ", size, " is beyond 32 bits");
      return is_loose ? message(loose_mark, fixed, ')') : integer_literal(dtype::int32, fixed);
    };
    if (size.is_static())
      return number(size.constant());
    std::string sum;
    for (const size_term& term : size.terms()) {
      std::string product = term.coefficient == 1 ? "" : number(term.coefficient);
      for (const auto& atom : term.factors)
        product += message(product.empty() ? "" : " * ", parameter({0, {size_term{1, {atom}}}}));
      sum += message(sum.empty() ? "" : " + ", product);
    }
    sum += size.constant() == 0 ? "" : " + " + number(size.constant());
    return size.atom() != nullptr ? sum : message('(', sum, ')');
  }

  void check_bindings() const {
    const auto texels = std::ranges::count(bindings_, gvk::binding_kind::texels, &binding::kind);
    const auto storage = std::ssize(bindings_) - texels;
    if (texels > profile_.texel_bindings || storage > profile_.storage_bindings)
      fail("its kernel needs ", storage, " storage and ", texels,
           " texel buffers, which is more than the ", profile_.name, " profile has");
  }

  const profile& profile_;
  std::vector<binding> bindings_;
  std::vector<size_expr> parameters_;
  std::string extensions_;
  std::string defines_;
  std::string status_;
  std::string body_;
};

}
