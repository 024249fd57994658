// The word by which patterns name an operator.
#pragma once
#include <graft/match/capture.hpp>
#include <graft/match/detail/operands.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Op, class Capture, class... Operands> struct op_pattern : composite<Operands...> {
  using row = operand_row<Operands...>;
  using bindings = join<bound_if<Capture, Op>, typename composite<Operands...>::bindings>;
  static constexpr std::size_t commuting = row::commuting(Op::signature);

  static constexpr void describe(part* out) {
    op_pattern::describe_as({.word = Op::signature.name,
                             .role = part_role::node,
                             .capture = capture_name<Capture>(),
                             .op_id = op_id<Op>,
                             .commuting = commuting},
                            out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    if (!v || s.links[v].op_id != op_id<Op>)
      return s.reject(part, v, v ? "it is another operator" : "the operand is absent");
    return enter_node<Capture>(s, v, part) && row::match(g, s, v, commuting, part);
  }

  static value build(const auto& m) {
    const auto operands = row::build(m);
    if constexpr (std::is_void_v<Capture>) {
      static_assert(std::is_empty_v<Op>, "graft: this operator has attributes, so take them from "
                                         "a capture, as in shift[outer](x), or call m.make");
      return m.graph().add(Op{}, operands);
    } else {
      static_assert(std::is_same_v<decltype(m[Capture{}]), const Op&>,
                    "graft: this capture does not hold this operator");
      return m.graph().add_like(m.value_of(Capture{}), operands);
    }
  }
};

template <class Op, int Singles, int Spreads>
inline constexpr bool takes_operands =
    (Spreads > 0 || Singles >= int{Op::signature.operands}) &&
    (Op::signature.variadic || Singles <= int{Op::signature.operands + Op::signature.optional});

} // namespace detail

/// After `inline constexpr op<shift_op> shift`, `shift(x)` is a pattern, and `shift[outer](x)` also
/// captures the attributes. A commutative operator matches in every order.
template <operator_type Op, class Capture = void> struct op {
  template <fixed_string Name> constexpr op<Op, capture<Name>> operator[](capture<Name>) const {
    return {};
  }

  template <class... Operands> constexpr auto operator()(Operands...) const {
    using row = detail::operand_row<Operands...>;
    static_assert(detail::takes_operands<Op, row::singles, row::spreads>,
                  "graft: wrong operand count for this operator");
    return detail::op_pattern<Op, Capture, Operands...>{};
  }
};

}
