// One query for the solver.
#pragma once
#include <graft/proofs/detail/expressions.hpp>

#include <map>

namespace graft::inline v0::detail::proving {

/// Equal terms get one name, so what two graphs share is written once.
class script {
public:
  /// The names whose values are wanted, should the query be satisfiable.
  term_list wanted;

  const std::string& text() const { return text_; }

  std::string declare(const std::string& sort) {
    std::string name = next_name(sort);
    text_ += "(declare-const " + name + ' ' + sort + ')';
    return name;
  }

  /// The solver checks that the term has the sort.
  std::string define(const std::string& sort, const std::string& term) {
    if (const auto named = sorts_.find(term); named != sorts_.end() && named->second == sort)
      return term;
    std::string& name = names_[sort + ' ' + term];
    if (name.empty()) {
      name = next_name(sort);
      text_ += "(define-fun " + name + " () " + sort + ' ' + term + ')';
    }
    return name;
  }

  /// A function of which nothing is known but `meaning`, applied to arguments that have names.
  std::string apply_unknown(const std::string& meaning, const term_list& arguments,
                            const std::string& sort) {
    term_list sorts;
    for (const std::string& argument : arguments) {
      if (!sorts_.contains(argument))
        fail("a function that is in no module takes only operands, or what load and call give");
      sorts.push_back(sorts_[argument]);
    }
    const std::string signature = " (" + spaced(sorts) + ") " + sort;
    std::string& name = names_[meaning + signature];
    if (name.empty()) {
      name = next_name("");
      text_ += "(declare-fun " + name + signature + ')';
    }
    return define(sort, arguments.empty() ? name : '(' + name + spaced(arguments) + ')');
  }

  void require(const std::string& condition) { text_ += "(assert " + condition + ')'; }

private:
  std::string next_name(const std::string& sort) {
    return sorts_.emplace("v." + std::to_string(sorts_.size()), sort).first->first;
  }

  std::string text_;
  std::map<std::string, std::string> names_;
  std::map<std::string, std::string> sorts_;
};

}
