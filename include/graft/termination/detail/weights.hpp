// Looks for weights of operators under which no rule makes a measure grow, and some make it shrink.
#pragma once
#include <graft/termination/detail/balance.hpp>
#include <graft/termination/detail/cone.hpp>
#include <graft/termination/detail/numbering.hpp>

namespace graft::inline v0::detail::ordering {

/// A weight belongs to a feature: being any operator, being a given one, or also having a given
/// attribute. A lost node counts for the features that it must have, and a gained one for those
/// that it may have.
class weight_search {
public:
  /// For `unmarked_nodes`, `marking_rule` is the one whose marks count.
  constexpr weight_search(std::span<const obligation> all, const obligation_set& open,
                          measure counted, int marking_rule = -1) {
    features_.add({});
    scratch<change> changes;
    for (int i = 0, count = static_cast<int>(all.size()); i < count && is_usable_; ++i)
      if (open.has(i)) {
        const obligation& next = all.data()[i];
        const bool sets_mark = next.rule == marking_rule;
        const balance made = balance_of(*next.in, next.of, counted, sets_mark);
        is_usable_ = made.is_bounded && budget_.spend(40 + 10 * next.in->terms.size);
        rows_.add(
            {.obligation = i, .may_close = sets_mark || marking_rule < 0, .begin = changes.size});
        for (const int lost : made.lost)
          add_features(*changes[changes.add({&next.in->terms.items[lost].top, true})].top);
        for (const int gained : made.gained)
          changes.add({&next.in->terms.items[gained].top, false});
        rows_[rows_.size - 1].end = changes.size;
      }
    for (int i = 0; i < rows_.size && is_usable_; ++i)
      fill(rows_[i], changes);
  }

  /// Takes out of `open` what goes down. A single count is tried first, since it often does.
  /// Returns false if the weights were too many to solve for.
  constexpr bool close(obligation_set& open) {
    if (!is_usable_ || close_by_counts(open))
      return true;
    scratch<std::int64_t> weights(features_.size);
    const bool is_solved = solve(weights);
    close_by(weights, open);
    return is_solved;
  }

  /// For that case. Its steps are cheap, but it misses weights that must balance exactly.
  constexpr void close_by_estimate(obligation_set& open) {
    scratch<std::int64_t> weights(features_.size);
    estimate(weights);
    close_by(weights, open);
  }

private:
  struct feature {
    attribute_value attribute = {};
    /// The next feature that asks for an attribute of the same operator, or 0.
    int next = 0;
    int last_cell = -1;
    /// In how many open rows it grows.
    int growths = 0;
  };

  /// By how much a step lowers the count of a feature, at least.
  struct cell {
    int feature;
    int fall;
  };

  struct change {
    const head* top;
    bool is_lost;
  };

  /// A run of cells, or of changes until it is filled.
  struct row {
    int obligation;
    bool may_close;
    int begin = 0;
    int end = 0;
  };

  constexpr void add_features(const head& top) {
    if (top.op == unknown_op)
      return;
    const int whole = numbers_.number_of(top.op) + 1;
    if (whole == features_.size)
      features_.add({});
    for (const attribute_value& given : top.attributes)
      if (const int part = numbers_.number_of(given.key(top.op)) + 1; part == features_.size)
        features_.add({given, std::exchange(features_[whole].next, part)});
  }

  constexpr void fill(row& r, const scratch<change>& changes) {
    const change *next = changes.items + r.begin, *const last = changes.items + r.end;
    for (r.begin = r.end = cells_.size; next != last; ++next) {
      count(r, 0, next->is_lost ? 1 : -1);
      next->is_lost ? count_lost(r, *next->top) : count_gained(r, *next->top);
    }
    count_growths(r, 1);
  }

  constexpr void count_lost(row& r, const head& top) {
    if (top.op == unknown_op)
      return;
    count(r, numbers_.find(top.op) + 1, 1);
    for (const attribute_value& given : top.attributes)
      count(r, numbers_.find(given.key(top.op)) + 1, 1);
  }

  constexpr void count_gained(row& r, const head& top) {
    for (int f = 1; top.op == unknown_op && f < features_.size; ++f)
      count(r, f, -1);
    for (int f = numbers_.find(top.op) + 1; f > 0; f = features_[f].next)
      if (!top.rules_out(features_[f].attribute))
        count(r, f, -1);
  }

  constexpr void count(row& r, int of, int fall) {
    is_usable_ = is_usable_ && budget_.spend(10);
    if (!is_usable_)
      return;
    int& position = features_[of].last_cell;
    if (position >= r.begin) {
      cells_[position].fall += fall;
    } else {
      position = r.end++;
      cells_.add({of, fall});
    }
  }

  constexpr void count_growths(const row& r, int step) {
    for (const cell* c = cells_.items + r.begin; c != cells_.items + r.end; ++c)
      if (c->fall < 0)
        features_.items[c->feature].growths += step;
  }

  /// It sweeps to and fro, so that a long chain of rules takes two sweeps in either order.
  constexpr bool close_by_counts(obligation_set& open) {
    int sweeps = 0;
    for (bool has_closed = true; has_closed && budget_.spend(cells_.size + rows_.size); ++sweeps) {
      has_closed = false;
      for (int i = 0; i < rows_.size; ++i) {
        row& r = rows_.items[sweeps % 2 == 0 ? i : rows_.size - 1 - i];
        for (const cell* c = cells_.items + r.begin; r.may_close && c != cells_.items + r.end; ++c)
          if (c->fall > 0 && features_.items[c->feature].growths == 0) {
            open.remove(r.obligation);
            count_growths(r, -1);
            r.may_close = false;
            has_closed = true;
          }
      }
    }
    return sweeps > 1 || budget_.left < 0;
  }

  constexpr bool solve(scratch<std::int64_t>& weights) {
    if (!budget_.spend(rows_.size * features_.size / 4 + 8 * cells_.size))
      return false;
    cone allowed(rows_.size, features_.size);
    for (int i = 0; i < rows_.size; ++i)
      for (int c = rows_[i].begin; c < rows_[i].end; ++c) {
        const auto [of, fall] = cells_.items[c];
        allowed.row(i)[of] = fall;
        allowed.row(rows_.size)[of] += rows_.items[i].may_close ? fall : 0;
      }
    return allowed.find_ray(weights, budget_);
  }

  constexpr std::int64_t fall_of(const row& r, const std::int64_t* weights) const {
    std::int64_t fall = 0;
    for (const cell *c = cells_.items + r.begin, *last = cells_.items + r.end; c != last; ++c)
      fall += c->fall * weights[c->feature];
    return fall;
  }

  /// The relaxation method: the weights are reflected in each row that they offend.
  constexpr void estimate(scratch<std::int64_t>& weights) {
    constexpr std::int64_t start = 1 << 16, margin = 64;
    for (std::int64_t& weight : weights)
      weight = start;
    for (bool has_moved = true; has_moved && budget_.spend(cells_.size + 2 * rows_.size);) {
      has_moved = false;
      for (const row& r : rows_) {
        const std::int64_t fall = fall_of(r, weights.items);
        if (fall >= 0)
          continue;
        const cell *const first = cells_.items + r.begin, *const last = cells_.items + r.end;
        std::int64_t norm = 0;
        for (const cell* c = first; c != last; ++c)
          norm += c->fall * c->fall;
        for (const cell* c = first; c != last; ++c) {
          auto& weight = weights.items[c->feature];
          weight += (margin - 2 * fall) * c->fall / norm;
          weight = weight < 0 ? 0 : weight;
        }
        has_moved = budget_.spend(2 * (r.end - r.begin));
      }
    }
  }

  /// The verdict rests on this check, and not on the search.
  constexpr void close_by(const scratch<std::int64_t>& weights, obligation_set& open) const {
    for (const std::int64_t weight : weights)
      if (weight < 0)
        return;
    for (const row& r : rows_)
      if (fall_of(r, weights.items) < 0)
        return;
    for (const row& r : rows_)
      if (r.may_close && fall_of(r, weights.items) > 0)
        open.remove(r.obligation);
  }

  effort budget_;
  bool is_usable_ = true;
  /// Feature 0 is being any operator, and the others follow in the order of their numbers.
  numbering numbers_;
  scratch<feature> features_;
  scratch<cell> cells_;
  scratch<row> rows_;
};

}
