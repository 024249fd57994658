// Draws a module for Graphviz.
#pragma once
#include <graft/ir/print.hpp>

namespace graft::inline v0 {

namespace detail {

/// For an HTML-like label, cut to `limit` bytes at the edge of a character.
inline std::string dot_text(std::string_view text, std::size_t limit = 48) {
  std::size_t end = std::min(text.size(), limit);
  while (end > 0 && end < text.size() && continues_character(text[end]))
    --end;
  std::string result;
  for (const char c : escaped(text.substr(0, end)))
    if (std::string_view("<>&\"[]").find(c) != std::string_view::npos)
      result += message("&#", static_cast<int>(c), ";");
    else if (c == '\\')
      result += "\\\\";
    else
      result += c;
  return result + (end < text.size() ? "..." : "");
}

inline std::string dot_note(std::string_view text, std::string_view color) {
  if (text.empty())
    return {};
  return message(R"(<br/><font point-size="9" color=")", color, "\">", dot_text(text), "</font>");
}

/// Weights would double the boxes and tangle the edges, so a leaf is a line in its user's box.
template <class Domain> class dot_writer {
public:
  dot_writer(const graph<Domain>& g, std::string prefix) : graph_(g), prefix_(std::move(prefix)) {}

  std::string draw() const {
    std::string text;
    for (const node_id n : graph_.schedule())
      if (!is_leaf(n))
        text += box(n) + edges(n);
    return text;
  }

private:
  bool is_leaf(node_id n) const { return graph_.is_pure(n) && graph_.operand_count(n) == 0; }
  std::string id(node_id n) const { return message(prefix_, index_of(n)); }
  std::string type_text(value v) const { return attribute_text(graph_.type_of(v)); }

  std::string box(node_id n) const {
    std::string label;
    const char* fill = "#e3f0dc";
    if (const auto* input = graph_.template get_if<input_op<Domain>>(n))
      label = "<b>input</b> " + dot_text(input->name);
    else if (const auto* output = graph_.template get_if<output_op>(n))
      label = "<b>output</b> " + dot_text(output->name);
    else {
      const auto* unknown = graph_.template get_if<opaque_op<Domain>>(n);
      label = "<b>" + dot_text(unknown != nullptr ? unknown->name : graph_.op(n).name()) + "</b>";
      label += dot_note(graph_.origin_of(n).module_path, "#1f5fa8");
      label += unknown != nullptr ? dot_note(unknown->attributes, "#555555") : attributes(n);
      fill = graph_.is_pure(n) ? "#f3f4f6" : "#fdebd0";
    }
    for (const value v : graph_.operands(n))
      if (v && is_leaf(v))
        label += dot_note(leaf_text(v), "#8a5a00");
    return message("    ", id(n), " [fillcolor=\"", fill, "\" label=<", label, ">];\n");
  }

  /// Attributes that are short, as those of a scalar are, say more than the type.
  std::string leaf_text(value v) const {
    text_writer out;
    graph_.op(v).fields().print(out);
    const std::string all = out.take();
    const bool is_short = all.size() > 2 && all.size() <= 32 && all.find('#') == std::string::npos;
    return message(graph_.op(v).name(), " ",
                   is_short ? all.substr(1, all.size() - 2) : type_text(v));
  }

  /// As many to a line as fit.
  std::string attributes(node_id n) const {
    std::string label;
    std::string line;
    for (const field& member : graph_.op(n).fields())
      if (!member.is_unset()) {
        text_writer out;
        member.type->print(out << member.name << '=', member.address);
        const std::string next = out.take();
        if (line.size() + next.size() > 40)
          label += dot_note(std::exchange(line, {}), "#555555");
        line += (line.empty() ? "" : " ") + next;
      }
    return label + dot_note(line, "#555555");
  }

  std::string edges(node_id n) const {
    std::string text;
    const node_record& node = graph_.topology()[n];
    for (std::uint32_t i = 0; i < node.slot_count(); ++i)
      if (const value v = graph_.topology().operand(n, i); v && !is_leaf(v))
        text += message("    ", id(v), " -> ", id(n),
                        v.index == token ? " [style=dashed];\n"
                                         : " [label=< " + dot_text(type_text(v)) + ">];\n");
    return text;
  }

  const graph<Domain>& graph_;
  std::string prefix_;
};

} // namespace detail

/// The text of a Graphviz file. Data flows downwards along edges that show its type. Dashed edges
/// give the order of effects.
template <class Domain> std::string to_dot(const graph_module<Domain>& m) {
  std::string text = "digraph graft {\n"
                     "  graph [fontname=Helvetica ranksep=0.25];\n"
                     "  node [fontname=Helvetica fontsize=11 shape=box style=\"rounded,filled\"];\n"
                     "  edge [fontname=Helvetica fontsize=9];\n";
  std::size_t number = 0;
  for (const auto& [name, g] : m.functions) {
    text +=
        message("  subgraph cluster_", number, " {\n    label=<@", detail::dot_text(name), ">;\n",
                detail::dot_writer<Domain>(g, message("f", number, "_")).draw(), "  }\n");
    ++number;
  }
  return text + "}\n";
}

template <class Domain> std::string to_dot(const graph<Domain>& g) {
  return to_dot(graph_module<Domain>(g));
}

}
