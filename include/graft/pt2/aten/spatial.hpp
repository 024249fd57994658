// What convolutions, pools and resizes share: an optional batch axis, and a setting an axis.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The 2 of `max_pool2d`.
inline std::int64_t spatial_rank(const call& c) {
  return c.name().at(c.name().find_first_of("123")) - '0';
}

/// Sizes, strides, padding and the like. A list of one number serves every axis.
inline int_list per_axis(call& c, call::key k, const int_list& fallback) {
  int_list numbers = c.integers(k, fallback);
  if (numbers.size() == 1)
    numbers.resize(fallback.size(), numbers.front());
  if (numbers.size() != fallback.size())
    fail(k.name, " has ", numbers.size(), " entries for ", fallback.size(), " axes");
  if (std::any_of(numbers.begin(), numbers.end(), [](std::int64_t n) { return n < 0; }))
    fail(k.name, " must not be negative, but is ", list_text(numbers));
  return numbers;
}

/// Adds the batch axis, if it was left off.
inline expr add_batch(call& c, std::int64_t spatial_axes) {
  const expr x = c.self();
  if (x.rank() != spatial_axes + 1 && x.rank() != spatial_axes + 2)
    fail("a tensor of rank ", x.rank(), " does not have ", spatial_axes, " spatial axes");
  return with_rank(x, spatial_axes + 2);
}

/// Undoes `add_batch`.
inline expr drop_batch(const call& c, expr y) {
  return y.rank() > c.result().rank() ? y.squeeze(0) : y;
}

/// The sizes that the archive gives the result's last axes.
inline dimensions declared_extents(const call& c, std::int64_t count) {
  const dimensions& shape = c.result().shape;
  if (std::ssize(shape) < count)
    fail("its result lacks spatial axes");
  return {shape.end() - count, shape.end()};
}

}
