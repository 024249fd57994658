// Constants that are given numbers, or powers of two.
#pragma once
#include <graft/match/computed.hpp>
#include <graft/match/constant.hpp>

#include <bit>

namespace graft::inline v0 {

namespace detail {

template <class Graph> std::optional<std::int64_t> ask_number(search& s, stored_value v) {
  constexpr std::size_t remembered = 64;
  if (s.links[v].operand_count != 0 || !s.links.holds(v))
    return {};
  if (v.index != 0)
    return number_of(s.graph<Graph>(), v);
  const std::uint32_t op = s.links[v].op;
  s.numbers.extend_to(remembered);
  search::known_number& known = s.numbers[op % remembered];
  if (known.op_plus_one != op + 1) {
    const std::optional<std::int64_t> found = number_of(s.graph<Graph>(), v);
    known = {op + 1, found.has_value(), found.value_or(0)};
  }
  return known.is_number ? std::optional(known.number) : std::nullopt;
}

template <> inline std::optional<std::int64_t> ask_number<void>(search&, stored_value) {
  return {};
}

template <std::int64_t Number> struct literal_pattern : composite<> {
  static constexpr bool is_constant_leaf = true;

  static std::string text() { return message(Number); }

  template <class Graph>
  static constexpr value_test test{hash_text("number"), Number, ask_number<Graph>,
                                   "it is not that number", text};

  template <class Graph> static constexpr void describe(part* out) {
    *out = {.word = "lit", .matcher = match_tested, .test = &test<Graph>};
  }

  template <class Match>
  static value build_as(const Match& m, const typename domain_of<Match>::type& type) {
    return add_number(m.graph(), type, Number);
  }

  static value build(const auto& m) { return build_as(m, m.type(m.root())); }
};

template <class Graph> std::optional<std::int64_t> ask_power_of_two(search& s, stored_value v) {
  const std::int64_t number = ask_number<Graph>(s, v).value_or(0);
  return number > 0 && std::has_single_bit(static_cast<std::uint64_t>(number));
}

inline bool match_power_of_two(search& s, const part& at, stored_value v) {
  if (!v || at.test->ask(s, v) != 1)
    return s.reject(at, v, at.test->reason);
  return match_constant(s, at, v);
}

template <class Pattern> struct power_of_two_pattern : wrapper<Pattern> {
  template <class Graph>
  static constexpr value_test test{hash_text("power of two"), 1, ask_power_of_two<Graph>,
                                   "it is not a power of two"};

  template <class Graph> static constexpr void describe(part* out) {
    power_of_two_pattern::template describe_as<Graph>({.word = "pow2",
                                                       .role = part_role::wrapper,
                                                       .matcher = match_power_of_two,
                                                       .test = &test<Graph>},
                                                      out);
  }
};

inline std::int64_t exponent_of_power(std::int64_t number) {
  if (number <= 0 || !std::has_single_bit(static_cast<std::uint64_t>(number)))
    fail(number, " is not a power of two; match it with pow2");
  return std::countr_zero(static_cast<std::uint64_t>(number));
}

} // namespace detail

/// A constant that is this integer. In a replacement it has the root's type, unless `like` or
/// `typed` gives another.
template <std::int64_t Number> inline constexpr detail::literal_pattern<Number> lit;

/// As `constant(c)`, for 1, 2, 4 and so on.
template <pattern Pattern> constexpr detail::power_of_two_pattern<Pattern> pow2(Pattern) {
  return {};
}

/// In a replacement: the exponent of what `pow2(c)` matched, with its type. Other numbers fail.
template <fixed_string Name> constexpr auto exact_log2(capture<Name> c) {
  return computed<detail::exponent_of_power>(c);
}

}
