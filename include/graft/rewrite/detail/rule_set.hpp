// The rules of one pass, with their decision tree.
#pragma once
#include <graft/rewrite/detail/decision_tree.hpp>
#include <graft/rewrite/rule.hpp>

namespace graft::inline v0::detail {

template <class Domain> struct rule_set {
  std::string_view pass;
  std::span<const erased_rule<Domain>> rules;
  decision_tree tree;
};

template <class... Patterns> struct merged_patterns {
  static constexpr std::array<const part*, sizeof...(Patterns)> outlines{
      outline_of<Patterns>.parts...};

  static constexpr std::size_t capacity() {
    std::size_t parts = 1;
    for (const part* top : outlines)
      parts += static_cast<std::size_t>(top->size);
    return std::bit_ceil(parts);
  }

  static constexpr tree_builder<capacity()> built{outlines};
};

template <class Domain, const auto&... Rules> struct erased_rules {
  static constexpr std::array<erased_rule<Domain>, sizeof...(Rules)> all{
      erase_rule<Domain, Rules>()...};
};

template <class Domain, const auto&... Rules>
constexpr rule_set<Domain> make_rule_set(std::string_view pass) {
  return {pass, erased_rules<Domain, Rules...>::all,
          merged_patterns<pattern_of<Rules>...>::built.tree()};
}

}
