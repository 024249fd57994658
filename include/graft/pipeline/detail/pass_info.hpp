// All that is known of a pass or a pipeline once its type is erased.
#pragma once
#include <graft/pipeline/pipeline.hpp>

namespace graft::inline v0::detail {

using property_names = std::span<const std::string_view>;

template <class Domain> struct pass_info {
  using getter = const pass_info& (*)();

  std::string_view name = {};
  std::string_view summary = {};
  property_names needs = {};
  property_names gives = {};
  property_names breaks = {};
  /// What `gives` names.
  std::span<const property_info> properties = {};
  /// Null unless it is a rule pass.
  const rule_set<Domain>* rules = nullptr;
  /// Null for a pipeline, and for a pass that is its rules and nothing more.
  bool (*run)(graph_module<Domain>&, context<Domain>&) = nullptr;
  void (*postcondition)(const graph_module<Domain>&) = nullptr;
  /// Tries the pass on a copy. Null unless it gives a fragile property, so that no other program
  /// compiles the copying.
  bool (*would_change)(const graph_module<Domain>&, const context<Domain>&) = nullptr;
  /// Those of a pipeline.
  std::span<const getter> passes = {};
  bool repeats = false;

  bool is_pipeline() const { return rules == nullptr && run == nullptr; }
};

template <class Properties> struct names_in;
template <class... Properties> struct names_in<list<Properties...>> {
  static constexpr std::array<std::string_view, sizeof...(Properties)> all{Properties::name...};
  static constexpr std::array<property_info, sizeof...(Properties)> described{
      describe_property<Properties>()...};
  static constexpr bool has_fragile = (describe_property<Properties>().fragile || ...);
};

template <class Pass, class Subject, class Domain>
concept runs_on = requires(Subject& subject) {
  static_cast<bool>(Pass::run(subject));
} || requires(Subject& subject, context<Domain>& c) { static_cast<bool>(Pass::run(subject, c)); };

template <class Pass, class Domain> struct erased_pass {
  using module_type = graph_module<Domain>;

  static_assert(runs_on<Pass, graph<Domain>, Domain> || runs_on<Pass, module_type, Domain>,
                "graft: a pass needs a static run that takes a graph or a module of this domain, "
                "and returns whether it changed anything");

  static constexpr bool only_rules = requires(graph<Domain>& g, context<Domain>& c) {
    { Pass::run(g, c) } -> std::same_as<rules_outcome>;
  };

  template <class Subject> static bool run_on(Subject& subject, context<Domain>& c) {
    if constexpr (requires { Pass::run(subject, c); })
      return Pass::run(subject, c);
    else
      return Pass::run(subject);
  }

  static bool run(module_type& m, context<Domain>& c) {
    if constexpr (runs_on<Pass, graph<Domain>, Domain>) {
      bool changed = false;
      for (auto& function : m.functions)
        changed |= run_on(function.second, c);
      return changed;
    } else
      return run_on(m, c);
  }

  static void postcondition([[maybe_unused]] const module_type& m) {
    if constexpr (requires { Pass::postcondition(m.function()); })
      for (const auto& function : m.functions)
        Pass::postcondition(function.second);
    else if constexpr (requires { Pass::postcondition(m); } || requires { &Pass::postcondition; })
      Pass::postcondition(m);
  }

  [[gnu::cold]] static bool would_change(const module_type& m, const context<Domain>& c) {
    module_type copy = m;
    context<Domain> unobserved = c;
    unobserved.observers.clear();
    unobserved.enclosing = &copy;
    return on_error([&] { return run(copy, unobserved); },
                    [](const error& cause) { fail(Pass::name, ": ", cause.what()); });
  }

  static constexpr pass_info<Domain> info() {
    pass_info<Domain> result{.name = Pass::name,
                             .summary = Pass::summary,
                             .needs = names_in<needs_of<Pass, Domain>>::all,
                             .gives = names_in<typename Pass::gives>::all,
                             .breaks = names_in<typename Pass::breaks>::all,
                             .properties = names_in<typename Pass::gives>::described,
                             .postcondition = postcondition};
    if constexpr (requires { Pass::template rules<Domain>; })
      result.rules = &Pass::template rules<Domain>;
    if constexpr (!only_rules)
      result.run = run;
    if constexpr (names_in<typename Pass::gives>::has_fragile)
      result.would_change = would_change;
    return result;
  }
};

/// A function and not inline, so that a program can compile a pass or a whole pipeline once, by
/// `extern template`.
template <class Pass, class Domain> const pass_info<Domain>& info_of_pass();

template <class Domain, class Passes> struct getters_of;
template <class Domain, class... Passes> struct getters_of<Domain, list<Passes...>> {
  static constexpr std::array<typename pass_info<Domain>::getter, sizeof...(Passes)> all{
      info_of_pass<Passes, Domain>...};
};

template <class Pass, class Domain> const pass_info<Domain>& info_of_pass() {
  if constexpr (composed<Pass>) {
    static constexpr pass_info<Domain> info{
        .passes = getters_of<Domain, typename Pass::passes>::all, .repeats = Pass::repeats};
    return info;
  } else {
    static constexpr pass_info<Domain> info = erased_pass<Pass, Domain>::info();
    return info;
  }
}

}
