// Branches, loops, and what an export keeps of Python's checks and of training.
#pragma once
#include <graft/tensor/layer_interfaces.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// The attribute of a function whose results go on to a caller.
inline constexpr std::string_view branch_attribute = "branch";

/// A loop of at most so many steps is unrolled.
inline constexpr std::int64_t longest_unrolled = 8;

inline bool is_short(const size_expr& steps) {
  return steps.is_static() && steps.fixed() <= longest_unrolled;
}

} // namespace detail

/// Calls one of two functions with the other operands. Neither may set state, and both see the
/// caller's size symbols.
struct cond_op {
  static constexpr op_signature signature{
      .name = "cond", .operands = 1, .variadic = true, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(cond_op, (function_ref, on_true), (function_ref, on_false),
                           (std::vector<tensor_type>, results));

  std::vector<tensor_type> infer(const tensor_type& test, variadic<tensor_type>) const {
    check_type(&test, {dtype::boolean, {}}, "the test");
    return results;
  }
  std::vector<array> evaluate(tensor_evaluation& run, const array& test,
                              variadic<array> arguments) const {
    return run.call(test.item<std::int64_t>() != 0 ? on_true : on_false,
                    {arguments.begin(), arguments.end()});
  }
};

/// Calls `body` for as long as `test` gives true. Both take all the operands. `body` gives the next
/// values of the first `carried`, and their last values are the results. The functions are bound by
/// the rules for those of a `cond`.
struct while_loop_op {
  static constexpr op_signature signature{.name = "while_loop", .variadic = true, .pure = true};
  using traits = list<detail::looping>;
  BOOST_HANA_DEFINE_STRUCT(while_loop_op, (function_ref, test), (function_ref, body),
                           (std::int64_t, carried));

  std::vector<tensor_type> infer(variadic<tensor_type> operands) const {
    if (carried < 1 || carried > std::ssize(operands))
      fail("it cannot carry ", carried, " of its ", operands.size(), " operands");
    return {operands.begin(), operands.begin() + carried};
  }
  std::vector<array> evaluate(tensor_evaluation& run, variadic<array> operands) const {
    std::vector<array> arguments(operands.begin(), operands.end());
    while (run.call(test, arguments).at(0).item<std::int64_t>() != 0) {
      const std::vector<array> made = run.call(body, arguments);
      for (std::int64_t i = 0; i < carried; ++i)
        arguments[i] = made.at(i);
    }
    return {arguments.begin(), arguments.begin() + carried};
  }
  std::int64_t implement(detail::looping) const { return carried; }
};

/// Calls `body` once for each position along axis 0 of the `sequences` operands that follow the
/// first `carried`. It takes all the operands, but of a sequence only that row. It gives the next
/// carried values, and then the `rows`. The results are the last of those, and each of these
/// stacked.
struct for_loop_op {
  static constexpr op_signature signature{.name = "for_loop", .variadic = true, .pure = true};
  using traits = list<detail::looping>;
  BOOST_HANA_DEFINE_STRUCT(for_loop_op, (function_ref, body), (std::int64_t, carried),
                           (std::int64_t, sequences), (std::vector<tensor_type>, rows));

  std::vector<tensor_type> infer(variadic<tensor_type> operands) const {
    if (carried < 0 || sequences < 1 || sequences > std::ssize(operands) - carried)
      fail("its ", operands.size(), " operands cannot be ", carried, " carried values and ",
           sequences, " sequences");
    if (carried == 0 && rows.empty())
      fail("it has no result");
    for (std::int64_t i = carried; i < carried + sequences; ++i) {
      const tensor_type& x = operands[i];
      check_least_rank(x, 1, "a sequence");
      check_type(&x, x.with(replaced(x.shape, 0, operands[carried].size(0))), "a sequence");
    }
    std::vector<tensor_type> results(operands.begin(), operands.begin() + carried);
    for (const tensor_type& row : rows)
      results.push_back(row.with(spliced(row.shape, 0, 0, {operands[carried].size(0)})));
    return results;
  }
  std::vector<array> evaluate(tensor_evaluation& run, variadic<array> operands) const {
    const std::int64_t steps = operands[carried].size(0);
    for (std::int64_t i = carried; i < carried + sequences; ++i)
      if (operands[i].size(0) != steps)
        fail("its sequences have the lengths ", steps, " and ", operands[i].size(0));
    std::vector<array> arguments(operands.begin(), operands.end());
    std::vector<array> results(operands.begin(), operands.begin() + carried);
    for (std::size_t i = results.size(); i < run.result_count(); ++i)
      results.emplace_back(run.result_type(i).element, actual(run, run.result_type(i).shape));
    for (std::int64_t step = 0; step < steps; ++step) {
      for (std::int64_t i = carried; i < carried + sequences; ++i)
        arguments[i] = operands[i].at(0, step);
      const std::vector<array> made = run.call(body, arguments);
      for (std::int64_t i = 0; i < carried; ++i)
        arguments[i] = results[i] = made.at(i);
      for (std::int64_t i = carried; i < std::ssize(results); ++i)
        results[i].at(0, step).assign(made.at(i));
    }
    return results;
  }
  std::int64_t implement(detail::looping) const { return carried + sequences; }
};

/// Stops the run unless every element is true.
struct assertion_op {
  static constexpr op_signature signature{.name = "assertion", .operands = 1};
  BOOST_HANA_DEFINE_STRUCT(assertion_op, (std::string, text));

  static void infer(const tensor_type& test) { check_element(test, dtype::boolean, "the test"); }
  void evaluate(const array& test) const {
    const auto answers = test.to_vector<std::uint8_t>();
    if (std::find(answers.begin(), answers.end(), 0) != answers.end())
      fail("the model's check failed: ", text);
  }
};

/// The identity when it is off. One that is on cannot be evaluated or compiled.
struct dropout_op {
  static constexpr op_signature signature{.name = "dropout", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(dropout_op, (double, rate), (bool, training));

  bool is_active() const { return training && rate != 0; }

  static tensor_type infer(const tensor_type& x) { return x; }
  array evaluate(const array& x) const {
    if (is_active())
      fail("the dropout is active; call eval() on the model before exporting it");
    return x;
  }
};

/// This header's operators, for a `registry`.
using control_operators = list<cond_op, while_loop_op, for_loop_op, assertion_op, dropout_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<cond_op> cond;
inline constexpr op<while_loop_op> while_loop;
inline constexpr op<for_loop_op> for_loop;
inline constexpr op<assertion_op> assertion;
inline constexpr op<dropout_op> dropout;
/// @}
} // namespace words::inline objects

}
