// Enumerates the attributes of any operator, by reflection.
#pragma once
#include <graft/proofs/detail/choices.hpp>
#include <graft/proofs/detail/coverage.hpp>
#include <graft/proofs/detail/edge_values.hpp>
#include <graft/proofs/settings.hpp>

namespace graft::inline v0::detail::proving {

/// Those given, the edge values of a signed type with two bits to spare, and the type's limits.
template <std::integral T> std::vector<T> integer_attributes(std::span<const std::int64_t> first) {
  using limits = std::numeric_limits<T>;
  constexpr int width = sizeof(T) == 1 ? 8 : limits::digits - 1;
  std::vector<T> all;
  const auto add = [&](auto number) {
    if (std::cmp_greater_equal(number, +limits::min()) &&
        std::cmp_less_equal(number, +limits::max()) &&
        std::find(all.begin(), all.end(), static_cast<T>(number)) == all.end())
      all.push_back(static_cast<T>(number));
  };
  for (const std::int64_t number : first)
    add(number);
  for (const int number : {0, 1, 2, -1, 3, 7, 8, 9, 4, 16, 31, 32, 33, 63, 64, 65})
    add(number);
  add(+limits::max());
  add(+limits::min());
  for (int number = -2; number < 32; ++number)
    add(number);
  for (const std::uint64_t bits : edge_bits(width))
    add(sizeof(T) == 1 ? +static_cast<T>(bits) : sign_extended(bits, width));
  return all;
}

/// What stays the same from one shape to the next.
struct attribute_lists {
  /// How many values a number takes, at most.
  std::size_t breadth = 0;
  option_set by_type = {};
};

/// One serves one shape.
template <class Domain> class attribute_maker {
public:
  /// The product of the counts of values that numbers were chosen from.
  double spread = 1;
  /// How many numbers are not the first that was offered.
  std::size_t later_numbers = 0;
  /// Two integers that are not 0 may overflow in a rule if one is a limit of its type. That would
  /// be undefined behaviour, and could not be reported.
  bool may_overflow() const { return has_limit_ && nonzero_integers_ > 1; }

  attribute_maker(const proof_settings<Domain>& settings, attribute_lists& lists, choices& choose,
                  coverage& record)
      : settings_(settings), lists_(lists), choose_(choose), record_(record) {}

  template <class T> static constexpr bool can_make() {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_empty_v<T> ||
                  std::is_same_v<T, typename Domain::type>)
      return true;
    else if constexpr (is_optional<T> || is_vector<T> || is_array<T>)
      return can_make<typename T::value_type>();
    else if constexpr (boost::hana::Struct<T>::value)
      return decltype(boost::hana::unpack(boost::hana::accessors<T>(),
                                          can_make_members<T>{}))::value;
    else
      return false;
  }

  /// Fills in the members of an operator, but for those that are `fixed`.
  template <class Struct>
  void fill_members(Struct& whole, std::string_view place,
                    std::span<const std::string_view> fixed = {}) {
    if constexpr (!std::is_empty_v<Struct>)
      boost::hana::unpack(boost::hana::accessors<Struct>(), [&](const auto&... member) {
        const auto fill_one = [&](std::string_view name, auto& item) {
          if (std::find(fixed.begin(), fixed.end(), name) == fixed.end())
            fill(item, message(place, ".", name));
        };
        (fill_one(boost::hana::first(member).c_str(), boost::hana::second(member)(whole)), ...);
      });
  }

private:
  static constexpr std::size_t longest_list = 3;
  static constexpr std::size_t breadth_in_list = 4;

  template <class Struct> struct can_make_members {
    template <class... Member> auto operator()(const Member&... member) const {
      return std::bool_constant<(can_make<std::remove_cvref_t<decltype(boost::hana::second(member)(
                                     std::declval<Struct&>()))>>() &&
                                 ...)>{};
    }
  };

  template <class T> void fill(T& item, const std::string& place) {
    if constexpr (std::is_same_v<T, bool>) {
      item = choose_.either();
      record_.count_values("attribute " + place, 2, true);
    } else if constexpr (std::is_enum_v<T>) {
      item = static_cast<T>(choose_.among(attribute_traits<T>::names.size()));
      record_.count_values("attribute " + place, attribute_traits<T>::names.size(), true);
    } else if constexpr (std::is_arithmetic_v<T>) {
      item = number<T>(place);
    } else if constexpr (std::is_same_v<T, typename Domain::type>) {
      item = choose_.one_of(settings_.types);
      record_.say("attribute " + place, "each of the types");
    } else if constexpr (is_optional<T>) {
      item.reset();
      if (choose_.either())
        fill(item.emplace(), place);
    } else if constexpr (is_vector<T> || is_array<T>) {
      fill_list(item, place);
    } else {
      fill_members(item, place);
    }
  }

  template <class List> void fill_list(List& items, const std::string& place) {
    if constexpr (is_vector<List>) {
      items.resize(choose_.among(longest_list + 1));
      record_.admit("attribute " + place, message("0 to ", longest_list, " entries"));
    }
    const bool was_in_list = std::exchange(is_in_list_, true);
    for (std::size_t i = 0; i < items.size(); ++i) {
      typename List::value_type item{};
      fill(item, place + "[]");
      items[i] = item;
    }
    is_in_list_ = was_in_list;
  }

  template <class T> const std::vector<T>& numbers() {
    if (lists_.by_type.template find<std::vector<T>>() == nullptr) {
      std::vector<T> all;
      if constexpr (std::is_integral_v<T>) {
        std::vector<std::int64_t> first = settings_.numbers;
        if constexpr (std::is_same_v<T, typename Domain::type>)
          first.insert(first.end(), settings_.types.begin(), settings_.types.end());
        all = integer_attributes<T>(first);
      } else {
        all = edge_floats<T>();
        all.insert(all.begin(), settings_.numbers.begin(), settings_.numbers.end());
      }
      lists_.by_type.set(std::move(all));
    }
    return lists_.by_type.template get<std::vector<T>>();
  }

  template <class T> T number(const std::string& place) {
    const std::vector<T>& all = numbers<T>();
    const std::size_t breadth =
        std::min(lists_.breadth, is_in_list_ ? breadth_in_list : all.size());
    const std::size_t count = std::min(all.size(), breadth + settings_.numbers.size());
    record_.count_values("attribute " + place, count, sizeof(T) == 1 && count == all.size());
    spread *= static_cast<double>(count);
    const std::size_t position = choose_.among(count);
    later_numbers += position > 0 ? 1 : 0;
    const T chosen = all[position];
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= sizeof(int)) {
      using limits = std::numeric_limits<T>;
      nonzero_integers_ += chosen != 0 ? 1 : 0;
      has_limit_ = has_limit_ || chosen == limits::min() || chosen == limits::max();
    }
    return chosen;
  }

  const proof_settings<Domain>& settings_;
  attribute_lists& lists_;
  choices& choose_;
  coverage& record_;
  int nonzero_integers_ = 0;
  bool has_limit_ = false;
  bool is_in_list_ = false;
};

}
