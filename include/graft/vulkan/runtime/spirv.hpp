// SPIR-V as a list of instructions. The numbers are those of its specification.
#pragma once
#include <graft/vulkan/runtime/verify.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace graft::inline v0::vulkan::detail::spirv {

inline constexpr std::size_t header_words = 5;

enum opcode : std::uint8_t {
  name = 5,
  member_name = 6,
  extension = 10,
  entry_point = 15,
  execution_mode = 16,
  capability = 17,
  type_float = 22,
};

/// Its first word holds its length and its opcode.
using instruction = std::span<const std::uint32_t>;

inline std::uint32_t opcode_of(instruction words) { return words[0] & 0xffffU; }

inline std::vector<instruction> instructions_of(std::span<const std::uint32_t> shader) {
  require(shader.size() >= header_words, "a shader is not SPIR-V");
  std::vector<instruction> all;
  for (auto rest = shader.subspan(header_words); !rest.empty();
       rest = rest.subspan(all.back().size())) {
    const std::size_t length = rest[0] >> 16;
    require(length != 0 && length <= rest.size(), "a shader is not SPIR-V");
    all.push_back(rest.first(length));
  }
  return all;
}

inline void append(std::vector<std::uint32_t>& shader, std::uint32_t code,
                   const std::vector<std::uint32_t>& operands) {
  shader.push_back(static_cast<std::uint32_t>(operands.size() + 1) << 16 | code);
  shader.insert(shader.end(), operands.begin(), operands.end());
}

/// The names of variables are for debuggers, and take a fifth of a shader.
inline std::vector<std::uint32_t> without_names(const std::vector<std::uint32_t>& shader) {
  const std::vector<instruction> all = instructions_of(shader);
  std::vector<std::uint32_t> kept(shader.begin(), shader.begin() + header_words);
  for (const instruction each : all)
    if (opcode_of(each) != name && opcode_of(each) != member_name)
      kept.insert(kept.end(), each.begin(), each.end());
  return kept;
}

}
