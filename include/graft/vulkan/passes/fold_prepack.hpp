// Packs constant weights at compile time. Any other pack runs on the device.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {
namespace rules {

/// Deep enough for the arithmetic between a batch norm's statistics and its pack.
inline constexpr int pack_depth = 16;

// pack(constant) → constant
inline constexpr rule pack_of_constant{
    "pack-of-constant", pack(any), [](auto m) -> replacement {
      const std::optional<lazy_array> data = folded(m.graph(), m.root(), pack_depth);
      return data ? replacement(make_constant(m.graph(), *data).id()) : decline;
    }};

}

struct fold_prepack : functional_rewrite<"fold-prepack", rules::pack_of_constant> {
  static constexpr std::string_view summary = "Packs constant weights at compile time";
};

}
