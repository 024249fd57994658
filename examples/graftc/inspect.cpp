// `graftc inspect`.
#include "graftc.hpp"

#include <nlohmann/json.hpp>

namespace graftc {
namespace {

using graft::escaped;

/// What `attempt` refuses. Nothing if it succeeds.
std::optional<std::string> refusal_of(const std::function<void()>& attempt) {
  try {
    attempt();
    return std::nullopt;
  } catch (const graft::error& cause) {
    return cause.what();
  }
}

description refused_by_all(description model, const std::string& cause) {
  for (const target& kind : targets())
    model.refusals.emplace_back(kind.extension, cause);
  return model;
}

/// Describes a model that has been read, and tries each backend's passes on it.
description try_backends(tensor_module m, const arguments& options) {
  fix_shapes(m, options);
  if (const auto refusal = refusal_of([&] {
        refuse_unknown_operators(m);
        tensor_module changed = m;
        change_interface(changed, options);
        m = std::move(changed);
      }))
    return refused_by_all(describe(m), *refusal);
  description model = describe(m);
  for (const target& kind : targets())
    model.refusals.emplace_back(kind.extension, refusal_of([&] {
                                  transform_or_advise(m, kind.backend_for(options).lower, options,
                                                      context_for(options, m));
                                }));
  return model;
}

description describe_archive(const arguments& options) {
  tensor_module m;
  const auto refusal = refusal_of([&] { m = read_unchanged(options); });
  if (refusal)
    try {
      return refused_by_all(summarize_archive(options), *refusal);
    } catch (const graft::error&) {
      fail(*refusal);
    }
  description model = try_backends(std::move(m), options);
  // The methods that were not asked for are listed too, unless the archive is too odd even for
  // that.
  if (options.models().size() == 1 && !options.has("--method") && has_several_methods(options))
    refusal_of([&] {
      for (method_description& other : summarize_archive(options).methods)
        if (std::ranges::count(model.methods, other.name, &method_description::name) == 0)
          model.methods.push_back(std::move(other));
    });
  return model;
}

description describe_compiled(const target& kind, const arguments& options) {
  options.allow_only({"--json", "--method", "--shape"}, "a file that is compiled already");
  description model = from_model(options, kind.describe);
  if (options.has("--method") || options.has("--shape")) {
    method_description chosen = find_method(model, options.text("--method"));
    fix_sizes(chosen, given_shapes(options));
    model.methods = {chosen};
  }
  return model;
}

description describe_model(const arguments& options) {
  if (const target* kind = target_for(options.model());
      kind != nullptr && kind->describe != nullptr)
    return describe_compiled(*kind, options);
  refuse_missing_backend(options.model());
  const bool is_text = has_text_model(options);
  description model =
      is_text ? try_backends(read_unchanged(options), options) : describe_archive(options);
  model.format = is_text ? ".graft" : ".pt2";
  return model;
}

void print_method(const method_description& method) {
  constexpr std::size_t widest = 64;
  std::size_t width = 24;
  for (const std::vector<port>* ports : {&method.inputs, &method.outputs, &method.state})
    for (const port& each : *ports)
      width = std::clamp(each.name.size() + 2, width, widest);
  const auto print_row = [&](const char* kind, std::string_view name, const std::string& text) {
    print(message("  ", column(kind, 8), column(escaped(name), width), text, "\n"));
  };
  print(escaped(method.name + (method.alias.empty() ? "" : ", also called ") + method.alias) +
        "\n");
  for (const auto& [kind, ports] :
       {std::pair{"input", &method.inputs}, {"output", &method.outputs}, {"state", &method.state}})
    for (const port& each : *ports)
      print_row(kind, each.name,
                type_text(each) + (each.quantization
                                       ? message(", scale ", each.quantization->first,
                                                 ", zero point ", each.quantization->second)
                                       : ""));
  for (const graft::size_atom* symbol : symbols_of(method))
    print_row("size", symbol->name, to_string(symbol->range));
  for (const graft::size_condition& guard : method.guards)
    print(message("  guard   ", guard, "\n"));
}

void print_operators(const description& model) {
  std::multimap<std::size_t, std::string, std::greater<>> by_count;
  std::size_t total = 0;
  for (const auto& [name, count] : model.operators) {
    by_count.emplace(count, name);
    total += count;
  }
  print(message("\n",
                model.format == ".gvk" ? message(total, total == 1 ? " dispatch" : " dispatches")
                                       : operators_text(total),
                model.weight_bytes ? message(", ", size_text(*model.weight_bytes), " of weights")
                                   : "",
                "\n"));
  for (const auto& [count, name] : by_count)
    print(message("  ", column(message(count), 8), escaped(name), "\n"));
}

std::string indented(std::string_view lines) {
  std::string text;
  for (const char c : lines)
    text += c == '\n' ? "\n  " : std::string(1, c);
  return text;
}

/// Each cause is given once.
void print_verdicts(const description& model) {
  using verdict = decltype(model.refusals)::value_type;
  print("\nbackends\n");
  if (const auto& cause = model.refusals.front().second;
      cause &&
      std::ranges::count(model.refusals, cause, &verdict::second) == std::ssize(model.refusals))
    return print(message("  all refuse: ", indented(*cause), "\n"));
  for (const auto& [ending, cause] : model.refusals) {
    const std::string& first = std::ranges::find(model.refusals, cause, &verdict::second)->first;
    print(message("  ", column(ending, 9),
                  !cause            ? "accepts"
                  : first == ending ? "refuses: " + indented(*cause)
                                    : "refuses, for the same cause as " + first,
                  "\n"));
  }
}

void print_description(const description& model) {
  for (const auto& [name, text] : model.facts)
    print(message(column(name, 16), escaped(text), "\n"));
  print(model.facts.empty() ? "" : "\n");
  for (const method_description& method : model.methods)
    print_method(method);
  print_operators(model);
  if (!model.refusals.empty())
    print_verdicts(model);
}

json method_json(const method_description& method) {
  json object{{"name", method.name}, {"alias", method.alias}};
  for (const auto& [key, ports] : {std::pair{"inputs", &method.inputs},
                                   {"outputs", &method.outputs},
                                   {"state", &method.state}})
    for (object[key] = json::array(); const port& each : *ports)
      object[key].push_back(json_of(each));
  object["sizes"] = json::array();
  for (const graft::size_atom* symbol : symbols_of(method)) {
    const auto [low, high] = symbol->range;
    object["sizes"].push_back(
        {{"name", symbol->name},
         {"min", low},
         {"max", high == graft::size_range::unbounded ? json() : json(high)}});
  }
  object["guards"] = json::array();
  for (const graft::size_condition& guard : method.guards)
    object["guards"].push_back(to_string(guard));
  return object;
}

json description_json(const description& model) {
  json object{{"format", model.format}};
  for (const auto& [name, text] : model.facts)
    object[name] = text;
  object["methods"] = json::array();
  for (const method_description& method : model.methods)
    object["methods"].push_back(method_json(method));
  object["operators"] = model.operators;
  object["weight_bytes"] = model.weight_bytes ? json(*model.weight_bytes) : json();
  for (const auto& [ending, cause] : model.refusals)
    object["backends"][ending] = cause ? json(*cause) : json();
  return object;
}

} // namespace

void inspect(const arguments& options) {
  if (options.has("--dot") && options.has("--json"))
    throw usage_error("--dot and --json are two forms of the answer; give one");
  if (options.has("--dot"))
    print(graft::to_dot(read_model(options)));
  else if (options.has("--json"))
    print_json(description_json(describe_model(options)));
  else
    print_description(describe_model(options));
}

}
