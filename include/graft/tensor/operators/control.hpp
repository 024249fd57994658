// Branches, and what an export keeps of Python's checks and of training.
#pragma once
#include <graft/tensor/interfaces.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// The attribute of a function whose results go on to a caller.
inline constexpr std::string_view branch_attribute = "branch";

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

using control_operators = list<cond_op, assertion_op, dropout_op>;

namespace words::inline objects {
inline constexpr op<cond_op> cond;
inline constexpr op<assertion_op> assertion;
inline constexpr op<dropout_op> dropout;
} // namespace words::inline objects

}
