// Bounds on the elements of a value, which let a backend hold integers in another type.
#pragma once
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// Empty for a float that may be fractional.
using whole_bounds = std::optional<size_range>;

inline whole_bounds bounds_of(dtype element) {
  if (is_floating(element))
    return std::nullopt;
  return size_range{std::max(lowest_integer(element), -size_range::unbounded),
                    highest_integer(element)};
}

inline whole_bounds bounds_of(double number) {
  if (!(std::abs(number) < 0x1p62) || number != std::floor(number))
    return std::nullopt;
  return size_range{static_cast<std::int64_t>(number), static_cast<std::int64_t>(number)};
}

inline whole_bounds hull(const whole_bounds& a, const whole_bounds& b) {
  if (!a || !b)
    return std::nullopt;
  return size_range{std::min(a->low, b->low), std::max(a->high, b->high)};
}

inline whole_bounds bounds_of(const lazy_array& data) {
  if (is_floating(data.element()))
    return data.size() == 1 ? bounds_of(data.get().item<double>()) : std::nullopt;
  const int_list numbers = data.get().to_vector<std::int64_t>();
  const auto [least, most] = std::minmax_element(numbers.begin(), numbers.end());
  return numbers.empty() ? size_range{0, 0}
                         : size_range{std::max(*least, -size_range::unbounded), *most};
}

inline whole_bounds bounds_of(binary function, size_range a, size_range b) {
  const auto negated = [](size_range r) { return size_range{-r.high, -r.low}; };
  switch (function) {
  case binary::add:
    return graft::detail::add_ranges(a, b);
  case binary::sub:
    return graft::detail::add_ranges(a, negated(b));
  case binary::mul:
    return graft::detail::multiply_ranges(a, b);
  case binary::floor_divide:
    return b.low < 0 ? hull(a, negated(a)) : graft::detail::quotient_range(a, b);
  case binary::remainder:
    return b.low < 0 ? hull(b, size_range{0, 0}) : graft::detail::remainder_range(a, b);
  case binary::maximum:
    return size_range{std::max(a.low, b.low), std::max(a.high, b.high)};
  case binary::minimum:
    return size_range{std::min(a.low, b.low), std::min(a.high, b.high)};
  default:
    return std::nullopt;
  }
}

} // namespace detail

/// Whether `element` holds every whole number of the range exactly.
inline bool holds_exactly(dtype element, size_range range) {
  const int digits = element == dtype::float64   ? 53
                     : element == dtype::float32 ? 24
                     : element == dtype::float16 ? 11
                                                 : 8;
  const std::int64_t limit = std::int64_t{1} << digits;
  const size_range held = detail::bounds_of(element).value_or(size_range{-limit, limit});
  return held.contains(range.low) && held.contains(range.high);
}

namespace detail {

/// Looks at a bounded number of the nodes above a value.
class range_search {
public:
  explicit range_search(const tensor_graph& g) : graph_(g) {}

  whole_bounds of(value v) {
    if (const auto seen = known_.find(v); seen != known_.end())
      return seen->second;
    const dtype element = graph_.type_of(v).element;
    const whole_bounds found = element != dtype::boolean && visits_++ < most_visits
                                   ? derived(v, is_floating(element))
                                   : std::nullopt;
    return known_[v] = found && holds_exactly(element, *found) && !may_wrap(*found)
                           ? found
                           : bounds_of(element);
  }

private:
  static constexpr int most_visits = 200;

  /// A result with one open end may have wrapped round to the other.
  static bool may_wrap(size_range range) {
    return !graft::detail::is_bound(range.low) || !graft::detail::is_bound(range.high);
  }

  /// No axis is longer than int32 counts.
  static size_range of_size(const size_expr& size) {
    const size_range range = size.range();
    return {0, std::min(range.high, highest_integer(dtype::int32))};
  }

  whole_bounds operand(value v, std::size_t i = 0) { return of(graph_.operand(v, i)); }
  const tensor_type& operand_type(value v) const { return graph_.type_of(graph_.operand(v, 0)); }

  whole_bounds derived(value v, bool real) {
    const tensor_operation& op = graph_.op(v);
    if (const lazy_array* data = constant_of(graph_, v))
      return bounds_of(*data);
    if (const auto* iota = op.get_if<iota_op>())
      return of_size(iota->length);
    if (const auto* size = op.get_if<sym_size_op>())
      return size->size.range();
    if (const auto* best = op.get_if<argmax_op>())
      return of_size(operand_type(v).size(best->axis));
    if (const auto* best = op.get_if<top_k_op>())
      return v.index == 0 ? operand(v) : of_size(operand_type(v).size(best->axis));
    if (const auto* pad = op.get_if<pad_op>())
      return hull(operand(v), bounds_of(pad->fill));
    if (op.is<cast_op>() || op.is<take_op>() || op.is<gather_op>())
      return operand(v);
    if (op.is<choose_op>() || op.has<data_movement>())
      return of_any_operand(v, op.is<choose_op>() ? 1 : 0);
    return real ? std::nullopt : computed(v);
  }

  whole_bounds of_any_operand(value v, std::size_t first) {
    whole_bounds all = operand(v, first);
    for (std::size_t i = first + 1; all && i < graph_.operand_count(v); ++i)
      all = hull(all, operand(v, i));
    return all;
  }

  whole_bounds computed(value v) {
    const tensor_operation& op = graph_.op(v);
    if (const auto function = binary_of(op))
      return bounds_of(*function, *operand(v, 0), *operand(v, 1));
    if (op.is<neg_op>())
      return bounds_of(binary::sub, {0, 0}, *operand(v));
    if (op.is<abs_op>())
      return hull(operand(v), bounds_of(binary::sub, {0, 0}, *operand(v)));
    if (const auto* clamp = op.get_if<clamp_op>()) {
      size_range range = *operand(v);
      if (const whole_bounds low = bounds_of(clamp->low))
        range = *bounds_of(binary::maximum, range, *low);
      else if (clamp->low > -0x1p63)
        return std::nullopt;
      if (const whole_bounds high = bounds_of(clamp->high))
        return bounds_of(binary::minimum, range, *high);
      return clamp->high < 0x1p63 ? std::nullopt : whole_bounds(range);
    }
    if (const auto* reduce = op.get_if<reduce_op>())
      return combined(v, reduce->kind, reduce->axes);
    if (const auto* scan = op.get_if<scan_op>())
      return combined(v, scan->kind, {scan->axis});
    return std::nullopt;
  }

  whole_bounds combined(value v, reduction kind, const int_list& axes) {
    if (kind == reduction::max || kind == reduction::min)
      return operand(v);
    const size_range count = of_size(product(reorder(operand_type(v).shape, axes)));
    return kind == reduction::sum ? bounds_of(binary::mul, *operand(v), count) : std::nullopt;
  }

  const tensor_graph& graph_;
  std::map<value, whole_bounds> known_;
  int visits_ = 0;
};

} // namespace detail

/// A range that holds every element of `v`. Empty for floats that are not proved to be whole.
inline std::optional<size_range> whole_range(const tensor_graph& g, value v) {
  return detail::range_search(g).of(v);
}

/// Whether every element of `v` is proved to be a whole number that `element` holds exactly.
inline bool provably_fits(const tensor_graph& g, value v, dtype element) {
  const std::optional<size_range> range = whole_range(g, v);
  return range && holds_exactly(element, *range);
}

}
