// A std::mt19937_64 whose first numbers are chosen.
//
// Given one, a domain's own `sample` makes its edge values: 2^31 becomes the least integer of 32
// bits. That needs no knowledge of the data, and gives nothing that `sample` could not have drawn.
#pragma once
#include <graft/support/hash.hpp>

#include <random>

namespace graft::inline v0::detail {

/// A seed sequence. The engine's first step gives word `i` the value of word `i + shift_size`, if
/// words `i` and `i + 1` are 0.
class loaded_state {
public:
  using result_type = std::uint32_t;
  using engine = std::mt19937_64;

  /// So many numbers are chosen. Others follow, so that a loop which waits for another one ends.
  static constexpr std::size_t chosen = 16;

  explicit loaded_state(std::uint64_t number) : word_(untempered(number)) {}

  template <class Iterator> void generate(Iterator half, Iterator end) const {
    for (std::size_t i = 0; half != end; ++i) {
      const std::uint64_t word = i < engine::shift_size            ? 0
                                 : i < engine::shift_size + chosen ? word_
                                                                   : hash_combine(word_ + 1, i);
      *half++ = static_cast<result_type>(word);
      *half++ = static_cast<result_type>(word >> 32);
    }
  }

private:
  /// The word that the engine scrambles into `number`.
  static std::uint64_t untempered(std::uint64_t number) {
    const auto undo = [&number](auto mixed_in) {
      const std::uint64_t mixed = number;
      for (int round = 0; round < 4; ++round) // Each makes at least 17 more bits right.
        number = mixed ^ mixed_in(number);
    };
    undo([](std::uint64_t n) { return n >> engine::tempering_l; });
    undo([](std::uint64_t n) { return (n << engine::tempering_t) & engine::tempering_c; });
    undo([](std::uint64_t n) { return (n << engine::tempering_s) & engine::tempering_b; });
    undo([](std::uint64_t n) { return (n >> engine::tempering_u) & engine::tempering_d; });
    return number;
  }

  std::uint64_t word_;
};

inline std::mt19937_64 loaded_generator(std::uint64_t number) {
  loaded_state state(number);
  return std::mt19937_64(state);
}

}
