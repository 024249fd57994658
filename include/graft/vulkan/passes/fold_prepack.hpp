// Packs constant weights at compile time. Any other pack runs on the device.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {
namespace rules {

inline constexpr auto is_of_constants =
    guard<"it depends on constants alone">([](auto m) { return fact_of<constness>(m, m.root()); });

// pack(constant) → constant
inline constexpr rule pack_of_constant{
    "pack-of-constant", where(pack(any), is_of_constants), [](auto m) -> replacement {
      const std::optional<lazy_array> data = folded(m.graph(), m.root());
      return data ? replacement(make_constant(m.graph(), *data).id())
                  : decline("it cannot be evaluated here");
    }};

}

struct fold_prepack : functional_rewrite<"fold-prepack", rules::pack_of_constant> {
  static constexpr std::string_view summary = "Packs constant weights at compile time";
};

}
