// Changed copies of functions, which rules on calls make.
#pragma once
#include <graft/calls/drop_unused_functions.hpp>

namespace graft::inline v0::detail {

/// A rule changes one call, but others may share its callee. So it calls a variant, which calls
/// that want the same change share. Afterwards a variant takes the name of an original that nothing
/// calls any more.
template <class Domain> class function_variants {
public:
  explicit function_variants(graph_module<Domain>& m) : module_(m) {}

  /// `change` tells the variants of one function apart.
  std::string name_for(const std::string& function, const std::string& change) {
    const auto [entry, is_new] = names_.try_emplace({function, change});
    while (is_new && (entry->second.empty() || module_.functions.contains(entry->second)))
      entry->second = message(function, ".", ++count_);
    return entry->second;
  }

  /// Adds `make(the function)`, unless that variant exists.
  template <class Make>
  void define(const std::string& function, const std::string& change, const Make& make) {
    const std::string name = name_for(function, change);
    if (module_.functions.contains(name))
      return;
    module_.functions.emplace(name, make(module_.function(function)));
    const auto earlier = originals_.find(function);
    originals_.emplace(name, earlier != originals_.end() ? earlier->second : function);
  }

  /// Erases what variants have superseded, and returns the new name for each that takes over one.
  std::map<std::string, std::string> settle(const option_set& options) {
    if (originals_.empty())
      return {};
    name_set roots;
    for (const auto& function : module_.functions)
      roots.insert(function.first);
    for (const auto& [variant, original] : originals_) {
      roots.erase(variant);
      roots.erase(original);
    }
    roots.merge(entry_points_of(module_, options));
    keep_reached_from(module_, roots);
    std::map<std::string, std::string> renamed;
    for (const auto& [variant, original] : originals_)
      if (module_.functions.contains(variant) && !module_.functions.contains(original)) {
        auto function = module_.functions.extract(variant);
        function.key() = renamed[variant] = original;
        module_.functions.insert(std::move(function));
      }
    return renamed;
  }

private:
  graph_module<Domain>& module_;
  std::map<std::pair<std::string, std::string>, std::string> names_;
  std::map<std::string, std::string> originals_;
  std::size_t count_ = 0;
};

}
