// Resizing, and sampling an image at the points of a grid.
#pragma once
#include <graft/pt2/aten/byte_resampling.hpp>
#include <graft/pt2/aten/positions.hpp>
#include <graft/pt2/aten/spatial.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The factors come as one list, or as an argument an axis.
inline std::vector<double> scale_factors(call& c) {
  std::vector<double> factors =
      c.has("scale_factors") ? c.reals("scale_factors") : std::vector<double>{};
  for (const char* name : {"scales", "scales_d", "scales_h", "scales_w"})
    if (c.has(name))
      factors.push_back(c.real(name));
  return factors;
}

/// Whether the first argument lay in memory with its channels last.
inline bool has_channels_last(const call& c) {
  const std::optional<json> meta = c.arguments().front().meta;
  if (!meta)
    return false;
  const strided_layout layout = sample_layout(*meta);
  const std::int64_t rank = std::ssize(layout.sizes);
  if (rank < 2)
    return false;
  const int_list order = moving_axis(rank, 1, rank - 1);
  const int_list dense = dense_strides(reorder(layout.sizes, order));
  for (std::int64_t i = 0; i < rank; ++i)
    if (layout.sizes[order[i]] != 1 && layout.strides[order[i]] != dense[i])
      return false;
  return true;
}

/// When PyTorch's nearest resize to `extents` takes the kernel that looks for short cuts: for
/// small images, and for images and volumes with over three channels that lie last.
inline size_condition takes_short_cuts(call& c, const dimensions& extents) {
  constexpr std::int64_t small_image = 128;
  std::vector<size_condition> reasons;
  if (extents.size() == 2)
    reasons.push_back(extents[0] + extents[1] <= small_image);
  if (extents.size() >= 2 && has_channels_last(c))
    reasons.push_back(c.self().size(1) > 3);
  return size_condition::any(reasons);
}

/// The short cuts: an axis that keeps or doubles its size ignores its factor. Where only a run can
/// tell, the axis of `x` is resized here, and `op` leaves it alone.
inline expr with_short_cuts(call& c, expr x, resize_op& op) {
  for (std::int64_t i = 0; i < std::ssize(op.scales); ++i) {
    const size_expr length = x.size(i + 2);
    double& factor = op.scales[i];
    const std::int64_t integer_factor = factor < 2 ? 1 : 2;
    const double excess = factor - static_cast<double>(integer_factor);
    // A single pixel is repeated, whatever the factor.
    if (excess <= 0 ||
        excess * static_cast<double>(std::max<std::int64_t>(length.range().low, 2)) >= 1)
      continue;
    const size_condition is_cut =
        size_condition::all({takes_short_cuts(c, op.sizes),
                             size_condition::equal(op.sizes[i], integer_factor * length)});
    if (provably(is_cut)) {
      factor = static_cast<double>(integer_factor);
    } else if (!provably(!is_cut)) {
      const expr places = make_iota(c.graph(), op.sizes[i]).cast(dtype::float32);
      const expr step =
          (number(c.graph(), indicator(is_cut), dtype::float32) > 0)
              .choose(places.scalar(1 / static_cast<double>(integer_factor)), 1 / factor);
      const expr sources = (places * step).cast(dtype::int32);
      x = x.take(i + 2,
                 sources.apply(binary::minimum, number(c.graph(), length - 1, dtype::int32)));
      factor = 1;
    }
  }
  return x;
}

inline converter resizing(resize_mode mode) {
  return {[mode](call& c) {
    c.ignore({"output_size"});
    resize_op op{declared_extents(c, spatial_rank(c)), mode, c.flag("align_corners"),
                 scale_factors(c), c.name().ends_with("_aa")};
    expr x = c.self();
    const bool has_bytes = x.element() == dtype::uint8 && !op.copies();
    op.infer(has_bytes ? x.type().with(dtype::float32) : x.type());
    if (mode == resize_mode::nearest)
      x = with_short_cuts(c, x, op);
    for (std::int64_t i = 0; op.antialias && i < std::ssize(op.scales); ++i)
      op.scales[i] = op.sizes[i] == x.size(i + 2) ? 1 : op.scales[i];
    return exprs{has_bytes ? resize_bytes(op, x) : x.apply(op)};
  }};
}

/// How `grid_sample` reads one axis of the image.
struct grid_axis {
  enum class interpolation : std::int64_t { linear, nearest, cubic };
  enum class border : std::int64_t { zeros, clamped, reflected };
  /// A pixel's position along the axis, as a float, and its share in the result.
  struct tap {
    expr position, weight;
  };

  interpolation mode;
  border outside;
  bool align_corners;
  expr length;

  /// NaN becomes 0.
  expr within(expr at) const { return (at > 0).choose(at, 0).apply(binary::minimum, length - 1); }

  expr folded(expr at) const {
    if (outside != border::reflected)
      return outside == border::clamped ? within(at) : at;
    const double start = align_corners ? 0 : -0.5;
    const expr span = align_corners ? (length - 1).clamp(1, infinity) : length;
    return within(span - magnitude((at - start).apply(binary::remainder, span * 2) - span) + start);
  }

  /// Keys's kernel with a = -0.75, at a distance below 1 and at one from 1 to 2.
  static expr near(expr d) { return (d * 1.25 - 2.25) * d * d + 1; }
  static expr far(expr d) { return ((d * -0.75 + 3.75) * d - 6) * d + 3; }

  /// `point` runs from -1 to 1 across the image.
  std::vector<tap> taps(expr point) const {
    expr at = align_corners ? (point + 1) * 0.5 * (length - 1) : ((point + 1) * length - 1) * 0.5;
    at = mode == interpolation::cubic ? at : folded(at);
    if (mode == interpolation::nearest)
      return {{at.apply(unary::round), at.scalar(1)}};
    const expr low = at.apply(unary::floor);
    const expr part = at - low;
    if (mode == interpolation::linear)
      return {{low, 1 - part}, {low + 1, part}};
    return {{folded(low - 1), far(part + 1)},
            {folded(low), near(part)},
            {folded(low + 1), near(1 - part)},
            {folded(low + 2), far(2 - part)}};
  }
};

/// A sum over every choice of one tap an axis. A tap outside the image reads a zero that is
/// added at the end of the axis: a weight of 0 would not hide a NaN.
inline expr grid_sample(call& c, expr x) {
  const expr grid = wide(c, "grid");
  const std::int64_t axes = x.rank() - 2;
  if (axes != 2 && axes != 3)
    fail("it takes images of two or three axes");
  const grid_axis::interpolation mode{numbered_mode(c, "interpolation_mode", 3, 0)};
  const grid_axis::border outside{numbered_mode(c, "padding_mode", 3, 0)};
  const expr points = grid.flatten(1, axes).unsqueeze(1);
  std::vector<grid_axis::tap> corners{{number(c.graph(), 0), x.scalar(1)}};
  for (std::int64_t i = 0; i < axes; ++i) {
    const grid_axis axis{mode, outside, c.flag("align_corners"),
                         number(c.graph(), x.size(i + 2), x.element())};
    const std::vector<grid_axis::tap> before = std::exchange(corners, {});
    for (const auto& [position, weight] : axis.taps(points.at(3, axes - 1 - i))) {
      const expr inside = (position >= 0) & (position < axis.length);
      const expr index = inside.choose(position, axis.length).cast(dtype::int64);
      // At a point that is not finite, PyTorch gives NaN in an image and 0 in a volume.
      const expr share = axes == 2 ? weight : inside.choose(weight, 0);
      for (const grid_axis::tap& corner : before)
        corners.push_back(
            i == 0 ? grid_axis::tap{index, share}
                   : grid_axis::tap{corner.position * number(c.graph(), x.size(i + 2) + 1) + index,
                                    corner.weight * share});
    }
  }
  const pad_op margin{dimensions(x.rank(), 0), joined({{0, 0}, dimensions(axes, 1)}),
                      pad_mode::constant, 0};
  const expr pixels = x.apply(margin).flatten(2, axes + 1);
  const dimensions shape = replaced(pixels.shape(), 2, points.size(2));
  expr total;
  for (const auto& [position, weight] : corners) {
    const expr term = pixels.apply(gather_op{2}, position.expand(shape)) * weight;
    total = total.is_present() ? total + term : term;
  }
  return unflatten(total, 2, sizes(grid, 1, axes + 1));
}

/// Each point of a regular grid, as (x, y, ..., 1), times the matrices in the first argument.
inline expr affine_grid(call& c, expr matrices) {
  c.ignore({"size"});
  const std::int64_t axes = matrices.size(1).fixed();
  const dimensions extents = declared_extents(c, axes + 1);
  const dimensions column = replaced(extents, axes, 1);
  exprs coordinates;
  for (std::int64_t axis = axes; axis-- > 0;) {
    const size_expr& length = extents[axis];
    const expr centered = steps(c.graph(), length, 2) - number(c.graph(), length - 1);
    const size_expr span = c.flag("align_corners") ? max_size(length - 1, 1) : length;
    const expr line =
        centered.cast(matrices.element()) / number(c.graph(), span, matrices.element());
    coordinates.push_back(line.along(axis, axes + 1).expand(column));
  }
  coordinates.push_back(matrices.scalar(1).expand(column));
  const expr points = make_concat(coordinates, axes).flatten(0, axes - 1);
  return points.matmul(matrices.transpose(1, 2)).reshape(c.result().shape);
}

inline void add_resampling(spelling_table& t) {
  t.add("upsample_nearest1d upsample_nearest2d upsample_nearest3d", resizing(resize_mode::nearest));
  t.add("_upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d",
        resizing(resize_mode::nearest_exact));
  t.add("upsample_linear1d upsample_bilinear2d upsample_trilinear3d _upsample_bilinear2d_aa",
        resizing(resize_mode::linear));
  t.add("upsample_bicubic2d _upsample_bicubic2d_aa", resizing(resize_mode::cubic));
  t.add("grid_sampler grid_sampler_2d grid_sampler_3d", composite(grid_sample));
  t.add("affine_grid_generator", composite(affine_grid));
}

}
