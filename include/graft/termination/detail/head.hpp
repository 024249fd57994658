// What a pattern tells of the operation at one of its nodes.
#pragma once
#include <graft/ir/operator.hpp>
#include <graft/termination/detail/bounded.hpp>

namespace graft::inline v0::detail::ordering {

/// It may be any operator. A trait does not narrow that, since it can be attached at run time.
inline constexpr std::uint64_t unknown_op = 0;
/// All constants count as one operator: in a narrow type, `lit<256>` makes what `lit<0>` matches.
inline constexpr std::uint64_t constant_op = 1;

struct attribute_value {
  std::uint64_t name = 0;
  std::int64_t value = 0;

  /// Names the nodes of that operator which have this value.
  constexpr std::uint64_t key(std::uint64_t op) const {
    return hash_combine(hash_combine(op, name), static_cast<std::uint64_t>(value));
  }
};

struct head {
  std::uint64_t op = unknown_op;
  bool is_pure = false;
  /// How many operands it has, if that is fixed and they do not commute; otherwise 0.
  int ordered_operands = 0;
  bool has_attributes = false;
  bounded<attribute_value, 3> attributes = {};

  /// An attribute for which there is no room stays unknown.
  constexpr void set(const attribute_value& given) {
    for (int i = 0; i < attributes.size; ++i)
      if (attributes.items[i].name == given.name) {
        attributes.items[i] = given;
        return;
      }
    if (!attributes.is_full())
      attributes.add(given);
  }

  constexpr bool rules_out(const attribute_value& asked) const {
    for (const attribute_value& known : attributes)
      if (known.name == asked.name)
        return known.value != asked.value;
    return false;
  }
};

template <class Op> constexpr head head_of() {
  constexpr op_signature signature = Op::signature;
  if constexpr (requires { requires Op::traits::template contains<constant_like>; })
    return {constant_op};
  const bool is_ordered = !signature.commutative && !signature.variadic && signature.optional == 0;
  return {op_id<Op>, signature.pure, is_ordered ? static_cast<int>(signature.operands) : 0,
          !std::is_empty_v<Op>};
}

}
