// The nodes that may be roots of a pattern, listed by what their shared captures hold.
#pragma once
#include <graft/ir/detail/intern_table.hpp>
#include <graft/match/detail/root_finder.hpp>

namespace graft::inline v0::detail {

/// Roots are joined by hashing, since a walk over the users of what they share would be quadratic
/// around a much-used value. The lists are checked as they are read, so no edit has to mend them.
template <class Graph> class root_index : public root_finder {
protected:
  static constexpr std::uint32_t end = intern_table::missing;

  struct root_list {
    const part* member;
    std::uint64_t key;
    std::uint32_t first = end;
    std::uint32_t last = end;
  };

  struct entry {
    node_id node;
    std::uint32_t list;
    /// The next entry of the same node.
    std::uint32_t sibling;
    std::uint32_t next = end;
    bool is_listed = false;
  };

  /// With `by_value`, the one shared capture is its own key. Otherwise the key is a hash, which
  /// equal constants share.
  root_index(search& s, const part& at, const std::string_view* skips, bool by_value)
      : search_(s), at_(at), skips_(skips), by_value_(by_value) {}

  void enter_all() {
    record_array<std::uint32_t> lists;
    for (std::size_t n = 0; n < search_.links.first_draft(); ++n)
      enter(node_id(n), lists);
  }

  static std::uint64_t key_of_value(value v) { return std::uint64_t{v.index} << 32 | index_of(v); }

  /// Puts `n` in each list that it belongs to, and names those in `lists`.
  void enter(node_id n, record_array<std::uint32_t>& lists) {
    lists.clear();
    std::uint32_t position = 0;
    for (const part* member = at_.first_child(); member != at_.next();
         member = member->next(), ++position)
      any_key(*member, n, [&](std::uint64_t key) {
        const std::uint32_t found = entry_for(n, member, position, key);
        append(found);
        if (std::find(lists.begin(), lists.end(), entries_[found].list) == lists.end())
          lists.push_back(entries_[found].list);
        return false;
      });
  }

  /// The lists of one key lie side by side, one for each member. This is the first, or `end`.
  std::uint32_t find_lists(std::uint64_t key) const {
    const std::uint32_t found = keys_.find(key, [](std::uint32_t) { return true; });
    return found == end ? end : found * at_.singles;
  }

  /// The entry after `previous`, or the first one after `end`. Those that no longer belong to the
  /// list are dropped on the way.
  std::uint32_t next_in(std::uint32_t list, std::uint32_t previous) {
    root_list& all = lists_[list];
    std::uint32_t& link = previous == end ? all.first : entries_[previous].next;
    const auto is_key = [&](std::uint64_t key) { return key == all.key; };
    while (link != end && !any_key(*all.member, entries_[link].node, is_key)) {
      entries_[link].is_listed = false;
      link = entries_[link].next;
    }
    if (link == end)
      all.last = previous;
    return link;
  }

  search& search_;
  const part& at_;
  record_array<root_list> lists_;
  record_array<entry> entries_;
  record_array<node_id> roots_;

private:
  std::uint32_t entry_for(node_id n, const part* member, std::uint32_t position,
                          std::uint64_t key) {
    while (first_entries_.size() <= index_of(n))
      first_entries_.push_back(end);
    std::uint32_t& first = first_entries_[index_of(n)];
    for (std::uint32_t i = first; i != end; i = entries_[i].sibling)
      if (lists_[entries_[i].list].key == key && lists_[entries_[i].list].member == member)
        return i;
    std::uint32_t lists = find_lists(key);
    if (lists == end) {
      lists = keys_.add(key) * at_.singles;
      for (const part* each = at_.first_child(); each != at_.next(); each = each->next())
        lists_.push_back({each, key});
    }
    entries_.push_back({n, lists + position, first});
    return first = static_cast<std::uint32_t>(entries_.size() - 1);
  }

  /// Calls `accepts(key)` for each way in which `member` matches at `n`, until that returns true.
  template <class Accepts> bool any_key(const part& member, node_id n, const Accepts& accepts) {
    const node_record& node = search_.links[n];
    if (node.retired || node.kind != node_kind::pure || node.uses == 0 ||
        (member.op_id != 0 && member.op_id != node.op_id) ||
        (skips_ != nullptr && search_.graph<Graph>().provenance_of(n).is_marked(*skips_)))
      return false;
    search_.restart(n);
    do
      if (member.matches(search_, value{n, 0}) && accepts(key_of_match()))
        return true;
    while (search_.retry());
    return false;
  }

  std::uint64_t key_of_match() const {
    std::uint64_t key = 0;
    for (const std::uint64_t name : at_.join->shared) {
      const value v = search_.find(name)->single();
      if (by_value_)
        return key_of_value(v);
      const bool is_constant = search_.links[v].operand_count == 0 && search_.is_constant(v);
      key = hash_combine(key, is_constant ? ~std::uint64_t{search_.links[v].op} : key_of_value(v));
    }
    return key;
  }

  void append(std::uint32_t added) {
    if (std::exchange(entries_[added].is_listed, true))
      return;
    entries_[added].next = end;
    root_list& all = lists_[entries_[added].list];
    (all.last == end ? all.first : entries_[all.last].next) = added;
    all.last = added;
  }

  const std::string_view* skips_;
  bool by_value_;
  intern_table keys_;
  /// By node.
  record_array<std::uint32_t> first_entries_;
};

template <class Finder>
std::unique_ptr<root_finder> make_finder(search& s, const part& at, const std::string_view* skips) {
  return std::make_unique<Finder>(s, at, skips);
}

}
