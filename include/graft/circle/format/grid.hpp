// The parameters of a quantised tensor.
#pragma once
#include <graft/ir/attribute.hpp>

namespace graft::inline v0::circle {

/// real = scale * (stored - zero point), with one pair in all or one for each index of `axis`.
/// Without scales, the tensor is not quantised.
struct grid {
  BOOST_HANA_DEFINE_STRUCT(grid, (std::vector<float>, scales),
                           (std::vector<std::int64_t>, zero_points), (std::int32_t, axis));

  explicit operator bool() const { return !scales.empty(); }
  bool per_channel() const { return scales.size() > 1; }
  friend bool operator==(const grid&, const grid&) = default;
};

}
