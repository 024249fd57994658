// Bounds on the elements of a value, which let a backend hold integers in another type.
#pragma once
#include <graft/passes/by_formula.hpp>

namespace graft::inline v0::tensor {

/// Whether `element` holds every integer of the range exactly.
inline bool holds_exactly(dtype element, size_range range) {
  const int digits = element == dtype::float64   ? 53
                     : element == dtype::float32 ? 24
                     : element == dtype::float16 ? 11
                                                 : 8;
  const std::int64_t limit = std::int64_t{1} << digits;
  const size_range held = detail::range_of(element).value_or(size_range{-limit, limit});
  return held.contains(range.low) && held.contains(range.high);
}

/// A range that holds every element. Only a float that is not proved to be an integer has none. An
/// operator that `selects` has the range of its operands, unless it answers `interfaces::range`.
struct value_range : forward_analysis<"tensor.range", interfaces::integer_range> {
  static fact transfer(const tensor_graph& g, value v, variadic<fact> operands,
                       const option_set& options) {
    const dtype element = g.type_of(v).element;
    const fact found = element == dtype::boolean ? fact() : derive({g, v, operands}, options);
    // A result with one open end may have wrapped round to the other.
    const bool is_sound = found && holds_exactly(element, *found) &&
                          graft::detail::is_bound(found->low) &&
                          graft::detail::is_bound(found->high);
    return is_sound ? found : detail::range_of(element);
  }

private:
  static fact derive(const interfaces::range_query& query, const option_set& options) {
    const tensor_operation& op = query.graph.op(query.result);
    if (const std::optional<fact> answer = ask<interfaces::range>(op, options, query))
      return *answer;
    const auto numerics = ask<interfaces::precision>(op, options);
    if (!numerics || numerics->kind != interfaces::numerics::selects || query.operands.empty())
      return std::nullopt;
    fact all = query.operands[numerics->selector == 0 ? 1 : 0];
    for (std::size_t i = 1; i < query.operands.size(); ++i)
      all = numerics->selector == i ? all : detail::hull(all, query.operands[i]);
    return all;
  }
};

namespace detail {

/// The nodes that a rule has just made have no facts, so theirs are derived here.
inline integer_range range_in(facts<domain>& known, const tensor_graph& g, value v) {
  if (!v || !g.topology().is_draft(v))
    return v ? known.of<value_range>(v) : std::nullopt;
  std::vector<integer_range> ranges(g.operand_count(v));
  std::vector<const integer_range*> operands;
  for (std::size_t i = 0; i < ranges.size(); ++i)
    operands.push_back(&(ranges[i] = range_in(known, g, g.operand(v, i))));
  return value_range::transfer(g, v, variadic<integer_range>(operands), {});
}

/// `provably_fits`, by the facts that the driver keeps.
inline bool fits_in(dtype element, value v, const root_expr& root) {
  const integer_range range = root.fact<value_range>(v);
  return range && holds_exactly(element, *range);
}

} // namespace detail

/// The `value_range` of one value. It visits all that `v` depends on, so for many use `facts`.
inline std::optional<size_range> whole_range(const tensor_graph& g, value v) {
  facts<domain> known(g);
  return detail::range_in(known, g, v);
}

/// Whether every element of `v` is proved to be an integer that `element` holds exactly.
inline bool provably_fits(const tensor_graph& g, value v, dtype element) {
  const std::optional<size_range> range = whole_range(g, v);
  return range && holds_exactly(element, *range);
}

}
