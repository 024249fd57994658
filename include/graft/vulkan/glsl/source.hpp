// Lets dispatches whose shaders differ only in sizes share one shader, since compiling shaders is
// most of a model's start-up. The sizes that differ become push constants.
#pragma once
#include <graft/vulkan/glsl/scalars.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

/// `loose(56)` in a shader's text is a number that need not be a constant expression.
inline constexpr std::string_view loose_mark = "loose(";

/// A shader with gaps where its loose numbers were.
struct outline {
  /// What comes before the push constants.
  std::string head;
  /// How many of those hold dynamic sizes.
  std::size_t sizes = 0;
  /// There is a gap between each two.
  std::vector<std::string> pieces{};

  bool operator<(const outline& other) const {
    return std::tie(head, sizes, pieces) < std::tie(other.head, other.sizes, other.pieces);
  }
};

using numbers = std::vector<std::int64_t>;

struct source {
  outline form;
  numbers gaps{};

  source(std::string head, std::size_t sizes, std::string_view body)
      : form{std::move(head), sizes} {
    for (auto at = body.find(loose_mark); at != body.npos; at = body.find(loose_mark)) {
      form.pieces.emplace_back(body.substr(0, at));
      body.remove_prefix(at + loose_mark.size());
      std::from_chars(body.data(), body.data() + body.size(), gaps.emplace_back());
      body.remove_prefix(body.find(')') + 1);
    }
    form.pieces.emplace_back(body);
  }
};

struct shared_source {
  std::string text;
  /// For each further push constant, its value in each use.
  std::vector<numbers> pushed;
};

/// One shader for several ways of filling the gaps. Nothing if it takes too many push constants.
inline std::optional<shared_source> shared_by(const outline& form,
                                              const std::vector<numbers>& uses) {
  shared_source made;
  std::string body = form.pieces[0];
  for (std::size_t gap = 0; gap + 1 < form.pieces.size(); ++gap) {
    numbers values;
    for (const numbers& use : uses)
      values.push_back(use[gap]);
    if (std::ranges::count(values, values[0]) == std::ssize(values)) {
      body += integer_literal(dtype::int32, values[0]);
    } else {
      const std::size_t at = std::ranges::find(made.pushed, values) - made.pushed.begin();
      if (form.sizes + at == most_parameters)
        return std::nullopt;
      if (at == made.pushed.size())
        made.pushed.push_back(std::move(values));
      body += message("size", form.sizes + at);
    }
    body += form.pieces[gap + 1];
  }
  made.text = form.head + "layout(push_constant) uniform Pushed {\n"
                          "  int iteration;\n  uint dispatch;\n";
  for (std::size_t i = 0; i < form.sizes + made.pushed.size(); ++i)
    made.text += message("  int size", i, ";\n");
  made.text += "};\n" + body;
  return made;
}

}
