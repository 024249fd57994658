// Makes one case of a rule from its syntax.
#pragma once
#include <graft/termination/detail/rule_case.hpp>
#include <graft/termination/detail/syntax.hpp>

namespace graft::inline v0::detail::ordering {

/// A capture in the result becomes a copy of what it matched. An absent operand leaves no term.
/// Whatever is left out of the pattern makes it match more, which is safe.
class case_builder {
public:
  rule_case built;

  /// `choice` is below `pattern->cases`.
  constexpr case_builder(const phrase* pattern, const phrase* result, int choice) {
    const bool has_several_roots =
        pattern->kind == form::together || pattern->kind == form::every_user;
    match(pattern, choice);
    built.result = count();
    make(result);
    if (built.is_too_large)
      return;
    bounded<int, most_terms> roots = tops(0, built.result), made = tops(built.result, count());
    const bool is_pairwise = pattern->kind == form::together && result->kind == form::together &&
                             has_one_value_each(result, made) && roots.size == made.size;
    for (int i = 0; i < roots.size; ++i) {
      term& root = at(roots.items[i]);
      root.is_root = true;
      root.dies = has_several_roots || !is_kept_[roots.items[i]];
      for (int j = 0; j < made.size; ++j)
        if (!is_pairwise || i == j)
          add_step({roots.items[i], made.items[j]}, has_several_roots, is_pairwise);
      if (root.dies && !has_several_roots)
        retire_below(roots.items[i]);
    }
    built.is_joint = has_several_roots || made.size > 1 || built.reaches_aside;
  }

private:
  struct binding {
    std::uint64_t capture = 0;
    bool is_operation = false;
    int begin = 0;
    int end = 0;
  };

  constexpr int count() const { return built.terms.size; }
  constexpr term& at(int position) { return built.terms.items[position]; }

  constexpr bounded<int, most_terms> tops(int begin, int end) {
    bounded<int, most_terms> all;
    for (int i = begin; i < end; i += at(i).size)
      all.add(i);
    return all;
  }

  /// Once there is no room, it overwrites the last.
  constexpr int add(const term& made) {
    built.is_too_large |= built.terms.is_full();
    built.terms.size -= built.terms.is_full() ? 1 : 0;
    return built.terms.add(made);
  }

  constexpr void add_variable(bool is_run) {
    add({.is_variable = true, .is_run = is_run, .identity = count()});
  }

  constexpr std::optional<binding> find(std::uint64_t capture, bool is_operation) const {
    for (const binding& known : bindings_)
      if (known.capture == capture && known.is_operation == is_operation)
        return known;
    return {};
  }

  constexpr void bind(std::uint64_t capture, bool is_operation, int begin) {
    built.is_too_large |= bindings_.is_full();
    if (capture != 0 && !find(capture, is_operation) && !bindings_.is_full())
      bindings_.add({capture, is_operation, begin, count()});
  }

  constexpr void copy(const binding& held) {
    for (int i = held.begin; i < held.end; ++i)
      copied_from_[add(term(at(i)))] = i + 1;
  }

  constexpr void match_children(const phrase* p, int choice) {
    for (const phrase* child = p + 1; child != p + p->size; child += child->size) {
      match(child, choice % child->cases);
      choice /= child->cases;
    }
  }

  constexpr void match(const phrase* p, int choice) {
    const int begin = count();
    switch (p->kind) {
    case form::capture:
    case form::run:
    case form::any:
      if (const std::optional<binding> earlier = find(p->capture, false))
        copy(*earlier);
      else
        add_variable(p->kind == form::run);
      return bind(p->capture, false, begin);
    case form::op:
      return match_operator(p, choice);
    case form::maybe:
    case form::many: // There is no operand, or else a first and perhaps others.
      if (choice > 0)
        match(p + 1, choice - 1);
      if (choice > 0 && p->kind == form::many)
        add_variable(true);
      return bind(p->capture, false, begin);
    case form::one_of:
      for (++p; choice >= p->cases; p += p->size)
        choice -= p->cases;
      return match(p, choice);
    default:
      match_children(p, choice);
      looks_aside_ |= p->kind == form::after;
      built.reaches_aside |= p->kind == form::every_user;
      bind(p->capture, false, begin);
      if (begin < count())
        narrow(*p, begin);
    }
  }

  constexpr void match_operator(const phrase* p, int choice) {
    const std::optional<binding> earlier = find(p->capture, true);
    const int begin = add(earlier ? term{.top = at(earlier->begin).top, .identity = earlier->begin}
                                  : term{.top = p->top, .identity = count()});
    bind(p->capture, true, begin);
    match_children(p, choice);
    at(begin).size = count() - begin;
  }

  constexpr void narrow(const phrase& wrapper, int position) {
    term& inner = at(position);
    if (wrapper.kind == form::constant && inner.is_variable)
      inner = {.top = {constant_op}, .identity = position};
    for (const attribute_value& given : wrapper.top.attributes)
      inner.top.set(given);
    has_one_use_[position] |= wrapper.kind == form::only_use;
  }

  constexpr void make(const phrase* p) {
    if (p->kind == form::capture || p->kind == form::run)
      return make_capture(p->capture);
    const int begin = count();
    if (p->kind == form::op)
      add(new_operator(*p));
    for (const phrase* child = p + 1; child != p + p->size; child += child->size)
      make(child);
    if (p->kind == form::op && !built.is_too_large)
      at(begin).size = count() - begin;
    if (p->kind == form::with && !built.is_too_large) {
      at(begin).identity = begin;
      narrow(*p, begin);
    }
  }

  constexpr term new_operator(const phrase& p) {
    std::optional<binding> model = find(p.capture, true);
    model = model ? model : find(p.capture, false);
    if (!model || model->begin == model->end || at(model->begin).is_variable)
      return {.top = p.top, .identity = count(), .is_new = true};
    return {.top = at(model->begin).top, .identity = at(model->begin).identity, .is_new = true};
  }

  /// A capture that is not bound is absent, unless the write of an `after` has bound it.
  constexpr void make_capture(std::uint64_t capture) {
    if (const std::optional<binding> held = find(capture, false)) {
      for (int i = held->begin; i < held->end; ++i)
        is_kept_[i] = true;
      copy(*held);
    } else if (looks_aside_) {
      add_variable(true);
      built.reaches_aside = true;
    }
  }

  constexpr bool has_one_value_each(const phrase* result, const bounded<int, most_terms>& made) {
    int members = 0;
    for (const phrase* child = result + 1; child != result + result->size; child += child->size)
      ++members;
    for (const int value : made)
      if (at(value).is_run)
        return false;
    return members == made.size;
  }

  /// One of several roots stays if it is replaced by itself, as any capture may turn out to be,
  /// unless that lies below it.
  constexpr void add_step(step made, bool has_several_roots, bool is_pairwise) {
    term& root = at(made.from);
    const term& value = at(made.to);
    bool is_other_node = value.is_new;
    for (int i = made.from + 1; i < made.from + root.size; ++i)
      is_other_node |= value.is_variable && at(i).is_variable && at(i).identity == value.identity;
    root.dies &= is_other_node || !has_several_roots;
    if (is_pairwise && copied_from_[made.to] == made.from + 1)
      return;
    built.is_too_large |= built.steps.is_full();
    if (!built.steps.is_full())
      built.steps.add(made);
  }

  constexpr void retire_below(int user) {
    for (const int operand : tops(user + 1, user + at(user).size))
      if (has_one_use_[operand] && at(operand).top.is_pure && !is_kept_[operand]) {
        at(operand).dies = true;
        retire_below(operand);
      }
  }

  bounded<binding, largest_pattern> bindings_;
  bool has_one_use_[most_terms]{};
  /// Whether the result holds it.
  bool is_kept_[most_terms]{};
  /// One more than the position of the original, or 0.
  int copied_from_[most_terms]{};
  bool looks_aside_ = false;
};

template <class Pattern, class Result, int Choice>
inline constexpr rule_case case_of =
    case_builder(syntax_of<Pattern>.phrases.items, syntax_of<Result>.phrases.items, Choice).built;

}
