// Branches and loops. Both branches of a `cond` are recorded, and the device gives the one that is
// not taken no workgroups. A loop keeps what it carries in the memory of its results.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>

#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail {

inline std::vector<glsl::place> places_of_operands(launch_context& work) {
  std::vector<glsl::place> operands;
  for (const value v : work.graph().operands(work.node()))
    operands.push_back(*work.scope().place_of(v));
  return operands;
}

inline std::vector<glsl::place> places_for_results(launch_context& work) {
  std::vector<glsl::place> results;
  for (const value v : work.graph().results(work.node()))
    results.push_back(work.place_for(v));
  return results;
}

inline void launch_cond(launch_context& work) {
  const auto& op = work.op<tensor::cond_op>();
  const std::vector<glsl::place> operands = places_of_operands(work);
  const std::vector<glsl::place> results = places_for_results(work);
  const auto inputs = std::span(operands).subspan(1);
  work.scope().branch(op.on_true.name, inputs, results, {operands[0], true});
  work.scope().branch(op.on_false.name, inputs, results, {operands[0], false});
}

/// A tensor of so many rows, and the GLSL for the number of one.
struct row_of_tensor {
  glsl::place whole;
  size_expr rows = 1;
  std::string_view number = "0";
};

inline void copy_row(launch_context& work, const row_of_tensor& from, const row_of_tensor& to,
                     const size_expr& count) {
  if (count == 0 || from.rows == 0 || to.rows == 0)
    return;
  kernel k(work, "copy_row");
  k.writer("write_y", to.whole, row_major({"row", "i"}, {to.rows, count}));
  k.reader("read_x", from.whole, row_major({"row", "i"}, {from.rows, count}));
  k.dispatch({"copy_row",
              {},
              message("\nvoid run(int i) { write_y(", to.number, ", i, read_x(", from.number,
                      ", i)); }\n")},
             count);
}

/// Where the functions of a loop find their inputs, and where its body leaves its outputs.
struct loop_memory {
  launch_context& work;
  std::size_t carried;
  std::vector<glsl::place> inputs = places_of_operands(work);
  std::vector<glsl::place> results = places_for_results(work);
  std::vector<glsl::place> outputs{};

  void start() {
    for (std::size_t i = 0; i < carried; ++i) {
      copy_row(work, {inputs[i]}, {results[i]}, results[i].count);
      inputs[i] = results[i];
      outputs.push_back(work.scratch(results[i].element, results[i].count));
    }
  }

  void run_body(const function_ref& body) const {
    work.scope().call(body.name, inputs, outputs);
    for (std::size_t i = 0; i < carried; ++i)
      copy_row(work, {outputs[i]}, {results[i]}, results[i].count);
  }
};

inline void launch_for_loop(launch_context& work) {
  const auto& op = work.op<tensor::for_loop_op>();
  loop_memory loop{work, static_cast<std::size_t>(op.carried)};
  loop.start();
  const std::vector<glsl::place> sequences = loop.inputs;
  const std::size_t end = loop.carried + op.sequences;
  const size_expr steps = work.operand_type(loop.carried).size(0);
  for (std::size_t i = loop.carried; i < end; ++i) {
    const tensor_type& x = work.operand_type(i);
    loop.inputs[i] = work.scratch(x.element, tensor::product(std::span(x.shape).subspan(1)));
  }
  for (const tensor_type& row : op.rows)
    loop.outputs.push_back(work.scratch(row.element, row.count()));
  work.repeat(steps, [&] {
    for (std::size_t i = loop.carried; i < end; ++i)
      copy_row(work, {sequences[i], steps, "iteration"}, {loop.inputs[i]}, loop.inputs[i].count);
    loop.run_body(op.body);
    for (std::size_t i = loop.carried; i < loop.results.size(); ++i)
      copy_row(work, {loop.outputs[i]}, {loop.results[i], steps, "iteration"},
               loop.outputs[i].count);
  });
}

/// The test runs before the loop and at the end of each round. The host reads its answer.
inline void launch_while_loop(launch_context& work) {
  const auto& op = work.op<tensor::while_loop_op>();
  loop_memory loop{work, static_cast<std::size_t>(op.carried)};
  loop.start();
  const auto run_test = [&] {
    const glsl::place answer = work.scratch(dtype::boolean, 1);
    work.scope().call(op.test.name, loop.inputs, {&answer, 1});
    kernel k(work, "answer");
    k.reader("read_test", answer, {});
    k.shader().uses_status = true;
    k.dispatch({"answer", {}, "\nvoid run(int id) { if (read_test()) STATUS.y = 1u; }\n"}, 1);
  };
  run_test();
  const std::uint32_t first = work.scope().method.next_dispatch();
  loop.run_body(op.body);
  run_test();
  work.scope().method.repeat_from(first, 1, true);
}

struct control_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<tensor::cond_op>(table, {fusion::control, nullptr, launch_cond});
    add_kernel<tensor::for_loop_op>(table, {fusion::control, nullptr, launch_for_loop});
    add_kernel<tensor::while_loop_op>(table, {fusion::control, nullptr, launch_while_loop});
  }
};

}
