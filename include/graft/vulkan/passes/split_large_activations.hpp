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

} // namespace detail

namespace rules {

inline rewrite_result in_slabs(const profile& target, const root_expr& y) {
  if (y.graph().result_count(y.id()) != 1 || y.rank() < 2 || y.op().is<dequantize_op>())
    return decline("it gives no single image");
  const std::int64_t axis = y.size(0).known().value_or(1) > 1 ? 0 : 1;
  const auto* layer = y.op().get_if<conv_op>();
  const bool reads_all_channels =
      axis == 1 && ((layer != nullptr && layer->groups == 1) || y.op().is<conv_transpose_op>());
  double bindings = vulkan::detail::bindings_for(y, target);
  for (const expr& operand : y.operands())
    if (!reads_all_channels)
      bindings = std::max(bindings, vulkan::detail::bindings_for(operand, target));
  std::vector<expr> parts;
  for (const tensor::detail::slab& part : vulkan::detail::slabs_for(y, axis, bindings))
    if (!parts.emplace_back(slab_of(y, part)).is_present())
      return decline("a slab of its result does not follow from slabs of its operands");
  return parts.empty() ? rewrite_result(decline("it fits a binding, or cannot be cut"))
                       : make_concat(parts, axis);
}

inline rewrite_result sum_over_slabs(const profile& target, const root_expr& y, const expr& input,
                                     const expr& weight, const expr& addend) {
  const bool is_transposed = y.op().is<conv_transpose_op>();
  const auto* plain = y.op().get_if<conv_op>();
  if ((is_transposed ? y.op().get_if<conv_transpose_op>()->groups : plain->groups) != 1)
    return decline("it has groups");
  expr total;
  for (const tensor::detail::slab& part :
       vulkan::detail::slabs_for(input, 1, vulkan::detail::bindings_for(input, target))) {
    const expr term = y.on({part.of(input), part.along(is_transposed ? 0 : 1).of(weight),
                            total.is_present() ? expr() : addend});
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

// f(x) → concat(f(x[:a]), f(x[a:]))
inline constexpr rule compute_in_slabs{"compute-in-slabs", any_op<>(any, many(xs, maybe(any))),
                                       by<in_slabs>};

// conv(x, w) → conv(x[:a], w[:a]) + conv(x[a:], w[a:])
inline constexpr rule convolve_slabs{
    "convolve-slabs", one_of(conv(any, any, maybe(any)), conv_transpose(any, any, maybe(any))),
    by<sum_over_slabs>};

} // namespace rules

struct split_large_activations
    : functional_rewrite<"split-large-activations", rules::read_slabs, rules::compute_in_slabs,
                         rules::convolve_slabs> {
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
