// Complex tensors in real ones. A name of the archive stands for pairs, which have a last axis for
// the real and the imaginary part, as PyTorch's memory has. Formulas work on the two parts.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Two tensors of one type.
struct complex_expr {
  expr re;
  /// Absent for a real tensor.
  expr im{};

  bool is_real() const { return !im.is_present(); }
  const size_expr& size(std::int64_t axis) const { return re.size(axis); }
  /// With zeros for an absent imaginary part.
  complex_expr promoted() const { return {re, is_real() ? full_like(re, 0) : im}; }
  /// `linear` must take zeros to zeros.
  complex_expr each(const std::function<expr(expr)>& linear) const {
    return {linear(re), is_real() ? im : linear(im)};
  }
  complex_expr conjugate() const { return {re, is_real() ? im : -im}; }
};

inline expr first_operand(expr step) { return {step.graph(), step.graph().operand(step.id(), 0)}; }

inline bool ends_in_pairs(expr x) { return x.rank() > 0 && x.shape().back() == 2; }

inline std::int64_t pair_axis(expr pairs) {
  if (!ends_in_pairs(pairs))
    fail("complex numbers need a last axis of 2, which ", pairs.type(), " lacks");
  return pairs.rank() - 1;
}

/// One step that undoes itself, so that it can stand for PyTorch's lazily conjugated view.
inline expr conjugate_pairs(expr pairs) {
  return pairs * make_constant(pairs.graph(), array::of<double>({2}, {1, -1}).to(pairs.element()));
}

inline bool is_conjugation(expr step) {
  const tensor_graph& g = step.graph();
  const lazy_array* signs =
      g.is<mul_op>(step.id()) ? constant_of(g, g.operand(step.id(), 1)) : nullptr;
  return signs != nullptr && signs->shape() == int_list{2} && ends_in_pairs(first_operand(step)) &&
         signs->get().to_vector<double>() == std::vector<double>{1, -1};
}

/// Whether a step of a view conjugates or negates.
inline bool flips_signs(expr step) {
  return step.graph().is<neg_op>(step.id()) || is_conjugation(step);
}

/// Whether `resolve_conj` or `resolve_neg` copies the view that `steps` lead to.
inline bool resolves_signs(std::string_view name, tensor_graph& g, const values& steps) {
  bool conjugated = false;
  bool negated = false;
  for (const value step : steps) {
    conjugated ^= is_conjugation({g, step});
    negated ^= g.is<neg_op>(step);
    if (const auto* cut = g.get_if<slice_op>(step); cut && cut->axis == g.type_of(step).rank() - 1)
      negated ^= std::exchange(conjugated, false) && cut->start == 1;
  }
  return name == "resolve_conj" ? conjugated : negated;
}

/// Whether a step only picks or rearranges elements of its first operand, as idle dropout does.
inline bool only_moves(expr step) {
  const tensor_operation& op = step.graph().op(step.id());
  return op.is<reshape_op>() || op.is<expand_op>() || op.is<permute_op>() || op.is<slice_op>() ||
         op.is<take_op>() || op.is<dropout_op>();
}

/// Whether it also leaves each pair together.
inline bool moves_whole_pairs(expr step) {
  if (!only_moves(step) || !ends_in_pairs(step) || !ends_in_pairs(first_operand(step)))
    return false;
  const tensor_graph& g = step.graph();
  const std::int64_t last = first_operand(step).rank() - 1;
  if (const auto* order = g.get_if<permute_op>(step.id()))
    return order->axes.back() == last;
  if (const auto* cut = g.get_if<slice_op>(step.id()))
    return cut->axis != last;
  const auto* lookup = g.get_if<take_op>(step.id());
  return lookup == nullptr || lookup->axis != last;
}

/// Moves `x` as `step` moves its own operand. One of the two is pairs, and the other a part.
inline expr move_like(expr step, expr x) {
  tensor_graph& g = step.graph();
  const bool is_pairs = x.rank() > first_operand(step).rank();
  const std::int64_t rank = step.rank() + (is_pairs ? 1 : -1);
  if (const auto* order = g.get_if<permute_op>(step.id())) {
    int_list axes = order->axes;
    axes.resize(rank, rank - 1);
    return x.permute(axes);
  }
  dimensions shape = step.shape();
  shape.resize(rank, 2);
  if (g.is<reshape_op>(step.id()))
    return x.reshape(shape);
  if (g.is<expand_op>(step.id()))
    return x.expand(shape);
  return {g, g.add_like(step.id(), replaced(g.operands(step.id()), 0, x.id()))};
}

inline expr join_pairs(const complex_expr& z) {
  const std::int64_t last = z.re.rank();
  return make_concat({z.re.unsqueeze(last), z.promoted().im.unsqueeze(last)}, last);
}

/// Parts that were joined and then only moved are moved on their own, so a chain of complex
/// operators never interleaves them.
inline complex_expr split_pairs(expr pairs) {
  tensor_graph& g = pairs.graph();
  const std::int64_t axis = pair_axis(pairs);
  exprs steps;
  expr source = pairs;
  for (; moves_whole_pairs(source) || is_conjugation(source); source = first_operand(source))
    steps.push_back(source);
  const std::int64_t last = source.rank() - 1;
  if (!g.is<concat_op>(source.id()) || g.operand_count(source.id()) != 2 ||
      first_operand(source).size(last) != 1)
    return {pairs.at(axis, 0), pairs.at(axis, 1)};
  complex_expr z{first_operand(source).squeeze(last),
                 expr(g, g.operand(source.id(), 1)).squeeze(last)};
  for (; !steps.empty(); steps.pop_back())
    z = is_conjugation(steps.back()) ? z.conjugate()
                                     : z.each([&](expr x) { return move_like(steps.back(), x); });
  return z;
}

/// The parts of a tensor or a number, which may be real.
inline complex_expr complex_of(const operand& x, dtype element) {
  return x.is_complex ? split_pairs(x.as(element)) : complex_expr{x.as(element)};
}

/// Those of an argument, in the precision of the result.
inline complex_expr complex_of(call& c, call::key k) {
  return complex_of(c.any(k), opmath_type(c.result().element));
}

/// The first argument, which must be complex.
inline expr own_pairs(call& c) {
  if (!c.any(0).is_complex)
    fail("its first argument must be complex");
  return c.self();
}

}
