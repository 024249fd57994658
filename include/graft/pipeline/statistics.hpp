// Counts and times passes and rules.
#pragma once
#include <graft/rewrite/observer.hpp>

namespace graft::inline v0 {

/// How often one pass or rule ran, and how long it took in all.
struct tally {
  std::string name;
  /// How often a pass ran. For a rule, the nodes at which it got past the decision tree.
  std::size_t tried = 0;
  /// How many of those changed something.
  std::size_t changed = 0;
  std::chrono::nanoseconds time{};
};

namespace detail {

/// In the order in which names first come up.
class tally_list {
public:
  std::vector<tally> all;

  tally& operator[](const std::string& name) {
    const auto [entry, added] = positions_.emplace(name, all.size());
    return added ? all.emplace_back(tally{name}) : all[entry->second];
  }

  /// The slowest first. Names come last, since they may be long.
  std::string table(std::string_view tried, std::string_view changed, std::string_view kind) const {
    std::multimap<std::chrono::nanoseconds, const tally*, std::greater<>> by_time;
    for (const tally& entry : all)
      by_time.emplace(entry.time, &entry);
    std::string text = message(cell("ms"), cell(tried), cell(changed), "  ", kind, "\n");
    for (const auto& [time, entry] : by_time) {
      const auto hundredths = time.count() / 10'000;
      text += message(cell(message(hundredths / 100, ".", hundredths / 10 % 10, hundredths % 10)),
                      cell(message(entry->tried)), cell(message(entry->changed)), "  ", entry->name,
                      "\n");
    }
    return text;
  }

private:
  static std::string cell(std::string_view text) {
    return message(std::string(9 - std::min<std::size_t>(text.size(), 8), ' '), text);
  }

  std::map<std::string, std::size_t> positions_;
};

} // namespace detail

/// An observer that counts and times passes and rules. It adds up over any number of runs.
template <class Domain> class statistics : public observer<Domain> {
public:
  /// Rule passes that share a worklist have one tally.
  const std::vector<tally>& passes() const { return passes_.all; }
  /// Those that were tried at all, named "rule (pass)".
  const std::vector<tally>& rules() const { return rules_.all; }

  /// A table of the passes, and one of the rules.
  std::string report() const {
    return passes_.table("runs", "changed", "pass") + "\n" + rules_.table("tried", "fired", "rule");
  }

  void before_pass(pass_names, const graph_module<Domain>&) override {
    started_ = std::chrono::steady_clock::now();
  }

  void after_pass(pass_names names, const graph_module<Domain>&, bool changed) override {
    count(passes_[detail::join_names(names)], changed, std::chrono::steady_clock::now() - started_);
  }

  void after_attempt(std::string_view pass, std::string_view rule, bool fired,
                     std::chrono::nanoseconds time) override {
    count(rules_[detail::rule_in_pass(rule, pass)], fired, time);
  }

private:
  static void count(tally& entry, bool changed, std::chrono::nanoseconds time) {
    ++entry.tried;
    entry.changed += changed ? 1 : 0;
    entry.time += time;
  }

  detail::tally_list passes_;
  detail::tally_list rules_;
  std::chrono::steady_clock::time_point started_;
};

}
