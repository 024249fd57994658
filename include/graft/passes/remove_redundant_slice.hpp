// Drops slices and updates that cover everything, and reads a slice from where it was made.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto runs_forwards =
    guard<"it does not reverse the axis">([](auto m) { return m[outer].step > 0; });

// x[:] → x
inline constexpr rule drop_slice{"drop-slice", where(slice[outer](x), runs_forwards, keeps_type),
                                 x};

/// A slice of one element may have any step.
inline constexpr auto steps_multiply = guard<"the product of the steps fits">(
    [](auto m) { return std::abs(1.0 * m[inner].step * m[outer].step) < 0x1p62; });

// x[a::s][b::t] → x[a + b*s :: s*t]
inline constexpr rule compose_slices{
    "compose-slices", where(slice[outer](slice[inner](x)), same_axis, steps_multiply),
    [](auto m) -> value {
      const slice_op &first = m[inner], &second = m[outer];
      return expr_of(m, x).slice(first.axis, first.start + second.start * first.step, second.length,
                                 first.step * second.step);
    }};

// slice(concat(..., x, ...)) → slice(x), if both ends lie in x
inline constexpr rule slice_of_one_piece{
    "slice-of-one-piece", where(slice[outer](concat[inner](many(xs))), same_axis),
    [](auto m) -> replacement {
      const auto& [axis, start, length, step] = static_cast<const slice_op&>(m[outer]);
      size_expr first = start;
      for (const value v : m[xs]) {
        const expr piece = expr_of(m, v);
        const auto inside = [size = piece.size(axis)](const size_expr& position) {
          return provably(position >= 0) && provably(position < size);
        };
        if (inside(first) && inside(first + (length - 1) * step))
          return piece.slice(axis, first, length, step).reshape(m.type(outer).shape).id();
        first -= piece.size(axis);
      }
      return decline("the slice does not provably lie in one piece");
    }};

// update_slice(y, x) → x, if x covers y
inline constexpr rule update_of_everything{
    "update-of-everything", where(update_slice[outer](any, x), runs_forwards, keeps_type), x};

inline constexpr auto same_window = guard<"both start at one position, with one step">([](auto m) {
  return same_axis(m) && m[inner].start == m[outer].start && m[inner].step == m[outer].step;
});

// slice(update_slice(y, x)) → x
inline constexpr rule read_what_was_written{
    "read-what-was-written",
    where(slice[outer](update_slice[inner](any, x)), same_window, keeps_type), x};

// update_slice(x, slice(x)) → x
inline constexpr rule write_what_was_read{
    "write-what-was-read", where(update_slice[outer](x, slice[inner](x)), same_window), x};

inline constexpr auto same_length =
    guard<"both parts are equally long">([](auto m) { return m.type(x) == m.type(z); });

// update_slice(update_slice(y, z), x) → update_slice(y, x)
inline constexpr rule overwrite_update{
    "overwrite-update",
    where(update_slice[outer](update_slice[inner](y, z), x), same_window, same_length),
    update_slice[outer](y, x)};

} // namespace rules

struct remove_redundant_slice
    : functional_rewrite<"remove-redundant-slice", rules::drop_slice, rules::compose_slices,
                         rules::slice_of_one_piece, rules::update_of_everything,
                         rules::read_what_was_written, rules::write_what_was_read,
                         rules::overwrite_update> {
  static constexpr std::string_view summary = "Composes slices, and drops those that do nothing";
};

}
