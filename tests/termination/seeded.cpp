// No set of seeded rules that is said to end may loop in the real driver.
#include "words.hpp"

#include <deque>

#ifndef GRAFT_SEEDED_RULES
#define GRAFT_SEEDED_RULES 64
#endif

namespace ending::seeded {

constexpr std::uint64_t branch(std::uint64_t seed, int way) { return hash_combine(seed, way); }

template <std::size_t Way> constexpr auto pattern_on(auto a, auto b) {
  // clang-format off
  if constexpr (Way < 2) return add(a, b);
  else if constexpr (Way == 2) return sub(a, b);
  else if constexpr (Way == 3) return sub(b, a);
  else if constexpr (Way == 4) return neg(a);
  else if constexpr (Way == 5) return shift.with<"by", 1>(a);
  else if constexpr (Way == 6) return shift[inner](a);
  else if constexpr (Way == 7) return any_op<arithmetic>[outer](a, b);
  else if constexpr (Way == 8) return sum(a, many(xs));
  else if constexpr (Way == 9) return one_of(neg(a), sub(a, any));
  else if constexpr (Way == 10) return as(z, add(a, b));
  else if constexpr (Way == 11) return only_use(neg(a));
  else if constexpr (Way == 12) return only_use(sub(a, b));
  else return a;
  // clang-format on
}

template <std::uint64_t Seed, int Depth, bool IsRoot = false> constexpr auto make_pattern() {
  if constexpr (Depth == 0)
    return std::get<Seed % 10>(std::tuple(x, x, x, y, y, y, w, w, lit<0>, constant(c)));
  else
    return pattern_on<Seed % (IsRoot ? 11 : 16)>(
        make_pattern<branch(Seed, 1), Depth - 1>(),
        make_pattern<branch(Seed, 2), Seed / 16 % 3 == 0 ? Depth - 1 : 0>());
}

template <class Bound, class Name> constexpr auto bound_or(Name name, auto other) {
  if constexpr (detail::binds<Name, Bound>)
    return name;
  else
    return other;
}

template <std::size_t Way, class Bound> constexpr auto result_on(auto a, auto b) {
  // clang-format off
  if constexpr (Way == 0) return sub(a, b);
  else if constexpr (Way == 1) return sub(b, a);
  else if constexpr (Way == 2) return neg(a);
  else if constexpr (Way == 3) return shift.with<"by", 2>(a);
  else if constexpr (Way == 4 && detail::binds<capture<"inner">, Bound>) return shift[inner](a);
  else if constexpr (Way == 4) return shift.with<"by", 1>(a);
  else if constexpr (Way == 5 && detail::binds<capture<"outer">, Bound>) return any_op<>[outer](a, b);
  else if constexpr (Way == 6 && detail::binds<capture<"xs">, Bound>) return sum(many(xs), a);
  else if constexpr (Way == 6) return sum(a, b);
  else if constexpr (Way == 7) return a;
  else return add(a, b);
  // clang-format on
}

template <std::uint64_t Seed, int Depth, class Bound> constexpr auto make_result() {
  if constexpr (Depth == 0) {
    constexpr auto first = bound_or<Bound>(x, bound_or<Bound>(y, bound_or<Bound>(w, lit<1>)));
    constexpr auto second = bound_or<Bound>(y, first);
    return std::get<Seed % 7>(std::tuple(first, second, bound_or<Bound>(w, second),
                                         bound_or<Bound>(z, first), bound_or<Bound>(c, second),
                                         bound_or<Bound>(w, first), lit<256>));
  } else {
    return result_on<Seed % 9, Bound>(
        make_result<branch(Seed, 3), Seed / 16 % 2 == 0 ? Depth - 1 : 0, Bound>(),
        make_result<branch(Seed, 4), Seed / 32 % 3 == 0 ? Depth - 1 : 0, Bound>());
  }
}

template <int N> inline constexpr char name[]{char('a' + N / 26 % 26), char('a' + N % 26), 0};

template <int N> constexpr auto make_rule() {
  constexpr auto left = make_pattern<branch(N, 5), N % 4 == 0 ? 1 : 2, true>();
  rule made{name<N>, left, make_result<branch(N, 6), 2, typename decltype(left)::bindings>()};
  return N % 5 == 0 ? once(made) : made;
}

template <int N> inline constexpr auto numbered = make_rule<N>();

namespace ordering = detail::ordering;

struct known_rule {
  const ordering::rule_entry* described;
  const detail::rule_set<bits>* runnable;
};

template <int... N> std::vector<known_rule> all_rules(std::integer_sequence<int, N...>) {
  return {known_rule{&ordering::entry_of<numbered<N>>,
                     &rewrite_pass<"seeded", numbered<N>>::template rules<bits>}...};
}

/// The search that `termination_of` makes, here at run time, for rules that are chosen then.
bool is_said_to_end(const std::vector<known_rule>& chosen) {
  std::vector<ordering::rule_entry> rules;
  for (const known_rule& each : chosen)
    rules.push_back(*each.described);
  const std::array passes{ordering::pass_entry{"seeded", false, rules}};
  REQUIRE(ordering::find_obstacle(passes));
  std::vector<ordering::obligation> all(ordering::list_obligations(passes, {}));
  ordering::progress state{
      ordering::obligation_set::first(ordering::list_obligations(passes, all))};
  std::deque<ordering::path_conditions> held;
  std::vector<const ordering::path_conditions*> conditions;
  for (const ordering::obligation& each : all)
    conditions.push_back(&held.emplace_back(ordering::path_comparison(each).found));
  while (!state.is_over())
    state = ordering::advance(all, state, conditions);
  return state.has_shown_all();
}

/// Three layers of nodes, which share their operands.
graph<bits> make_graph(std::mt19937_64& random) {
  graph<bits> g;
  values below{g.input("a", 8), g.input("b", 8), bits::constant(g, 8, 0), bits::constant(g, 8, 1)};
  for (int layer = 0; layer < 3; ++layer) {
    values made;
    for (int i = 0; i < 48; ++i) {
      const value a = below[below.size() - 1 - random() % std::min<std::size_t>(below.size(), 52)];
      const value b = below[random() % (random() % 2 == 0 ? 4 : below.size())];
      const std::array<operation<bits>, 6> all{add_op{}, sub_op{},    sum_op{},
                                               neg_op{}, shift_op{1}, shift_op{2}};
      const std::size_t kind = random() % all.size();
      made.push_back(kind >= 3    ? g.add(all[kind], a)
                     : i % 2 == 0 ? g.add(all[kind], a, b)
                                  : g.add(all[kind], b, a));
    }
    below.insert(below.end(), made.begin(), made.end());
  }
  for (std::size_t i = below.size() - 48; i < below.size(); ++i)
    g.output("", below[i]);
  return g;
}

bool loops(const std::vector<known_rule>& chosen, graph<bits> g, std::size_t patience) {
  std::vector<const detail::rule_set<bits>*> sets;
  for (const known_rule& each : chosen)
    sets.push_back(each.runnable);
  context<bits> limits;
  limits.rewrites_per_graph = patience;
  limits.rewrites_per_node = 0;
  return refusal([&] { detail::run_rules<bits>(g, sets, limits); }).find("not settle") !=
         std::string::npos;
}

TEST_CASE("seeded rules that are said to end do end, and many of the others loop") {
  const std::vector<known_rule> all =
      all_rules(std::make_integer_sequence<int, GRAFT_SEEDED_RULES>{});
  std::mt19937_64 random(19);
  int accepted = 0, refused = 0, seen_to_loop = 0;
  // A set grows by each rule with which it is still said to end, so it comes close to looping.
  for (std::size_t start = 0; start < all.size(); ++start) {
    std::vector<known_rule> chosen;
    for (int tries = 0; tries < 12; ++tries) {
      chosen.push_back(all[tries == 0 ? start : random() % all.size()]);
      if (is_said_to_end(chosen)) {
        ++accepted;
        std::string names;
        for (const known_rule& each : chosen)
          names += message(each.described->name, " ");
        INFO(names);
        CHECK_FALSE(loops(chosen, make_graph(random), 100'000));
      } else {
        ++refused;
        seen_to_loop += loops(chosen, make_graph(random), 1'000) ? 1 : 0;
        chosen.pop_back();
      }
    }
  }
  INFO(accepted, " accepted, ", refused, " refused, ", seen_to_loop, " seen to loop");
  CHECK(accepted > refused / 2);
  CHECK(seen_to_loop > refused / 4);
}

} // namespace ending::seeded
