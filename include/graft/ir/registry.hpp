// The operators that a parser knows by name.
#pragma once
#include <graft/ir/operation.hpp>

namespace graft::inline v0 {

/// The operators that `parse` knows by name. Registries add up, so each family can have its own.
/// Two operator types of one name fail.
template <class Domain> class registry {
public:
  /// One that holds the given operators.
  template <operator_type... Ops> static registry of() {
    registry result;
    (result.add(detail::info_of<Ops, Domain>()), ...);
    return result;
  }

  template <operator_type... Ops> static registry of(list<Ops...>) { return of<Ops...>(); }

  friend registry operator+(registry a, const registry& b) {
    for (const auto& entry : b.operators_)
      a.add(*entry.second);
    return a;
  }

  /// Null if there is none.
  const detail::op_info<Domain>* find(std::string_view name) const {
    const auto found = operators_.find(name);
    return found == operators_.end() ? nullptr : found->second;
  }

  /// In alphabetical order.
  std::vector<std::string_view> names() const {
    std::vector<std::string_view> all;
    all.reserve(operators_.size());
    for (const auto& entry : operators_)
      all.push_back(entry.first);
    return all;
  }

private:
  [[gnu::noinline]] void add(const detail::op_info<Domain>& info) {
    const auto* known = operators_.emplace(info.signature.name, &info).first->second;
    detail::require_one_type(known->key, info.key, info.signature.name);
  }

  std::map<std::string_view, const detail::op_info<Domain>*> operators_;
};

}
