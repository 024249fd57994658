// The operators that every domain has.
#pragma once
#include <graft/ir/operator.hpp>

namespace graft::inline v0 {

/// The operator of a function's input, which `graph::input` adds.
template <class Domain> struct input_op {
  static constexpr op_signature signature{.name = "input"};
  BOOST_HANA_DEFINE_STRUCT(input_op, (std::string, name), (typename Domain::type, type));
  typename Domain::type infer() const { return type; }
};

/// The operator of a function's output, which `graph::output` adds.
struct output_op {
  static constexpr op_signature signature{.name = "output", .operands = 1};
  BOOST_HANA_DEFINE_STRUCT(output_op, (std::string, name));
  void infer(const auto&) const {}
};

/// Stands for an operator that a reader does not know, so that all such can be reported at once,
/// or rewritten away by a rule. `attributes` is empty, or the text `{name=value, ...}`.
template <class Domain> struct opaque_op {
  using type = typename Domain::type;
  static constexpr op_signature signature{.name = "opaque", .variadic = true};
  BOOST_HANA_DEFINE_STRUCT(opaque_op, (std::string, name), (std::vector<type>, results),
                           (std::string, attributes));
  std::vector<type> infer(variadic<type>) const { return results; }
};

}
