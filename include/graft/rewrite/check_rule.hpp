// Tests a rule on seeded graphs that match it, by evaluating both sides.
//
// The domain gives `static data sample(const type&, std::mt19937_64&)`. Data are compared by `==`,
// or by `static std::optional<std::string> differs(expected, found)` if the domain gives that.
#pragma once
#include <graft/ir/print.hpp>
#include <graft/rewrite/detail/example_builder.hpp>
#include <graft/rewrite/driver.hpp>

namespace graft::inline v0 {

template <class Domain> struct rule_check {
  /// What the graphs' inputs and constants may be.
  std::vector<typename Domain::type> types;
  /// Examples to draw from. Attributes that are numbers, enums, or lists, optionals or structs of
  /// those are also made up; other attributes, and `any_op`, need examples.
  std::vector<operation<Domain>> operations = {};
  /// For the rule.
  option_set options = {};
  /// How many are built with small numbers. If those pass, as many follow with edge values.
  std::size_t graphs = 1000;
  std::size_t runs_per_graph = 4;
  std::uint64_t seed = 0;
};

namespace detail {

template <class Domain>
std::optional<std::string> difference(const data_of<Domain>& expected,
                                      const data_of<Domain>& found) {
  if constexpr (requires { Domain::differs(expected, found); })
    return Domain::differs(expected, found);
  else if (expected == found)
    return {};
  else if constexpr (std::is_arithmetic_v<data_of<Domain>>)
    return message(found, ", not ", expected);
  else
    return "it differs";
}

template <class Domain> class rule_checker {
public:
  using data = data_of<Domain>;

  static_assert(
      requires(const typename Domain::type& type, std::mt19937_64& random) {
        Domain::sample(type, random);
      }, "graft: check_rule needs the domain to give sample(type, std::mt19937_64&)");

  static_assert(has_exceptions || never<Domain>,
                "graft: check_rule draws graphs until one is accepted, so it needs exceptions");

  explicit rule_checker(const rule_check<Domain>& check) : check_(check) {
    if (check.types.empty())
      fail("a rule check needs some types for its inputs");
    context_.options = check.options;
    context_.rewrites_per_graph = 200;
  }

  using builder = graph<Domain> (*)(example_builder<Domain>&&);
  using rewriter = bool (*)(graph<Domain>&, const context<Domain>&);

  /// Small numbers come first, since they make the plainest report.
  std::string run(builder build, rewriter apply) {
    for (std::size_t number = 0; number < check_.graphs; ++number)
      try_graph(number, number_range::small, build, apply);
    const bool tries_edges = smallest_.empty() && has_numbers_;
    for (std::size_t number = 0; tries_edges && number < check_.graphs; ++number)
      try_graph(check_.graphs + number, number % 8 == 7 ? number_range::limit : number_range::edges,
                build, apply);
    if (compared_ > 0 || !smallest_.empty())
      return smallest_;
    return "the rule was never put to the test: " +
           (built_ > 0 ? "it declined each graph, or none could be evaluated" : obstacle_);
  }

private:
  static constexpr std::size_t largest_size = 6;

  void try_graph(std::size_t number, number_range range, builder build, rewriter apply) {
    sampler chance(hash_combine(check_.seed, number), 1 + number % largest_size, range);
    std::optional<graph_module<Domain>> before;
    const auto make = [&] { before.emplace(build({chance, check_.types, check_.operations})); };
    if (std::optional<std::string> cause = failure_of(make))
      obstacle_ = std::move(*cause);
    else
      ++built_;
    has_numbers_ = has_numbers_ || chance.drew_numbers;
    if (before)
      try_on(*before, apply, chance);
  }

  void try_on(const graph_module<Domain>& before, rewriter apply, sampler& chance) {
    graph_module<Domain> after = before;
    std::optional<std::string> symptom;
    const auto try_rule = [&] {
      const bool fired = apply(after.function(), context_);
      for (std::size_t run = 0; fired && !symptom && run < check_.runs_per_graph; ++run)
        symptom = compare(before, after, chance);
    };
    context_.enclosing = &after;
    if (std::optional<std::string> cause = failure_of(try_rule))
      symptom = std::move(cause);
    if (!symptom)
      return;
    const std::string text = to_text(before.function());
    if (const std::pair size(before.function().size(), text.size());
        smallest_.empty() || size < size_) {
      size_ = size;
      smallest_ = message(*symptom, "\nbefore:\n", text, "after:\n", to_text(after.function()));
    }
  }

  std::optional<std::string> compare(const graph_module<Domain>& before,
                                     const graph_module<Domain>& after, sampler& chance) {
    const graph<Domain>& g = before.function();
    std::vector<data> inputs;
    std::string on_inputs;
    for (const value v : g.inputs()) {
      inputs.push_back(Domain::sample(g.type_of(v), chance.random));
      if constexpr (std::is_arithmetic_v<data>)
        on_inputs += message(on_inputs.empty() ? " for the inputs " : ", ", data{inputs.back()});
    }
    state_of<Domain> expected_state{};
    std::vector<data> expected;
    if (failure_of([&] { expected = evaluate(before, "forward", inputs, expected_state); }))
      return {}; // A rule owes nothing where the original fails.
    ++compared_;
    state_of<Domain> state{};
    const std::vector<data> found = evaluate(after, "forward", inputs, state);
    for (std::size_t i = 0; i < found.size(); ++i)
      if (const auto symptom = difference<Domain>(expected[i], found[i]))
        return message("output ", i, on_inputs, ": ", *symptom);
    if constexpr (std::equality_comparable<state_of<Domain>>)
      if (state != expected_state)
        return "the effects differ" + on_inputs;
    return {};
  }

  const rule_check<Domain>& check_;
  context<Domain> context_;
  std::size_t built_ = 0;
  std::size_t compared_ = 0;
  bool has_numbers_ = false;
  /// Why the last graph that could not be built was refused.
  std::string obstacle_;
  std::string smallest_;
  /// Of the graph in `smallest_`: its nodes, then the length of its text.
  std::pair<std::size_t, std::size_t> size_;
};

} // namespace detail

/// Returns the smallest failure, with the graph before and after, or an empty string if there is
/// none. A rule that fails, loops or never fires is reported too. Only empty `types` make it fail.
template <const auto& Rule, class Domain> std::string check_rule(const rule_check<Domain>& check) {
  return detail::rule_checker<Domain>(check).run(
      [](detail::example_builder<Domain>&& builder) {
        return std::move(builder).build(detail::pattern_of<Rule>{});
      },
      [](graph<Domain>& g, const context<Domain>& c) { return rewrite<Rule>(g, c); });
}

}
