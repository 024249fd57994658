// Applies a converter to a call, and holds its results to the types that the archive declares.
#pragma once
#include <graft/pt2/aten/masks.hpp>
#include <graft/pt2/program/targets.hpp>
#include <graft/pt2/unknown.hpp>
#include <graft/rewrite/convert.hpp>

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

inline bool reads_unknown_size(const call& c) {
  for (const argument& passed : c.arguments())
    for (const datum& entry : passed.items)
      if (const auto* tensor = std::get_if<operand>(&entry))
        if (has_unknown_size(tensor->value.type()))
          return true;
  return false;
}

inline void check_type(const tensor_type& ours, const tensor_type& declared,
                       const size_table& sizes) {
  const auto agree = [&](const size_expr& a, const size_expr& b) { return sizes.agree(a, b); };
  if (ours.element != declared.element || !std::ranges::equal(ours.shape, declared.shape, agree))
    fail("graft infers the type ", attribute_text(ours), ", but the archive says ",
         attribute_text(declared));
}

/// A result that goes into an existing tensor, or is a Python number, `converts` to its dtype.
inline exprs apply_converter(const target& what, call& c, bool converts) {
  exprs results = what.reader->read(c);
  if (!results.empty() && c.results().empty())
    fail("it has no result, and the converter's would be lost: only `out`, or the first argument "
         "of an operator whose name ends in _, can be written");
  const bool selects = results.size() == 1 && c.graph().is<aten::selection_op>(results[0].id());
  if (std::ranges::any_of(c.results(), has_unknown_size) && !selects && !reads_unknown_size(c))
    fail("the size of its result depends on data, or on inexact arithmetic with a dynamic size");
  for (const argument& passed : c.arguments())
    if (!passed.was_read && !passed.is_none() && !is_inert(what, passed))
      fail("the argument ", passed.name, " is not understood");
  results.resize(std::min(results.size(), c.results().size()));
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (converts)
      results[i] = results[i].cast(c.results()[i].element);
    check_type(results[i].type(), c.results()[i], c.symbols());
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

/// Whether the node brings in a size that no input tells, as a selection does.
inline bool makes_unknown_size(const tensor_graph& g, node_id n) {
  const auto any_unknown = [&](const values& all) {
    return std::ranges::any_of(all, [&](value v) { return v && has_unknown_size(g.type_of(v)); });
  };
  if (const auto* op = g.get_if<tensor::sym_size_op>(n))
    return size_table::is_unknown(op->size);
  return g.is<aten::selection_op>(n) ||
         (g.is_pure(n) && any_unknown(g.results(n)) && !any_unknown(g.operands(n)));
}

/// Drops dead nodes, among them the selections that a write has taken in. What is left of sizes
/// that depend on data becomes opaque.
inline void finish(tensor_graph& g) {
  g.compact();
  const std::vector<node_id> order = g.schedule();
  if (std::ranges::none_of(order, [&](node_id n) { return makes_unknown_size(g, n); }))
    return;
  const std::string attributes =
      message(reason_opening, "\"the size of its result depends on data\"}");
  g = convert(g, [&](conversion<tensor::domain>& c, node_id n) {
    if (!makes_unknown_size(g, n)) {
      c.copy(n);
      return;
    }
    unknown_op op{g.is<aten::selection_op>(n) ? "aten.index.Tensor" : std::string(g.op(n).name()),
                  {},
                  attributes};
    for (const value result : g.results(n))
      op.results.push_back(g.type_of(result));
    c.map(n, c.to.results(c.to.add(op, c.operands(n))));
  });
}

}
