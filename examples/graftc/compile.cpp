// `graftc compile` and `graftc opt`.
#include "progress.hpp"
#include "reports.hpp"

#include <graft/passes/methods.hpp>

#include <nlohmann/json.hpp>

namespace graftc {
namespace {

const target& output_target(const arguments& options) {
  const std::string path = options.required("--output");
  refuse_missing_backend(path);
  if (const target* chosen = target_for(path)) {
    options.check_suits(path);
    return *chosen;
  }
  std::string endings;
  for (const target& kind : targets())
    endings += message(endings.empty() ? "" : ", ", kind.extension);
  throw usage_error(message("the output ", path, " must end in one of ", endings));
}

/// Spares the user from naming remove-mutation where it has nothing to do.
void mark_if_functional(tensor_module& m) {
  if (!count_operators(m).contains(std::string(graft::tensor::variable_op::signature.name)))
    m.properties.emplace(graft::tensor::functional::name);
}

bool has_bfloat16_port(const tensor_graph& g) {
  const auto has_it = [&](graft::value v) {
    return g.type_of(v).element == graft::dtype::bfloat16;
  };
  return std::ranges::any_of(g.inputs(), has_it) || std::ranges::any_of(g.outputs(), has_it);
}

void print_summary(const arguments& options, std::size_t before, std::size_t after,
                   std::uint64_t bytes, double seconds) {
  const std::string path = options.text("--output");
  const bool verified = options.has("--verify");
  if (options.has("--json"))
    print_json({{"output", path},
                {"bytes", bytes},
                {"operators_before", before},
                {"operators_after", after},
                {"seconds", seconds},
                {"verified", verified}});
  else if (!options.has("--quiet"))
    print(message(path, ": ", before, " -> ", operators_text(after), ", ", size_text(bytes), ", ",
                  decimal_text(seconds, 2), verified ? " s, verified\n" : " s\n"));
}

/// Reads the model, transforms it, writes it and says so.
void translate(const arguments& options, const target& kind, const backend& chosen) {
  for (const std::string_view flag : {"--input", "--tolerance", "--reduce-for"})
    if (options.has(flag) && !options.has("--verify") &&
        !(flag == "--input" && options.has("--weights")))
      throw usage_error(message(options.command(), " takes ", flag, " only with --verify"));
  if (options.has("--initial-state") && !options.has("--state-as-io"))
    throw usage_error("--initial-state needs --state-as-io");
  check_weight_options(options);
  progress meter(options);
  tensor_module source = read_unchanged(options);
  fix_shapes(source, options);
  context c = context_for(options, source);
  c.observers.push_back(&meter);
  reports asked_for(options, c);
  refuse_unknown_operators(source);
  const std::size_t before = operator_total(source);
  const std::string weight_notes = change_weights(source, options, c, meter);
  const interface_changes changes = change_interface(source, options);
  c.options = context_for(options, source).options;
  const bool had_bfloat16 = has_bfloat16_port(source.function());
  const bool verifies = options.has("--verify");
  const tensor_module result = [&] {
    try {
      return transform_or_advise(verifies ? tensor_module(source) : std::move(source), chosen.lower,
                                 options, std::move(c));
    } catch (const graft::error&) {
      asked_for.print_all(); // A rule that did not fire may be the cause.
      throw;
    }
  }();
  meter.clear();
  asked_for.print_all();
  if (verifies) {
    meter.show("verifying");
    verify(options, source, result, chosen.lower);
  }

  graft::atomic_file file(path_of(options.required("--output")));
  chosen.emit(result, [&](std::span<const std::byte> bytes) {
    file.write(bytes);
    if (meter.is_due())
      meter.show(message("writing, ", size_text(file.size())));
  });
  write_initial_state(changes, options);
  file.commit();
  meter.clear();
  if (!options.has("--quiet")) {
    if (kind.print_notes != nullptr)
      kind.print_notes(result, options);
    if (had_bfloat16 && !has_bfloat16_port(result.function()))
      print("The bfloat16 inputs and outputs are float32 in the file.\n");
    print(changes.notes + weight_notes);
  }
  print_summary(options, before, operator_total(result), file.size(), meter.seconds());
}

void translate_or_report(const arguments& options, const target& kind, const backend& chosen) {
  try {
    translate(options, kind, chosen);
  } catch (const wrong_results& fault) {
    report_and_reduce(fault, options, chosen.lower);
  }
}

} // namespace

void compile(const arguments& options) {
  const target& kind = output_target(options);
  translate_or_report(options, kind, kind.backend_for(options));
}

void optimize(const arguments& options) {
  if (!is_text_file(options.required("--output")))
    throw usage_error("opt writes the text form, so its output must end in .graft");
  const std::vector<std::string> names = options.all("--passes");
  check_pass_names(names);
  const target& kind = output_target(options);
  backend chosen = kind.backend_for(options);
  chosen.lower = [&](tensor_module m, context c) {
    mark_if_functional(m);
    all_passes().run(m, names, c);
    return m;
  };
  translate_or_report(options, kind, chosen);
}

}
