// The matches of a pattern, for passes that are not rules. What a guard throws passes through.
#pragma once
#include <graft/match/match.hpp>

#include <iterator>

namespace graft::inline v0 {

namespace detail {

/// A root is a whole node, so a `result` there could never match.
constexpr bool roots_at_result(const part* top) {
  while (top->role == part_role::wrapper && top->result <= 0)
    top = top->first_child();
  for (const part* root = top + 1; top->role == part_role::roots && root != top->next();
       root = root->next())
    if (roots_at_result(root))
      return true;
  return top->result > 0;
}

template <class Pattern> struct root_check {
  static_assert(pattern<Pattern>, "graft: this is not a pattern; an operator needs its operands");
  static_assert(!spreading<Pattern>, "graft: many() stands only among an operator's operands");
};

template <class Pattern, class Domain> constexpr const part* flatten_root() {
  static_assert(!roots_at_result(flat_pattern_of<Pattern, graph<Domain>>.parts),
                "graft: the root of a pattern is a whole node, so it takes no result<N>");
  static_assert(has_roots_on_top(flat_pattern_of<Pattern, graph<Domain>>.parts),
                "graft: together() and every_user() are whole patterns, never operands");
  return flat_pattern_of<Pattern, graph<Domain>>.parts;
}

template <class Domain, class Pattern> auto first_match(search& s, value root) {
  static_assert(several_roots_of(flatten_root<Pattern, Domain>()) == nullptr,
                "graft: only a rule can have several roots, not a query");
  const auto& g = s.graph<graph<Domain>>();
  std::optional<match_view<const graph<Domain>, typename Pattern::bindings, true>> found;
  if (root && g.is_retired(root))
    return found;
  s.restart(root);
  do
    if (flatten_root<Pattern, Domain>()->matches(s, root))
      found.emplace(g, s, root);
  while (!found && s.retry());
  return found;
}

} // namespace detail

/// The first way in which the pattern matches at `root`, if there is any. A node that has been
/// replaced has none, and one that is not of this graph fails.
template <class Domain, class Pattern>
auto match_at(const graph<Domain>& g, value root, Pattern,
              const option_set& options = detail::no_options) {
  detail::search s(g, options);
  return detail::first_match<Domain, Pattern>(s, root);
}

namespace detail {

template <class Domain, class Pattern> class match_range : root_check<Pattern> {
  static_assert(flatten_root<Pattern, Domain>()->size > 0);

public:
  class iterator {
  public:
    using value_type = match_view<const graph<Domain>, typename Pattern::bindings, true>;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    explicit iterator(const match_range& range) : range_(&range) { ++*this; }

    value_type operator*() const { return *current_; }
    const value_type* operator->() const { return &*current_; }
    bool operator==(std::default_sentinel_t) const { return !current_; }
    void operator++(int) { ++*this; }

    iterator& operator++() {
      for (current_.reset(); !current_ && next_ < range_->order_.size(); ++next_)
        current_ = first_match<Domain, Pattern>(*range_->search_, {range_->order_[next_], 0});
      return *this;
    }

  private:
    const match_range* range_ = nullptr;
    std::size_t next_ = 0;
    std::optional<value_type> current_;
  };

  match_range(const graph<Domain>& g, const option_set& options)
      : search_(std::make_shared<search>(g, options)), order_(g.schedule()) {}

  iterator begin() const { return iterator(*this); }
  std::default_sentinel_t end() const { return {}; }

private:
  /// One for all nodes, so that the facts which guards ask for are kept.
  std::shared_ptr<search> search_;
  std::vector<node_id> order_;
};

} // namespace detail

/// One match for each live node that has any, in the order of `schedule`. A node is matched only
/// when the range reaches it, so the graph may be edited, but not compacted, along the way.
template <class Domain, class Pattern>
detail::match_range<Domain, Pattern> matches(const graph<Domain>& g, Pattern,
                                             const option_set& options = detail::no_options) {
  return {g, options};
}

/// The range would outlive a temporary graph or temporary options.
template <class Domain, class Pattern, class... Options>
void matches(const graph<Domain>&&, Pattern, const Options&...) = delete;
template <class Domain, class Pattern>
void matches(const graph<Domain>&, Pattern, const option_set&&) = delete;

}
