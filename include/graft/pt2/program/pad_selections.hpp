// Takes the sizes that depend on data out of a graph: each such axis is padded to its bound.
#pragma once
#include <graft/passes/remove_mutation.hpp>
#include <graft/pt2/program/padded_operators.hpp>
#include <graft/pt2/unknown.hpp>

namespace graft::inline v0::pt2::detail {

inline bool has_unbounded_size(const tensor_type& type) {
  return std::ranges::any_of(type.shape, size_table::is_unbounded);
}

inline bool any_size_of(const tensor_graph& g, const values& all, bool (*test)(const size_expr&)) {
  return std::ranges::any_of(
      all, [&](value v) { return v && std::ranges::any_of(g.type_of(v).shape, test); });
}

/// Whether a size among the node's attributes, operands or results passes the test.
inline bool involves(const tensor_graph& g, node_id n, bool (*test)(const size_expr&)) {
  bool found = any_size_of(g, g.results(n), test) || any_size_of(g, g.operands(n), test);
  if (!found && !g.op(n).has<constant_like>())
    tensor::interfaces::map_sizes(g.op(n), [&](const size_expr& size) {
      found = found || test(size);
      return size;
    });
  return found;
}

/// A step of `convert`. What cannot be padded becomes opaque.
class selection_padder {
public:
  selection_padder(conversion<tensor::domain>& c, bool pads_outputs)
      : c_(c), g_(c.from), counts_(c.to), pads_outputs_(pads_outputs) {}

  void add(node_id n) {
    try {
      if (g_.is<output_op>(n))
        add_output(n);
      else if (g_.is<unknown_op>(n))
        add_opaque(n);
      else if (g_.is_input_or_output(n))
        c_.copy(n);
      else
        add_operator(n);
    } catch (const error& cause) {
      refuse(n, cause.what());
    }
  }

  /// They come after all other outputs.
  void add_counts() {
    for (auto& [name, count] : output_counts_) {
      while (!output_names_.insert(name).second)
        name += '_';
      c_.to.output(name, count);
    }
  }

private:
  padded held(value v) const {
    return v ? padded{&counts_, {c_.to, c_[v]}, g_.type_of(v).shape} : padded{};
  }

  void add_operator(node_id n) {
    if (g_.is_pure(n) && involves(g_, n, size_table::is_unbounded) &&
        !any_size_of(g_, g_.operands(n), size_table::is_unbounded))
      fail("the size of its result depends on data, and has no bound");
    if (const auto* count = g_.get_if<aten::count_op>(n))
      counts_.define(*count, held(g_.operand(n, 0)).data);
    else if (const auto* check = g_.get_if<tensor::assertion_op>(n))
      add_assertion(g_.operand(n, 0), check->text);
    else if (involves(g_, n, size_table::is_counted))
      add_padded(n);
    else
      c_.copy(n);
  }

  /// A count's range is checked where it is defined. PyTorch's own check would have it that `nms`
  /// keeps at least two boxes.
  void add_assertion(value test, const std::string& text) {
    if (g_.is<tensor::less_equal_op>(test) && tensor::scalar_of(g_, g_.operand(test, 0)))
      if (const auto* right = g_.get_if<tensor::sym_size_op>(g_.operand(test, 1));
          right != nullptr && size_table::is_counted(right->size) &&
          text.starts_with("Runtime assertion failed"))
        return;
    counts_.check(held(test).filled(1), text);
  }

  void add_padded(node_id n) {
    const values results = g_.results(n);
    if (results.empty())
      padding::refuse();
    padding::node made{counts_, g_.op(n), {}, g_.type_of(results.front()).shape};
    for (const value source : g_.operands(n))
      made.operands.push_back(held(source));
    const expr first = padding::rebuilt(made);
    for (const value result : results) {
      expr x = result.index == 0 ? first : first.result(result.index);
      for (std::int64_t axis = 0; axis < x.rank(); ++axis)
        if (const size_expr& size = g_.type_of(result).size(axis); size_table::is_counted(size))
          x = resized(x, axis, counts_.bound(size));
      c_.map(result, x);
    }
  }

  /// A rule that rewrote it would not know of the padding.
  void add_opaque(node_id n) {
    values operands = c_.operands(n);
    for (std::size_t i = 0; i < operands.size(); ++i)
      if (held(g_.operand(n, i)).is_counted())
        operands[i] = refused(operands[i], "its size depends on data, and it goes to an operator "
                                           "that is not supported");
    unknown_op op = *g_.get_if<unknown_op>(n);
    op.results = result_types(n);
    c_.map(n, c_.to.results(c_.to.add(op, operands)));
  }

  void add_output(node_id n) {
    const std::string& name = g_.get_if<output_op>(n)->name;
    const padded x = held(g_.operand(n, 0));
    output_names_.insert(name);
    if (x.is_counted() && !pads_outputs_) {
      c_.to.set_provenance(g_.provenance_of(g_.operand(n, 0)));
      c_.to.output(
          name, refused(x.data, message("the size of its result depends on data, and it is the "
                                        "output '",
                                        name,
                                        "'; --pad-outputs, or pad_outputs in "
                                        "pt2::options, pads it and adds its count as an output")));
      return;
    }
    c_.to.output(name, x.filled(0));
    const bool has_several = std::ranges::count_if(x.shape, size_table::is_counted) > 1;
    for (std::int64_t axis = 0; axis < x.rank(); ++axis)
      if (x.is_counted(axis))
        output_counts_.emplace_back(message(name, "_count", has_several ? message('_', axis) : ""),
                                    counts_.value_of(x.shape[axis]));
  }

  value refused(value selection, std::string_view reason) {
    return c_.to.add(refused_op("selection", {c_.to.type_of(selection)}, reason), selection);
  }

  void refuse(node_id n, std::string_view reason) {
    const unknown_op op = refused_op(g_.op(n).name(), result_types(n), reason);
    values operands = c_.operands(n);
    std::erase(operands, value(none));
    c_.map(n, c_.to.results(c_.to.add(op, operands)));
  }

  std::vector<tensor_type> result_types(node_id n) const {
    std::vector<tensor_type> types;
    for (const value result : g_.results(n))
      try {
        types.push_back(g_.type_of(result).with(counts_.bounds(g_.type_of(result).shape)));
      } catch (const error&) { // The count belongs to another function.
        types.push_back(g_.type_of(result));
      }
    return types;
  }

  conversion<tensor::domain>& c_;
  const tensor_graph& g_;
  count_table counts_;
  bool pads_outputs_;
  std::set<std::string> output_names_;
  std::vector<std::pair<std::string, value>> output_counts_;
};

/// A count is defined by an effect, so the schedule has it before all that uses it.
inline void pad_selections(tensor_graph& g, bool pads_outputs) {
  const std::vector<node_id> order = g.schedule();
  if (std::ranges::none_of(order, [&](node_id n) {
        return g.is<aten::count_op>(n) || involves(g, n, size_table::is_unknown);
      }))
    return;
  // A padded slice need not be a view any more, so nothing could be written through it.
  if (std::ranges::any_of(order, [&](node_id n) { return g.is<tensor::variable_op>(n); }))
    g = convert(g, tensor::detail::mutation_remover{});
  conversion<tensor::domain> c(g);
  selection_padder padder(c, pads_outputs);
  for (const node_id n : g.schedule()) {
    c.to.set_provenance(g.provenance_of(n));
    padder.add(n);
  }
  c.to.set_provenance({});
  padder.add_counts();
  c.to.compact();
  g = std::move(c.to);
}

}
