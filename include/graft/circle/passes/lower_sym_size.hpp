// Computes symbolic sizes from the shapes of the inputs, in int32.
#pragma once
#include <graft/circle/passes/lower_operators.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// A builder for `fold_size`. Every size is a vector of one element.
struct size_arithmetic {
  tensor_graph& g;

  static expr compute(builtin code, const std::vector<expr>& operands) {
    return make_builtin(code, {dtype::int32, {1}}, operands);
  }

  expr number(std::int64_t number) const { return make_axes(g, {number}); }
  static expr add(const expr& a, const expr& b) { return compute(builtin::add, {a, b}); }
  static expr subtract(const expr& a, const expr& b) { return compute(builtin::sub, {a, b}); }
  static expr multiply(const expr& a, const expr& b) { return compute(builtin::mul, {a, b}); }

  /// Every runtime has FLOOR_DIV and MINIMUM for int32, but not FLOOR_MOD and MAXIMUM.
  static expr apply(size_atom::kind what, const expr& a, const expr& b) {
    switch (what) {
    case size_atom::kind::floor_div:
      return compute(builtin::floor_div, {a, b});
    case size_atom::kind::mod:
      return subtract(a, multiply(b, compute(builtin::floor_div, {a, b})));
    case size_atom::kind::min:
      return compute(builtin::minimum, {a, b});
    default:
      return subtract(add(a, b), compute(builtin::minimum, {a, b}));
    }
  }

  expr extent(const expr& input, std::int64_t axis) const {
    const expr shape = make_builtin(builtin::shape, {dtype::int32, {input.rank()}}, {input},
                                    {option::out_type(code_of(dtype::int32))});
    return input.rank() == 1 ? shape
                             : compute(builtin::strided_slice,
                                       {shape, number(axis), number(axis + 1), number(1)});
  }

  /// From the first axis of an input whose size is `a·symbol + b`.
  expr symbol(const size_atom& wanted) const {
    for (const value v : g.inputs()) {
      const expr input(g, v);
      for (std::int64_t axis = 0; axis < input.rank(); ++axis) {
        const size_expr& size = input.size(axis);
        const size_atom* atom =
            size.terms().size() == 1 ? graft::detail::linear_atom(size.terms()[0]) : nullptr;
        if (atom == nullptr || atom->name != wanted.name)
          continue;
        const expr full = extent(input, axis);
        const expr multiple = size.constant() == 0 ? full : subtract(full, number(size.constant()));
        const std::int64_t factor = size.terms()[0].coefficient;
        return factor == 1 ? multiple : compute(builtin::floor_div, {multiple, number(factor)});
      }
    }
    fail("no input's shape determines the size ", wanted.name);
  }
};

inline expr computed_sizes(const sizes_op& op, const root_expr& y) {
  std::vector<expr> parts;
  for (auto size = op.sizes.begin(); size != op.sizes.end();) {
    const auto dynamic = std::find_if_not(size, op.sizes.end(), std::mem_fn(&size_expr::is_static));
    parts.push_back(dynamic == size ? fold_size(*size, size_arithmetic{y.graph()})
                                    : make_sizes(y.graph(), {size, dynamic}));
    size = dynamic == size ? size + 1 : dynamic;
  }
  return parts.size() == 1 ? parts[0] : make_builtin(builtin::concatenation, y.type(), parts);
}

} // namespace detail

namespace rules {

inline constexpr op<sizes_op> size_vector;

// sizes(2, n + 1) → CONCATENATION(2, ADD(SHAPE(x)[axis of n], 1))
inline constexpr rule compute_sizes{"compute-sizes", size_vector(), by<detail::computed_sizes>};

} // namespace rules

struct lower_sym_size : rewrite_pass<"lower-sym-size", rules::compute_sizes> {
  static constexpr std::string_view summary = "Computes symbolic sizes from SHAPE, in int32";
  using needs = list<lowered>;
};

}
