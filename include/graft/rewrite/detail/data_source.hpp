// Draws constants and inputs: samples, edge values, and what is close to the data already there.
#pragma once
#include <graft/rewrite/detail/float_line.hpp>

#include <deque>

namespace graft::inline v0::detail {

template <class Domain> class data_source {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;

  static_assert(
      requires(const type& wanted, std::mt19937_64& random) { Domain::sample(wanted, random); },
      "graft: check_rule needs the domain to give sample(type, std::mt19937_64&)");

  explicit data_source(bool plain_inputs) : plain_inputs_(plain_inputs) {}

  /// For a new graph, which has a new sampler.
  void forget() { held_.clear(); }

  /// For a constant that the pattern asks for.
  data constant(const type& wanted, sampler& chance) {
    chance.drew_numbers = true;
    return draw(wanted, chance, has_own_edges ? !chance.wants_edge() : chance.one_in(5));
  }

  /// For an input, or a constant that stands in its place.
  data operand(const type& wanted, sampler& chance) {
    return draw(wanted, chance, plain_inputs_ || chance.one_in(has_own_edges ? 2 : 5));
  }

  /// Now and then they are all plain samples.
  std::vector<data> inputs(const graph<Domain>& g, sampler& chance) {
    const std::size_t numbers = chance.seen.size();
    const std::size_t held = held_.size();
    const bool is_plain = chance.one_in(6);
    std::vector<data> drawn;
    for (const value v : g.inputs())
      drawn.push_back(is_plain ? Domain::sample(g.type_of(v), chance.random)
                               : operand(g.type_of(v), chance));
    chance.seen.resize(numbers);
    while (held_.size() > held)
      held_.pop_back();
    return drawn;
  }

  /// Remembers what a constant holds, or the numbers among another node's attributes.
  void study(const graph<Domain>& g, node_id n, sampler& chance) {
    const auto could_be_input = [&](value constant) {
      return std::ranges::any_of(g.inputs(),
                                 [&](value v) { return &g.type_of(v) == &g.type_of(constant); });
    };
    const std::size_t numbers = chance.seen.size();
    if (g.op(n).template has<constant_like>())
      for (const value v : g.results(n))
        if (!has_own_edges || could_be_input(v)) // Such data may be large.
          failure_of([&] { remember(g.type_of(v), evaluate_constant(g, v), chance); });
    if (!has_own_edges && chance.seen.size() == numbers && !g.is_input_or_output(n) &&
        !g.op(n).fields().all_unset())
      study_attributes(g, n, chance);
  }

private:
  static constexpr bool is_float = std::is_floating_point_v<data>;
  /// Data of a class has its own if `edge_like(data, random)` is found beside that class.
  static constexpr bool has_own_edges =
      requires(const data& model, std::mt19937_64& random) { edge_like(model, random); };
  using line = std::conditional_t<is_float, float_line<Domain>, number_line<Domain>>;

  struct typed_data {
    type of;
    data held;
  };

  static bool is_same(const type& a, const type& b) { return attribute_traits<type>::equal(a, b); }

  data draw(const type& wanted, sampler& chance, bool is_plain) {
    data drawn = is_plain ? Domain::sample(wanted, chance.random) : choose(wanted, chance);
    remember(wanted, drawn, chance);
    return drawn;
  }

  data choose(const type& wanted, sampler& chance) {
    const typed_data* earlier = held_.empty() || chance.one_in(2) ? nullptr : &chance.pick(held_);
    if constexpr (is_float) {
      return earlier != nullptr ? line_of(wanted).related_to(earlier->held, chance)
                                : line_of(wanted).edge(chance);
    } else {
      if (earlier != nullptr && is_same(earlier->of, wanted) && chance.one_in(3))
        return earlier->held;
      if constexpr (has_own_edges) {
        return edge_like(Domain::sample(wanted, chance.random), chance.random);
      } else {
        const line& numbers = line_of(wanted);
        const std::uint64_t number = !chance.seen.empty() && chance.one_in(2)
                                         ? chance.related_number()
                                         : chance.critical_number(numbers.bits());
        data made = numbers.at(number);
        if (!numbers.number_in(made))
          chance.seen.push_back(number);
        return made;
      }
    }
  }

  void remember(const type& of, const data& held, [[maybe_unused]] sampler& chance) {
    held_.push_back({of, held});
    if constexpr (!is_float && !has_own_edges)
      if (const std::optional<std::int64_t> number = line_of(of).number_in(held))
        chance.seen.push_back(static_cast<std::uint64_t>(*number));
  }

  void study_attributes(const graph<Domain>& g, node_id n, [[maybe_unused]] sampler& chance) {
    const auto each = [&]<class... Number>(list<Number...>, const auto& visit) {
      (g.op(n).template for_each<Number>(visit), ...);
    };
    if constexpr (is_float) {
      for (const value v : g.results(n))
        each(list<float, double>{},
             [&](auto number) { held_.push_back({g.type_of(v), static_cast<data>(number)}); });
    } else {
      each(list<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                std::int64_t, std::uint64_t>{},
           [&](auto number) { chance.seen.push_back(static_cast<std::uint64_t>(+number)); });
    }
  }

  const line& line_of(const type& wanted) {
    for (const auto& [of, known] : lines_)
      if (is_same(of, wanted))
        return known;
    return lines_.emplace_back(wanted, line(wanted)).second;
  }

  bool plain_inputs_;
  std::vector<typed_data> held_;
  std::deque<std::pair<type, line>> lines_;
};

}
