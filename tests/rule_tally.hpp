// Notes which rules fire, so that a test can show that none is left untried.
#pragma once
#include <graft/engine.hpp>

#include <doctest/doctest.h>
#include <set>

template <class Domain> struct rule_tally : graft::observer<Domain> {
  std::set<std::pair<std::string, std::string>> fired;

  void before_rewrite(const graft::rewrite_event<Domain>& event) override {
    fired.emplace(event.pass, event.rule);
  }

  /// Of the passes that are not `tried_elsewhere`.
  void check_all_fired(const std::vector<graft::pass_description>& passes,
                       const std::vector<graft::pass_description>& tried_elsewhere = {}) const {
    for (const graft::pass_description& pass : passes)
      if (std::ranges::count(tried_elsewhere, pass.name, &graft::pass_description::name) == 0)
        for (const graft::rule_description& rule : pass.rules)
          CHECK_MESSAGE(fired.contains({std::string(pass.name), std::string(rule.name)}),
                        graft::message(rule.name, " of ", pass.name, " never fires"));
  }
};
