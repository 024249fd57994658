// Matrix products, and the layers that are made of them.
#pragma once
#include <graft/tensor/kernels/gemm.hpp>
#include <graft/tensor/kernels/lines.hpp>
#include <graft/tensor/layer_interfaces.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline array transposed(const array& x) { return x.moved(x.rank() - 1, x.rank() - 2); }

} // namespace detail

/// [..., m, k] times [..., k, n]. The leading axes broadcast. A flag swaps an operand's last two.
struct matmul_op {
  static constexpr op_signature signature{.name = "matmul", .operands = 2, .pure = true};
  using traits = list<interfaces::precision, interfaces::neutral, detail::weighted>;
  BOOST_HANA_DEFINE_STRUCT(matmul_op, (bool, transpose_a), (bool, transpose_b));

  tensor_type infer(const tensor_type& a, const tensor_type& b) const {
    check_least_rank(a, 2, "the first operand");
    check_least_rank(b, 2, "the second operand");
    check_element(b, a.element, "the second operand");
    const auto rows = [](const tensor_type& x, bool swapped) {
      return x.shape.end()[swapped ? -1 : -2];
    };
    common_size(rows(a, !transpose_a), rows(b, transpose_b), "the inner sizes");
    dimensions shape =
        broadcast_shapes(spliced(a.shape, a.rank() - 2, 2), spliced(b.shape, b.rank() - 2, 2));
    shape.insert(shape.end(), {rows(a, transpose_a), rows(b, !transpose_b)});
    return a.with(shape);
  }
  array evaluate(const array& a, const array& b) const {
    return detail::matrix_product(transpose_a ? detail::transposed(a) : a,
                                  transpose_b ? detail::transposed(b) : b)
        .to(a.element());
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
  static std::optional<array> implement(interfaces::neutral, std::size_t, dtype element) {
    return array::scalar(element, 0);
  }
  detail::weight_use implement(detail::weighted, std::size_t operand, std::int64_t rank) const {
    const bool sums_last = operand == 0 ? !transpose_a : transpose_b;
    return {detail::weight_role::filter,
            spliced(axis_range(0, rank), rank - (sums_last ? 1 : 2), 1)};
  }
};

/// `x` [..., in] times the transpose of `weight` [out, in], plus `bias` [out].
struct linear_op {
  static constexpr op_signature signature{
      .name = "linear", .operands = 2, .optional = 1, .pure = true};
  using traits =
      list<interfaces::axes, interfaces::precision, interfaces::neutral, detail::weighted>;

  static tensor_type infer(const tensor_type& x, const tensor_type& weight,
                           const tensor_type* bias) {
    check_least_rank(x, 1);
    check_type(&weight, x.with({weight.size(0), x.shape.back()}), "the weight");
    check_type(bias, x.with(dimensions{weight.size(0)}), "the bias");
    return x.with(replaced(x.shape, x.rank() - 1, weight.size(0)));
  }
  static array evaluate(const array& x, const array& weight, const array* bias) {
    return detail::affine_map(x, weight, bias).to(x.element());
  }
  static interfaces::axis_roles implement(interfaces::axes, const tensor_type& x) {
    return {x.rank() - 1};
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::weighted; }
  static std::optional<array> implement(interfaces::neutral, std::size_t operand, dtype element) {
    return operand < 2 ? std::optional(array::scalar(element, 0)) : std::nullopt;
  }
  static detail::weight_use implement(detail::weighted, std::size_t operand, std::int64_t) {
    return {operand == 1 ? detail::weight_role::matrix : detail::weight_role::other};
  }
};

/// softmax(scale * query [..., L, E] times key [..., S, E] + mask) times `content` [..., S, V].
/// Consecutive query heads, along axis -3, may share a key head. A boolean mask hides where it is
/// false, `causal` hides the keys after a query's position, and a query that sees nothing gives 0.
struct attention_op {
  static constexpr op_signature signature{
      .name = "attention", .operands = 3, .optional = 1, .pure = true};
  using traits = list<interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(attention_op, (double, scale), (bool, causal));

  static tensor_type infer(const tensor_type& query, const tensor_type& key,
                           const tensor_type& content, const tensor_type* mask) {
    const std::int64_t last = query.rank() - 1;
    check_floating(query, "the query");
    check_least_rank(query, 2, "the query");
    check_rank(key, query.rank(), "the key");
    dimensions keys = replaced(query.shape, last - 1, key.size(last - 1));
    if (last >= 2 && key.size(last - 2) != 0 && floor_mod(keys[last - 2], key.size(last - 2)) == 0)
      keys[last - 2] = key.size(last - 2);
    check_type(&key, query.with(keys), "the key");
    check_type(&content, query.with(replaced(keys, last, content.size(last))), "the value");
    if (mask != nullptr) {
      if (mask->element != dtype::boolean)
        check_floating(*mask, "a mask that is not bool");
      check_expandable(mask->shape, replaced(query.shape, last, key.size(last - 1)));
    }
    return query.with(replaced(query.shape, last, content.size(last)));
  }

  array evaluate(const array& query, const array& key, const array& content,
                 const array* mask) const {
    array scores = detail::matrix_product(query, detail::transposed(per_head(key, query))) * scale;
    const array hidden = identity_of(reduction::max, scores.element());
    if (mask != nullptr && mask->element() == dtype::boolean)
      scores = chosen(compute(unary::logical_not, *mask), hidden, scores);
    else if (mask != nullptr)
      scores = scores + mask->to(scores.element());
    if (causal) {
      const array queries = array::iota({scores.shape().end()[-2], 1});
      scores = chosen(compute(comparison::less, queries, array::iota({scores.shape().back()})),
                      hidden, scores);
    }
    const array weights = detail::softmax_of(scores, scores.rank() - 1, true);
    return detail::matrix_product(weights, per_head(content, query)).to(query.element());
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }

private:
  /// Repeats each of `shared`'s heads for the queries that use it.
  static array per_head(const array& shared, const array& query) {
    const std::int64_t axis = query.rank() - 3;
    if (axis < 0 || shared.size(axis) == query.size(axis))
      return shared;
    const int_list grouped =
        spliced(shared.shape(), axis + 1, 0, {floor_quotient(query.size(axis), shared.size(axis))});
    return shared.reshaped(replaced(grouped, axis + 1, 1))
        .expanded(grouped)
        .reshaped(replaced(shared.shape(), axis, query.size(axis)));
  }
};

/// This header's operators, for a `registry`.
using product_operators = list<matmul_op, linear_op, attention_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<matmul_op> matmul;
inline constexpr op<linear_op> linear;
inline constexpr op<attention_op> attention;
/// @}
} // namespace words::inline objects

}
