// `graftc compile` and `graftc opt`.
#include "progress.hpp"
#include "reports.hpp"

namespace graftc {
namespace {

std::size_t operator_total(const tensor_module& m) {
  std::size_t total = 0;
  for (const auto& entry : count_operators(m))
    total += entry.second;
  return total;
}

const target& output_target(const arguments& given) {
  const std::string path = given.required("--output");
  refuse_missing_backend(path);
  if (const target* chosen = target_for(path)) {
    given.check_suits(path);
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

/// Reads the model, transforms it, writes it and says so.
void translate(const arguments& given, const target& kind, const backend& chosen) {
  for (const std::string_view flag : {"--input", "--tolerance"})
    if (given.has(flag) && !given.has("--verify"))
      throw usage_error(message(given.command(), " takes ", flag, " only with --verify"));
  progress meter(given);
  tensor_module source = read_model(given);
  context c = context_for(given, source);
  c.observers.push_back(&meter);
  reports asked_for(given, c);
  refuse_unknown_operators(source);
  const std::size_t before = operator_total(source);
  const bool verifies = given.has("--verify");
  const tensor_module result = [&] {
    try {
      return transform_or_advise(verifies ? tensor_module(source) : std::move(source), chosen.lower,
                                 given, std::move(c));
    } catch (const graft::error&) {
      asked_for.print_all(); // A rule that did not fire may be the cause.
      throw;
    }
  }();
  meter.clear();
  asked_for.print_all();
  if (verifies) {
    meter.show("verifying");
    verify(given, source, result, chosen.lower);
  }

  const std::string path = given.required("--output");
  graft::atomic_file file(path);
  chosen.emit(result, [&](std::span<const std::byte> bytes) {
    file.write(bytes);
    if (meter.is_due())
      meter.show(message("writing, ", size_text(file.size())));
  });
  file.commit();
  meter.clear();
  if (given.has("--quiet"))
    return;
  if (kind.print_notes != nullptr)
    kind.print_notes(result);
  print(message(path, ": ", before, " -> ", operators_text(operator_total(result)), ", ",
                size_text(file.size()), ", ", decimal_text(meter.seconds(), 2),
                verifies ? " s, verified\n" : " s\n"));
}

} // namespace

void compile(const arguments& given) {
  const target& kind = output_target(given);
  translate(given, kind, kind.backend_for(given));
}

void optimize(const arguments& given) {
  if (!is_text_file(given.required("--output")))
    throw usage_error("opt writes the text form, so its output must end in .graft");
  const std::vector<std::string> names = given.all("--passes");
  check_pass_names(names);
  const target& kind = output_target(given);
  backend chosen = kind.backend_for(given);
  chosen.lower = [&](tensor_module m, context c) {
    mark_if_functional(m);
    all_passes().run(m, names, c);
    return m;
  };
  translate(given, kind, chosen);
}

}
