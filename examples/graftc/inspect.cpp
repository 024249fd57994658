// `graftc inspect` and `graftc passes`.
#include "graftc.hpp"

namespace graftc {
namespace {

using namespace graft::tensor;
using graft::escaped;

void print_row(const char* kind, std::string_view name, const std::string& text) {
  print(message("  ", column(kind, 8), column(escaped(name), 24), text, "\n"));
}

void print_signature(const std::string& name, const tensor_graph& g) {
  const graft::values inputs = g.inputs();
  const graft::values outputs = g.outputs();
  std::vector<const graft::size_atom*> symbols;
  print(escaped(name) + "\n");
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    print_row("input", g.input_name(i), to_string(g.type_of(inputs[i])));
    for (const graft::size_expr& size : g.type_of(inputs[i]).shape)
      collect_symbols(size, symbols);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i)
    print_row("output", g.output_name(i), to_string(g.type_of(outputs[i])));
  for (const graft::node_id n : g.schedule())
    if (const auto* write = g.get_if<set_state_op>(n))
      print_row("state", write->name, to_string(g.type_of(g.operand(n, 0))));
  for (const graft::size_atom* symbol : symbols)
    print_row("size", symbol->name, to_string(symbol->range));
  for (const graft::size_condition& guard : guards_of(g))
    print(message("  guard   ", guard, "\n"));
}

/// Each weight counts once, however many functions use it.
std::uint64_t weight_bytes(const tensor_module& m) {
  tensor_graph all;
  std::set<const lazy_array*> distinct;
  for (const auto& [name, g] : m.functions)
    for (const graft::node_id n : g.schedule()) {
      const auto* held = g.get_if<state_op>(n);
      if (const lazy_array* data = held != nullptr ? &held->initial : constant_of(g, {n, 0}))
        distinct.insert(constant_of(all, make_constant(all, *data)));
    }
  std::uint64_t bytes = 0;
  for (const lazy_array* data : distinct)
    bytes += data->byte_count();
  return bytes;
}

void print_operators(const tensor_module& m) {
  std::multimap<std::size_t, std::string, std::greater<>> by_count;
  std::size_t total = 0;
  for (const auto& [name, count] : count_operators(m)) {
    by_count.emplace(count, name);
    total += count;
  }
  print(message("\n", operators_text(total), ", ", size_text(weight_bytes(m)), " of weights\n"));
  for (const auto& [count, name] : by_count)
    print(message("  ", column(message(count), 8), escaped(name), "\n"));
}

/// What `attempt` refuses, with its later lines indented. Nothing if it succeeds.
std::optional<std::string> refusal_of(const std::function<void()>& attempt) {
  try {
    attempt();
    return std::nullopt;
  } catch (const graft::error& cause) {
    std::string text;
    for (const char c : std::string_view(cause.what()))
      text += c == '\n' ? "\n  " : std::string(1, c);
    return text;
  }
}

void print_verdicts(const tensor_module& m, const arguments& options) {
  print("\nbackends\n");
  if (const auto unknown = refusal_of([&] { refuse_unknown_operators(m); }))
    return print(message("  all refuse: ", *unknown, "\n"));
  for (const target& kind : targets()) {
    const auto refusal = refusal_of([&] {
      transform_or_advise(m, kind.backend_for(options).lower, options, context_for(options, m));
    });
    print(message("  ", column(std::string(kind.extension), 9),
                  refusal ? "refuses: " + *refusal : "accepts", "\n"));
  }
}

} // namespace

void inspect(const arguments& options) {
  const tensor_module m = read_model(options);
  if (options.has("--dot"))
    return print(graft::to_dot(m));
  for (const auto& [name, g] : m.functions)
    print_signature(name, g);
  print_operators(m);
  print_verdicts(m, options);
}

void list_passes(const arguments&) {
  for (const graft::pass_description& pass : all_passes().passes()) {
    print(message(column(std::string(pass.name), 32), pass.summary, "\n"));
    for (const graft::rule_description& rule : pass.rules)
      print(message("  ", column(std::string(rule.name), 32), rule.pattern, "\n"));
  }
}

}
