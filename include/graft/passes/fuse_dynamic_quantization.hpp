// Recognises layers that quantise their input as they run, which is a runtime's dynamic-range
// kernel. The simulation goes, and the weights are marked `dynamic`.
#pragma once
#include <graft/passes/detail/dynamic_range.hpp>
#include <graft/passes/detail/quantized_weights.hpp>

namespace graft::inline v0::tensor {
namespace detail {

inline expr as_dynamic(tensor_graph& g, quantized_weights weights) {
  weights.dynamic = true;
  return make_weights(g, weights);
}

inline rewrite_result skip_simulation(const root_expr& y, const expr& x, const expr& w) {
  const expr source = dynamic_range::unrounded(x);
  if (!source.is_present() || source.type().count() != x.type().count())
    return decline("the input is not rounded to 7 or 8 bits over its own range");
  const expr input = source.reshape(x.shape()).cast(x.element());
  return y.on({input, as_dynamic(y.graph(), weights_of(w)), y.operand(2)});
}

/// Dynamically quantized rows times int8 weights, summed in int32.
struct integer_product {
  dynamic_range::grid rows;
  /// [outputs, inputs]
  lazy_array weights;

  /// Whether `v` is a constant that holds `factor` times the sum of each output's weights.
  bool has_sums_in(const expr& v, std::int64_t factor) const {
    const std::int64_t outputs = weights.shape()[0];
    const bool is_row = v.rank() > 0 && v.shape().back() == outputs && v.type().count() == outputs;
    const auto given = is_row ? folded(v.graph(), v, 6) : std::nullopt;
    const auto sums = [&](const expr& all) {
      return all.cast(dtype::int32).reduce(reduction::sum, {1}) * factor;
    };
    return given &&
           given->get().to_vector<double>() == moved_codes(weights, sums).get().to_vector<double>();
  }

  /// In the place of `y`, which is the product on the scale of the rows.
  expr as_layer(const expr& y) const {
    const size_expr inputs = weights.shape()[1];
    const expr source = dynamic_range::bare(rows.source).cast(dtype::float32);
    const expr x = source.reshape(replaced(y.shape(), y.rank() - 1, inputs));
    return x.apply(linear_op{}, as_dynamic(y.graph(), quantized_weights::unscaled(weights)))
        .cast(y.element());
  }
};

/// `v` is the product in floats. For x86, torchao adds 128 to the rows and takes it off the sums.
inline std::optional<integer_product> integer_product_in(const expr& v) {
  using namespace dynamic_range;
  const expr sums = within(v, cast(x));
  if (!sums.is_present() || sums.element() != dtype::int32)
    return std::nullopt;
  const auto [product, excess] = split(sums, sub(x, y)).value_or(operand_pair{sums, {}});
  const auto m = match_at(v.graph(), bare(product), matmul[outer](x, cast(constant(y))));
  if (!m || (*m)[outer].transpose_a || (*m)[outer].transpose_b || m->type(y).rank() != 2 ||
      m->type(y).element != dtype::int8 || m->type(y).size(1) != v.shape().back())
    return std::nullopt;
  expr codes(v.graph(), (*m)[x]);
  if (excess.is_present()) {
    const auto raised = match_at(v.graph(), bare_integers(codes), add(x, rules::number<"128">));
    if (!raised || raised->type(x).element != dtype::int32)
      return std::nullopt;
    codes = expr(v.graph(), (*raised)[x]);
  }
  const auto rows = grid_of(codes);
  if (!rows || rows->low < -128 || rows->high > 127)
    return std::nullopt;
  const integer_product found{*rows, moved_codes(*constant_of(v.graph(), (*m)[y]),
                                                 [](const expr& w) { return w.transpose(0, 1); })};
  return !excess.is_present() || found.has_sums_in(excess, 128) ? std::optional(found)
                                                                : std::nullopt;
}

/// `v` is the product times the scale of its rows.
inline std::optional<integer_product> scaled_product_in(const expr& v) {
  for (const auto& [sums, scale] : dynamic_range::either_order(v, mul))
    if (const auto found = integer_product_in(sums);
        found && dynamic_range::is_same(found->rows.scale, scale) &&
        dynamic_range::is_per_row(scale, v) && sums.type().count() == v.type().count())
      return found;
  return std::nullopt;
}

inline rewrite_result symmetric_product(const root_expr& y) {
  const auto found = scaled_product_in(y);
  if (!found || !dynamic_range::reads_back(found->rows, found->rows.scale, {}))
    return decline("it is no product of weights with symmetrically quantized rows");
  return found->as_layer(y);
}

inline rewrite_result asymmetric_product(const root_expr& y, const expr& product,
                                         const expr& correction) {
  using namespace dynamic_range;
  if (const auto found = scaled_product_in(product); found && product.shape() == y.shape())
    for (const auto& [offsets, sums] : either_order(correction, mul))
      for (const auto& [zero_point, scale] : either_order(offsets, mul))
        if (reads_back(found->rows, scale, zero_point) && is_per_row(offsets, y) &&
            found->has_sums_in(sums, 1))
          return found->as_layer(y);
  return decline("it is no product of weights with asymmetrically quantized rows");
}

/// A runtime may then read both from one packed table.
inline rewrite_result share_dynamic_table(const root_expr& y, const expr& table, const expr& ids) {
  tensor_graph& g = y.graph();
  const values operands = g.operands(table.id());
  if (const quantized_weights weights = weights_of(table); !weights.dynamic)
    for (const node_id user : g.users(operands[0]))
      if (match_at(g, {user, 0}, rules::stored_weights))
        if (const quantized_weights other = weights_of({g, {user, 0}});
            other.dynamic && other.block == weights.block &&
            same_contents(other.scales, weights.scales) &&
            same_contents(other.zero_points, weights.zero_points))
          return y.on({as_dynamic(g, other), ids});
  return decline("no dynamic layer has the same weights");
}

} // namespace detail

namespace rules {

inline constexpr auto quantized_layer =
    one_of(linear(any, float32_weights, maybe(any)), conv(any, float32_weights, maybe(any)));

// layer(dequantize(quantize(x over its own range)), dequantize(w)) → layer(x,
// dequantize(w){dynamic})
inline constexpr rule dynamic_layer{"dynamic-layer", quantized_layer, by<detail::skip_simulation>};

// float(q @ w)·s → linear(x, dequantize(wᵀ){dynamic}), where q is x in steps of s
inline constexpr rule dynamic_product{"dynamic-product",
                                      mul(one_of(cast(any), reshape(cast(any))), any),
                                      by<detail::symmetric_product>};

// float(q @ w)·s - z·s·sum(w) → the same, where q has the zero point z
inline constexpr rule dynamic_offset_product{"dynamic-offset-product", sub(mul(any, any), any),
                                             by<detail::asymmetric_product>};

// take(dequantize(w), i) → take(dequantize(w){dynamic}, i), if a layer has it so
inline constexpr rule dynamic_tied_table{"dynamic-tied-table", take(float32_weights, any),
                                         by<detail::share_dynamic_table>};

} // namespace rules

struct fuse_dynamic_quantization
    : functional_rewrite<"fuse-dynamic-quantization", rules::dynamic_layer, rules::dynamic_product,
                         rules::dynamic_offset_product, rules::dynamic_tied_table> {
  static constexpr std::string_view summary =
      "Leaves the run-time quantization of a layer's input to the runtime's kernel";
};

}
