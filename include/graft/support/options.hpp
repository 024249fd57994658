// Settings chosen at run time, each known by its type.
#pragma once
#include <graft/support/hash.hpp>

#include <memory>
#include <utility>
#include <vector>

namespace graft::inline v0 {

/// A type is known by its qualified name, so declare none inside a function, and give those in
/// unnamed namespaces distinct names.
class option_set {
public:
  template <class Options> void set(Options options) {
    entries_.emplace_back(key<Options>(), std::make_shared<const Options>(std::move(options)));
  }

  /// What was set last, or else the defaults.
  template <class Options> const Options& get() const {
    static const Options defaults{};
    const void* found = find(key<Options>());
    return found != nullptr ? *static_cast<const Options*>(found) : defaults;
  }

private:
  template <class Options> static std::uint64_t key() {
    constexpr std::uint64_t id = hash_text(__PRETTY_FUNCTION__);
    return id;
  }

  const void* find(std::uint64_t wanted) const {
    for (std::size_t i = entries_.size(); i-- > 0;)
      if (entries_[i].first == wanted)
        return entries_[i].second.get();
    return nullptr;
  }

  std::vector<std::pair<std::uint64_t, std::shared_ptr<const void>>> entries_;
};

}
