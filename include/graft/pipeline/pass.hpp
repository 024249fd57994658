// What a pass is: a type with a name, a `run`, and the properties that it needs, gives and breaks.
//
// `run` takes a graph, and is then called for each function, or a whole module; a `context` may
// follow. It returns whether it changed anything. An optional `postcondition` takes a graph or a
// module too, and fails if the pass did not do its job.
#pragma once
#include <graft/pipeline/property.hpp>
#include <graft/rewrite/driver.hpp>

namespace graft::inline v0 {

/// The base of a pass, which adds a static `run` and redeclares those members that it needs.
template <fixed_string Name> struct pass {
  static constexpr std::string_view name = Name.view();
  /// One line, for listings.
  static constexpr std::string_view summary = {};
  /// The properties that must hold before it runs.
  using needs = list<>;
  /// Those that hold once it has run.
  using gives = list<>;
  /// Those that it may undo.
  using breaks = list<>;
};

namespace detail {

/// Tells the `run` of a `rewrite_pass` from one that hides it.
struct rules_outcome {
  bool changed;
  operator bool() const { return changed; }
};

} // namespace detail

/// Applies its rules until none matches. At a node, the first that applies wins.
template <fixed_string Name, const auto&... Rules> struct rewrite_pass : pass<Name> {
  template <class Domain>
  static constexpr detail::rule_set<Domain> rules =
      detail::make_rule_set<Domain, Rules...>(Name.view());

  template <class Domain>
  static detail::rules_outcome run(graph<Domain>& g, const context<Domain>& c) {
    return {detail::run_rules<Domain>(g, std::array{&rules<Domain>}, c)};
  }
};

/// Vouches for properties that no pass of the pipeline gives. Nothing checks that they hold.
template <class... Properties> struct assume : pass<"assume"> {
  static constexpr std::string_view summary = "Takes properties on trust";
  using gives = list<Properties...>;

  template <class Domain> static bool run(graph_module<Domain>&) { return false; }
};

namespace detail {

/// The base of passes that serve every domain. They need whatever `Domain::needs` lists.
template <fixed_string Name> struct generic_pass : pass<Name> {
  static constexpr bool generic = true;
};

template <class Pass, class Domain> struct needs_in : std::type_identity<typename Pass::needs> {};

template <class Pass, class Domain>
  requires requires {
    Pass::generic;
    typename Domain::needs;
  }
struct needs_in<Pass, Domain>
    : std::type_identity<join<typename Pass::needs, typename Domain::needs>> {};

template <class Pass, class Domain> using needs_of = typename needs_in<Pass, Domain>::type;

} // namespace detail
}
