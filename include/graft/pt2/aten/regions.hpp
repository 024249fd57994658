// Features of regions of interest, as the second stage of a detector pools them.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// `x`, but at least `low` and at most `high`.
inline expr limited(expr x, double low, const size_expr& high) {
  if (high.is_static())
    return x.clamp(low, static_cast<double>(high.fixed()));
  return x.clamp(low, infinity).apply(binary::minimum, number(x.graph(), high, x.element()));
}

/// Images [n, c, h, w] as a row of channels for each pixel.
inline expr pixel_rows(expr images) { return images.permute({0, 2, 3, 1}).flatten(0, 2); }

/// How the regions are cut into bins along one axis of the image. Tensors are [regions, 1, 1].
struct binning {
  size_expr pixels, bins;
  expr start, bin_size;
  /// How many samples each bin has, which may be 0 or less.
  expr samples;

  /// Where the samples with these numbers lie, as [regions, bins, numbers].
  expr positions(expr numbers) const {
    const expr bin = make_iota(start.graph(), bins).cast(start.element()).along(1, 3);
    const expr bin_start = start + bin * bin_size;
    const expr share = (numbers + 0.5) * bin_size;
    return bin_start + share / samples.clamp(1, infinity);
  }

  /// A sample further outside than one pixel counts as 0.
  expr is_inside(expr at) const {
    const expr not_before = at >= -1;
    return not_before & (at <= number(at.graph(), pixels, at.element()));
  }
};

/// The two pixels around each sample, and their weights, as [regions, bins, 2 * samples].
struct taps {
  expr pixels, weights;

  taps(const binning& axis, std::int64_t samples) {
    const dtype element = axis.start.element();
    const expr at = axis.positions(make_iota(axis.start.graph(), samples).cast(element));
    const expr inside = axis.is_inside(at);
    const expr within = limited(inside.choose(at, 0), 0, axis.pixels - 1);
    const expr below = within.apply(unary::floor);
    const expr fraction = within - below;
    const expr low = below.cast(dtype::int32);
    pixels = limited(make_concat({low, low + 1}, 2), 0, axis.pixels - 1);
    const expr share = inside.cast(element) / samples;
    const expr of_low = (1 - fraction) * share;
    weights = make_concat({of_low, fraction * share}, 2);
  }
};

/// The weight of every pixel in every bin, as [regions, bins, pixels]. Unless their number is
/// `fixed`, samples lie over half a pixel apart, so however many a bin has, at most four reach one
/// pixel. One more is tried at each end, against rounding.
inline expr pixel_weights(const binning& axis, std::int64_t fixed) {
  const std::int64_t candidates = fixed > 0 ? unrolled(fixed) : 6;
  const dtype element = axis.start.element();
  const expr pixel = make_iota(axis.start.graph(), axis.pixels).cast(element);
  const expr samples = axis.samples.clamp(1, infinity);
  const expr spacing = (axis.bin_size / samples).clamp(0.5, infinity);
  const expr reach = pixel - 1;
  const expr skipped = (reach - axis.positions(pixel.scalar(0))) / spacing;
  const expr first = fixed > 0 ? pixel.scalar(0) : skipped.apply(unary::floor).clamp(0, infinity);
  expr total = pixel.scalar(0);
  for (std::int64_t i = 0; i < candidates; ++i) {
    const expr index = first + i;
    const expr at = axis.positions(index);
    const expr exists = index < axis.samples;
    const expr weight = (1 - magnitude(limited(at, 0, axis.pixels - 1) - pixel)).clamp(0, infinity);
    total = total + (exists & axis.is_inside(at)).choose(weight, 0);
  }
  return total / samples;
}

/// The arguments that torchvision's operators on regions share.
struct regions {
  expr images;
  /// [regions, 5]: the image, and then x and y of two corners.
  expr boxes;
  double scale;
  dimensions bins;

  explicit regions(call& c)
      : images(wide(c, 0)), boxes(wide(c, "rois")), scale(c.real("spatial_scale")),
        bins{c.size("pooled_height"), c.size("pooled_width")} {
    check_floating(images.type());
    check_rank(images.type(), 4, "the input");
    check_type(&boxes.type(), boxes.type().with({boxes.size(0), 5}), "the regions");
    if (!provably(bins[0] > 0) || !provably(bins[1] > 0))
      fail("a region needs at least one bin");
  }

  size_expr count() const { return boxes.size(0); }
  expr column(std::int64_t i) const { return boxes.slice(1, i, 1).unsqueeze(2); }
  /// On the axis 0 for y or 1 for x.
  expr start(std::int64_t axis) const { return times(column(2 - axis), scale); }
  expr end(std::int64_t axis) const { return times(column(4 - axis), scale); }

  /// The first row of each region's image, among the rows of all images.
  expr first_row(const size_expr& height) const {
    const expr image = limited(column(0).cast(dtype::int32), -1, images.size(0));
    return image * number(image.graph(), height, dtype::int32);
  }

  binning cut(std::int64_t axis, std::int64_t samples, bool aligned) const {
    const expr from = aligned ? start(axis) - 0.5 : start(axis);
    const expr to = aligned ? end(axis) - 0.5 : end(axis);
    const expr length = aligned ? to - from : (to - from).clamp(1, infinity);
    const expr bin_size = length / number(from.graph(), bins[axis], from.element());
    return {images.size(2 + axis), bins[axis], from, bin_size,
            samples > 0 ? from.scalar(samples) : bin_size.apply(unary::ceil)};
  }
};

/// The mean of `samples` by `samples` points in each bin, as [regions, channels, bins, bins].
inline expr sampled_means(const regions& all, const binning& y, const binning& x,
                          std::int64_t samples) {
  const taps rows(y, samples);
  const taps columns(x, samples);
  const expr table = pixel_rows(all.images);
  const expr width = number(table.graph(), x.pixels, dtype::int32);
  const expr row_starts = (all.first_row(y.pixels) + rows.pixels) * width;
  const expr across = columns.pixels.flatten(1, 2).unsqueeze(1);
  expr total;
  for (std::int64_t i = 0; i < unrolled(size_expr(samples) * 2); ++i) {
    const expr picked = table.take(0, row_starts.slice(2, i, 1) + across);
    const expr term = picked * rows.weights.slice(2, i, 1).unsqueeze(3);
    total = total.is_present() ? total + term : term;
  }
  const expr weighted = total * columns.weights.reshape({all.count(), 1, across.size(2), 1});
  return weighted.reshape({all.count() * y.bins, x.bins, 2 * samples, table.size(1)})
      .reduce(reduction::sum, {2})
      .reshape({all.count(), y.bins, x.bins, table.size(1)})
      .permute({0, 3, 1, 2});
}

/// Weights [regions, bins, rows] for one image, as weights for the rows of all images.
inline expr in_own_image(const regions& all, expr weights) {
  if (all.images.size(0) == 1)
    return weights;
  const expr image = all.column(0).apply(unary::trunc);
  const expr each = make_iota(image.graph(), all.images.size(0)).cast(image.element());
  const expr is_own = equals(image, each).cast(image.element()).unsqueeze(3);
  return (is_own * weights.unsqueeze(2)).flatten(2, 3);
}

/// The sums under weights [regions, bins, pixels] for rows and for columns.
inline expr weighted_sums(const regions& all, expr of_rows, expr of_columns) {
  const size_expr channels = all.images.size(1);
  const expr lines = all.images.transpose(1, 2).flatten(2, 3).flatten(0, 1);
  return in_own_image(all, of_rows)
      .flatten(0, 1)
      .matmul(lines)
      .reshape({all.count(), all.bins[0] * channels, all.images.size(3)})
      .apply(matmul_op{false, true}, of_columns)
      .reshape({all.count(), all.bins[0], channels, all.bins[1]})
      .transpose(1, 2);
}

/// Likewise, where each bin has channels of its own.
inline expr position_sensitive_sums(const regions& all, expr of_rows, expr of_columns) {
  const expr& images = all.images;
  const size_expr& down = all.bins[0];
  const size_expr& across = all.bins[1];
  const size_expr channels = floor_div(images.size(1), down * across);
  const size_expr line = across * images.size(3);
  const expr lines =
      images.reshape({images.size(0) * channels * down, across, images.size(2), images.size(3)})
          .transpose(1, 2)
          .reshape({images.size(0), channels, down, images.size(2), line})
          .permute({2, 0, 3, 1, 4})
          .reshape({down, images.size(0) * images.size(2), channels * line});
  const expr sums = in_own_image(all, of_rows).transpose(0, 1).matmul(lines);
  const expr by_region = unflatten(sums, 2, {channels, line}).permute({1, 2, 0, 3});
  const expr terms = unflatten(by_region.flatten(1, 2), 2, {across, images.size(3)});
  return (terms * of_columns.unsqueeze(1))
      .reduce(reduction::sum, {3})
      .reshape({all.count(), channels, down, across});
}

inline expr roi_align(call& c) {
  const regions all(c);
  const std::int64_t samples = c.integer("sampling_ratio");
  const binning y = all.cut(0, samples, c.flag("aligned"));
  const binning x = all.cut(1, samples, c.flag("aligned"));
  if (samples > 0)
    return sampled_means(all, y, x, unrolled(samples)).cast(c.result().element);
  const expr of_rows = pixel_weights(y, samples);
  return weighted_sums(all, of_rows, pixel_weights(x, samples)).cast(c.result().element);
}

/// Here the mean of no samples is NaN.
inline expr position_sensitive_roi_align(call& c) {
  const regions all(c);
  const std::int64_t samples = c.integer("sampling_ratio");
  const binning y = all.cut(0, samples, true);
  const binning x = all.cut(1, samples, true);
  const expr of_rows = pixel_weights(y, samples);
  expr means = position_sensitive_sums(all, of_rows, pixel_weights(x, samples));
  if (samples <= 0)
    means = equals(y.samples * x.samples, 0).unsqueeze(3).choose(std::nan(""), means);
  return means.cast(c.result().element);
}

/// Bins of whole pixels along one axis, from `first` up to `last`. Both are [regions, bins, 1].
struct whole_bins {
  expr first, last;

  /// A region is `extra` pixels longer than its corners lie apart. No bin passes `limit`.
  whole_bins(const regions& all, std::int64_t axis, int extra, const size_expr& limit) {
    const expr start = rounded(all.start(axis));
    const expr length = (rounded(all.end(axis)) - start + extra).clamp(1, infinity);
    const expr bin_size = length / number(start.graph(), all.bins[axis], start.element());
    const expr bin = make_iota(start.graph(), all.bins[axis]).cast(start.element()).along(1, 3);
    first = limited((bin * bin_size).apply(unary::floor) + start, 0, limit);
    last = limited(((bin + 1) * bin_size).apply(unary::ceil) + start, 0, limit);
  }

  expr length() const { return last - first; }

  /// Those of the mean, as [regions, bins, pixels].
  expr weights(const size_expr& pixels) const {
    const expr pixel = make_iota(first.graph(), pixels).cast(first.element());
    const expr has_begun = first <= pixel;
    const expr within = (has_begun & (pixel < last)).cast(first.element());
    return within / length().clamp(1, infinity);
  }

private:
  /// Halves go away from 0.
  static expr rounded(expr x) {
    const expr whole = x.apply(unary::trunc);
    return whole + ((x - whole) * 2).apply(unary::trunc);
  }
};

inline expr position_sensitive_roi_pool(call& c) {
  const regions all(c);
  const auto weights = [&](std::int64_t axis) {
    const size_expr pixels = all.images.size(2 + axis);
    return whole_bins(all, axis, 0, pixels - 1).weights(pixels);
  };
  const expr of_rows = weights(0);
  return position_sensitive_sums(all, of_rows, weights(1)).cast(c.result().element);
}

/// A sparse table along one axis: the maxima of 1, 2, 4, ... pixels from each on, one after the
/// other. Two of its entries cover any bin.
struct range_maxima {
  expr table;
  /// [regions, bins, 1]
  std::array<expr, 2> entries;

  range_maxima(expr x, std::int64_t axis, const whole_bins& bins) {
    const size_expr pixels = x.size(axis);
    if (pixels.range().high == size_range::unbounded)
      fail("the height and width must have a bound; give their Dims a max");
    exprs levels{x};
    expr level = bins.first.scalar(0);
    expr span = bins.first.scalar(1);
    for (std::int64_t half = 1; half <= pixels.range().high / 2; half *= 2) {
      const expr further = limited(make_iota(x.graph(), pixels) + half, 0, pixels - 1);
      levels.push_back(levels.back().apply(binary::maximum, levels.back().take(axis, further)));
      const expr fits = (bins.length() >= 2 * half).cast(span.element());
      level = level + fits;
      span = span + fits * half;
    }
    table = make_concat(levels, axis);
    const expr offset = level * number(x.graph(), pixels, level.element());
    entries = {bins.first, bins.last - span};
    for (expr& entry : entries)
      entry = limited((offset + entry).cast(dtype::int32), 0, table.size(axis) - 1);
  }
};

/// torchvision passes over NaN, and gives 0 for an empty bin.
inline expr roi_pool(call& c) {
  const regions all(c);
  const whole_bins y(all, 0, 1, all.images.size(2));
  const whole_bins x(all, 1, 1, all.images.size(3));
  const double lowest = -std::numeric_limits<float>::max();
  const expr images = (all.images > lowest).choose(all.images, lowest).permute({0, 2, 3, 1});
  const range_maxima rows(images, 1, y);
  const range_maxima columns(rows.table, 2, x);
  const expr table = columns.table.flatten(0, 2);
  const expr first_row = all.first_row(rows.table.size(1));
  const expr width = number(c.graph(), columns.table.size(2), dtype::int32);
  expr largest;
  for (const expr row : rows.entries)
    for (const expr column : columns.entries) {
      const expr start = (first_row + row) * width;
      const expr corner = table.take(0, start + column.transpose(1, 2));
      largest = largest.is_present() ? largest.apply(binary::maximum, corner) : corner;
    }
  const expr has_rows = y.length() > 0;
  const expr has_pixels = has_rows & (x.length() > 0).transpose(1, 2);
  return has_pixels.unsqueeze(3).choose(largest, 0).permute({0, 3, 1, 2}).cast(c.result().element);
}

}
