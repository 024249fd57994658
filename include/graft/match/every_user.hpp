// All the nodes that match a pattern on one value, to be replaced at once.
#pragma once
#include <graft/match/capture.hpp>
#include <graft/match/detail/root_index.hpp>

namespace graft::inline v0 {

namespace detail {

/// A group is tried when the sweep reaches it, and after a change when all else has settled. Many
/// changes around a much-used value then cost one more try.
template <class Graph> class user_finder final : public root_index<Graph> {
  using base = root_index<Graph>;

public:
  user_finder(search& s, const part& at, const std::string_view* skips) : base(s, at, skips, true) {
    this->follows_uses = true;
    this->enter_all();
  }

  root_finder::outcome try_at(node_id n, root_finder::attempt rule) override {
    this->enter(n, own_lists_);
    root_finder::outcome result = root_finder::no_root;
    for (const std::uint32_t group : own_lists_) {
      if (state_of(group).was_tried) {
        postpone(group);
        result = std::max(result, root_finder::postponed);
        continue;
      }
      state_of(group).was_tried = true;
      state_of(group).changes_when_tried = changes_;
      if (gather(group) < 2)
        result = std::max(result, root_finder::alone);
      else if (rule.call(rule.self))
        return root_finder::succeeded;
      else
        result = root_finder::failed;
    }
    return result;
  }

  void note(std::span<const node_id> released) override {
    ++changes_;
    for (const node_id n : released)
      for (std::uint32_t i = 0; i < this->search_.links[n].result_count; ++i)
        if (const std::uint32_t group = this->find_lists(base::key_of_value({n, i}));
            group != base::end)
          postpone(group);
  }

  /// A group stays in the queue until it is tried, since another rule may come first at its node.
  void waiting(record_array<node_id>& nodes) override {
    std::size_t kept = 0;
    for (const std::uint32_t group : queue_) {
      group_state& state = state_of(group);
      if (std::exchange(state.has_changed, false))
        state.was_tried = false;
      const std::uint32_t first = state.was_tried ? base::end : this->next_in(group, base::end);
      state.is_queued = first != base::end;
      if (state.is_queued) {
        nodes.push_back(this->entries_[first].node);
        queue_[kept++] = group;
      }
    }
    queue_.truncate(kept);
  }

private:
  struct group_state {
    std::uint64_t changes_when_tried;
    bool was_tried;
    bool has_changed;
    bool is_queued;
  };

  group_state& state_of(std::uint32_t group) {
    states_.extend_to(group + 1);
    return states_[group];
  }

  void postpone(std::uint32_t group) {
    if (state_of(group).changes_when_tried == changes_)
      return;
    state_of(group).has_changed = true;
    if (!std::exchange(state_of(group).is_queued, true))
      queue_.push_back(group);
  }

  /// Makes the group the roots of the search, and returns their number.
  std::size_t gather(std::uint32_t group) {
    auto& roots = this->roots_;
    roots.clear();
    for (std::uint32_t i = base::end; (i = this->next_in(group, i)) != base::end;)
      roots.push_back(this->entries_[i].node);
    const std::uint64_t key = this->lists_[group].key;
    this->search_.roots = {roots.begin(), roots.size()};
    this->search_.used =
        value{node_id(static_cast<std::uint32_t>(key)), static_cast<std::uint32_t>(key >> 32)};
    return roots.size();
  }

  record_array<std::uint32_t> own_lists_;
  record_array<group_state> states_;
  record_array<std::uint32_t> queue_;
  std::uint64_t changes_ = 0;
};

/// Each capture of a part has a run in `search::collected`, at that part's place.
inline bool match_every_user(search& s, const part& at, stored_value) {
  const auto count = static_cast<std::uint32_t>(s.roots.size());
  const auto run_of = [&](const part* inner) { return std::uint32_t(inner - &at - 1) * count; };
  s.bind(at.capture.id, {s.used.node, s.used.index, 1});
  s.collected.extend_to(run_of(at.next()));
  for (std::uint32_t user = 0; user < count; ++user) {
    const auto collect = [&] {
      for (const part* inner = at.first_child(); inner != at.next(); ++inner) {
        const captured* held = s.find(inner->capture.id);
        s.collected[run_of(inner) + user] = held != nullptr ? held->single() : stored_value{};
      }
    };
    if (!s.matches_somehow(*at.first_child(), value{s.roots[user], 0}, collect))
      return false;
  }
  for (const part* inner = at.first_child(); inner != at.next(); ++inner)
    if (inner->capture.id != 0 && s.find(inner->capture.id) == nullptr)
      s.bind(inner->capture.id, {no_node, run_of(inner), count});
  return s.advance();
}

template <class Used, class... Bound> constexpr auto for_each_user(list<Bound...>) {
  static_assert(!(std::is_same_v<typename Bound::kind, many_values> || ...),
                "graft: many() cannot stand inside every_user()");
  return list<bound<typename Bound::capture,
                    std::conditional_t<std::is_same_v<typename Bound::capture, Used>, one_value,
                                       user_values>>...>{};
}

template <class Used, class Pattern> struct every_user_pattern : wrapper<Pattern> {
  static_assert(binds<Used, typename Pattern::bindings> &&
                    !lookup<Used, typename Pattern::bindings>::entry::optional,
                "graft: the pattern of every_user(x, pattern) must hold x");
  using bindings = decltype(for_each_user<Used>(typename Pattern::bindings{}));

  static constexpr std::uint64_t shared[]{Used::id};
  template <class Graph> static constexpr root_join join{shared, make_finder<user_finder<Graph>>};

  template <class Graph> static constexpr void describe(part* out) {
    every_user_pattern::template describe_as<Graph>({.word = "every_user",
                                                     .role = part_role::roots,
                                                     .matcher = match_every_user,
                                                     .capture = name_of<Used>},
                                                    out);
    if constexpr (!std::is_void_v<Graph>)
      out->join = &join<Graph>;
  }
};

} // namespace detail

/// Matches all the pure nodes at which `Pattern` matches with one value for the capture, if there
/// are two or more. Each other capture gives `values`, with one for each of `m.roots()`, and the
/// action returns `values` for their results in turn.
template <fixed_string Name, pattern Pattern>
constexpr detail::every_user_pattern<capture<Name>, Pattern> every_user(capture<Name>, Pattern) {
  return {};
}

}
