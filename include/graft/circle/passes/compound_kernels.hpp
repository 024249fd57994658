// Uses the operators that do the work of several tensor operators, where the runtime has them.
#pragma once
#include <graft/circle/passes/detail/image_operators.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline rewrite_result rms_norm_kernel(const target& runtime, const rms_norm_op& op, const expr& x,
                                      const expr& weight) {
  if (x.rank() < 3 || !runtime->runs(builtin::rms_norm, x.element(), x.shape().size()))
    return decline("the runtime has no RMS_NORM for this type");
  const expr gain = weight.is_present() ? weight : x.scalar(1).expand({x.shape().back()});
  return make_builtin(builtin::rms_norm, x.type(), {x, gain}, {option::epsilon(op.epsilon)});
}

inline rewrite_result instance_norm_kernel(const target& runtime, const root_expr& y,
                                           const layer_norm_op& op, const expr& planes,
                                           const expr& x) {
  if (x.rank() != 4 || x.type() != y.type() || planes.shape().back() != x.size(2) * x.size(3) ||
      !runtime->runs(builtin::instance_norm, x.element()))
    return decline("it does not normalise the planes of an image, or the runtime lacks the kernel");
  const expr image = as_image(x);
  const auto each_channel = [&](double number) { return x.scalar(number).expand({x.size(1)}); };
  return from_image(make_builtin(builtin::instance_norm, image.type(),
                                 {image, each_channel(1), each_channel(0)},
                                 {option::epsilon(op.epsilon)}),
                    4);
}

inline rewrite_result leaky_kernel(const target& runtime, const expr& x, const expr& slope) {
  const std::size_t rank = x.shape().size();
  const std::optional<double> alpha = scalar_of(x.graph(), slope);
  if (alpha && runtime->runs(builtin::leaky_relu, x.element(), rank))
    return make_builtin(builtin::leaky_relu, x.type(), {x}, {option::alpha(*alpha)});
  if (!runtime->runs(builtin::prelu, x.element(), rank) || slope.rank() == 0 ||
      slope.type().count() != slope.shape().back())
    return decline("the runtime has no kernel for these slopes");
  return make_builtin(builtin::prelu, x.type(),
                      {x, tensor::rules::precomputed(slope.reshape({slope.shape().back()}))});
}

} // namespace detail

namespace rules {

// rms_norm(x, w) → RMS_NORM(x, w)
inline constexpr rule use_rms_norm{"use-rms-norm", rms_norm(x, maybe(w)),
                                   by<detail::rms_norm_kernel>};

// reshape(layer_norm(x with its pixels in one axis)) → INSTANCE_NORM(x)
inline constexpr rule use_instance_norm{"use-instance-norm",
                                        reshape(as(z, layer_norm(as(y, reshape(x))))),
                                        by<detail::instance_norm_kernel>(z, y, x)};

// choose(0 < x, x, x·c) → LEAKY_RELU(x){c} or PRELU(x, c)
inline constexpr rule use_leaky_relu{
    "use-leaky-relu", where(choose(less(zero, x), x, mul(x, constant(c))), keeps_type),
    by<detail::leaky_kernel>(x, c)};

} // namespace rules

struct use_norm_kernels : tensor::functional_rewrite<"use-norm-kernels", rules::use_rms_norm,
                                                     rules::use_instance_norm> {
  static constexpr std::string_view summary =
      "Uses RMS_NORM and INSTANCE_NORM where the profile has them";
};

struct use_leaky_kernels : tensor::functional_rewrite<"use-leaky-kernels", rules::use_leaky_relu> {
  static constexpr std::string_view summary =
      "Uses LEAKY_RELU and PRELU where the profile has them";
};

}
