// Computes images that exceed a binding in slabs of channels. A concatenation stands for each such
// image, and goes once all its users read the slabs.
#pragma once
#include <graft/passes/detail/slabs.hpp>
#include <graft/vulkan/passes/rules.hpp>
#include <graft/vulkan/profile.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

/// At the largest sizes in range, but for the least batch: a caller can split a batch itself.
inline double most_bytes(const tensor::tensor_type& type) {
  double bytes = static_cast<double>(std::max<std::size_t>(size_of(type.element), 4));
  for (std::int64_t axis = 0; axis < type.rank(); ++axis) {
    const size_range range = type.size(axis).range();
    bytes *= static_cast<double>(axis == 0 ? std::max<std::int64_t>(range.low, 1) : range.high);
  }
  return bytes;
}

/// How many bindings it would fill.
inline double bindings_for(const tensor::expr& x, const profile& target) {
  const bool is_activation = x.is_present() && constant_of(x.graph(), x) == nullptr;
  return is_activation ? most_bytes(x.type()) / static_cast<double>(target.storage_bytes) : 0;
}

/// Their widths are a power of two, so that those of different images line up. Empty if one would
/// do.
inline std::vector<tensor::detail::slab> slabs_for(const tensor::expr& x, std::int64_t axis,
                                                   double bindings) {
  std::vector<tensor::detail::slab> all;
  const std::int64_t length = axis < x.rank() ? x.size(axis).known().value_or(0) : 0;
  if (bindings <= 1 || length < 2)
    return all;
  const auto fitting = static_cast<std::uint64_t>(static_cast<double>(length) / bindings);
  const auto width = static_cast<std::int64_t>(std::bit_floor(std::max<std::uint64_t>(fitting, 1)));
  for (std::int64_t first = 0; first < length; first += width)
    all.push_back({axis, first, std::min(width, length - first)});
  return all;
}

/// The batch if there are several images, and else the channels.
inline std::int64_t slab_axis(const tensor::expr& y) {
  return y.size(0).known().value_or(1) > 1 ? 0 : 1;
}

/// `y` as a concatenation of slabs. They are as narrow as it needs, and as the operands need that
/// are `cut` too.
inline tensor::rewrite_result
joined_slabs(const profile& target, const tensor::root_expr& y,
             const std::vector<tensor::expr>& cut,
             const std::function<tensor::expr(const tensor::detail::slab&)>& slab_of) {
  if (y.graph().result_count(y.id()) != 1 || y.rank() < 2)
    return decline("it gives no single image");
  double bindings = bindings_for(y, target);
  for (const tensor::expr& operand : cut)
    bindings = std::max(bindings, bindings_for(operand, target));
  std::vector<tensor::expr> parts;
  for (const tensor::detail::slab& part : slabs_for(y, slab_axis(y), bindings))
    if (!parts.emplace_back(slab_of(part)).is_present())
      return decline("a slab of its result does not follow from slabs of its operands");
  if (parts.empty())
    return decline("it fits a binding, or cannot be cut");
  return make_concat(parts, slab_axis(y));
}

} // namespace detail

namespace rules {

/// `Op` is the operator, for a `SlabOf` that takes it.
template <auto SlabOf, class... Op>
rewrite_result in_slabs(const profile& target, const Op&... op, const root_expr& y) {
  return vulkan::detail::joined_slabs(
      target, y, y.operands(),
      [&](const tensor::detail::slab& part) { return SlabOf(op..., y, part); });
}

/// Without groups, each slab of the output channels reads all of the input.
template <auto SlabOf, class Op>
rewrite_result in_output_channels(const profile& target, const Op& op, const root_expr& y) {
  if (vulkan::detail::slab_axis(y) != 1)
    return decline("its batch is cut instead");
  return vulkan::detail::joined_slabs(
      target, y, op.groups == 1 ? std::vector<expr>() : y.operands(),
      [&](const tensor::detail::slab& part) { return SlabOf(op, y, part); });
}

/// `WeightAxis` is the one that has the input channels.
template <class Op, std::int64_t WeightAxis>
rewrite_result sum_over_slabs(const profile& target, const Op& op, const root_expr& y,
                              const expr& input, const expr& weight, const expr& addend) {
  if (op.groups != 1)
    return decline("it has groups");
  expr total;
  for (const tensor::detail::slab& part :
       vulkan::detail::slabs_for(input, 1, vulkan::detail::bindings_for(input, target))) {
    const expr term = y.on(
        {part.of(input), part.along(WeightAxis).of(weight), total.is_present() ? expr() : addend});
    total = total.is_present() ? total + term : term;
  }
  return total.is_present() ? rewrite_result(total) : decline("its input fits a binding");
}

inline rewrite_result slab_of_parts(const profile& target, const slice_op& cut,
                                    const concat_op& joining, const expr& whole) {
  if (cut.axis != joining.axis || cut.step != 1 || !cut.start.is_static() ||
      !cut.length.is_static() || !whole.size(cut.axis).is_static() ||
      vulkan::detail::bindings_for(whole, target) <= 1)
    return decline("it is no fixed slab of an image that exceeds a binding");
  std::vector<expr> parts;
  std::int64_t first = cut.start.fixed();
  for (const value v : whole.graph().operands(whole.id())) {
    const expr part(whole.graph(), v);
    const std::int64_t length = part.size(cut.axis).fixed();
    const std::int64_t begin = std::max<std::int64_t>(first, 0);
    if (const std::int64_t end = std::min(first + cut.length.fixed(), length); begin < end)
      parts.push_back(part.slice(cut.axis, begin, end - begin));
    first -= length;
  }
  return parts.empty() ? expr() : make_concat(parts, cut.axis);
}

// concat(xs...)[a:b] → concat(the part of each that lies within)
inline constexpr rule read_slabs{"read-slabs", slice[outer](as(y, concat[inner](many(xs)))),
                                 by<slab_of_parts>(outer, inner, y)};

// f(x) → concat(f(x[:a]), f(x[a:])), with the slabs of x that each operator needs
inline constexpr rule elementwise_in_slabs{"elementwise-in-slabs",
                                           any_op<elementwise>(any, many(xs)),
                                           by<in_slabs<tensor::detail::elementwise_slab>>};
inline constexpr rule reshape_in_slabs{"reshape-in-slabs", reshape(any),
                                       by<in_slabs<tensor::detail::reshape_slab>>};
inline constexpr rule permute_in_slabs{"permute-in-slabs", permute(any),
                                       by<in_slabs<tensor::detail::permute_slab, permute_op>>};
inline constexpr rule reduce_in_slabs{"reduce-in-slabs", reduce(any),
                                      by<in_slabs<tensor::detail::reduce_slab, reduce_op>>};
inline constexpr rule pad_in_slabs{"pad-in-slabs", pad(any),
                                   by<in_slabs<tensor::detail::pad_slab, pad_op>>};
inline constexpr rule normalize_in_slabs{"normalize-in-slabs", batch_norm(many(xs, maybe(any))),
                                         by<in_slabs<tensor::detail::batch_norm_slab>>};
inline constexpr rule windows_in_slabs{"windows-in-slabs",
                                       any_op<interfaces::spatial>(any, many(xs, maybe(any))),
                                       by<in_slabs<tensor::detail::window_slab>>};
inline constexpr rule lines_in_slabs{"lines-in-slabs",
                                     any_op<interfaces::axes>(any, many(xs, maybe(any))),
                                     by<in_slabs<tensor::detail::slab_before_axis>>};

// conv(x, w) → concat(conv(x, w[:a]), conv(x, w[a:]))
inline constexpr rule filters_in_slabs{
    "filters-in-slabs", conv(any, any, maybe(any)),
    by<in_output_channels<tensor::detail::convolution_slab, conv_op>>};
inline constexpr rule transposed_filters_in_slabs{
    "transposed-filters-in-slabs", conv_transpose(any, any, maybe(any)),
    by<in_output_channels<tensor::detail::transposed_convolution_slab, conv_transpose_op>>};

// conv(x, w) → conv(x[:a], w[:a]) + conv(x[a:], w[a:])
inline constexpr rule convolve_slabs{"convolve-slabs", conv(any, any, maybe(any)),
                                     by<sum_over_slabs<conv_op, 1>>};
inline constexpr rule convolve_transposed_slabs{"convolve-transposed-slabs",
                                                conv_transpose(any, any, maybe(any)),
                                                by<sum_over_slabs<conv_transpose_op, 0>>};

} // namespace rules

struct split_large_activations
    : functional_rewrite<"split-large-activations", rules::read_slabs, rules::elementwise_in_slabs,
                         rules::reshape_in_slabs, rules::permute_in_slabs, rules::reduce_in_slabs,
                         rules::pad_in_slabs, rules::normalize_in_slabs, rules::filters_in_slabs,
                         rules::transposed_filters_in_slabs, rules::windows_in_slabs,
                         rules::lines_in_slabs, rules::convolve_slabs,
                         rules::convolve_transposed_slabs> {
  static constexpr std::string_view summary = "Computes images beyond one binding in slabs";

  /// The kernels of a convolution grow with the square of its slabs. So a function is left alone
  /// unless they bring it within reach.
  static bool run(tensor::tensor_graph& g, const context<tensor::domain>& c) {
    constexpr double most_slabs = 16;
    double bindings = 0;
    for (const auto layer : matches(
             g, any_op<tensor::interfaces::spatial>(captures::x, many(captures::xs, maybe(any)))))
      for (const value image : {layer[captures::x], value{layer.root(), 0}})
        bindings = std::max(bindings, detail::bindings_for({g, image}, c.options.get<profile>()));
    return bindings > 1 && bindings <= most_slabs && rewrite_pass::run(g, c);
  }
};

}
