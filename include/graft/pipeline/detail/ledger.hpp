// Keeps account of the properties that hold, as passes go by.
#pragma once
#include <graft/pipeline/detail/pass_info.hpp>

namespace graft::inline v0::detail {

using property_set = std::set<std::string, std::less<>>;

template <class Domain> class ledger {
public:
  /// A property that a pass has given.
  struct entry {
    const property_info* property;
    const pass_info<Domain>* giver;
    /// The pass that has undone it since, if any.
    std::string_view breaker = {};
    /// The passes that have changed the module since, if it is fragile.
    record_array<std::string_view> changers = {};
  };

  explicit ledger(property_set& held) : held_(held) {}

  bool holds(std::string_view property) const { return held_.contains(property); }
  std::span<entry> entries() { return entries_; }

  /// Null if no pass has given the property.
  const entry* find(std::string_view property) const {
    for (const entry& known : entries_)
      if (known.property->name == property)
        return &known;
    return nullptr;
  }

  [[gnu::cold]] void record(const pass_info<Domain>& pass, bool changed) {
    for (entry& known : entries_) {
      const std::string_view name = known.property->name;
      if (!holds(name) || holds(known.property->until))
        continue;
      if (is_among(pass.name, known.property->broken_by)) {
        held_.erase(std::string(name));
        known.breaker = pass.name;
      } else if (changed && known.property->fragile && !is_among(pass.name, known.changers)) {
        known.changers.push_back(pass.name);
      }
    }
    for (const std::string_view broken : pass.breaks)
      held_.erase(std::string(broken));
    for (const property_info& property : pass.properties)
      give(property, pass);
  }

  /// The fixpoint that holds `pass` has settled, so no other member has undone its work.
  [[gnu::cold]] void record_settled(const pass_info<Domain>& pass) {
    for (const property_info& property : pass.properties)
      if (holds(property.name) || !property.broken_by.empty())
        give(property, pass);
  }

private:
  void give(const property_info& property, const pass_info<Domain>& giver) {
    held_.emplace(property.name);
    if (const entry* earlier = find(property.name))
      entries_[static_cast<std::size_t>(earlier - entries_.data())] = {&property, &giver};
    else
      entries_.push_back({&property, &giver});
  }

  property_set& held_;
  std::vector<entry> entries_;
};

}
