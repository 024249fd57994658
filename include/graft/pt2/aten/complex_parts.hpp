// Operators that make complex tensors from real ones, or take them apart.
#pragma once
#include <graft/pt2/aten/views.hpp>
#include <graft/pt2/complex/formulas.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline expr part_of_pairs(expr pairs, std::int64_t part) {
  return pairs.at(pair_axis(pairs), part);
}

inline expr from_parts(call& c) {
  const expr re = wide(c, 0);
  const expr im = wide(c, 1);
  const dimensions shape = broadcast_shapes(re.shape(), im.shape());
  return join_pairs({re.expand(shape), im.expand(shape)});
}

inline void add_complex_parts(spelling_table& t) {
  t.add("view_as_complex view_as_real", view([](call& c) { return c.self(); }));
  t.add("imag", view([](call& c) { return part_of_pairs(own_pairs(c), 1); }));
  t.add("_neg_view", view([](call& c) { return -c.self(); }));
  t.add("_conj_physical", [](call& c) { return conjugate_pairs(own_pairs(c)); });
  t.add("complex", from_parts);
  t.add("polar", [](call& c) {
    const expr radius = wide(c, 0);
    return join_pairs(from_polar(radius, wide(c, 1)));
  });
}

}
