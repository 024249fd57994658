// Several roots that share captures, and are replaced at once.
#pragma once
#include <graft/match/detail/root_index.hpp>
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Graph> class partner_finder final : public root_index<Graph> {
  using base = root_index<Graph>;

public:
  /// A driver visits every node, so the last of the roots finds the others. An explanation needs
  /// the first to find them too.
  partner_finder(search& s, const part& at, const std::string_view* skips)
      : base(s, at, skips, false) {
    if (s.is_explained())
      this->enter_all();
  }

  root_finder::outcome try_at(node_id n, root_finder::attempt rule) override {
    this->enter(n, own_lists_);
    outcome_ = own_lists_.empty() ? root_finder::no_root : root_finder::alone;
    for (const std::uint32_t list : own_lists_) {
      this->roots_.clear();
      if (complete(list - list % this->at_.singles, n, list, rule))
        return root_finder::succeeded;
    }
    return outcome_;
  }

private:
  /// Chooses a root from `list`, and from each after it that has its key. That of `own` is `n`.
  bool complete(std::uint32_t list, node_id n, std::uint32_t own, root_finder::attempt rule) {
    auto& roots = this->roots_;
    if (roots.size() == this->at_.singles) {
      outcome_ = root_finder::failed;
      this->search_.roots = {roots.begin(), roots.size()};
      return rule.call(rule.self);
    }
    const auto succeeds_with = [&](node_id root) {
      roots.push_back(root);
      return complete(list + 1, n, own, rule) || (roots.pop_back(), false);
    };
    if (list == own)
      return succeeds_with(n);
    for (std::uint32_t i = base::end; (i = this->next_in(list, i)) != base::end;)
      if (const node_id other = this->entries_[i].node;
          other != n && std::find(roots.begin(), roots.end(), other) == roots.end() &&
          succeeds_with(other))
        return true;
    return false;
  }

  record_array<std::uint32_t> own_lists_;
  root_finder::outcome outcome_ = root_finder::no_root;
};

inline bool match_together(search& s, const part& at, stored_value) {
  const node_id* root = s.roots.data();
  for (const part* member = at.first_child(); member != at.next(); member = member->next())
    if (!member->matches(s, value{*root++, 0}))
      return false;
  return true;
}

template <class Bound>
inline constexpr bool is_plain_value =
    std::is_same_v<typename Bound::kind, one_value> && !Bound::optional;

/// The names of the captures that certainly hold one value in each of the patterns.
template <class... Others, class... Bound> constexpr auto shared_values(list<Bound...>) {
  constexpr auto is_shared = []<class Name>(Name*) {
    if constexpr ((binds<Name, Others> && ...))
      return (is_plain_value<typename lookup<Name, Others>::entry> && ...);
    else
      return false;
  };
  constexpr bool shared[]{is_shared(static_cast<typename Bound::capture*>(nullptr))..., false};
  constexpr std::uint64_t names[]{Bound::capture::id..., 0};
  std::array<std::uint64_t, std::count(shared, shared + sizeof...(Bound), true)> all{};
  for (std::size_t i = 0, count = 0; i < sizeof...(Bound); ++i)
    if (shared[i])
      all[count++] = names[i];
  return all;
}

template <class First, class... Others> struct together_pattern : wrapper<First, Others...> {
  static constexpr auto shared =
      shared_values<typename First::bindings, typename Others::bindings...>(
          typename First::bindings{});
  template <class Graph>
  static constexpr root_join join{shared, make_finder<partner_finder<Graph>>};

  template <class Graph> static constexpr void describe(part* out) {
    static_assert(std::is_void_v<Graph> ||
                      !shared.empty(), // A rule says so sooner, unless guarded.
                  "graft: the roots of together() must all share a capture");
    together_pattern::template describe_as<Graph>(
        {.word = "together", .role = part_role::roots, .matcher = match_together}, out);
    if constexpr (!std::is_void_v<Graph>)
      out->join = &join<Graph>;
  }

  static values build(const auto& m) {
    values all;
    append_values(all, detail::build<First>(m));
    (append_values(all, detail::build<Others>(m)), ...);
    return all;
  }
};

} // namespace detail

/// Matches one pure node with each pattern. The replacement stands for their results in turn: one
/// operator with as many results, or another `together`.
template <pattern First, pattern Second, pattern... Others>
constexpr detail::together_pattern<First, Second, Others...> together(First, Second, Others...) {
  return {};
}

}
