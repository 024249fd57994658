// Tries the steps in turn, until none keeps the failure.
#pragma once
#include <graft/reduction/detail/calls.hpp>
#include <graft/reduction/detail/remove_operators.hpp>
#include <graft/reduction/detail/trials.hpp>
#include <graft/reduction/detail/trim.hpp>

namespace graft::inline v0::detail::reducing {

template <class Domain> class reducer {
public:
  reducer(trials<Domain>& tried, const reduction_options& options)
      : trials_(tried), best_(tried.best.module), options_(options) {}

  /// The coarse steps come first. It stops once each has seen the module as it now is.
  void run() {
    const std::array steps{&reducer::descend, &reducer::shrink_others, &reducer::inline_calls,
                           &reducer::drop_arguments};
    for (std::size_t turn = 0, quiet = 0; quiet < steps.size() && !trials_.has_stopped(); ++turn) {
      const std::size_t before = trials_.successes;
      (this->*steps[turn % steps.size()])();
      quiet = trials_.successes == before ? quiet + 1 : 0;
    }
    trials_.best.is_minimal = !trials_.has_stopped();
  }

private:
  using maybe_candidate = std::optional<candidate<Domain>>;
  using nodes = std::span<const node_id>;
  /// How many inputs or constants are tried in the place of one value.
  static constexpr std::size_t most_alternatives = 4;

  /// Delta debugging: offers `remove` all that `list` gives, then its halves, and so on.
  void sweep(const auto& list, const auto& remove) {
    auto items = list();
    for (std::size_t size = items.size(); size > 0; size = size == 1 ? 0 : (size + 1) / 2) {
      for (std::size_t end = items.size(); end > 0 && !trials_.has_stopped();) {
        const std::size_t begin = end - std::min(size, end);
        if (remove(std::span(std::as_const(items)).subspan(begin, end - begin)))
          items = list();
        end = std::min(begin, items.size());
      }
      size = std::min(size, std::max<std::size_t>(items.size(), 2));
    }
  }

  std::vector<std::string> names_but(const function_names& left_out) const {
    std::vector<std::string> names;
    for (const auto& function : best_.functions)
      if (!left_out.contains(function.first))
        names.push_back(function.first);
    return names;
  }

  /// Follows the fault down the calls, as far as one callee has all of it.
  void descend() {
    drop_functions();
    if (!best_.functions.contains(options_.entry))
      return;
    do {
      shrink(options_.entry);
      drop_functions();
    } while (promote_callee());
  }

  // Within a function

  void shrink_others() {
    for (const std::string& name : names_but({options_.entry}))
      if (!trials_.has_stopped())
        shrink(name);
  }

  bool is_called(const std::string& name) const {
    return std::ranges::any_of(best_.functions, [&](const auto& function) {
      return std::ranges::count(callees_of(function.second), name) > 0;
    });
  }

  /// A function is free to change its signature if nothing calls it.
  void shrink(const std::string& name) {
    const bool is_free = !is_called(name);
    const auto g = [&]() -> const graph<Domain>& { return best_.function(name); };
    const auto those = [&](auto holds) { return [&g, holds] { return nodes_where(g(), holds); }; };
    const auto merge = [&](nodes chosen) {
      const std::size_t ways =
          chosen.size() == 1 && g().use_count(chosen[0]) > 0 ? most_alternatives : 1;
      for (std::size_t way = 0; way < std::min(ways, leaves_like(g(), chosen[0])); ++way)
        if (attempt(name, [&] { return merge_leaves(g(), chosen, way); }))
          return true;
      return false;
    };
    sweep(those([&](node_id n) { return is_operator(g(), n); }),
          [&](nodes chosen) { return remove_operators(name, is_free, chosen); });
    sweep(those([&](node_id n) { return is_free && g().template is<output_op>(n); }),
          [&](nodes chosen) { return attempt(name, [&] { return drop_outputs(g(), chosen); }); });
    sweep(those([&](node_id n) { return is_free && is_leaf(g(), n) && g().use_count(n) == 0; }),
          merge);
    sweep(those([&](node_id n) { return is_leaf(g(), n) && (is_free || is_constant(g(), n)); }),
          merge);
    sweep(those([&](node_id n) { return is_free && is_constant(g(), n); }), [&](nodes chosen) {
      return attempt(name, [&] {
        return operator_removal<Domain>(subject_of(name), chosen, {stand_in::cut}).build();
      });
    });
    if (has_exceptions) // Only `infer` knows whether an operand can go.
      sweep([&] { return spare_operands(g()); },
            [&](std::span<const operand_place> chosen) {
              return attempt(name, [&] { return drop_operands(g(), chosen); });
            });
  }

  /// How many others have its type, but at least 1.
  static std::size_t leaves_like(const graph<Domain>& g, node_id leaf) {
    const auto is_alike = [&](node_id n) {
      return n != leaf && is_leaf(g, n) && have_one_type(g, {n, 0}, {leaf, 0});
    };
    return std::max<std::size_t>(nodes_where(g, is_alike).size(), 1);
  }

  /// Many operators get one try of each sort. One alone gets all there are.
  std::vector<stand_in> stand_ins_for(const graph<Domain>& g, bool is_free, nodes chosen) const {
    std::vector<stand_in> all;
    if (is_free)
      all.push_back({stand_in::cut});
    if (chosen.size() > 1)
      all.push_back({stand_in::best_operand});
    std::set<value> seen;
    for (std::size_t i = 0; chosen.size() == 1 && i < g.operand_count(chosen[0]); ++i)
      if (seen.insert(g.operand(chosen[0], i)).second)
        all.push_back({stand_in::operand, i});
    for (std::size_t i = 0; chosen.size() == 1 && i < most_alternatives; ++i)
      all.push_back({stand_in::old_input, i});
    if (is_free && chosen.size() == 1)
      all.push_back({stand_in::new_input});
    if (trials_.has_inputs)
      all.push_back({stand_in::recorded_constant});
    for (std::size_t i = 0; i < (chosen.size() == 1 ? 2 : trials_.has_inputs ? 0 : 1); ++i)
      all.push_back({stand_in::constant, i});
    return all;
  }

  bool remove_operators(const std::string& name, bool is_free, nodes chosen) {
    const subject<Domain> from = subject_of(name);
    for (const stand_in with : stand_ins_for(from.function, is_free, chosen)) {
      bool needs_stand_ins = true;
      const auto build = [&] {
        operator_removal<Domain> removal(from, chosen, with);
        needs_stand_ins = removal.needs_stand_ins();
        return std::move(removal).build();
      };
      if (attempt(name, build))
        return true;
      if (!needs_stand_ins && with.is != stand_in::cut)
        break;
    }
    return false;
  }

  subject<Domain> subject_of(const std::string& name) const {
    return {name, best_.function(name), trials_.has_inputs && name == options_.entry,
            trials_.recorded};
  }

  bool attempt(const std::string& name, const std::function<rebuilt<Domain>()>& rebuild) {
    return trials_.attempt([&]() -> maybe_candidate {
      rebuilt<Domain> made = rebuild();
      candidate<Domain> next{with_function(name, std::move(made.function)), trials_.best.inputs};
      if (const subject<Domain> from = subject_of(name); from.carries_inputs) {
        next.inputs.clear();
        for (const value source : made.sources)
          next.inputs.push_back(from.data_at(source));
      }
      return next;
    });
  }

  graph_module<Domain> with_function(const std::string& name, graph<Domain> function) const {
    graph_module<Domain> m = part_of(best_, {});
    m.functions.emplace(name, std::move(function));
    m.functions.insert(best_.functions.begin(), best_.functions.end());
    return m;
  }

  // Across functions

  bool attempt_module(const std::function<graph_module<Domain>()>& make) {
    return trials_.attempt([&] { return candidate<Domain>{make(), trials_.best.inputs}; });
  }

  void drop_functions() {
    const auto unreached = [&] {
      const std::vector<std::string> reached = reached_from(best_, {options_.entry});
      return names_but({reached.begin(), reached.end()});
    };
    sweep(unreached, [&](std::span<const std::string> chosen) {
      return attempt_module(
          [&] { return part_of(best_, names_but({chosen.begin(), chosen.end()})); });
    });
  }

  /// The farthest first, since that drops the most. It is tried on the arguments of each call.
  bool promote_callee() {
    std::vector<std::string> roots = names_but({options_.entry});
    for (const std::string& reached : reached_from(best_, {options_.entry}))
      roots.push_back(reached);
    function_names seen{options_.entry};
    for (auto name = roots.rbegin(); name != roots.rend(); ++name)
      if (seen.insert(*name).second)
        for (const std::vector<data_of<Domain>>& arguments : calls_of(*name))
          if (trials_.attempt([&]() -> maybe_candidate {
                auto promoted = promote(best_, *name, options_.entry);
                return promoted ? maybe_candidate({std::move(*promoted), arguments}) : std::nullopt;
              }))
            return true;
    return false;
  }

  std::vector<std::vector<data_of<Domain>>> calls_of(const std::string& name) const {
    const auto found = trials_.recorded.functions.find(name);
    if (found != trials_.recorded.functions.end())
      return found->second.calls;
    return std::vector<std::vector<data_of<Domain>>>(trials_.has_inputs ? 0 : 1);
  }

  /// Offers `change` each call in turn, and starts on a function again when it succeeds.
  void for_each_call(
      const std::function<bool(const std::string&, node_id, const call_convention&)>& change) {
    for (const std::string& name : names_but({})) {
      const auto changes = [&](node_id n) {
        const auto convention = ask<call_like>(best_.function(name).op(n), options_.options);
        return convention && !trials_.has_stopped() && change(name, n, *convention);
      };
      while (best_.functions.contains(name) &&
             std::ranges::any_of(best_.function(name).schedule(), changes))
        ;
    }
  }

  /// It makes the module smaller only if the callee can then go.
  void inline_calls() {
    for_each_call([&](const std::string& name, node_id call, const call_convention& convention) {
      const graph<Domain>& g = best_.function(name);
      const std::vector<std::string> callees = g.op(call).callees();
      function_names freed(callees.begin(), callees.end());
      freed.erase(options_.entry);
      freed.erase(name);
      const bool has_own_values = convention.own_inputs + convention.own_results > 0;
      for (std::size_t i = convention.conditions; i < callees.size() && !has_own_values; ++i)
        if (attempt_module([&] {
              graph<Domain> inlined = inline_once(g, call, convention, best_.function(callees[i]));
              return part_of(with_function(name, std::move(inlined)), names_but(freed));
            }))
          return true;
      return false;
    });
  }

  void drop_arguments() {
    for_each_call([&](const std::string& name, node_id call, const call_convention& convention) {
      const graph<Domain>& g = best_.function(name);
      for (std::size_t k = g.operand_count(call) - convention.own_operands;
           has_exceptions && k-- > 0;)
        if (attempt_module([&] { return drop_argument(best_, g, call, k, options_.options); }))
          return true;
      return false;
    });
  }

  trials<Domain>& trials_;
  const graph_module<Domain>& best_;
  const reduction_options& options_;
};

template <class Domain>
reduced_module<Domain> run_reducer(candidate<Domain> original, bool has_inputs,
                                   typename trials<Domain>::test fails,
                                   const reduction_options& options) {
  trials<Domain> tried(std::move(original), has_inputs, std::move(fails), options);
  reducer<Domain>(tried, options).run();
  return std::move(tried.best);
}

}
