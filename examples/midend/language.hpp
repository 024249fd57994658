// A small language of wrapping integers, with one flat memory.
#pragma once
#include <graft/calls.hpp>

#include <map>
#include <random>

namespace midend {
using namespace graft;

enum class width { i1, i8, i32 };
constexpr std::array<std::string_view, 3> names_of(width) { return {"i1", "i8", "i32"}; }
constexpr std::uint32_t bits_in(width t) { return t == width::i1 ? 1 : t == width::i8 ? 8 : 32; }
constexpr std::uint32_t mask_of(width t) { return ~0U >> (32 - bits_in(t)); }
constexpr std::uint32_t sign_of(width t) { return 1U << (bits_in(t) - 1); }

struct word {
  width type = width::i32;
  std::uint32_t bits = 0;

  std::int64_t as_signed() const { return std::int64_t{bits ^ sign_of(type)} - sign_of(type); }
  friend bool operator==(const word&, const word&) = default;
};

constexpr word wrap(width t, std::int64_t n) { return {t, std::uint32_t(n) & mask_of(t)}; }

struct integers {
  using type = width;
  using data = word;
  /// The memory.
  using state = std::map<std::uint32_t, std::uint32_t>;

  static value constant(graph<integers>& g, width, word a);
  static std::optional<std::int64_t> to_number(width, word a) { return a.as_signed(); }
  static word from_number(width t, std::int64_t n) { return wrap(t, n); }

  /// Uniform data would never meet the least integer.
  static word sample(width t, std::mt19937_64& random) {
    const std::int64_t edges[]{0, 1, -1, sign_of(t), sign_of(t) - 1};
    const auto drawn = static_cast<std::int64_t>(random() >> 1);
    const std::int64_t kinds[]{edges[drawn % 5], drawn % (bits_in(t) + 2),
                               std::int64_t{1} << drawn % bits_in(t), drawn};
    return wrap(t, kinds[random() % 4]);
  }
};

using function = graph<integers>;
using program = graph_module<integers>;
using run_state = evaluation<integers>;
using words = std::vector<word>;
using widths = std::vector<width>;

inline width same(width a, width b) {
  if (a != b)
    fail("the operands have ", bits_in(a), " and ", bits_in(b), " bits");
  return a;
}

/// What is certain about the bits of a value.
struct bit_facts {
  std::uint32_t zeros = 0;
  std::uint32_t ones = 0;

  friend bool operator==(const bit_facts&, const bit_facts&) = default;
};

inline std::string to_string(const bit_facts& known) {
  std::string text;
  for (std::uint32_t bit = 1U << 31; bit != 0; bit >>= 1)
    text += (known.zeros & bit) != 0 ? '0' : (known.ones & bit) != 0 ? '1' : '?';
  return text;
}

/// From the result's type and what is known of the operands, to what is known of the result.
struct infers_bits : op_interface<"midend.bits", bit_facts(width, variadic<bit_facts>)> {};

struct associative : trait<"midend.associative"> {};

struct int_op {
  static constexpr op_signature signature{.name = "int", .pure = true};
  using traits = list<constant_like, infers_bits>;
  BOOST_HANA_DEFINE_STRUCT(int_op, (width, type), (std::uint32_t, bits));

  width infer() const { return type; }
  word evaluate() const { return wrap(type, bits); }
  bit_facts implement(infers_bits, width, variadic<bit_facts>) const { return {~bits, bits}; }
};

inline value integers::constant(function& g, width t, word a) { return g.add(int_op{t, a.bits}); }

} // namespace midend
