// Asks the driver to keep NaN, infinity and the sign of zero, which it may otherwise ignore. This
// is done when loading, since a shader that asks for it fails on a device that cannot.
#pragma once
#include <graft/vulkan/runtime/spirv.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// With the execution mode SignedZeroInfNanPreserve for those of `widths` that the shader uses.
inline std::vector<std::uint32_t> with_float_controls(const std::vector<std::uint32_t>& shader,
                                                      std::vector<std::uint32_t> widths) {
  using namespace spirv;
  constexpr std::uint32_t preserve_capability = 4466, preserve_mode = 4461;
  const std::vector<instruction> all = instructions_of(shader);
  const auto has = [&](opcode wanted, std::size_t operand, std::uint32_t word) {
    return std::ranges::any_of(all, [&](instruction each) {
      return opcode_of(each) == wanted && each.size() > operand && each[operand] == word;
    });
  };
  std::erase_if(widths, [&](std::uint32_t width) { return !has(type_float, 2, width); });
  if (widths.empty() || has(capability, 1, preserve_capability))
    return shader;

  constexpr std::string_view needed = "SPV_KHR_float_controls";
  std::vector<std::uint32_t> name_words(needed.size() / 4 + 1);
  std::memcpy(name_words.data(), needed.data(), needed.size());

  std::vector<std::uint32_t> made(shader.begin(), shader.begin() + header_words);
  bool is_declared = false;
  for (const instruction each : all) {
    if (opcode_of(each) != capability && !std::exchange(is_declared, true)) {
      append(made, capability, {preserve_capability});
      append(made, extension, name_words);
    }
    made.insert(made.end(), each.begin(), each.end());
    if (opcode_of(each) == entry_point && each.size() > 2)
      for (const std::uint32_t width : widths)
        append(made, execution_mode, {each[2], preserve_mode, width});
  }
  return made;
}

}
