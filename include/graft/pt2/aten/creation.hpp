// Operators that make a tensor from numbers, or that overwrite one.
#pragma once
#include <graft/pt2/aten/positions.hpp>

#include <numbers>

namespace graft::inline v0::pt2::detail::aten {

/// A tensor of the declared type. Any tensor among the arguments serves only as a template.
inline expr full(call& c, const operand& fill) {
  c.ignore({"self", "size", "stride", "physical_layout"});
  const bool like = c.name().ends_with("_like") || c.name() == "fill" || c.name() == "zero";
  return fill.as(c.result().element).expand(like ? c.self().shape() : c.result().shape);
}

inline converter full_of(std::int64_t fill) {
  return {[fill](call& c) { return exprs{full(c, {number(c.graph(), fill), true})}; }};
}

/// A constant of the declared type, whose elements are worked out in float64 when they are needed.
inline expr tabulate(call& c, std::function<double(double)> element_at) {
  const dtype element = c.result().element;
  const int_list shape = fixed_shape(c.result().shape);
  const auto make = [=, element_at = std::move(element_at)] {
    std::vector<double> elements(product(shape));
    for (std::size_t i = 0; i < elements.size(); ++i)
      elements[i] = element_at(static_cast<double>(i));
    return array::of(shape, std::move(elements)).to(element);
  };
  return make_constant(c.graph(), lazy_array::deferred(element, shape, make));
}

/// The archive gives the length.
inline expr arange(call& c) {
  c.ignore({"end"});
  const operand start = c.any("start", 0);
  const operand step = c.any("step", 1);
  const dtype element = c.result().element;
  if (is_floating(element) && c.result().is_static() && start.literal() && step.literal())
    return tabulate(c, [a = *start.literal(), b = *step.literal()](double i) { return a + b * i; });
  const dtype exact = accumulator_of(element);
  expr x = make_iota(c.graph(), c.result().size(0)).cast(exact);
  x = step.literal() == 1 ? x : x * step.as(exact);
  return (start.literal() == 0 ? x : x + start.as(exact)).cast(element);
}

/// For a result of integers, PyTorch first truncates the ends.
inline expr end_of_space(call& c, call::key k, dtype exact) {
  return is_floating(c.result().element) ? c.any(k).as(exact)
                                         : c.any(k).as(c.result().element).cast(exact);
}

/// How many of `steps` numbers are counted from the start. The others are counted from the end.
inline size_expr first_half(const size_expr& steps) { return max_size(floor_div(steps, 2), 1); }

/// `steps` numbers at even distances from `start` to `end`.
inline expr evenly_spaced(call& c, dtype exact) {
  const expr start = end_of_space(c, "start", exact);
  const expr end = end_of_space(c, "end", exact);
  const expr gaps = number(c.graph(), max_size(c.size("steps") - 1, 1), exact);
  const expr i = make_iota(c.graph(), c.size("steps")).cast(exact);
  const expr early = i < number(c.graph(), first_half(c.size("steps")), exact);
  const expr origin = early.choose(start, end);
  const expr step = (end - start) / gaps;
  return origin + step * early.choose(i, i - gaps);
}

/// The same for integers, which no float could hold. The fractions are truncated.
inline expr evenly_spaced_integers(call& c) {
  const expr start = end_of_space(c, "start", dtype::int64);
  const expr span = end_of_space(c, "end", dtype::int64) - start;
  const expr gaps = number(c.graph(), max_size(c.size("steps") - 1, 1));
  const expr i = make_iota(c.graph(), c.size("steps"));
  const expr rest = span.apply(binary::remainder, gaps) * i;
  const expr integer_part = start + span.apply(binary::floor_divide, gaps) * i;
  const expr below = integer_part + rest.apply(binary::floor_divide, gaps);
  const expr has_fraction = rest.apply(binary::remainder, gaps) > 0;
  return below + (has_fraction & (below < 0)).cast(dtype::int64);
}

/// Rounds as PyTorch does, which decides what a cast to integers makes of it: the step is a
/// `Float`, and each element is one fused multiply-add from the nearer end.
template <class Float> expr tabulate_space(call& c, double start, double end, std::int64_t steps) {
  const auto gaps = static_cast<double>(max_size(size_expr(steps) - 1, 1).fixed());
  const auto half = static_cast<double>(first_half(steps).fixed());
  const Float step =
      (static_cast<Float>(end) - static_cast<Float>(start)) / static_cast<Float>(gaps);
  return tabulate(c, [=](double i) {
    return std::fma(step, static_cast<Float>(i < half ? i : i - gaps),
                    static_cast<Float>(i < half ? start : end));
  });
}

inline expr linspace(call& c) {
  const dtype element = c.result().element;
  const auto fixed_end = [&](call::key k) {
    return c.any(k).literal() ? operand{c.any(k).as(element), true}.literal() : std::nullopt;
  };
  const std::optional<double> start = fixed_end("start");
  const std::optional<double> end = fixed_end("end");
  const std::optional<std::int64_t> steps = c.size("steps").known();
  if (start && end && steps)
    return opmath_type(element) == dtype::float32 ? tabulate_space<float>(c, *start, *end, *steps)
                                                  : tabulate_space<double>(c, *start, *end, *steps);
  return (is_floating(element) ? evenly_spaced(c, opmath_type(element)) : evenly_spaced_integers(c))
      .cast(element);
}

inline expr logspace(call& c) {
  const expr exponents = evenly_spaced(c, dtype::float64);
  return exponents.scalar(c.real("base", 10))
      .apply(binary::pow, exponents)
      .cast(c.result().element);
}

/// How many elements of a matrix lie on or below the diagonal `offset`.
inline std::int64_t lower_triangle_size(std::int64_t rows, std::int64_t columns,
                                        std::int64_t offset) {
  const auto sum_up_to = [](const size_expr& n) { return floor_div(max_size(n, 0) * (n + 1), 2); };
  const size_expr last_row = size_expr(rows) + offset;
  return (sum_up_to(last_row) - sum_up_to(offset) - sum_up_to(last_row - columns)).fixed();
}

/// The rows, and then the columns, of a triangle's elements in row-major order.
inline expr triangle_indices(call& c) {
  const std::int64_t rows = c.integer("row");
  const std::int64_t columns = c.integer("col");
  check_shape({rows, columns});
  const std::int64_t offset = std::clamp(c.integer("offset", 0), -rows, columns);
  const bool lower = c.name() == "tril_indices";
  const std::int64_t count = lower ? lower_triangle_size(rows, columns, offset)
                                   : lower_triangle_size(columns, rows, -offset);
  const dtype element = c.result().element;
  // It visits no empty row, so the work is as large as the result.
  const auto list = [=] {
    int_list pairs;
    for (std::int64_t i = lower && offset < 0 ? -offset : 0; std::ssize(pairs) < 2 * count; ++i) {
      const std::int64_t end = lower ? std::min(i + offset + 1, columns) : columns;
      for (std::int64_t j = lower ? 0 : std::max<std::int64_t>(i + offset, 0); j < end; ++j)
        pairs.insert(pairs.end(), {i, j});
    }
    return array::of({count, 2}, pairs).moved(1, 0).to(element);
  };
  return make_constant(c.graph(), lazy_array::deferred(element, {2, count}, list));
}

/// a - b * cos(2πi / n)
inline expr cosine_window(call& c, double a, double b) {
  const double length = c.real("window_length");
  const double period = c.flag("periodic", true) ? length : length - 1;
  return tabulate(c, [=](double i) {
    return length == 1 ? 1 : a - b * std::cos(2 * std::numbers::pi * i / period);
  });
}

inline expr identity_matrix(call& c) {
  const expr rows = make_iota(c.graph(), c.size("n")).unsqueeze(1);
  return equals(rows, make_iota(c.graph(), c.size("m", c.size("n")))).cast(c.result().element);
}

inline expr fill_diagonal(call& c) {
  const expr x = c.self();
  if (c.flag("wrap"))
    fail("wrapping is not supported");
  expr hit = equals(coordinate(x, 0), coordinate(x, 1));
  for (std::int64_t axis = 2; axis < x.rank(); ++axis)
    hit = hit & equals(coordinate(x, 0), coordinate(x, axis));
  return hit.choose(c.any("fill_value").as(x.element()), x);
}

inline expr copy(call& c) {
  const expr target = c.self();
  const operand source = c.any("src");
  expr contents = source.is_number ? source.as(target.element()) : source.value;
  while (contents.rank() > target.rank())
    contents = contents.squeeze(0);
  return target.apply(copy_op{}, contents);
}

inline void add_creation(spelling_table& t) {
  t.add("full full_like new_full", [](call& c) { return full(c, c.any("fill_value")); });
  t.add("fill", [](call& c) { return full(c, c.any("value")); });
  t.add("scalar_tensor", [](call& c) { return full(c, c.any("s")); });
  t.add("ones ones_like new_ones", full_of(1));
  t.add("zeros zeros_like new_zeros zero", full_of(0));
  t.add("empty empty_like new_empty empty_strided new_empty_strided empty_permuted", full_of(0));
  t.add("copy", copy);
  t.add("arange", arange);
  t.add("linspace", linspace);
  t.add("logspace", logspace);
  t.add("hann_window", [](call& c) { return cosine_window(c, 0.5, 0.5); });
  t.add("hamming_window",
        [](call& c) { return cosine_window(c, c.real("alpha", 0.54), c.real("beta", 0.46)); });
  t.add("tril_indices triu_indices", triangle_indices);
  t.add("eye", identity_matrix);
  t.add("fill_diagonal", fill_diagonal);
  t.add("one_hot", [](call& c) {
    const expr x = c.self();
    c.ignore({"num_classes"});
    return equals(x.unsqueeze(x.rank()), make_iota(c.graph(), c.result().size(x.rank())))
        .cast(dtype::int64);
  });
}

}
