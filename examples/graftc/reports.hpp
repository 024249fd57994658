// `--explain`, `--trace` and `--stats`.
#pragma once
#include "graftc.hpp"

#include <list>

namespace graftc {

/// Watches the passes of one command.
class reports {
public:
  reports(const arguments& options, context& c) : wants_statistics_(options.has("--stats")) {
    // First, so that a pass's time leaves out its tracing.
    if (wants_statistics_)
      c.observers.push_back(&statistics_);
    if (options.has("--trace"))
      c.observers.push_back(&tracer_);
    for (const std::string& name : options.all("--explain")) {
      check_rule_name(name);
      c.observers.push_back(&explainers_.emplace_back(name));
    }
  }

  void print_all() const {
    for (const auto& explainer : explainers_)
      print(explainer.report());
    if (wants_statistics_)
      print(statistics_.report());
  }

private:
  using domain = graft::tensor::domain;

  static void check_rule_name(const std::string& name) {
    std::vector<std::string_view> known;
    for (const graft::pass_description& pass : all_passes().passes())
      for (const graft::rule_description& rule : pass.rules)
        known.insert(known.end(), {rule.name, pass.name});
    find_name(name, known, "rule", " in the list of 'graftc passes'");
  }

  bool wants_statistics_;
  graft::statistics<domain> statistics_;
  graft::tracer<domain> tracer_{print};
  std::list<graft::explainer<domain>> explainers_;
};

}
