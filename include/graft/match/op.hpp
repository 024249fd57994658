// The word by which patterns name an operator.
#pragma once
#include <graft/ir/detail/op_info.hpp>
#include <graft/match/capture.hpp>
#include <graft/match/detail/operands.hpp>
#include <graft/match/with.hpp>

namespace graft::inline v0 {

namespace detail {

/// The operator has the name, but may be another type, or come from another shared library.
[[gnu::cold, gnu::noinline]] inline bool match_namesake(search& s, const part& at, stored_value v) {
  return require_one_type(s.links.op_types[s.links[v].op], at.op_type, at.word) &&
         match_node(s, at, v, at.commuting);
}

inline bool match_op(search& s, const part& at, stored_value v) {
  if (!v || s.links[v].op_id != at.op_id)
    return s.reject(at, v, v ? "it is another operator" : "the operand is absent");
  if (s.links.op_types[s.links[v].op] != at.op_type)
    return match_namesake(s, at, v);
  return match_node(s, at, v, at.commuting);
}

template <class Op, class Capture, class... Operands> struct op_pattern : composite<Operands...> {
  using bindings = join<bound_if<Capture, Op>, typename composite<Operands...>::bindings>;

  template <class Graph> static constexpr void describe(part* out) {
    op_pattern::template describe_as<Graph>({.word = Op::signature.name,
                                             .role = part_role::node,
                                             .matcher = match_op,
                                             .capture = name_of<Capture>,
                                             .op_id = op_id<Op>,
                                             .op_type = &key_of<Op>,
                                             .may_read = Op::signature.reads,
                                             .is_effect = !Op::signature.pure},
                                            out);
    out->commuting = commuting_operands(*out, Op::signature);
  }

  static value build(const auto& m) {
    const auto operands = build_operands<Operands...>(m);
    if constexpr (std::is_void_v<Capture>) {
      static_assert(std::is_empty_v<Op>, "graft: this operator has attributes, so take them from "
                                         "a capture, as in shift[outer](x), or give them by with");
      return m.graph().add(Op{}, operands);
    } else {
      static_assert(std::is_same_v<decltype(m[Capture{}]), const Op&>,
                    "graft: this capture does not hold this operator");
      return m.graph().add_like(m.value_of(Capture{}), operands);
    }
  }

  // For `with`.

  using op_type = Op;
  static constexpr std::size_t attributes_given = std::is_void_v<Capture> ? 0 : fields::capacity;

  static auto operands(const auto& m) { return build_operands<Operands...>(m); }

  static Op attributes([[maybe_unused]] const auto& m) {
    if constexpr (std::is_void_v<Capture>)
      return {};
    else
      return m[Capture{}];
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
  static constexpr bool is_operator_word = true;

  /// `compare.with<"is", test::less>` is the word for those whose attribute `is` has that value. In
  /// a replacement it sets the attribute.
  template <fixed_string Name, auto Value>
  static constexpr detail::word_with<op, detail::attribute_is<Name, Value>> with{};

  template <fixed_string Name> constexpr op<Op, capture<Name>> operator[](capture<Name>) const {
    return {};
  }

  template <class... Operands> constexpr auto operator()(Operands...) const {
    constexpr int spreads = (0 + ... + int{detail::spreading<Operands>});
    static_assert(detail::takes_operands<Op, int{sizeof...(Operands)} - spreads, spreads>,
                  "graft: wrong operand count for this operator");
    return detail::op_pattern<Op, Capture, Operands...>{};
  }
};

}
