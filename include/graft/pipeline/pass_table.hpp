// Passes chosen by name at run time.
#pragma once
#include <graft/pipeline/detail/runner.hpp>

namespace graft::inline v0 {

/// A rule's name, and its pattern as text.
struct rule_description {
  std::string_view name;
  std::string pattern;
};

/// What a `pass_table` knows of one pass, for listings. `needs` and `gives` are the names of
/// properties, and `rules` is empty unless the pass is made of rules.
struct pass_description {
  std::string_view name;
  std::string_view summary;
  std::span<const std::string_view> needs;
  std::span<const std::string_view> gives;
  std::vector<rule_description> rules;
};

/// Passes that can be listed and run by name, as a command line does. Tables add up. Of two passes
/// with one name, the first stays.
template <class Domain> class pass_table {
public:
  /// The given passes, and all those inside the given pipelines.
  template <class... Passes> static pass_table of() {
    pass_table table;
    (table.add(detail::info_of_pass<Passes, Domain>()), ...);
    return table;
  }

  friend pass_table operator+(pass_table a, const pass_table& b) {
    for (const info* pass : b.passes_)
      a.add(*pass);
    return a;
  }

  bool contains(std::string_view name) const { return find(name) != nullptr; }

  /// In the order in which they first appear.
  std::vector<pass_description> passes() const {
    std::vector<pass_description> all;
    for (const info* pass : passes_) {
      all.push_back({pass->name, pass->summary, pass->needs, pass->gives, {}});
      if (pass->rules != nullptr)
        for (const detail::erased_rule<Domain>& rule : pass->rules->rules)
          all.back().rules.push_back({rule.name, to_string(*rule.flat_pattern)});
    }
    return all;
  }

  /// Runs the named passes in that order, and returns whether anything changed. Fails as
  /// `graft::run` does. An unknown name or an unmet need is refused before any change.
  bool run(graph_module<Domain>& m, std::span<const std::string> names, context<Domain>& c) const {
    std::vector<const info*> chosen;
    for (const std::string& name : names) {
      if (!contains(name))
        fail("there is no pass ", detail::quote(name));
      chosen.push_back(find(name));
    }
    return detail::run_passes<Domain>(chosen, m, c);
  }

private:
  using info = detail::pass_info<Domain>;

  const info* find(std::string_view name) const {
    for (const info* pass : passes_)
      if (pass->name == name)
        return pass;
    return nullptr;
  }

  void add(const info& pass) {
    for (const auto member : pass.passes)
      add(member());
    if (!pass.is_pipeline() && !contains(pass.name))
      passes_.push_back(&pass);
  }

  std::vector<const info*> passes_;
};

}
