// The edge values of one type, in a domain whose data are floats.
#pragma once
#include <graft/rewrite/detail/number_line.hpp>
#include <graft/rewrite/detail/sampler.hpp>

namespace graft::inline v0::detail {

/// A domain that compares exactly gets infinities, NaN and every magnitude. One that has a
/// tolerance, or samples only whole or positive numbers, means a part of the reals, and stays
/// there.
template <class Domain> class float_line {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;

  explicit float_line(const type& of) : type_(of) {
    std::mt19937_64 random;
    for (int i = 0; i < 64; ++i) {
      const data drawn = Domain::sample(type_, random);
      least_ = std::min(least_, drawn);
      greatest_ = std::max(greatest_, drawn);
      is_whole_ = is_whole_ && drawn == std::trunc(drawn);
      is_single_ = is_single_ && fits_single(drawn);
    }
    const bool is_exact = difference<Domain>(data{1}, next_to(1, 2)).has_value();
    takes_all_ = is_exact && !is_whole_ && least_ < 0;
  }

  data edge(sampler& chance) const {
    const data number = chance.one_in(4) ? static_cast<data>(chance.below(3))
                        : is_single_     ? chance.edge<float>()
                                         : chance.edge<data>();
    return or_sample(number, chance);
  }

  /// The number, its negation or a neighbour.
  data related_to(data number, sampler& chance) const {
    constexpr data beyond = std::numeric_limits<data>::infinity();
    const std::array choices{number,     number,     -number, next_to(number, beyond),
                             number + 1, number - 1, number,  next_to(number, -beyond)};
    return or_sample(chance.pick(choices), chance);
  }

private:
  static bool fits_single(data number) {
    return !std::isfinite(number) || (std::abs(number) <= std::numeric_limits<float>::max() &&
                                      static_cast<float>(number) == number);
  }

  data next_to(data number, data towards) const {
    if (is_single_ && fits_single(number))
      return std::nextafter(static_cast<float>(number), static_cast<float>(towards));
    return std::nextafter(number, towards);
  }

  data or_sample(data number, sampler& chance) const {
    const bool is_within =
        least_ <= number && number <= greatest_ && (!is_whole_ || number == std::trunc(number));
    const bool suits = (takes_all_ || is_within) && (!is_single_ || fits_single(number));
    return suits && is_valid<Domain>(type_, number) ? number : Domain::sample(type_, chance.random);
  }

  type type_;
  data least_ = 0;
  data greatest_ = 0;
  bool is_whole_ = true;
  /// Whether a `float` holds each sample.
  bool is_single_ = true;
  bool takes_all_ = false;
};

}
