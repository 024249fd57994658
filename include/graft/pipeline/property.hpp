// Facts about a module, which passes give, need and break.
#pragma once
#include <graft/ir/list.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace graft::inline v0 {

/// Something that a pass establishes about a module: `struct tidy : property<"tidy"> {};`
///
/// A pass cannot list the properties of backends that it has never heard of, so a property may say
/// for itself what undoes it:
/// - `using broken_by = passes_named<"cse">`: as if those passes had it in their `breaks`.
/// - `static constexpr bool fragile = true`: it holds only while the pass that gives it has nothing
///   to do. If another pass changes the module, that is tried on a copy before it is relied on.
/// - `using until = lowered`: the pass that gives `lowered` relies on it, and nothing undoes it
///   afterwards.
template <fixed_string Name> struct property {
  static constexpr std::string_view name = Name.view();
};

/// Passes by their names, for the `broken_by` of a property.
template <fixed_string... Names> struct passes_named {
  static constexpr std::array<std::string_view, sizeof...(Names)> names{Names.view()...};
};

namespace detail {

constexpr bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// All that is known of a property once its type is erased.
struct property_info {
  std::string_view name;
  std::span<const std::string_view> broken_by = {};
  bool fragile = false;
  std::string_view until = {};
};

template <class Property> constexpr property_info describe_property() {
  property_info info{Property::name};
  if constexpr (requires { typename Property::broken_by; })
    info.broken_by = Property::broken_by::names;
  if constexpr (requires { Property::fragile; })
    info.fragile = Property::fragile;
  if constexpr (requires { typename Property::until; })
    info.until = Property::until::name;
  return info;
}

} // namespace detail
}
