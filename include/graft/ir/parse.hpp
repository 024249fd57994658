// Reads the text form.
#pragma once
#include <graft/ir/print.hpp>
#include <graft/ir/registry.hpp>
#include <graft/ir/verify.hpp>
#include <graft/support/limits.hpp>

#include <unordered_map>

namespace graft::inline v0 {

namespace detail {

/// Where a byte of a string stands in `literal`, which starts with that string in its quotes.
inline std::size_t position_in_literal(std::string_view literal, std::size_t byte) {
  std::size_t at = 1;
  for (; byte > 0; --byte)
    at += literal[at] != '\\' ? 1 : literal[at + 1] == 'x' ? 4 : 2;
  return at;
}

using attribute_check = void (*)(std::string_view name, std::string_view text);

template <class Domain>
void check_attribute([[maybe_unused]] std::string_view name,
                     [[maybe_unused]] std::string_view text) {
  if constexpr (requires { Domain::check_attribute(name, text); })
    Domain::check_attribute(name, text);
}

inline void parse_attribute(text_reader& in, attribute_map& attributes, attribute_check check) {
  std::string key = in.name();
  in.expect("=");
  if (attributes.contains(key))
    in.fail("the attribute ", quote_unless_word(key), " is given twice");
  const std::size_t start = in.offset();
  const std::string_view literal = in.rest_of_line();
  std::string text = in.quoted();
  const std::string in_attribute = " in the attribute " + quote_unless_word(key);
  const auto locate = [&](const error& cause) {
    const syntax_error* syntax = failure_as<syntax_error>(cause);
    if (syntax == nullptr)
      in.fail_at(start, message(cause.what(), ",", in_attribute));
    // The check may have parsed a copy, of which the position says nothing.
    const std::less<const char*> before;
    const bool inside =
        !before(syntax->where, text.data()) && !before(text.data() + text.size(), syntax->where);
    const auto byte = inside ? static_cast<std::size_t>(syntax->where - text.data()) : 0;
    in.fail_at(start + position_in_literal(literal, byte),
               message("expected ", syntax->wanted, in_attribute));
  };
  on_error([&] { check(key, text); }, locate);
  attributes.emplace(std::move(key), std::move(text));
}

/// The text from an opening brace to its closing one, or nothing if no brace comes next.
inline std::string parse_braced(text_reader& in) {
  if (in.peek() != '{')
    return {};
  const std::string_view line = in.rest_of_line();
  const std::size_t start = in.offset();
  for (std::size_t depth = 0;;) {
    const char next = in.peek();
    if (next == '\n' || next == '\0')
      in.fail_expecting("'}'");
    if (next == '"') {
      in.quoted();
      continue;
    }
    const std::size_t length = in.offset() - start + 1;
    in.advance(1);
    if (next == '{')
      ++depth;
    else if (next == '}' && --depth == 0)
      return std::string(line.substr(0, length));
  }
}

/// Each function that an operator names, which may be defined further down, and where it does.
using call_sites = std::vector<std::pair<std::string, std::size_t>>;

/// `line` has no blanks in front. Only an operator's name is followed by a parenthesis.
inline bool is_declaration(std::string_view line) {
  for (const std::string_view keyword : {"graft", "let", "property", "attribute", "function"})
    if (line.starts_with(keyword)) {
      const std::size_t next = line.find_first_not_of(" \t\r", keyword.size());
      return next != line.npos && line[next] != '(' && (next > keyword.size() || line[next] == '"');
    }
  return false;
}

/// Counts lines, so that a text with too many nodes is refused before any is built. It stops at the
/// blobs, whose pages stay untouched. `in` is at the start of `text`.
inline void check_node_count(text_reader& in, std::string_view text) {
  if (text.size() <= 2 * limits::nodes)
    return;
  const char* const end = text.data() + text.size();
  std::size_t nodes = 0;
  for (const char* at = in.rest_of_line().data(); at != end && *at != '#';) {
    const char* const start = at++;
    if (*start == ' ' || *start == '\t' || *start == '\r' || *start == '\n')
      continue;
    while (at != end && *at != '\n')
      ++at;
    const bool is_node =
        *start == '%' || (*start != '/' && *start != '}' && !is_declaration({start, at}));
    if (is_node && ++nodes > limits::nodes)
      in.fail_at(in.offset_of(start),
                 message("the module has more than the limit of ", limits::nodes, " nodes"));
  }
}

inline bool starts_function(text_reader& in) {
  return in.rest_of_line().starts_with("function ") || in.rest_of_line().starts_with("function\t");
}

template <class Domain> class function_parser {
public:
  using type = typename Domain::type;

  function_parser(text_reader& in, const registry<Domain>& known, graph<Domain>& g,
                  call_sites& calls)
      : in_(in), known_(known), graph_(g), calls_(calls) {}

  void parse_line() {
    const std::size_t start = in_.offset();
    on_error([&] { parse_statement(); },
             [&](const error& cause) {
               if (failure_as<text_reader::located_error>(cause) == nullptr)
                 in_.fail_at(start, cause.what());
             });
    in_.end_line();
  }

private:
  void parse_statement() {
    if (in_.accept("attribute"))
      parse_attribute(in_, graph_.attributes, check_attribute<Domain>);
    else if (in_.accept("output"))
      parse_output();
    else
      parse_node();
    graph_.set_provenance({});
  }

  value parse_value() {
    if (in_.accept("_"))
      return none;
    const std::size_t start = in_.offset();
    in_.expect("%");
    const std::string_view name = in_.word();
    const auto found = values_.find(name);
    if (found == values_.end())
      in_.fail_at(start, message("%", name, " is not defined above"));
    return found->second;
  }

  void parse_output() {
    std::string name;
    if (in_.peek() != '%') {
      name = in_.name();
      in_.expect("=");
    }
    graph_.output(std::move(name), parse_value());
  }

  void parse_node() {
    std::vector<std::string_view> names;
    if (in_.peek() == '%')
      in_.each_until("=", [&] {
        in_.expect("%");
        names.push_back(in_.word());
      });
    const node_id n = in_.accept("input") ? parse_input(names) : parse_operation(names.size());
    if (names.size() != graph_.result_count(n))
      fail(graph_.op(n).name(), " has ", graph_.result_count(n), " results, not ", names.size());
    for (std::uint32_t i = 0; i < names.size(); ++i)
      if (!values_.emplace(names[i], value{n, i}).second)
        fail("%", names[i], " is defined twice");
  }

  node_id parse_input(std::span<const std::string_view> names) {
    std::string name = in_.peek() == '"' || names.empty() ? in_.quoted() : std::string(names[0]);
    in_.expect(":");
    type input_type = attribute_traits<type>::parse(in_);
    graph_.set_provenance(parse_provenance());
    return graph_.input(std::move(name), std::move(input_type));
  }

  node_id parse_operation(std::size_t result_count) {
    const std::size_t start = in_.offset();
    const bool marked_opaque = in_.peek() == '"';
    std::string name = in_.name();
    const op_info<Domain>* info = marked_opaque ? nullptr : known_.find(name);
    values operands;
    in_.expect("(");
    in_.each_until(")", [&] { operands.push_back(parse_value()); });

    if (info == nullptr) {
      std::string attributes = parse_braced(in_);
      std::vector<type> types = parse_types();
      if (types.size() != result_count)
        in_.fail_at(start, message("unknown operator ", quote_unless_word(name)));
      provenance history = parse_provenance();
      if (std::string& source = history.from.source; !marked_opaque) // It may be a typo.
        source += (source.empty() ? "" : "; ") + in_.place(start);
      graph_.set_provenance(history);
      return graph_.add(opaque_op<Domain>{std::move(name), std::move(types), std::move(attributes)},
                        operands);
    }

    const operation<Domain> op(*info, nullptr);
    op.fields().parse(in_);
    for (std::string& callee : op.callees())
      calls_.emplace_back(std::move(callee), start);
    const std::vector<type> types = parse_types();
    graph_.set_provenance(parse_provenance());
    const node_id n = graph_.add(op, operands);
    check_types(n, types);
    return n;
  }

  std::vector<type> parse_types() {
    std::vector<type> types;
    while (in_.accept(types.empty() ? ":" : ","))
      types.push_back(attribute_traits<type>::parse(in_));
    return types;
  }

  void check_types(node_id n, const std::vector<type>& stated) const {
    if (!stated.empty() && stated.size() != graph_.result_count(n))
      fail(stated.size(), " types are given for ", graph_.result_count(n), " results");
    for (std::uint32_t i = 0; i < stated.size(); ++i)
      if (!attribute_traits<type>::equal(stated[i], graph_.type_of({n, i})))
        fail(graph_.op(n).name(), " gives ", attribute_text(graph_.type_of({n, i})), ", not ",
             attribute_text<type>(stated[i]));
  }

  provenance parse_provenance() {
    provenance history;
    if (in_.accept("at")) {
      history.from.module_path = in_.quoted();
      if (in_.peek() == '"')
        history.from.source = in_.quoted();
    }
    while (in_.accept("once"))
      history.mark(in_.quoted());
    return history;
  }

  text_reader& in_;
  const registry<Domain>& known_;
  graph<Domain>& graph_;
  call_sites& calls_;
  std::unordered_map<std::string_view, value> values_;
};

template <class Domain>
void parse_function(text_reader& in, const registry<Domain>& known, graph_module<Domain>& m,
                    call_sites& calls) {
  const auto [entry, added] = m.functions.try_emplace(in.name());
  if (!added)
    in.fail("the function ", quote_unless_word(entry->first), " is defined twice");
  if (m.functions.size() > limits::functions)
    in.fail("the module has more than the limit of ", limits::functions, " functions");
  in.expect("{");
  function_parser<Domain> body(in, known, entry->second, calls);
  while (in.next_line() && in.peek() != '}')
    body.parse_line();
  in.expect("}");
}

} // namespace detail

/// Reads and verifies what `to_text` wrote, or fails, with the line and column of a fault in the
/// text. An operator that `known` lacks becomes an `opaque_op` if the text gives its result types.
/// Text without the `graft` line may be the bare body of `forward`. `owner` keeps `text` alive,
/// which spares copying its blobs.
template <class Domain>
graph_module<Domain> parse(std::string_view text, const registry<Domain>& known,
                           std::shared_ptr<const void> owner = {}) {
  text_reader in(text, std::move(owner));
  detail::check_node_count(in, text);
  graph_module<Domain> m;
  detail::call_sites calls;
  const bool whole = in.next_line() && in.accept("graft");
  if (whole)
    if (const int stated = in.number<int>(); stated < 1 || stated > text_version)
      in.fail("this is version ", stated, " of the text form, and graft ", version,
              " reads up to version ", text_version);
  for (; in.next_line(); in.end_line()) {
    if (in.accept("let"))
      in.read_definition();
    else if (in.accept("property"))
      m.properties.insert(in.name());
    else if (in.accept("function"))
      detail::parse_function(in, known, m, calls);
    else if (whole && in.accept("attribute"))
      detail::parse_attribute(in, m.attributes, detail::check_attribute<Domain>);
    else if (whole || m.functions.contains("forward"))
      in.fail_expecting("let, property, attribute or function");
    else {
      detail::function_parser<Domain> body(in, known, m.functions["forward"], calls);
      while (in.next_line() && !detail::starts_function(in))
        body.parse_line();
      while (in.next_line() && in.accept("function"))
        detail::parse_function(in, known, m, calls);
    }
  }
  if (m.functions.empty())
    in.fail("the text holds no function");
  for (const auto& [callee, offset] : calls)
    if (!m.functions.contains(callee))
      in.fail_at(offset, "there is no function @" + detail::quote_unless_word(callee));
  verify(m);
  return m;
}

}
