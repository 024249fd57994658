// Data as the rule checker compares and shows them.
#pragma once
#include <graft/ir/number.hpp>

namespace graft::inline v0::detail {

template <class Domain>
std::optional<std::string> difference(const data_of<Domain>& expected,
                                      const data_of<Domain>& found) {
  if constexpr (requires { Domain::differs(expected, found); }) {
    return Domain::differs(expected, found);
  } else {
    if constexpr (std::is_floating_point_v<data_of<Domain>>)
      if (std::isnan(expected) && std::isnan(found))
        return {};
    if (expected == found)
      return {};
    if constexpr (std::is_arithmetic_v<data_of<Domain>>)
      return message(found, ", not ", expected);
    else
      return "it differs";
  }
}

template <class Domain>
concept reads_numbers = requires(const typename Domain::type& type, const data_of<Domain>& data) {
  Domain::to_number(type, data);
};

/// Empty if the domain gives no way to show it in a few characters.
template <class Domain>
std::string short_text([[maybe_unused]] const typename Domain::type& type,
                       [[maybe_unused]] const data_of<Domain>& data) {
  constexpr std::size_t longest = 60;
  std::string text;
  if constexpr (std::is_arithmetic_v<data_of<Domain>>) {
    text = message(data);
  } else if constexpr (requires { text = to_string(data); }) {
    text = to_string(data);
  } else if constexpr (reads_numbers<Domain>) {
    if (const std::optional<std::int64_t> number = Domain::to_number(type, data))
      text = message(*number);
  }
  return text.size() <= longest ? text : "";
}

}
