// Writes the text form, which `parse` reads back. It fails if a `print`, a blob or the sink does.
#pragma once
#include <graft/ir/module.hpp>

namespace graft::inline v0 {

/// The version of the text form, which a module's first line states.
inline constexpr int text_version = 1;

/// What the text form shows besides the nodes.
struct print_options {
  /// Whether each node shows its result types. `parse` checks those that it finds.
  bool types = true;
  /// Whether it shows where the nodes came from.
  bool origins = true;
  /// Whether the bytes of large constants follow the graph. Without them the text is for reading
  /// only.
  bool blobs = true;
};

namespace detail {

template <class Domain> class node_printer {
public:
  /// Values are called by their node's number until `name_results` names them.
  node_printer(const graph<Domain>& g, text_writer& out, print_options options)
      : graph_(g), out_(out), options_(options) {}

  void print_body(std::string_view indent) {
    for (const auto& [key, text] : graph_.attributes)
      out_ << indent << "attribute " << quote_unless_word(key) << " = " << quote(text) << '\n';
    const std::vector<node_id> order = schedule(graph_.topology(), true);
    name_results(order);
    for (const node_id n : order) {
      out_ << indent;
      print(n);
      out_ << '\n';
    }
  }

  /// Numbers the results in order. An input keeps its name if that is a word, and free.
  void name_results(std::span<const node_id> order) {
    numbers_.assign(graph_.size(), 0);
    std::set<std::string_view> taken;
    std::size_t next = 0;
    for (const node_id n : order) {
      const auto* input = graph_.template get_if<input_op<Domain>>(n);
      if (input != nullptr && is_word(input->name) && taken.insert(input->name).second)
        numbers_[index_of(n)] = by_name;
      else
        numbers_[index_of(n)] = std::exchange(next, next + graph_.result_count(n));
    }
  }

  /// Calls the first result of `n` by this number, and its others by the next ones.
  void name(node_id n, std::size_t number) {
    numbers_.resize(graph_.size());
    numbers_[index_of(n)] = number;
  }

  void print(node_id n) {
    if (const auto* output = graph_.template get_if<output_op>(n)) {
      out_ << "output " << (output->name.empty() ? "" : quote_unless_word(output->name) + " = ");
      print(graph_.operand(n, 0));
      return;
    }
    const values results = graph_.results(n);
    print(results);
    out_ << (results.empty() ? "" : " = ");
    const bool infers_types = print_operation(n);
    if (options_.types || !infers_types)
      for (const value v : results)
        attribute_traits<typename Domain::type>::print(out_ << (v.index == 0 ? " : " : ", "),
                                                       graph_.type_of(v));
    if (const origin& from = graph_.origin_of(n); options_.origins && !from.empty())
      out_ << " at " << quote(from.module_path)
           << (from.source.empty() ? "" : " " + quote(from.source));
    for (const std::string& rule : graph_.provenance_of(n).applied_once)
      out_ << " once " << quote(rule);
  }

  void print(value v) {
    if (!v)
      out_ << '_';
    else if (numbers_.empty())
      out_ << '%' << index_of(v) << (v.index == 0 ? "" : message(".", v.index));
    else if (numbers_[index_of(v)] == by_name)
      out_ << '%' << graph_.template get_if<input_op<Domain>>(v)->name;
    else
      out_ << '%' << numbers_[index_of(v)] + v.index;
  }

  void print(std::span<const value> list) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      out_ << (i == 0 ? "" : ", ");
      print(list[i]);
    }
  }

private:
  static constexpr std::size_t by_name = ~std::size_t{0};

  /// Returns whether the result types follow from what it printed.
  bool print_operation(node_id n) {
    if (const auto* input = graph_.template get_if<input_op<Domain>>(n)) {
      const bool named = !numbers_.empty() && numbers_[index_of(n)] == by_name;
      out_ << "input" << (named ? "" : " " + quote(input->name));
      return false;
    }
    const auto* unknown = graph_.template get_if<opaque_op<Domain>>(n);
    values operands = graph_.operands(n);
    while (!operands.empty() && !operands.back())
      operands.pop_back();
    out_ << (unknown != nullptr ? quote(unknown->name) : std::string(graph_.op(n).name())) << '(';
    print(operands);
    out_ << ')';
    if (unknown != nullptr)
      out_ << (unknown->attributes.empty() ? "" : " ") << escaped(unknown->attributes, "\t");
    else if (const fields attributes = graph_.op(n).fields(); !attributes.all_unset())
      attributes.print(out_ << ' ');
    return unknown == nullptr;
  }

  const graph<Domain>& graph_;
  text_writer& out_;
  print_options options_;
  std::vector<std::size_t> numbers_;
};

inline void finish_text(text_writer& text, const byte_sink& out, print_options options) {
  out(bytes_of(text.definitions()));
  out(bytes_of(text.take()));
  if (options.blobs)
    text.write_blobs(out);
}

inline byte_sink append_to(std::string& text) {
  return [&text](std::span<const std::byte> bytes) { text += text_of(bytes); };
}

} // namespace detail

/// Streams a module, one large constant at a time.
template <class Domain>
void write_text(const graph_module<Domain>& m, const byte_sink& out, print_options options = {}) {
  text_writer text;
  for (const std::string& property : m.properties)
    text << "property " << detail::quote_unless_word(property) << '\n';
  for (const auto& [key, content] : m.attributes)
    text << "attribute " << detail::quote_unless_word(key) << " = " << detail::quote(content)
         << '\n';
  for (const auto& [name, g] : m.functions) {
    text << "\nfunction " << detail::quote_unless_word(name) << " {\n";
    detail::node_printer<Domain>(g, text, options).print_body("  ");
    text << "}\n";
  }
  out(bytes_of(message("graft ", text_version, "\n")));
  detail::finish_text(text, out, options);
}

/// The whole module in the text form.
template <class Domain>
std::string to_text(const graph_module<Domain>& m, print_options options = {}) {
  std::string result;
  write_text(m, detail::append_to(result), options);
  return result;
}

/// Just the body of a function, which `parse` reads as a module with that `forward`.
template <class Domain> std::string to_text(const graph<Domain>& g, print_options options = {}) {
  text_writer text;
  detail::node_printer<Domain>(g, text, options).print_body("");
  std::string result;
  detail::finish_text(text, detail::append_to(result), options);
  return result;
}

/// One node on one line, with values called by their node's number. Fails if it is not of `g`.
template <class Domain>
std::string to_text(const graph<Domain>& g, node_id n, print_options options = {}) {
  text_writer text;
  detail::node_printer<Domain>(g, text, options).print(n);
  return text.take();
}

}
