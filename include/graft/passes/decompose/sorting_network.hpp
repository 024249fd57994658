// Batcher's bitonic sort in gathers and comparisons, for a backend that has no kernel to sort with.
#pragma once
#include <graft/passes/decompose/integers.hpp>
#include <graft/passes/decompose/lines.hpp>

#include <bit>
#include <map>

namespace graft::inline v0::tensor::decompose {

/// Float32 tensors of one shape. Their elements at one position are a record, and the first key in
/// which two records differ says which is the larger.
using sort_keys = std::vector<expr>;

inline expr is_larger(const sort_keys& a, const sort_keys& b) {
  expr left = a.back();
  expr right = b.back();
  for (std::size_t i = a.size() - 1; i-- > 0;) {
    const expr is_tied = equals(a[i], b[i]);
    left = is_tied.choose(left, a[i]);
    right = is_tied.choose(right, b[i]);
  }
  return right < left;
}

inline sort_keys chosen_records(const expr& test, sort_keys yes, const sort_keys& no) {
  for (std::size_t i = 0; i < yes.size(); ++i)
    yes[i] = test.choose(yes[i], no[i]);
  return yes;
}

/// Sorts along the last axis, the largest first. Every comparison sends the larger record to the
/// earlier position, so any length works: it is as if the least records followed the axis.
class bitonic_network {
public:
  /// `own` holds the positions of the axis.
  explicit bitonic_network(const expr& own) : own_(own) {}

  void sort(sort_keys& keys, std::int64_t longest) {
    for (std::int64_t run = 1; run < longest; run *= 2) {
      exchange(keys, run, true);
      sort_bitonic(keys, run);
    }
  }

  /// Each `run` of records, which is a power of two, falls and rises at most once.
  void sort_bitonic(sort_keys& keys, std::int64_t run) {
    for (std::int64_t half = run / 2; half > 0; half /= 2)
      exchange(keys, half, false);
  }

private:
  struct wiring {
    expr partner, is_earlier;
  };

  /// In blocks of two halves, each position meets the same one of the other half, or its mirror.
  wiring wire(std::int64_t half, bool mirrors) const {
    const expr start = own_.apply(binary::floor_divide, 2 * half) * (2 * half);
    const expr is_earlier = own_ < start + half;
    const expr partner = mirrors ? start * 2 + (2 * half - 1) - own_
                                 : is_earlier.cast(dtype::int32) * (2 * half) - half + own_;
    const expr is_inside = partner < size_beside(partner, own_.size(0));
    return {is_inside.choose(partner, own_), is_earlier};
  }

  void exchange(sort_keys& keys, std::int64_t half, bool mirrors) {
    const auto [entry, is_new] = wirings_.try_emplace({half, mirrors});
    if (is_new)
      entry->second = wire(half, mirrors);
    sort_keys others = keys;
    for (expr& key : others)
      key = key.take(key.rank() - 1, entry->second.partner);
    keys = chosen_records(equals(is_larger(keys, others), entry->second.is_earlier), keys, others);
  }

  expr own_;
  std::map<std::pair<std::int64_t, bool>, wiring> wirings_;
};

/// With `count` of the least records after the axis 1.
inline expr with_least(const expr& key, std::int64_t count) {
  return make_concat({key, key.scalar(-infinity).expand(replaced(key.shape(), 1, count))}, 1);
}

/// The `run` largest records of each row, in order. The row is sorted in runs, and each round keeps
/// the better half of two, so the work is linear in its length.
inline sort_keys best_run(sort_keys keys, std::int64_t run, std::int64_t longest) {
  const size_expr length = keys[0].size(1);
  const size_expr runs = ceil_div(length, run);
  bitonic_network network(unfolded_positions(keys[0], run));
  for (expr& key : keys)
    key = with_least(key, run).slice(1, 0, runs * run).reshape({key.size(0), runs, run});
  network.sort(keys, run);
  for (std::int64_t span = run; span < longest; span *= 2) {
    const size_expr pairs = ceil_div(length, 2 * span);
    sort_keys others;
    for (expr& key : keys) {
      others.push_back(with_least(key, 1).slice(1, pairs, pairs).flip(2));
      key = key.slice(1, 0, pairs);
    }
    keys = chosen_records(is_larger(keys, others), keys, others);
    network.sort_bitonic(keys, run);
  }
  for (expr& key : keys)
    key = key.slice(1, 0, 1).reshape({key.size(0), run});
  return keys;
}

/// Keys that order the numbers `x`, which are no NaN.
inline sort_keys keys_of(const expr& x, bool fits_float) {
  if (fits_float)
    return {x.cast(dtype::float32)};
  const auto [low, middle, high] = limbs_of(x);
  return x.element() == dtype::int32 ? sort_keys{high + middle, low} : sort_keys{high, middle, low};
}

/// Where the `k` largest elements along the last axis are. Positions are the last key, which makes
/// the sort stable, and so a dynamic axis gets the guard that floats hold them.
inline expr positions_by_network(const expr& x, const size_expr& k, bool fits_float) {
  const size_expr& length = x.shape().back();
  if (provably(length > most_float_positions))
    fail("it sorts ", length, " elements without a kernel, and the limit is ", most_float_positions,
         "; fix the dynamic sizes with --shape");
  add_guard(x.graph(), length <= most_float_positions);
  const std::int64_t longest = std::min(length.range().high, most_float_positions);
  const auto run = static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint64_t>(std::min(k.range().high, longest))));

  const expr rows = x.reshape({product(std::span(x.shape()).first(x.rank() - 1)), length});
  sort_keys keys = keys_of(rows, fits_float);
  const expr own = unfolded_positions(keys[0], length);
  keys.push_back((-own.cast(dtype::float32)).expand(rows.shape()));
  if (run < longest)
    keys = best_run(keys, run, longest);
  else
    bitonic_network(own).sort(keys, longest);
  const expr found = (-keys.back().slice(1, 0, k)).cast(dtype::int32);
  return found.reshape(replaced(x.shape(), x.rank() - 1, k));
}

}
