// Quantization by token or by block, and the choice of its parameters at run time, in torchao and
// PT2E. It is read as the arithmetic that `run_decompositions()` leaves, so that one set of rules
// recognizes both forms.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// A tensor whose axes are split where a block covers only part of one.
struct blocked {
  expr elements;
  /// The axes that run within a block.
  int_list within;

  blocked(expr x, const dimensions& block) {
    if (std::ssize(block) != x.rank())
      fail("blocks of ", list_text(block), " do not suit ", x.type());
    dimensions shape;
    for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
      const bool is_split = block[axis] != 1 && block[axis] != x.size(axis);
      if (is_split)
        shape.push_back(floor_div(x.size(axis), block[axis]));
      if (block[axis] != 1)
        within.push_back(std::ssize(shape));
      shape.push_back(is_split ? block[axis] : x.size(axis));
    }
    elements = x.reshape(shape);
  }

  /// One number for each block, so that it broadcasts to the elements.
  expr spread(expr parameter) const {
    dimensions shape = elements.shape();
    for (const std::int64_t axis : within)
      shape[axis] = 1;
    return parameter.reshape(shape);
  }

  expr lowest() const { return elements.reduce(reduction::min, within, true).clamp(-infinity, 0); }
  expr highest() const { return elements.reduce(reduction::max, within, true).clamp(0, infinity); }
};

/// Groups of the last axis. Without a size, each token is one.
inline blocked in_groups(expr x, std::optional<std::int64_t> size = {}) {
  check_least_rank(x.type(), 1);
  const size_expr width = x.shape().back();
  return {x,
          replaced(dimensions(x.rank(), 1), x.rank() - 1, size ? min_size(*size, width) : width)};
}

struct integer_limits {
  double low, high;

  double steps() const { return high - low; }
  double middle() const { return std::trunc((low + high + 1) / 2); }
};

inline integer_limits limits_of(call& c, dtype element) {
  if (!is_integer(element))
    fail("nothing quantizes to ", element);
  return {c.real("quant_min", double(lowest_integer(element))),
          c.real("quant_max", double(highest_integer(element)))};
}

/// torchao rounds before it adds the zero point, and PT2E after.
inline expr quantize_blocks(call& c, const blocked& x, expr scale, expr zero_point,
                            bool rounds_first) {
  const dtype wide = promote(x.elements.element(), scale.element());
  const integer_limits range = limits_of(c, c.result().element);
  expr steps = x.elements.cast(wide) * (1 / x.spread(scale)).cast(wide);
  steps = rounds_first ? steps.apply(unary::round) : steps;
  steps = zero_point.is_present() ? steps + x.spread(zero_point).cast(wide) : steps;
  steps = rounds_first ? steps : steps.apply(unary::round);
  return steps.clamp(range.low, range.high).cast(c.result().element).reshape(c.result().shape);
}

inline expr scaled_blocks(const blocked& x, expr scale, expr zero_point,
                          const tensor_type& result) {
  const dtype wide = promote(result.element, scale.element());
  expr steps = x.elements.cast(wide);
  steps = zero_point.is_present() ? steps - x.spread(zero_point).cast(wide) : steps;
  return (steps * x.spread(scale).cast(wide)).cast(result.element).reshape(result.shape);
}

inline expr dequantize_blocks(call& c, const blocked& x, expr scale, expr zero_point) {
  c.ignore({"input_dtype", "quant_min", "quant_max", "output_dtype"});
  return scaled_blocks(x, scale, zero_point, c.result());
}

/// PT2E keeps some scales in float64, which no runtime computes in.
inline expr pt2e_scales(call& c) {
  const expr scales = c.tensor("scales");
  return scales.element() == dtype::float64 ? scales.cast(dtype::float32) : scales;
}

inline blocked pt2e_groups(call& c) {
  const bool is_per_token = c.name().ends_with("per_token");
  return in_groups(c.self(),
                   is_per_token ? std::nullopt : std::optional(c.integer("group_size", 128)));
}

inline exprs as_parameters(call& c, expr scale, expr zero_point) {
  if (c.results().size() != 2)
    fail("it must give a scale and a zero point");
  const auto as_declared = [&](expr parameter, const tensor_type& type) {
    return parameter.reshape(type.shape).cast(type.element);
  };
  const expr first = as_declared(scale, c.results()[0]);
  return {first, as_declared(zero_point, c.results()[1])};
}

/// The scale and zero point whose range spans each block and 0.
inline exprs asymmetric_parameters(call& c, const blocked& x, integer_limits range, double least) {
  const expr low = x.lowest();
  const expr scale = ((x.highest() - low) / range.steps()).clamp(least, infinity);
  return as_parameters(
      c, scale, (range.low - (low / scale).apply(unary::round)).clamp(range.low, range.high));
}

inline exprs symmetric_parameters(call& c, const blocked& x, integer_limits range, double least) {
  const expr low = x.lowest();
  const expr largest = (-low).apply(binary::maximum, x.highest());
  const expr scale = (largest / (range.steps() / 2)).clamp(least, infinity);
  return as_parameters(c, scale, full_like(scale, range.middle()));
}

inline exprs choose_affine(call& c) {
  c.ignore({"scale_dtype", "zero_point_dtype", "keepdim"});
  const blocked x(c.self(), c.sizes("block_size"));
  const integer_limits range = limits_of(c, c.element("target_dtype"));
  const double least = c.real("eps", c.self().element() == dtype::float16 ? 0x1p-14 : 0x1p-126);
  const std::string_view mapping =
      c.mode("mapping_type", {"ASYMMETRIC", "SYMMETRIC", "SYMMETRIC_NO_CLIPPING_ERR"});
  if (mapping != "SYMMETRIC_NO_CLIPPING_ERR")
    return (mapping == "SYMMETRIC" ? symmetric_parameters : asymmetric_parameters)(c, x, range,
                                                                                   least);
  const expr below = x.lowest() / range.low;
  const expr scale = below.apply(binary::maximum, x.highest() / range.high).clamp(least, infinity);
  return as_parameters(c, scale, full_like(scale, range.middle()));
}

inline exprs choose_for_tensor(call& c) {
  const blocked x = in_groups(flat(c.self()).cast(dtype::float32));
  const integer_limits range{c.real(1), c.real(2)};
  if (c.name() == "choose_qparams")
    return asymmetric_parameters(c, x, range, c.real("eps"));
  const exprs chosen = symmetric_parameters(c, x, range, c.real("eps"));
  return {chosen[0], full_like(chosen[1], c.element("dtype") == dtype::uint8 ? 128 : 0)};
}

inline exprs choose_for_tokens(call& c) {
  const blocked x = in_groups(c.self().cast(opmath_type(c.self().element())));
  if (c.name() != "choose_qparams_per_token")
    return asymmetric_parameters(c, x, {-128, 127}, 0x1p-23);
  const expr largest = x.elements.apply(unary::abs).reduce(reduction::max, x.within, true);
  const expr scale = largest.clamp(1e-5, infinity) / 127;
  return as_parameters(c, scale, full_like(scale, 0));
}

inline void add_block_quantization(spelling_table& t) {
  t.add("torchao::quantize_affine", [](call& c) {
    c.ignore({"output_dtype"});
    const blocked x(c.self(), c.sizes("block_size"));
    return quantize_blocks(c, x, c.tensor("scale"), c.maybe("zero_point"), true);
  });
  t.add("torchao::dequantize_affine", [](call& c) {
    const blocked x(c.self(), c.sizes("block_size"));
    return dequantize_blocks(c, x, c.tensor("scale"), c.maybe("zero_point"));
  });
  t.add("quantized_decomposed::quantize_per_token quantized_decomposed::quantize_per_channel_group",
        [](call& c) {
          const blocked x = pt2e_groups(c);
          return quantize_blocks(c, x, pt2e_scales(c), c.maybe("zero_points"), false);
        });
  t.add("quantized_decomposed::dequantize_per_token "
        "quantized_decomposed::dequantize_per_channel_group",
        [](call& c) {
          const blocked x = pt2e_groups(c);
          return dequantize_blocks(c, x, pt2e_scales(c), c.maybe("zero_points"));
        });
  t.add("torchao::choose_qparams_affine", choose_affine);
  t.add("quantized_decomposed::choose_qparams quantized_decomposed::choose_qparams_symmetric",
        choose_for_tensor);
  t.add("quantized_decomposed::choose_qparams_per_token "
        "quantized_decomposed::choose_qparams_per_token_asymmetric",
        choose_for_tokens);
}

}
