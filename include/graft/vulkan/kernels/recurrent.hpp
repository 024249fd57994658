// Recurrent layers: one dispatch a step, which the runtime repeats.
//
// The state has three planes of [batch, width]. A step reads `h` from plane 0 or 1 and writes it
// to the other. With a projection it always writes plane 1, which is then projected into plane 0.
// Plane 2 holds the cell state.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>
#include <graft/vulkan/ops/recurrent.hpp>

#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

class recurrence {
public:
  explicit recurrence(launch_context& work)
      : work_(work), op_(work.op<run_recurrent_op>()), steps_(work.result_type().size(0)),
        batch_(work.result_type().size(1)), hidden_(work.result_type().size(2)),
        units_(floor_div(work.operand_type(0).size(2), gate_count(op_.kind))),
        width_(4 * ceil_div(max_size(hidden_, units_), 4)),
        state_(work.scratch(tensor::accumulator_of(work.result_type().element),
                            3 * batch_ * width_)) {}

  void launch() {
    const bool has_cell = op_.kind == cell::lstm;
    copy_in(work_.operand(1), 0);
    if (has_cell)
      copy_in(work_.operand(4), 2);
    work_.repeat(steps_, [&] {
      step();
      if (projects())
        project();
    });
    copy_out(projects() ? 0 : floor_mod(steps_, 2), work_.result(1));
    if (has_cell)
      copy_out(2, work_.result(2));
  }

private:
  bool projects() const { return static_cast<bool>(work_.operand(5)); }
  std::vector<counter> planes() const {
    return row_major({"plane", "row", "i"}, {3, batch_, width_});
  }

  void copy(kernel& k, const size_expr& plane, const size_expr& columns,
            std::string_view statement) {
    k.define("PLANE", plane);
    k.define("COLUMNS", columns);
    k.define_text("COPY", statement);
    k.dispatch(shaders::copy_state, batch_ * columns);
  }

  void copy_in(value from, const size_expr& plane) {
    const dimensions& shape = work_.graph().type_of(from).shape;
    kernel k(work_, "first_state");
    k.reader("read_x", from, row_major({"row", "i"}, shape));
    k.writer("write_state", state_, planes());
    copy(k, plane, shape[1], "write_state(PLANE, row, i, read_x(row, i))");
  }

  void copy_out(const size_expr& plane, value to) {
    const dimensions& shape = work_.graph().type_of(to).shape;
    kernel k(work_, "last_state");
    k.reader("read_state", state_, planes());
    k.writer("write_y", to, row_major({"row", "i"}, shape));
    copy(k, plane, shape[1], "write_y(row, i, read_state(PLANE, row, i))");
  }

  /// Each invocation multiplies `inputs` of the state by `products` columns of `pack`.
  void multiply(kernel& k, value pack, const size_expr& inputs, const size_expr& units,
                std::int64_t products, const shaders::file& source) {
    const size_expr quads = ceil_div(inputs, 4);
    k.writer("write_state", state_, planes());
    k.reader("read_state", state_, planes());
    k.reader("read_quad", state_, {planes()[0], planes()[1], in_quads(each("quad", inputs, 1))});
    k.reader("read_w", pack,
             ending_in_quads(row_major({"block", "depth", "column", "quad"},
                                       {ceil_div(units * products, 4), quads, 4, 4})));
    k.define_types(state_.element);
    k.define_flag("REVERSE", op_.reverse);
    k.define("STEPS", steps_);
    k.define("VEC4S", quads);
    k.define("UNITS", units);
    k.define("PRODUCTS", products);
    k.include(shaders::state_product);
    k.dispatch(source, batch_ * units, quads);
  }

  void write_sequence(kernel& k) {
    k.writer("write_y", work_.result(),
             row_major({"time", "row", "unit"}, work_.result_type().shape));
  }

  void step() {
    const std::int64_t gates = gate_count(op_.kind);
    kernel k(work_, "cell");
    k.reader("read_gate", work_.operand(0),
             row_major({"time", "row", "gate", "unit"}, {steps_, batch_, gates, units_}));
    if (work_.operand(3))
      k.reader("read_bias", work_.operand(3), row_major({"gate", "unit"}, {gates, units_}));
    k.shader().define("BIAS", work_.operand(3) ? "read_bias(gate, unit)" : "0.0", "(gate, unit)");
    k.define_flag("PROJECTS", projects());
    k.define_flag("IS_RELU", op_.kind == cell::relu);
    if (!projects())
      write_sequence(k);
    k.shader().library.elementary = true;
    multiply(k, work_.operand(2), hidden_, units_, gates, shaders::cell);
  }

  void project() {
    kernel k(work_, "projection");
    write_sequence(k);
    multiply(k, work_.operand(5), units_, hidden_, 1, shaders::projection);
  }

  launch_context& work_;
  const run_recurrent_op& op_;
  size_expr steps_;
  size_expr batch_;
  size_expr hidden_;
  size_expr units_;
  size_expr width_;
  glsl::place state_;
};

struct recurrent_kernels {
  static void add_to(kernel_table& table) {
    const auto launch = [](launch_context& work) { recurrence(work).launch(); };
    add_kernel<run_recurrent_op>(table, {fusion::standalone, nullptr, launch});
  }
};

}
