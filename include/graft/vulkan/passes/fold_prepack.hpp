// Packs constant weights at compile time. Any other pack runs on the device.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {
namespace rules {

/// Whether a value is made from many weights that are stored in fewer bits.
struct is_decompressed : forward_analysis<"vulkan.decompressed", bool> {
  static bool transfer(const tensor_graph& g, value v, variadic<bool> operands) {
    if (g.op(v).has<decompresses>())
      return !provably(g.type_of(v).count() <= tensor::detail::small_constant);
    return std::find(operands.begin(), operands.end(), true) != operands.end();
  }
};

inline constexpr auto is_of_constants =
    guard<"it depends on constants alone, and widens no quantised weights">([](auto m) {
      return fact_of<constness>(m, m.root()) && !fact_of<is_decompressed>(m, m.root());
    });

// pack(unpack(p)) → p
inline constexpr rule pack_of_unpacked{
    "pack-of-unpacked", pack(y), [](auto m) -> replacement {
      const value matrix = look_through(m.graph(), m[y], reshape(x));
      const auto found = match_at(m.graph(), matrix, unpack[outer](x));
      if (!found ||
          m.type(y).shape != dimensions{1, (*found)[outer].rows, 1, (*found)[outer].columns})
        return decline("it is no pack that has been unpacked");
      return (*found)[x];
    }};

// pack(constant) → constant
inline constexpr rule pack_of_constant{
    "pack-of-constant", where(pack(any), is_of_constants), [](auto m) -> replacement {
      const std::optional<lazy_array> data = folded(m.graph(), m.root());
      return data ? replacement(make_constant(m.graph(), *data).id())
                  : decline("it cannot be evaluated here");
    }};

}

struct fold_prepack
    : functional_rewrite<"fold-prepack", rules::pack_of_unpacked, rules::pack_of_constant> {
  static constexpr std::string_view summary = "Packs constant weights at compile time";
};

}
