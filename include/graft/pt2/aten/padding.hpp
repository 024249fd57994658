// Padding. The amounts come in pairs from the last axis backwards, and a negative one crops.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline expr wrap_around(expr x, std::int64_t axis, const size_expr& before,
                        const size_expr& after) {
  if (before == 0 && after == 0)
    return x;
  return make_concat({x.slice(axis, x.size(axis) - before, before), x, x.slice(axis, 0, after)},
                     axis);
}

inline expr pad(call& c, std::string_view mode) {
  expr x = c.self();
  const dimensions amounts = c.sizes(1);
  const double fill = c.real("value", 0);
  if (amounts.size() % 2 != 0 || std::ssize(amounts) > 2 * x.rank())
    fail("the amounts ", list_text(amounts), " do not suit a tensor of rank ", x.rank());
  const dimensions zeros(x.rank(), 0);
  std::array added{zeros, zeros};
  std::array cropped{zeros, zeros};
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    added[i % 2].rbegin()[i / 2] = max_size(amounts[i], 0);
    cropped[i % 2].rbegin()[i / 2] = max_size(-amounts[i], 0);
  }
  const auto crop = [&](std::int64_t axis) {
    return x.slice(axis, cropped[0][axis], x.size(axis) - cropped[0][axis] - cropped[1][axis]);
  };
  const pad_mode border = mode == "reflect"     ? pad_mode::reflect
                          : mode == "replicate" ? pad_mode::replicate
                                                : pad_mode::constant;
  if (mode != "circular" && added != std::array{zeros, zeros})
    x = x.apply(pad_op{added[0], added[1], border, fill});
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    x = mode == "circular" ? wrap_around(crop(axis), axis, added[0][axis], added[1][axis])
                           : crop(axis);
  return x;
}

inline void add_padding(spelling_table& t) {
  t.add("pad constant_pad_nd", [](call& c) {
    return pad(c, c.mode("mode", {"constant", "reflect", "replicate", "circular"}));
  });
  t.add("reflection_pad1d reflection_pad2d reflection_pad3d",
        [](call& c) { return pad(c, "reflect"); });
  t.add("replication_pad1d replication_pad2d replication_pad3d",
        [](call& c) { return pad(c, "replicate"); });
  t.add("_pad_circular", [](call& c) { return pad(c, "circular"); });
}

}
