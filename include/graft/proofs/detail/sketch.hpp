// One way in which a pattern can match: its alternatives chosen, and its repeated names unified.
#pragma once
#include <graft/proofs/detail/pattern_tree.hpp>

namespace graft::inline v0::detail::proving {

/// What a pattern says of one value. The later kinds say more than the earlier ones.
template <class Domain> struct sketched_value {
  enum form : std::uint8_t { unconstrained, constant, operation, result, absent };

  form kind = unconstrained;
  /// Itself, unless it has been unified with another.
  std::size_t same_as = 0;
  std::string_view name = {};
  std::optional<typename Domain::type> type = {};
  bool is_guarded = false;
  bool is_computed_with = false;

  /// Of a constant, or the index of a result.
  std::optional<std::int64_t> number = {};
  bool is_power_of_two = false;

  const pattern_tree<Domain>* pattern = nullptr;
  /// Operations with one such name, unless it is 0, are equal.
  std::uint64_t operation_name = 0;
  std::vector<fixed_attribute> fixed = {};
  /// A result's one operand is its node.
  std::vector<std::size_t> operands = {};
  /// The writes that must come before it.
  std::vector<std::size_t> follows = {};
};

template <class Domain> class sketch {
public:
  using entry = sketched_value<Domain>;
  using tree = pattern_tree<Domain>;

  std::vector<std::size_t> roots;
  /// False if the choices contradict each other.
  bool is_possible = true;

  sketch(const rule_outline<Domain>& rule, choices& choose, coverage& record)
      : rule_(rule), choose_(choose), record_(record) {
    const std::size_t first = grow(rule.pattern);
    roots.insert(roots.begin(), first);
    for (const std::size_t seen : guarded_)
      mark_guarded(seen);
  }

  std::size_t size() const { return all_.size(); }
  const entry& operator[](std::size_t i) const { return all_[find(i)]; }

  /// The one that stands for all that it was unified with.
  std::size_t find(std::size_t i) const {
    while (all_[i].same_as != i)
      i = all_[i].same_as;
    return i;
  }

private:
  static constexpr std::size_t longest_run = 3;
  static constexpr std::size_t most_users = 3;

  std::size_t add(entry made) {
    made.same_as = all_.size();
    all_.push_back(std::move(made));
    return all_.size() - 1;
  }

  std::size_t grow(const tree& at) {
    const auto inner = [&] { return grow(at.children[0]); };
    const auto inner_with = [&](entry said) { return unify(inner(), add(std::move(said))); };
    switch (at.kind) {
    case combinator::absent:
      return add({.kind = entry::absent});
    case combinator::as:
      return bind(at.capture, inner());
    case combinator::constant:
      return inner_with({.kind = entry::constant});
    case combinator::literal:
      return add({.kind = entry::constant, .number = at.number});
    case combinator::power_of_two:
      return inner_with({.kind = entry::constant, .is_power_of_two = true});
    case combinator::typed:
      return inner_with({.type = at.type});
    case combinator::one_of:
      return grow(choose_.one_of(at.children));
    case combinator::maybe:
      return choose_.either() ? leave_out(at.children[0]) : inner();
    case combinator::only_use:
      return inner();
    case combinator::where:
      return at.reads.is_opaque ? grow_guarded(at) : inner();
    case combinator::result:
      return add({.kind = entry::result, .number = at.number, .operands = {inner()}});
    case combinator::after:
      return inner_with({.follows = {grow(at.children[1])}});
    case combinator::together:
    case combinator::every_user:
      return grow_roots(at);
    case combinator::operation:
      return grow_operation(at);
    default:
      return add({});
    }
  }

  std::size_t leave_out(const tree& at) {
    const std::size_t made = add({.kind = entry::absent});
    const bool is_capture = at.kind == combinator::as && at.children[0].kind == combinator::any;
    return is_capture ? bind(at.capture, made) : made;
  }

  std::size_t grow_guarded(const tree& at) {
    const std::size_t first = all_.size();
    const std::size_t made = grow(at.children[0]);
    for (std::size_t i = first; i < all_.size(); ++i)
      guarded_.push_back(i);
    return made;
  }

  void mark_guarded(std::size_t i) {
    if (marked_.insert(find(i)).second)
      for (const std::size_t operand : all_[find(i)].operands)
        mark_guarded(operand);
    all_[find(i)].is_guarded = true;
  }

  std::size_t grow_roots(const tree& at) {
    const bool are_users = at.kind == combinator::every_user;
    if (are_users)
      record_.admit("users of " + std::string(at.capture.text), message("2 to ", most_users));
    const std::size_t count = are_users ? 2 + choose_.among(most_users - 1) : at.children.size();
    const std::size_t first = grow(at.children[0]);
    for (std::size_t i = 1; i < count; ++i) {
      shared_name_ = at.capture.id;
      user_ = are_users ? i : 0;
      const std::size_t next = grow(at.children[are_users ? 0 : i]);
      roots.push_back(next);
    }
    return first;
  }

  std::size_t grow_operation(const tree& at) {
    entry made{.kind = entry::operation,
               .pattern = &at,
               .operation_name = at.capture.id != 0 ? scoped(at.capture) : 0,
               .fixed = at.fixed};
    for (const tree& child : at.children)
      if (child.kind == combinator::many)
        for (const std::size_t operand : grow_run(child, at.info))
          made.operands.push_back(operand);
      else
        made.operands.push_back(grow(child));
    return add(std::move(made));
  }

  std::vector<std::size_t> grow_run(const tree& at, const op_info<Domain>* of) {
    const auto [known, is_new] = runs_.try_emplace(at.capture.id);
    std::vector<std::size_t>& run = known->second;
    if (is_new) {
      const std::size_t fixed = of != nullptr ? of->signature.operands + of->signature.optional : 0;
      const bool is_open = of == nullptr || of->signature.variadic;
      const std::size_t longest = is_open ? std::max(longest_run, fixed + 1) : fixed;
      if (is_open)
        record_.admit("operands in " + std::string(at.capture.text), message("0 to ", longest));
      run.resize(choose_.among(longest + 1));
    }
    const bool may_be_absent = of == nullptr || of->signature.optional > 0;
    for (std::size_t& operand : run) {
      if (!is_new && at.children.empty())
        continue;
      const std::size_t made = !at.children.empty()                ? grow(at.children[0])
                               : may_be_absent && choose_.either() ? add({.kind = entry::absent})
                                                                   : add({});
      operand = is_new ? made : unify(operand, made);
    }
    return run;
  }

  /// Each user of `every_user` has its own captures, but for the one that they share.
  std::uint64_t scoped(part_name name) const {
    return user_ == 0 || name.id == shared_name_ ? name.id : hash_combine(name.id, user_);
  }

  std::size_t bind(part_name name, std::size_t to) {
    const std::size_t named = add({.name = name.text,
                                   .is_guarded = rule_.guards.captures.contains(name.id),
                                   .is_computed_with = rule_.action.captures.contains(name.id)});
    const std::size_t kept = merge(to, named);
    return unify(names_.try_emplace(scoped(name), kept).first->second, kept);
  }

  std::size_t unify(std::size_t a, std::size_t b) {
    a = find(a);
    b = find(b);
    if (all_[a].kind < all_[b].kind)
      std::swap(a, b);
    if (a == b)
      return a;
    const entry first = all_[a];
    entry second = all_[b];
    const bool is_constant_node = first.kind == entry::operation && second.kind == entry::constant;
    const bool is_plain = second.kind == entry::unconstrained && first.kind != entry::absent;
    if ((first.kind != second.kind && !is_plain && !is_constant_node) ||
        (first.number && second.number && first.number != second.number))
      is_possible = false;
    merge(a, b);
    if (first.kind != second.kind)
      return a;
    if (second.kind == entry::operation && second.operands.size() > 1 && choose_.either())
      std::swap(second.operands[0], second.operands[1]); // They may commute.
    for (std::size_t i = 0; i < second.operands.size(); ++i)
      if (i < first.operands.size())
        unify(first.operands[i], second.operands[i]);
      else
        all_[a].operands.push_back(second.operands[i]);
    return a;
  }

  /// What is said of `from` is now said of `into`. Where the two disagree, the match will fail.
  std::size_t merge(std::size_t into, std::size_t from) {
    entry& kept = all_[into = find(into)];
    entry& other = all_[from];
    other.same_as = into;
    kept.name = kept.name.empty() ? other.name : kept.name;
    kept.type = kept.type ? kept.type : other.type;
    kept.number = kept.number ? kept.number : other.number;
    kept.is_guarded = kept.is_guarded || other.is_guarded;
    kept.is_computed_with = kept.is_computed_with || other.is_computed_with;
    kept.is_power_of_two = kept.is_power_of_two || other.is_power_of_two;
    kept.follows.insert(kept.follows.end(), other.follows.begin(), other.follows.end());
    if (other.pattern == nullptr || kept.pattern == nullptr)
      return into;
    if (kept.pattern->info == nullptr)
      kept.pattern = other.pattern;
    if (kept.pattern->info == other.pattern->info)
      kept.fixed.insert(kept.fixed.end(), other.fixed.begin(), other.fixed.end());
    return into;
  }

  const rule_outline<Domain>& rule_;
  choices& choose_;
  coverage& record_;
  std::vector<entry> all_;
  std::map<std::uint64_t, std::size_t> names_;
  std::map<std::uint64_t, std::vector<std::size_t>> runs_;
  std::vector<std::size_t> guarded_;
  std::set<std::size_t> marked_;
  std::uint64_t shared_name_ = 0;
  std::size_t user_ = 0;
};

}
