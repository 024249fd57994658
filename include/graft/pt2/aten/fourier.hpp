// `torch.fft`, and the three transforms that it decomposes into.
#pragma once
#include <graft/pt2/complex/dft.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Which end of a transform holds only one side of a spectrum, along the last of its axes.
enum class halved_end : std::uint8_t { neither, input, result };

struct fourier_transform {
  dft_direction direction = dft_direction::forward;
  halved_end halved = halved_end::neither;
  dft_scale scale = dft_scale::none;
  int_list axes{};
  /// One for each axis. A -1 leaves the length to the input.
  dimensions lengths{};

  /// Pairs, unless the input is one side.
  expr of(complex_expr z) const {
    if (lengths.size() != axes.size() || (axes.empty() && halved != halved_end::neither))
      fail("the lengths ", list_text(lengths), " do not suit the axes ", list_text(axes));
    // A halved result is made first, while the input is real. A halved input stays so to the end.
    int_list order = axis_range(0, std::ssize(axes));
    if (halved != halved_end::input)
      std::reverse(order.begin(), order.end());
    size_expr count = 1;
    for (const std::int64_t i : order) {
      const std::int64_t axis = wrap_axis(axes[i], z.re.rank());
      const halved_end here = i + 1 == std::ssize(axes) ? halved : halved_end::neither;
      const size_expr own = here == halved_end::input ? 2 * (z.size(axis) - 1) : z.size(axis);
      const size_expr n = lengths[i] == -1 ? own : lengths[i];
      z = here == halved_end::input
              ? complex_expr{dft_of_one_side(z, axis, n, direction)}
              : dft(z, axis, n, here == halved_end::result ? one_side(n) : n, direction);
      count *= n;
    }
    z = normalized(z, scale, count);
    return halved == halved_end::input ? z.re : join_pairs(z);
  }
};

inline dft_scale named_scale(call& c, dft_direction direction) {
  const std::string_view norm = c.mode("norm", {"backward", "forward", "ortho"});
  if (norm == "ortho")
    return dft_scale::by_root;
  return (norm == "forward") == (direction == dft_direction::forward) ? dft_scale::by_length
                                                                      : dft_scale::none;
}

/// For a function such as `fft`, and for its forms `fft2` and `fftn`.
inline converter fft_function(dft_direction direction, halved_end halved) {
  return {[=](call& c) {
    const complex_expr z = complex_of(c, 0);
    const bool is_single = c.name().ends_with("fft");
    const char* const sizes = is_single ? "n" : "s";
    const std::int64_t count = is_single                 ? 1
                               : c.name().ends_with('2') ? 2
                               : c.has("s")              ? std::ssize(c.sizes("s"))
                                                         : z.re.rank();
    const int_list axes = c.has("dim") ? c.integers("dim") : axis_range(-count, 0);
    const dimensions lengths = c.has(sizes) ? c.sizes(sizes) : dimensions(axes.size(), -1);
    const fourier_transform transform{direction, halved, named_scale(c, direction), axes, lengths};
    return exprs{transform.of(z).cast(c.result().element)};
  }};
}

inline expr core_fft(call& c) {
  const bool gives_real = c.name() == "_fft_c2r";
  const int_list axes = c.integers("dim");
  fourier_transform transform{
      c.flag("forward", !gives_real) ? dft_direction::forward : dft_direction::inverse,
      gives_real           ? halved_end::input
      : c.flag("onesided") ? halved_end::result
                           : halved_end::neither,
      dft_scale(numbered_mode(c, "normalization", 3, 0)), axes, dimensions(axes.size(), -1)};
  if (gives_real && !axes.empty())
    transform.lengths.back() = c.size("last_dim_size");
  return transform.of(complex_of(c, 0)).cast(c.result().element);
}

inline void add_fourier(spelling_table& t) {
  using enum dft_direction;
  t.add("fft_fft fft_fft2 fft_fftn", fft_function(forward, halved_end::neither));
  t.add("fft_ifft fft_ifft2 fft_ifftn", fft_function(inverse, halved_end::neither));
  t.add("fft_rfft fft_rfft2 fft_rfftn", fft_function(forward, halved_end::result));
  t.add("fft_irfft fft_irfft2 fft_irfftn", fft_function(inverse, halved_end::input));
  t.add("fft_hfft fft_hfft2 fft_hfftn", fft_function(forward, halved_end::input));
  t.add("fft_ihfft fft_ihfft2 fft_ihfftn", fft_function(inverse, halved_end::result));
  t.add("_fft_c2c _fft_c2r _fft_r2c", core_fft);
}

/// Moves frequency 0 to the middle, or back.
inline expr shift_frequencies(call& c) {
  expr x = c.self();
  for (const std::int64_t axis : wrap_axes(c.integers("dim", axis_range(0, x.rank())), x.rank())) {
    const size_expr n = x.size(axis);
    const size_expr head = floor_div(c.name() == "fft_fftshift" ? n + 1 : n, 2);
    x = make_concat({x.slice(axis, head, n - head), x.slice(axis, 0, head)}, axis);
  }
  return x;
}

inline expr sample_frequencies(call& c) {
  const size_expr n = c.size("n");
  const dtype exact = opmath_type(c.result().element);
  const bool is_halved = c.name() == "fft_rfftfreq";
  const expr k = make_iota(c.graph(), is_halved ? one_side(n) : n).cast(exact);
  const expr length = number(c.graph(), n, exact);
  const expr cycles = is_halved ? k : (k + k < length).choose(k, k - length);
  return (cycles / (length * c.any("d", 1).as(exact))).cast(c.result().element);
}

inline void add_frequencies(spelling_table& t) {
  t.add("fft_fftshift fft_ifftshift", shift_frequencies);
  t.add("fft_fftfreq fft_rfftfreq", sample_frequencies);
}

}
