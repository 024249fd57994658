// Python numbers that come from tensors, and assertions.
#pragma once
#include <graft/pt2/aten/masks.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// A condition on sizes joins the guards, which are checked before anything runs.
inline exprs check(call& c) {
  const std::string text(c.text("assert_msg", "an assertion of the model"));
  if (c.holds<size_condition>(0))
    c.symbols().require(c.condition(0));
  else if (c.any(0).literal() != 1)
    c.graph().add(assertion_op{text}, c.any(0).as(dtype::boolean).id());
  return {};
}

inline exprs check_range(call& c) {
  const operand x = c.any(0);
  const expr low = c.any("min", c.name().ends_with("for_size") ? 0 : -size_range::unbounded).value;
  const expr high = c.any("max", size_range::unbounded).value;
  c.graph().add(assertion_op{"a number lies in the range that the model set"},
                ((low <= x.value) & (x.value <= high)).id());
  return {};
}

inline void add_scalars(spelling_table& t) {
  // The reader converts a result that is a Python number to the declared kind.
  t.add("item _local_scalar_dense is_nonzero python::sym_int python::sym_float python::pos",
        [](call& c) { return c.self().reshape({}); });
  t.add("sym_size", [](call& c) { return length_of(c.self(), axis_of(c, c.self())); });
  t.add("sym_numel", [](call& c) { return number(c.graph(), product(c.self().shape())); });
  t.add("python::sym_sum", [](call& c) {
    expr total = number(c.graph(), 0);
    for (const expr term : c.tensors(0))
      total = total + term;
    return total;
  });

  t.add("_assert_scalar _assert_async", check);
  t.add("sym_constrain_range sym_constrain_range_for_size", check_range);
  t.add("_assert_tensor_metadata", [](call& c) {
    c.ignore({"a", "size", "stride"}); // Each type has been checked as it was made.
    return exprs{};
  });
}

}
