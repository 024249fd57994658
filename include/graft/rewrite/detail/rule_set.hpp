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

template <class Domain>
constexpr std::size_t tree_capacity(std::span<const erased_rule<Domain>> rules) {
  std::size_t parts = 1;
  for (const erased_rule<Domain>& rule : rules)
    parts += rule.flat_pattern->size;
  return std::bit_ceil(parts);
}

template <class Domain, const auto&... Rules> struct merged_rules {
  static constexpr std::array<erased_rule<Domain>, sizeof...(Rules)> all{
      erase_rule<Domain, Rules>()...};
  static constexpr std::span<const erased_rule<Domain>> listed{all.data(), all.size()};
  static constexpr tree_builder<tree_capacity(listed)> built{listed};
};

template <class Domain, const auto&... Rules>
constexpr rule_set<Domain> make_rule_set(std::string_view pass) {
  using merged = merged_rules<Domain, Rules...>;
  return {pass, merged::listed, merged::built.tree()};
}

}
