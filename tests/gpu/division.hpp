// Makes a shader divide and take roots as GPUs do, by way of a reciprocal.
#pragma once
#include <graft/vulkan/runtime/spirv.hpp>

#include <map>

namespace gpu_stand_in {

namespace spirv = graft::vulkan::detail::spirv;

/// a / b becomes a * (1 / b), and sqrt(x) becomes 1 / inversesqrt(x).
class division_rewriter {
public:
  using words = std::vector<std::uint32_t>;

  static words rewrite(std::span<const std::uint32_t> shader) {
    division_rewriter it;
    it.made_.assign(shader.begin(), shader.begin() + spirv::header_words);
    for (const spirv::instruction each : spirv::instructions_of(shader))
      it.take(each);
    it.made_.insert(it.made_.begin() + std::ptrdiff_t(it.first_type_), it.decorations_.begin(),
                    it.decorations_.end());
    return it.made_;
  }

private:
  enum : std::uint32_t {
    extended = 12,
    type_void = 19,
    type_vector = 23,
    constant = 43,
    constant_composite = 44,
    decorate = 71,
    multiply = 133,
    divide = 136,
    // Not opcodes: two extended instructions, and a decoration.
    square_root = 31,
    inverse_square_root = 32,
    no_contraction = 42,
  };

  std::uint32_t new_id() { return made_[3]++; }

  void take(spirv::instruction old) {
    const std::uint32_t opcode = spirv::opcode_of(old);
    if (first_type_ == 0 && opcode >= type_void && opcode <= type_vector)
      first_type_ = made_.size();
    if (opcode == divide) {
      const std::uint32_t reciprocal = exact(divide, old[1], {ones_.at(old[1]), old[4]});
      return spirv::append(made_, multiply, {old[1], old[2], old[3], reciprocal});
    }
    if (opcode == extended && old[4] == square_root) {
      const std::uint32_t inverse = exact(extended, old[1], {old[3], inverse_square_root, old[5]});
      return spirv::append(made_, divide, {old[1], old[2], ones_.at(old[1]), inverse});
    }
    made_.insert(made_.end(), old.begin(), old.end());
    if (opcode == spirv::type_float) {
      const std::map<std::uint32_t, words> one{
          {16, {0x3c00}}, {32, {0x3f800000}}, {64, {0, 0x3ff00000}}};
      ones_[old[1]] = add(constant, old[1], one.at(old[2]));
    } else if (opcode == type_vector && ones_.contains(old[2])) {
      ones_[old[1]] = add(constant_composite, old[1], words(old[3], ones_.at(old[2])));
    }
  }

  std::uint32_t add(std::uint32_t opcode, std::uint32_t type, words operands) {
    operands.insert(operands.begin(), {type, new_id()});
    spirv::append(made_, opcode, operands);
    return operands[1];
  }

  /// An instruction that the driver may not merge with its user.
  std::uint32_t exact(std::uint32_t opcode, std::uint32_t type, words operands) {
    const std::uint32_t id = add(opcode, type, std::move(operands));
    spirv::append(decorations_, decorate, {id, no_contraction});
    return id;
  }

  words made_;
  words decorations_;
  std::size_t first_type_ = 0;
  /// By type.
  std::map<std::uint32_t, std::uint32_t> ones_;
};

}
