// Seeded attributes for any operator, by reflection.
#pragma once
#include <graft/ir/attribute.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace graft::inline v0::detail {

enum class number_range : std::uint8_t {
  small,
  /// Also those around the powers of two, and a float's extremes. A sum of three still fits.
  edges,
  /// One integer is the least or the greatest of its type. The others are 0, since arithmetic that
  /// overflows in a rule is undefined, and could not be reported.
  limit,
};

/// The standard distributions differ between libraries, so none is used.
class sampler {
public:
  std::mt19937_64 random;
  /// The product of the magnitudes of the integer edges drawn since it was last set to 1.
  double bulk = 1;
  bool drew_numbers = false;
  /// Integers that later ones may equal or lie next to, in two's complement.
  std::vector<std::uint64_t> seen;
  /// Whether attributes go into `seen`, and among edges also come from it.
  bool recalls = false;

  /// Lengths stay within about `size`, and so do small numbers.
  sampler(std::uint64_t seed, std::size_t size, number_range range = number_range::small)
      : random(seed), size_(size), range_(range) {}

  std::size_t below(std::size_t count) { return random() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  std::size_t small() { return below(size_ + 1); }
  const auto& pick(const auto& items) { return items[below(items.size())]; }

  bool has_edges() const { return range_ != number_range::small; }

  bool wants_edge() {
    drew_numbers = true;
    return has_edges() && one_in(2);
  }

  /// Returns false if some part of `T` is of a kind that cannot be made up.
  template <class T> bool fill(T& item) {
    if constexpr (std::is_same_v<T, bool>)
      item = one_in(2);
    else if constexpr (std::is_floating_point_v<T>)
      item = wants_edge() ? edge<T>() : small_float<T>();
    else if constexpr (std::is_integral_v<T>)
      item = recalls ? recalled_integer<T>() : integer<T>();
    else if constexpr (std::is_enum_v<T>)
      item = static_cast<T>(below(attribute_traits<T>::names.size()));
    else if constexpr (is_optional<T>)
      return one_in(2) || fill(item.emplace());
    else if constexpr (is_vector<T> || requires { std::tuple_size<T>::value; })
      return fill_sequence(item);
    else if constexpr (boost::hana::Struct<T>::value)
      return boost::hana::unpack(boost::hana::accessors<T>(), [&](const auto&... member) {
        return (fill(boost::hana::second(member)(item)) && ...);
      });
    else
      return std::is_empty_v<T>;
    return true;
  }

  template <std::floating_point T> T edge() {
    using limits = std::numeric_limits<T>;
    constexpr std::array<T, 9> extremes{0,
                                        1,
                                        limits::denorm_min(),
                                        limits::min(),
                                        limits::epsilon(),
                                        1 + limits::epsilon(),
                                        limits::max(),
                                        limits::infinity(),
                                        limits::quiet_NaN()};
    const auto power = static_cast<T>(near_power(62));
    const T magnitude = one_in(2) ? pick(extremes) : one_in(2) || power == 0 ? power : 1 / power;
    return one_in(2) && !std::isnan(magnitude) ? -magnitude : magnitude;
  }

  template <std::integral T> T edge() {
    constexpr int spare = std::is_signed_v<T> ? 2 : 0;
    const std::uint64_t magnitude = near_power(std::numeric_limits<T>::digits - spare);
    return static_cast<T>(one_in(4) ? 0 - magnitude : magnitude);
  }

  /// Where integer rules go wrong, for a type of `bits` bits. It may need wrapping to that width.
  std::uint64_t critical_number(unsigned bits) {
    const auto beside = [&](std::uint64_t n) { return one_in(2) ? n : n + below(3) - 1; };
    const auto either_sign = [&](std::uint64_t n) { return one_in(3) ? 0 - n : n; };
    const auto power = [&] { return std::uint64_t{1} << below(bits); };
    const std::uint64_t top = std::uint64_t{1} << (bits - 1);
    switch (below(10)) {
    case 0:
    case 1:
      return below(3) - 1;
    case 2:
      return beside(0 - top);
    case 3:
      return one_in(2) ? 0 - top : one_in(2) ? top : top - 1;
    case 4:
      return either_sign(small());
    case 5:
      return one_in(2) ? beside(bits) : below(bits + 2);
    case 6:
      return beside(either_sign(power()));
    case 7:
      return either_sign(power()) - 1;
    case 8: {
      const std::uint64_t ones = power() - 1;
      return ones << below(bits);
    }
    default:
      return either_sign(below(257));
    }
  }

  /// One of `seen`, which must not be empty, or what a guard or an operator might make of them.
  std::uint64_t related_number() {
    const std::uint64_t a = pick(seen);
    if (!one_in(4))
      return a + static_cast<std::uint64_t>(pick(std::array{0, 0, 0, 1, 1, -1, -1, 2, -2}));
    const std::uint64_t b = pick(seen);
    const std::uint64_t mask = random();
    return pick(std::array{0 - a, ~a, a + b, a - b, a - b, a ^ b, a * b, b != 0 ? a / b : a, a * 2,
                           a >> 1, a & mask, ~a & mask, a | mask});
  }

private:
  int sign() { return one_in(2) ? -1 : 1; }

  template <class T> T small_float() {
    const T magnitude = one_in(8) ? std::numeric_limits<T>::infinity() : T(small()) / 2;
    return magnitude * T(sign());
  }

  template <class T> T integer() {
    using limits = std::numeric_limits<T>;
    const bool is_edge = wants_edge();
    if (range_ == number_range::limit && (!is_edge || std::exchange(drew_limit_, true)))
      return 0;
    if (!is_edge) {
      const auto magnitude = static_cast<int>(small());
      const int number = magnitude * (one_in(4) ? sign() : 1);
      return static_cast<T>(number);
    }
    const T drawn = range_ == number_range::edges ? edge<T>()
                    : one_in(2)                   ? limits::min()
                                                  : limits::max();
    bulk *= std::max(1.0, std::abs(static_cast<double>(drawn)));
    return drawn;
  }

  template <class T> T recalled_integer() {
    constexpr int digits = std::numeric_limits<T>::digits - 2;
    T drawn{};
    if (const std::uint64_t related =
            range_ == number_range::edges && !seen.empty() && one_in(3) ? related_number() : ~0ULL;
        related >> digits == 0) {
      drawn = static_cast<T>(related);
      bulk *= std::max(1.0, static_cast<double>(drawn));
    } else {
      drawn = integer<T>();
    }
    seen.push_back(static_cast<std::uint64_t>(+drawn));
    return drawn;
  }

  /// A power of two up to 2^`most`, or a neighbour. The widths of machine words come most often,
  /// and now and then any number up to the largest of them.
  std::uint64_t near_power(int most) {
    constexpr std::array favorites{3, 4, 5, 6, 7, 8, 15, 16, 31, 32};
    if (most > 6 && one_in(4))
      return below(66);
    const int drawn = one_in(4) ? static_cast<int>(below(64)) : pick(favorites);
    return (std::uint64_t{1} << std::min(drawn, most)) + below(3) - 1;
  }

  /// Lists of integers are often axes, so half of them are permutations.
  template <class Sequence> bool fill_sequence(Sequence& items) {
    using element = typename Sequence::value_type;
    if constexpr (is_vector<Sequence>)
      items.resize(small());
    const bool permute = std::is_integral_v<element> && one_in(2);
    for (std::size_t i = 0; i < items.size(); ++i) {
      element next{};
      if (!fill(next))
        return false;
      items[i] = next;
      if constexpr (std::is_integral_v<element>)
        if (permute) {
          const std::size_t other = below(i + 1);
          items[i] = items[other];
          items[other] = static_cast<element>(i);
        }
    }
    return true;
  }

  std::size_t size_;
  number_range range_;
  bool drew_limit_ = false;
};

}
