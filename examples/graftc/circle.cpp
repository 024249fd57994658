// `.circle` and `.tflite` files.
#include "graftc.hpp"
#include <graft/circle.hpp>
#include <graft/circle/summary.hpp>

namespace graftc {
namespace {

namespace circle = graft::circle;

/// A language model has dozens of dynamic inputs, so only the first few are shown.
void print_size_conditions(const tensor_module& m) {
  constexpr std::size_t most_shown = 4;
  const auto [inputs, limits] = circle::size_conditions_of(m);
  if (!inputs.empty())
    print("The file cannot check these sizes, so its caller must:\n");
  for (std::size_t i = 0; i < std::min(inputs.size(), most_shown); ++i)
    print(message("  ", inputs[i], "\n"));
  if (inputs.size() > most_shown)
    print(message("  and ", inputs.size() - most_shown, " more inputs\n"));
  for (const std::string& line : limits)
    print(message("  ", line, "\n"));
  if (const auto largest = circle::unbounded_tensor_of(m))
    print(message("  every tensor under 2^31 bytes, such as ", *largest, "\n"));
}

/// The linear layers whose weights the file computes from constants.
std::size_t count_exact_layers(const tensor_module& m) {
  using graft::captures::x, graft::captures::xs;
  std::size_t count = 0;
  for (const auto& [name, g] : m.functions) {
    graft::facts<graft::tensor::domain> known(g);
    for (const auto layer : matches(g, circle::builtins::fully_connected(graft::any, x, many(xs))))
      count +=
          g.operand_count(layer[x]) > 0 && known.of<graft::tensor::constness>(layer[x]) ? 1 : 0;
  }
  return count;
}

/// The two causes of work on the CPU that an option cures.
void print_gpu_advice(const tensor_module& m) {
  using graft::captures::x;
  const tensor_graph& g = m.function();
  if (std::ranges::distance(matches(g, circle::builtins::not_equal(x, x))) > 0)
    print("The GPU leaves tests for NaN to the CPU. If all values are finite, give --finite.\n");
  if (std::ranges::any_of(
          g.inputs(), [&](graft::value v) { return g.type_of(v).element == graft::dtype::int64; }))
    print("The GPU leaves int64 to the CPU. If the inputs fit int32, give --int32-io.\n");
}

void print_notes(const tensor_module& m, const arguments& options) {
  print_size_conditions(m);
  if (options.text("--profile") == "gpu")
    print_gpu_advice(m);
  const std::size_t count = count_exact_layers(m);
  if (count == 0 || options.text("--weights") == "fp16")
    return;
  const bool was_asked = options.has("--quantize-activations") || options.has("--weights");
  print(message(count, count == 1 ? " linear layer widens its" : " linear layers widen their",
                " weights to float32 in the runtime, which is exact but slow.\n",
                was_asked
                    ? "Its integer kernels need symmetric weights, by channel or in blocks of 32.\n"
                    : "--quantize-activations lets it use its integer kernels instead.\n"));
}

template <class Profile> backend backend_of(const arguments& given) {
  using chosen = circle::backend<Profile>;
  const circle::promises promised{.finite_values = given.has("--finite")};
  const auto lower = [promised](tensor_module m, context c) {
    c.options.set(promised);
    m = graft::compiler<circle::default_pipeline, chosen>{}.lower(std::move(m), std::move(c));
    chosen::check(m);
    return m;
  };
  return {lower, chosen::emit};
}

backend circle_backend(const arguments& given) {
  return given.choice("--profile", {"onert", "full"}) == "full" ? backend_of<circle::full>(given)
                                                                : backend_of<circle::onert>(given);
}

backend tflite_backend(const arguments& given) {
  return given.choice("--profile", {"cpu", "gpu"}) == "gpu" ? backend_of<circle::litert_gpu>(given)
                                                            : backend_of<circle::litert>(given);
}

description describe_file(const graft::mapped_file& bytes) {
  const graft::tensor::model_summary summary = circle::summarize(bytes);
  description model =
      describe(bytes.text().substr(4, 4) == "CIR0" ? ".circle" : ".tflite", summary);
  model.facts = {{"producer", summary.producer}};
  return model;
}

registry circle_operators() { return registry::of(circle::operators{}); }

} // namespace

std::vector<target> circle_targets() {
  const auto passes = pass_table::of<circle::default_pipeline>;
  return {
      {".circle", circle_backend, passes, circle_operators, nullptr, describe_file, print_notes},
      {".tflite", tflite_backend, passes, circle_operators, nullptr, describe_file, print_notes}};
}

}
