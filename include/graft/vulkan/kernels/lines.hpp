// What the kernels that work along an axis share.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>
#include <graft/vulkan/kernels/elementwise.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// The counters `line`, over the other axes, and `i`, over `axes`.
inline std::vector<counter> lines_of(const dimensions& shape, const int_list& axes) {
  int_list others = tensor::axis_range(0, std::ssize(shape));
  std::erase_if(others,
                [&](std::int64_t axis) { return std::count(axes.begin(), axes.end(), axis) != 0; });
  return {{"line", glsl::along(shape, others)}, {"i", glsl::along(shape, axes)}};
}

/// Defines `combine(a, b)` and `IDENTITY`.
inline void define_reduction(kernel& k, tensor::reduction kind, dtype element) {
  struct row {
    binary function;
    double identity;
  };
  constexpr std::array<row, 5> rows{{{binary::add, 0},
                                     {binary::add, 0},
                                     {binary::mul, 1},
                                     {binary::maximum, -HUGE_VAL},
                                     {binary::minimum, HUGE_VAL}}};
  const auto& [function, identity] = rows[static_cast<std::size_t>(kind)];
  k.define_text("IDENTITY", glsl::literal(element, identity));
  k.shader().append(glsl::fill_in("\n$0 combine($0 a, $0 b) { return $1; }\n",
                                  {std::string(glsl::type_name(element)),
                                   scalar_expression(function, element, {"a", "b"})}),
                    "combine");
}

/// Defines `precedes(a, i, b, j)`, a total order of elements at positions. NaN is the greatest,
/// unless `nan_first` puts it ahead in either direction. Equal elements keep their order.
inline void define_order(kernel& k, dtype element, bool ascending, bool nan_first) {
  const auto operands =
      ascending ? std::vector<std::string>{"a", "b"} : std::vector<std::string>{"b", "a"};
  std::string ahead = scalar_expression(comparison::less, element, operands);
  if (is_floating(element))
    ahead = glsl::fill_in("is_nan(a) || is_nan(b) ? !is_nan($0) : $1",
                          {ascending && !nan_first ? "a" : "b", ahead});
  k.shader().append(glsl::fill_in(R"glsl(
bool ahead($0 a, $0 b) { return $1; }

bool precedes($0 a, int i, $0 b, int j) { return ahead(a, b) || (i < j && !ahead(b, a)); }
)glsl",
                                  {std::string(glsl::type_name(element)), ahead}),
                    "precedes");
}

/// A sequential kernel takes a long line in pieces of this length, one dispatch each.
inline constexpr std::int64_t piece_length = 1 << 14;

}
