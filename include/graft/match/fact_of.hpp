// Asking an analysis from a guard or an action.
#pragma once
#include <graft/ir/analysis.hpp>
#include <graft/match/match.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Fact> std::string fact_text(const Fact& fact) {
  if constexpr (std::is_arithmetic_v<Fact> || requires { to_string(fact); })
    return message(fact);
  else if constexpr (boost::hana::Struct<Fact>::value || requires { names_of(fact); })
    return attribute_text(fact);
  else
    return "a fact that has no to_string";
}

template <class Analysis>
[[gnu::cold]] void log_fact(std::string& log, value v, const typename Analysis::fact& fact) {
  const std::string line =
      message("    ", Analysis::name, " of %", index_of(v),
              v.index == 0 ? "" : message(".", v.index), ": ", fact_text(fact), "\n");
  if (log.find(line) == std::string::npos)
    log += line;
}

template <class Analysis, class Domain>
[[gnu::noinline]] typename Analysis::fact ask_analysis(const search& s, const graph<Domain>& g,
                                                       value v) {
  auto fact = find_fact<Analysis>(s.analyses, g, s.options, v);
  if (s.analyses.log != nullptr)
    log_fact<Analysis>(*s.analyses.log, v, fact);
  return fact;
}

} // namespace detail

/// The current fact of a capture or a value. When it changes, the rule is tried again. Fails for a
/// draft, and for an absent value.
template <class Analysis, class Match>
typename Analysis::fact fact_of(const Match& m, auto captured_value) {
  if constexpr (requires { m.graph().keeps_facts; })
    return m.graph().template fact_of<Analysis>(m.value_of(captured_value));
  else
    return detail::ask_analysis<Analysis>(m.state(), m.graph(), m.value_of(captured_value));
}

}
