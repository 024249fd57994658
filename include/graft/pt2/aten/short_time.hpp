// The short-time Fourier transform and its inverse.
#pragma once
#include <graft/pt2/aten/padding.hpp>
#include <graft/pt2/aten/positions.hpp>
#include <graft/pt2/complex/dft.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// How a signal is cut into frames.
struct framing {
  std::int64_t length, hop, window_length;
  dft_scale scale;

  framing(call& c, dft_scale unnormalized)
      : length(c.integer("n_fft")), hop(c.integer("hop_length", length / 4)),
        window_length(c.integer("win_length", length)),
        scale(c.flag("normalized") ? dft_scale::by_root : unnormalized) {
    if (hop < 1 || window_length < 1 || window_length > length)
      fail("a window of ", window_length, " and a hop of ", hop, " do not suit frames of ", length);
  }

  /// In the middle of a frame. By default it is all ones.
  complex_expr window(call& c, expr like) const {
    const complex_expr own = c.has("window") ? complex_of(c, "window")
                                             : complex_expr{like.scalar(1).expand({window_length})};
    const std::int64_t spare = length - window_length;
    return own.each([&](expr x) { return x.pad(0, spare / 2, spare - spare / 2); });
  }

  /// [batch, samples] → [batch, frames, length]. It picks whole blocks, and not single samples.
  expr cut(expr x) const {
    const std::int64_t block = std::gcd(length, hop);
    const size_expr blocks = floor_div(x.size(1) - length, hop) * (hop / block) + length / block;
    const expr all = x.slice(1, 0, blocks * block).reshape({x.size(0), blocks, block});
    return windows(all, 1, length / block, hop / block).flatten(2, 3);
  }

  /// [batch, frames, length] → [batch, samples]. Each piece of a hop's length gets a row with that
  /// piece of all frames. Read as rows that are one hop shorter, row i lies i hops further on.
  expr overlap_add(expr frames) const {
    const size_expr& batch = frames.size(0);
    const size_expr pieces = ceil_div(size_expr(length), hop);
    const size_expr hops = frames.size(1) + pieces - 1;
    return unflatten(frames.pad(2, 0, pieces * hop - length), 2, {pieces, hop})
        .transpose(1, 2)
        .pad(2, 0, pieces)
        .flatten(1, 2)
        .slice(1, 0, pieces * hops)
        .reshape({batch, pieces, hops * hop})
        .reduce(reduction::sum, {1})
        .slice(1, 0, (frames.size(1) - 1) * hop + length);
  }
};

/// [batch, samples], with `margin` more at both ends.
inline expr with_margins(expr x, std::int64_t margin, std::string_view mode) {
  if (mode == "circular")
    return wrap_around(x, 1, margin, margin);
  if (mode == "constant" || margin == 0)
    return x.pad(1, margin, margin);
  const pad_mode border = mode == "reflect" ? pad_mode::reflect : pad_mode::replicate;
  return x.apply(pad_op{{0, margin}, {0, margin}, border, 0});
}

/// Only the overload `center` pads. `torch.stft` does that before it calls the other.
inline expr short_time_transform(call& c, bool can_center) {
  c.ignore({"return_complex"}); // Either result is pairs.
  const framing frame(c, dft_scale::none);
  const std::string_view mode =
      c.mode("pad_mode", {"reflect", "constant", "replicate", "circular"});
  const std::int64_t aligning =
      c.flag("align_to_window") ? (frame.length - frame.window_length) / 2 : 0;
  const std::int64_t margin = c.flag("center", can_center) ? frame.length / 2 : aligning;
  const complex_expr signal = complex_of(c, 0);
  complex_expr z = signal.each([&](expr x) {
    return frame.cut(with_margins(with_rank(x, 2), margin, can_center ? mode : "constant"));
  });
  if (c.has("window") || frame.window_length < frame.length)
    z = z * frame.window(c, z.re);
  const size_expr n = frame.length;
  z = dft(z, 2, n, c.flag("onesided", z.is_real()) ? one_side(n) : n, dft_direction::forward);
  z = normalized(z, frame.scale, n).each([&](expr x) {
    return to_rank(x.transpose(1, 2), signal.re.rank() + 1);
  });
  return join_pairs(z).cast(c.result().element);
}

/// The sum of the windowed frames, over that of the squared windows.
inline expr inverse_short_time_transform(call& c) {
  c.ignore({"onesided"}); // The number of frequencies tells.
  const framing frame(c, dft_scale::by_length);
  const size_expr n = frame.length;
  const complex_expr spectra =
      complex_of(c, 0).each([](expr x) { return with_rank(x, 3).transpose(1, 2); });
  const complex_expr frames =
      c.flag("return_complex")
          ? dft(spectra, 2, n, n, dft_direction::inverse)
          : complex_expr{dft_of_one_side(spectra, 2, n, dft_direction::inverse)};
  const complex_expr window = frame.window(c, frames.re);

  const size_expr total = (frames.size(1) - 1) * frame.hop + n;
  const size_expr start = c.flag("center", true) ? frame.length / 2 : 0;
  const size_expr length = c.size("length", total - 2 * start);
  const size_expr covered = min_size(length, total - start);
  const auto add_up = [&](expr x) { return frame.overlap_add(x).slice(1, start, covered); };
  const complex_expr sum = (frames * normalized(window, frame.scale, n)).each(add_up);
  const complex_expr envelope =
      (window * window).each([&](expr x) { return add_up(x.expand({1, frames.size(1), n})); });
  const complex_expr signal = (sum / envelope).each([&](expr x) {
    return to_rank(x.pad(1, 0, length - covered), c.self().rank() - 2);
  });
  return (signal.is_real() ? signal.re : join_pairs(signal)).cast(c.result().element);
}

inline void add_short_time(spelling_table& t) {
  t.add("stft", [](call& c) { return short_time_transform(c, false); });
  t.add("stft.center", [](call& c) { return short_time_transform(c, true); });
  t.add("istft", inverse_short_time_transform);
}

}
