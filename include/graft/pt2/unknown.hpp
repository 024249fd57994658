// Operators that the reader could not convert. They stay in the graph as opaque ones, for a rule to
// rewrite or for an error to list.
#pragma once
#include <graft/pt2/call.hpp>

namespace graft::inline v0::pt2 {

/// What the reader leaves in the graph for an operator that it cannot convert.
using unknown_op = opaque_op<tensor::domain>;

namespace detail {

inline constexpr std::string_view reason_opening = "{unsupported=";

inline void print_datum(text_writer& out, const datum& entry) {
  if (const auto* size = std::get_if<size_expr>(&entry))
    out << *size;
  else if (const auto* number = std::get_if<double>(&entry))
    out << *number;
  else if (const auto* truth = std::get_if<bool>(&entry))
    out << *truth;
  else if (const auto* text = std::get_if<std::string_view>(&entry))
    out.quoted(*text);
  else if (const auto* element = std::get_if<dtype>(&entry))
    out << *element;
  else
    out << '_';
}

/// The tensors become operands and the other arguments attributes, after the `reason` why a known
/// operator could not be read, if there is one.
inline exprs add_unknown(const call& c, std::string_view title, std::string_view reason) {
  text_writer out;
  const char* separator = "{";
  if (!reason.empty()) {
    (out << reason_opening).quoted(reason);
    separator = ", ";
  }
  values operands;
  for (const argument& passed : c.arguments()) {
    const std::size_t before = operands.size();
    for (const datum& entry : passed.items)
      if (const auto* tensor = std::get_if<operand>(&entry))
        operands.push_back(tensor->value);
    if (operands.size() > before || !graft::detail::is_word(passed.name))
      continue;
    out << std::exchange(separator, ", ") << passed.name << (passed.is_list ? "=[" : "=");
    for (const datum& entry : passed.items)
      print_datum(out << (&entry == passed.items.data() ? "" : ","), entry);
    out << (passed.is_list ? "]" : "");
  }
  out << (*separator == '{' ? "" : "}");
  const value node =
      c.graph().add(unknown_op{std::string(title), c.results(), out.take()}, operands);
  exprs results;
  for (const value result : c.graph().results(node))
    results.emplace_back(c.graph(), result);
  return results;
}

/// Stands for a node that was read, but cannot be kept.
inline unknown_op refused_op(std::string_view name, std::vector<tensor_type> results,
                             std::string_view reason) {
  text_writer out;
  (out << reason_opening).quoted(reason);
  out << '}';
  return {std::string(name), std::move(results), out.take()};
}

inline std::string reason_of(const unknown_op& op) {
  if (!op.attributes.starts_with(reason_opening))
    return "";
  return text_reader(std::string_view(op.attributes).substr(reason_opening.size())).quoted();
}

/// "aten.sort.default at a, b (3 times)", for places in the graph's order.
inline std::string describe_uses(const std::string& name, std::vector<std::string> places) {
  constexpr std::size_t most = 3;
  const std::size_t count = places.size();
  places.erase(std::unique(places.begin(), places.end()), places.end());
  std::string text = name + " at ";
  for (std::size_t i = 0; i < std::min(places.size(), most); ++i)
    text += message(i == 0 ? "" : ", ", places[i]);
  return message(text, places.size() > most ? ", ..." : "",
                 count > 1 ? message(" (", count, " times)") : "");
}

/// The places of each operator, by its name.
using operator_uses = std::map<std::string, std::vector<std::string>>;

/// A line for each operator, but one for all those that share a cause.
inline std::vector<std::string> describe_cause(const std::string& cause,
                                               const operator_uses& uses) {
  std::vector<std::string> each;
  std::string all;
  for (const auto& [name, places] : uses)
    all += (all.empty() ? "" : "; ") + each.emplace_back(describe_uses(name, places));
  if (cause.empty())
    return each;
  return {uses.size() == 1
              ? message(all, ": ", cause)
              : message(uses.size(), " operators with one cause (", cause, "): ", all)};
}

} // namespace detail

/// Fails if any function holds opaque operators. It lists them all with where they came from, and
/// gives each cause once.
inline void refuse_unknown_operators(const tensor_module& m) {
  std::map<std::string, detail::operator_uses> places_by_cause;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (const auto* op = g.get_if<unknown_op>(n))
        places_by_cause[detail::reason_of(*op)][op->name].push_back(
            g.origin_of(n).empty() ? name : to_string(g.origin_of(n)));
  if (places_by_cause.empty())
    return;
  std::string text = "the model uses operators that are not supported";
  text += places_by_cause.contains("") ? "; replace them, or move them out of the model:" : ":";
  for (const auto& [cause, operators] : places_by_cause)
    for (const std::string& line : detail::describe_cause(cause, operators))
      text += "\n  " + escaped(line);
  fail(text);
}

}
