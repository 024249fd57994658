// The constants that instances are made with.
#pragma once
#include <graft/ir/number.hpp>
#include <graft/proofs/detail/theory.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> struct constant_list {
  std::vector<operation<Domain>> all;
  /// Whether the pattern can match no others.
  bool is_whole = false;
  /// Of those that are neither a literal of the rule nor a power of two.
  std::vector<std::size_t> ordinary = {};
};

template <class Domain> class constant_pool {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;

  static constexpr bool makes_constants =
      requires(graph<Domain>& g, const type& of, data held) { Domain::constant(g, of, held); };

  constant_pool(theory<Domain>& meanings, std::vector<std::int64_t> literals)
      : theory_(meanings), literals_(std::move(literals)) {}

  /// The constants of a type, or those of them that are this number, or a power of two.
  const constant_list<Domain>& of(const type& wanted, std::optional<std::int64_t> number = {},
                                  bool is_power_of_two = false) {
    const auto [found, is_new] =
        lists_.try_emplace({attribute_text(wanted), number, is_power_of_two});
    if (is_new)
      found->second = gather(wanted, number, is_power_of_two);
    return found->second;
  }

  /// Nothing if the domain holds it in no single constant node.
  static std::optional<operation<Domain>> holding([[maybe_unused]] const type& of,
                                                  [[maybe_unused]] const data& held) {
    std::optional<operation<Domain>> made;
    if constexpr (makes_constants)
      failure_of([&] {
        graph<Domain> g;
        if (const value v = Domain::constant(g, of, held); is_constant_of(g, v, of))
          made = g.op(v);
      });
    return made;
  }

private:
  static bool is_constant_of(const graph<Domain>& g, value v, const type& of) {
    return g.op(v).template has<constant_like>() && g.operand_count(v) == 0 && v.index == 0 &&
           attribute_traits<type>::equal(g.type_of(v), of);
  }

  static bool is_power(std::optional<std::int64_t> number) {
    return number && *number > 0 && std::has_single_bit(static_cast<std::uint64_t>(*number));
  }

  static std::optional<std::int64_t> number_in([[maybe_unused]] const graph<Domain>& g,
                                               [[maybe_unused]] value v) {
    if constexpr (std::is_arithmetic_v<data> ||
                  requires(const type& of, data held) { Domain::to_number(of, held); })
      return number_of(g, v);
    else
      return {};
  }

  static constexpr bool has_from_number =
      requires(const type& of, std::int64_t number) { Domain::from_number(of, number); };

  /// Written and read back, it is a value of the type even where the data could hold more.
  std::optional<data> from_number([[maybe_unused]] const type& of,
                                  [[maybe_unused]] std::int64_t number) {
    std::optional<data> made;
    failure_of([&] {
      if constexpr (has_from_number)
        made = Domain::from_number(of, number);
      else if constexpr (std::is_arithmetic_v<data>)
        made = theory_.sort_of(of).read(theory_.sort_of(of).write(static_cast<data>(number)));
    });
    return made;
  }

  std::vector<operation<Domain>> candidates(const type& of, std::optional<std::int64_t> wanted,
                                            bool with_powers) {
    std::vector<operation<Domain>> all;
    const auto add = [&](const std::optional<data>& held) {
      if (const auto made = held ? holding(of, *held) : std::nullopt)
        all.push_back(*made);
    };
    for (const std::int64_t number : theory_.settings.numbers)
      add(from_number(of, number));
    for (const operation<Domain>& given : theory_.settings.operations)
      if (given.template has<constant_like>())
        all.push_back(given);
    const smt::sort<data>& sort = theory_.sort_of(of);
    const std::size_t plainest = std::min<std::size_t>(2, sort.values.size());
    std::for_each(sort.values.begin(), sort.values.begin() + plainest, add);
    if (sort.constraint.empty()) // Otherwise a neighbour may be no value of the type.
      for (const std::int64_t literal : literals_)
        for (const std::uint64_t step : {0, 1, -1})
          add(from_number(of, static_cast<std::int64_t>(literal + step)));
    std::for_each(sort.values.begin() + plainest, sort.values.end(), add);
    if (wanted)
      add(from_number(of, *wanted));
    for (int exponent = 0; with_powers && exponent < 63; ++exponent)
      add(from_number(of, std::int64_t{1} << exponent));
    return all;
  }

  constant_list<Domain> gather(const type& of, std::optional<std::int64_t> wanted, bool powers) {
    constant_list<Domain> made;
    graph<Domain> g;
    std::set<std::uint32_t> seen; // A graph numbers equal operations alike.
    for (const operation<Domain>& op : candidates(of, wanted, powers)) {
      const value v = g.add(op);
      const std::optional<std::int64_t> number = number_in(g, v);
      if (!is_constant_of(g, v, of) || (wanted && number != wanted) ||
          (powers && !is_power(number)) || !seen.insert(g.topology()[v.node].op).second)
        continue;
      if (!is_power(number) && std::ranges::find(literals_, number) == literals_.end())
        made.ordinary.push_back(made.all.size());
      made.all.push_back(op);
    }
    const bool are_all_made = (wanted || powers) && (has_from_number || std::is_arithmetic_v<data>);
    made.is_whole = makes_constants && (are_all_made || theory_.sort_of(of).is_whole);
    return made;
  }

  theory<Domain>& theory_;
  std::vector<std::int64_t> literals_;
  std::map<std::tuple<std::string, std::optional<std::int64_t>, bool>, constant_list<Domain>>
      lists_;
};

}
