// Asks the driver to keep NaN, infinity and the sign of zero, which it may otherwise ignore. This
// is done when loading, since a shader that asks for it fails on a device that cannot.
#pragma once
#include <graft/vulkan/runtime/verify.hpp>

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// Numbers from the SPIR-V specification.
namespace spirv {

inline constexpr std::size_t header_words = 5;

enum opcode : std::uint16_t {
  extension = 10,
  entry_point = 15,
  execution_mode = 16,
  capability = 17,
  type_float = 22,
};

inline constexpr std::uint32_t preserve_capability = 4466;
inline constexpr std::uint32_t preserve_mode = 4461;

/// Its first word holds its length and its opcode.
using instruction = std::span<const std::uint32_t>;

inline std::uint32_t opcode_of(instruction words) { return words[0] & 0xffffU; }

inline std::vector<instruction> instructions_of(std::span<const std::uint32_t> module) {
  std::vector<instruction> all;
  for (auto rest = module.subspan(header_words); !rest.empty();
       rest = rest.subspan(all.back().size())) {
    const std::size_t length = rest[0] >> 16;
    require(length != 0 && length <= rest.size(), "a shader is not SPIR-V");
    all.push_back(rest.first(length));
  }
  return all;
}

inline void append(std::vector<std::uint32_t>& module, std::uint32_t opcode,
                   const std::vector<std::uint32_t>& operands) {
  module.push_back(static_cast<std::uint32_t>(operands.size() + 1) << 16 | opcode);
  module.insert(module.end(), operands.begin(), operands.end());
}

} // namespace spirv

/// With the execution mode SignedZeroInfNanPreserve for those of `widths` that the shader uses.
inline std::vector<std::uint32_t> with_float_controls(const std::vector<std::uint32_t>& shader,
                                                      std::vector<std::uint32_t> widths) {
  using namespace spirv;
  const std::vector<instruction> all = instructions_of(shader);
  const auto has = [&](opcode wanted, std::size_t operand, std::uint32_t word) {
    return std::ranges::any_of(all, [&](instruction each) {
      return opcode_of(each) == wanted && each.size() > operand && each[operand] == word;
    });
  };
  std::erase_if(widths, [&](std::uint32_t width) { return !has(type_float, 2, width); });
  if (widths.empty() || has(capability, 1, preserve_capability))
    return shader;

  constexpr std::string_view name = "SPV_KHR_float_controls";
  std::vector<std::uint32_t> name_words(name.size() / 4 + 1);
  std::memcpy(name_words.data(), name.data(), name.size());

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
