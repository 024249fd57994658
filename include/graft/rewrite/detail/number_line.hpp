// Turns integers into valid data of one type, with whatever the domain offers for that.
#pragma once
#include <graft/rewrite/detail/difference.hpp>
#include <graft/rewrite/detail/loaded_generator.hpp>

namespace graft::inline v0::detail {

template <class Domain>
bool is_valid(const typename Domain::type& type, const data_of<Domain>& data) {
  state_of<Domain> state{};
  return !failure_of([&] { check_data<Domain>(type, data, state); });
}

/// Numbers are in two's complement. One that the type is not known to hold goes through `sample`.
template <class Domain> class number_line {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;

  explicit number_line(const type& of) : type_(of) {
    find_bits_that_sample_uses();
    if constexpr (has_hooks || std::is_integral_v<data>)
      find_range();
  }

  /// The width of the type, as far as it shows.
  unsigned bits() const { return bits_; }

  std::optional<std::int64_t> number_in([[maybe_unused]] const data& held) const {
    if constexpr (reads_numbers<Domain>)
      return Domain::to_number(type_, held);
    else if constexpr (std::is_integral_v<data>)
      return static_cast<std::int64_t>(+held);
    else
      return {};
  }

  data at(std::uint64_t number) const {
    const auto wanted = static_cast<std::int64_t>(number);
    if (wraps_ || (least_ <= wanted && wanted <= greatest_))
      if (std::optional<data> made = converted(wanted))
        return std::move(*made);
    return sampled(number << shift_);
  }

private:
  static constexpr bool has_hooks =
      reads_numbers<Domain> && requires(const type& t) { Domain::from_number(t, std::int64_t{}); };

  data sampled(std::uint64_t number) const {
    std::mt19937_64 loaded = loaded_generator(number);
    return Domain::sample(type_, loaded);
  }

  std::optional<data> converted([[maybe_unused]] std::int64_t number) const {
    std::optional<data> made;
    if constexpr (has_hooks)
      failure_of([&] { made = Domain::from_number(type_, number); });
    else if constexpr (std::is_integral_v<data>)
      made = static_cast<data>(number);
    return made && is_valid<Domain>(type_, *made) ? made : std::nullopt;
  }

  bool holds(std::int64_t number) const {
    const std::optional<data> made = converted(number);
    return made && number_in(*made) == number;
  }

  void find_bits_that_sample_uses() {
    const data plain = sampled(0);
    std::uint64_t used = 0;
    for (std::uint64_t bit = 1; bit != 0; bit <<= 1)
      used |= difference<Domain>(plain, sampled(bit)) ? bit : 0;
    if (used != 0) {
      shift_ = static_cast<unsigned>(std::countr_zero(used));
      bits_ = static_cast<unsigned>(std::bit_width(used >> shift_));
    }
  }

  /// A `from_number` that takes every number may not look at the type, so the samples decide then.
  void find_range() {
    constexpr int samples = 64;
    int whole = 0;
    const auto include = [&](const data& held) {
      const std::optional<std::int64_t> number = number_in(held);
      least_ = std::min(least_, number.value_or(least_));
      greatest_ = std::max(greatest_, number.value_or(greatest_));
      return number.has_value();
    };
    std::mt19937_64 random;
    for (int i = 0; i < samples; ++i)
      whole += include(Domain::sample(type_, random)) ? 1 : 0;
    const std::uint64_t top = std::uint64_t{1} << (shift_ + bits_ - 1);
    for (const std::uint64_t number : {std::uint64_t{0}, ~std::uint64_t{0}, top, top - 1})
      include(sampled(number));
    if (whole < samples / 4) // The data are no integers, and large ones may be out of their scale.
      return;
    wraps_ = has_hooks && holds(0) && !holds(std::numeric_limits<std::int64_t>::max());
    if (wraps_) {
      for (bits_ = 1; bits_ < 63 && holds(std::int64_t{1} << (bits_ - 1)); ++bits_) {
      }
      bits_ -= bits_ > 1 && !holds(-1) ? 1 : 0;
    } else {
      const std::uint64_t span =
          static_cast<std::uint64_t>(greatest_) - static_cast<std::uint64_t>(least_);
      bits_ = static_cast<unsigned>(std::bit_width(span | 1));
    }
  }

  type type_;
  /// How many low bits of a random number `sample` ignores.
  unsigned shift_ = 0;
  unsigned bits_ = 64;
  /// Whether `from_number` brings any number into the type, or refuses it.
  bool wraps_ = false;
  std::int64_t least_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t greatest_ = std::numeric_limits<std::int64_t>::min();
};

}
