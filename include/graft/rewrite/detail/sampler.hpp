// Seeded attributes for any operator, by reflection.
#pragma once
#include <graft/ir/attribute.hpp>

#include <limits>
#include <random>

namespace graft::inline v0::detail {

template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<std::vector<T>> = true;

/// The standard distributions differ between libraries, so none is used.
class sampler {
public:
  std::mt19937_64 random;

  /// Numbers and lengths stay within about `size`.
  sampler(std::uint64_t seed, std::size_t size) : random(seed), size_(size) {}

  std::size_t below(std::size_t count) { return random() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  std::size_t small() { return below(size_ + 1); }
  const auto& pick(const auto& items) { return items[below(items.size())]; }

  /// Returns false if some part of `T` is of a kind that cannot be made up.
  template <class T> bool fill(T& item) {
    if constexpr (std::is_same_v<T, bool>)
      item = one_in(2);
    else if constexpr (std::is_floating_point_v<T>)
      item = one_in(8) ? std::numeric_limits<T>::infinity() * sign() : T(small()) / 2 * sign();
    else if constexpr (std::is_integral_v<T>)
      item = static_cast<T>(static_cast<int>(small()) * (one_in(4) ? sign() : 1));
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

private:
  int sign() { return one_in(2) ? -1 : 1; }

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
};

}
