// Applies a converter to a call, and holds its results to the types that the archive declares.
#pragma once
#include <graft/pt2/aten/masks.hpp>
#include <graft/pt2/program/pad_selections.hpp>
#include <graft/pt2/program/targets.hpp>

namespace graft::inline v0::pt2::detail {

/// Arguments of ATen that change no value, or whose effect shows in the result's type.
inline constexpr auto inert_arguments = std::to_array<std::string_view>(
    {"allow_tf32", "benchmark", "cudnn_enable", "cudnn_enabled", "deterministic", "device", "dtype",
     "layout", "memory_format", "non_blocking", "out", "pin_memory", "requires_grad",
     "scale_grad_by_freq", "sparse", "sparse_grad"});

/// Elsewhere a `layout` or a `sparse` may mean anything, so there the argument's type must agree.
inline bool is_inert(const target& what, const argument& passed) {
  if (std::find(inert_arguments.begin(), inert_arguments.end(), passed.name) ==
      inert_arguments.end())
    return false;
  return what.title.starts_with("aten.") || passed.name == "out" ||
         (!passed.is_list && (std::holds_alternative<foreign_datum>(passed.items.front()) ||
                              std::holds_alternative<dtype>(passed.items.front())));
}

using aten::has_unknown_size;

inline bool reads_unbounded_size(const call& c) {
  for (const argument& passed : c.arguments())
    for (const datum& entry : passed.items)
      if (const auto* tensor = std::get_if<operand>(&entry))
        if (has_unbounded_size(tensor->value.type()))
          return true;
  return false;
}

/// Whether we count each axis of `results` for which the archive has no size that we can follow.
inline bool has_bounds(const exprs& results, const std::vector<tensor_type>& declared) {
  for (std::size_t i = 0; i < std::min(results.size(), declared.size()); ++i)
    for (std::int64_t axis = 0; axis < declared[i].rank(); ++axis)
      if (size_table::is_unbounded(declared[i].size(axis)) &&
          (!size_table::is_counted(results[i].size(axis)) ||
           size_table::is_unbounded(results[i].size(axis))))
        return false;
  return true;
}

inline void check_type(const tensor_type& ours, const tensor_type& declared,
                       const size_table& sizes) {
  const auto agree = [&](const size_expr& a, const size_expr& b) { return sizes.agree(a, b); };
  if (ours.element != declared.element || !std::ranges::equal(ours.shape, declared.shape, agree))
    fail("graft infers the type ", attribute_text(ours), ", but the archive says ",
         attribute_text(declared));
}

/// Later operators use the archive's formula for a size that depends on data, so ours makes way
/// where the two are equal. They need not be: PyTorch assumes that `nms` keeps two boxes.
inline expr with_declared_sizes(expr x, const tensor_type& declared) {
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    if (size_table::is_counted(x.size(axis)) &&
        provably(size_condition::equal(x.size(axis), declared.size(axis))))
      x = x.slice(axis, 0, declared.size(axis));
  return x;
}

/// A result that goes into an existing tensor, or is a Python number, `converts` to its dtype.
inline exprs apply_converter(const target& what, call& c, bool converts) {
  exprs results = what.reader->read(c);
  if (!results.empty() && c.results().empty())
    fail("it has no result, and the converter's would be lost: only `out`, or the first argument "
         "of an operator whose name ends in _, can be written");
  if (!has_bounds(results, c.results()) && !reads_unbounded_size(c))
    fail("the size of its result depends on data, or on inexact arithmetic with a dynamic size");
  for (const argument& passed : c.arguments())
    if (!passed.was_read && !passed.is_none() && !is_inert(what, passed))
      fail("the argument ", passed.name, " is not understood");
  results.resize(std::min(results.size(), c.results().size()));
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (converts)
      results[i] = results[i].cast(c.results()[i].element);
    check_type(results[i].type(), c.results()[i], c.symbols());
    results[i] = with_declared_sizes(results[i], c.results()[i]);
  }
  return results;
}

/// What cannot be converted becomes opaque, so that reading goes on and finds the rest.
inline exprs convert_call(const target& what, call& c, bool converts) {
  try {
    return what.reader != nullptr ? apply_converter(what, c, converts)
                                  : add_unknown(c, what.title, "");
  } catch (const error& cause) {
    return add_unknown(c, what.title, cause.what());
  }
}

/// Drops dead nodes, among them the selections that a write has taken in, and pads the others. An
/// output whose size depends on data is refused unless `pads_outputs`.
inline void finish(tensor_graph& g, bool pads_outputs = false) {
  g.compact();
  pad_selections(g, pads_outputs);
}

}
