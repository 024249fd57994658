// `.circle` and `.tflite` files.
#include "graftc.hpp"
#include "precompiled_circle.hpp"

namespace graftc {
namespace {

namespace circle = graft::circle;

/// Calls `use` with the backend that `--profile` names.
template <class Use> auto with_circle_backend(const arguments& given, Use use) {
  const std::string profile = given.text("--profile", "onert");
  if (profile != "onert" && profile != "full")
    throw usage_error(
        message("the profile of a .circle file is onert or full, not '", profile, "'"));
  return profile == "full" ? use(circle::backend<circle::full>{}) : use(circle::backend<>{});
}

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
}

template <class Backend> tensor_module lower_for(Backend, tensor_module m, context c) {
  m = graft::compiler<circle::default_pipeline, Backend>{}.lower(std::move(m), std::move(c));
  Backend::check(m);
  return m;
}

tensor_module lower_circle(tensor_module m, const arguments& given, context c) {
  return with_circle_backend(
      given, [&](auto backend) { return lower_for(backend, std::move(m), std::move(c)); });
}

void emit_circle(const tensor_module& m, const arguments& given, const graft::byte_sink& out) {
  with_circle_backend(given, [&](auto backend) { backend.emit(m, out); });
}

tensor_module lower_tflite(tensor_module m, const arguments&, context c) {
  return lower_for(circle::backend<circle::litert>{}, std::move(m), std::move(c));
}

void emit_tflite(const tensor_module& m, const arguments&, const graft::byte_sink& out) {
  circle::backend<circle::litert>::emit(m, out);
}

registry circle_operators() { return registry::of(circle::operators{}); }

} // namespace

std::vector<target> circle_targets() {
  const auto passes = pass_table::of<circle::default_pipeline>;
  return {{".circle",
           {"--profile"},
           lower_circle,
           emit_circle,
           passes,
           circle_operators,
           nullptr,
           print_size_conditions},
          {".tflite",
           {},
           lower_tflite,
           emit_tflite,
           passes,
           circle_operators,
           nullptr,
           print_size_conditions}};
}

}
