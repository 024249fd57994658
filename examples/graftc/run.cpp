// `graftc run`.
#include "graftc.hpp"

#include <chrono>

namespace graftc {
namespace {

runner load_model(const arguments& options) {
  options.check_suits(options.model());
  if (const target* kind = target_for(options.model()); kind != nullptr && kind->load != nullptr)
    return kind->load(options);
  tensor_module m = read_model(options);
  refuse_unknown_operators(m);
  return [machine = graft::tensor::interpreter(std::move(m))](
             const std::vector<array>& inputs) mutable { return machine.run(inputs); };
}

/// The type and the first elements.
std::string preview(const array& data) {
  constexpr std::int64_t most_shown = 10;
  const array flat = data.reshaped({data.size()});
  std::string text = to_string(graft::tensor::type_of(data));
  for (std::int64_t i = 0; i < std::min(flat.size(), most_shown); ++i) {
    std::array<char, 32> digits{};
    if (is_floating(data.element()))
      std::to_chars(digits.data(), &digits.back(), flat.at(0, i).item<double>(),
                    std::chars_format::general, 4);
    else
      std::to_chars(digits.data(), &digits.back(), flat.at(0, i).item<std::int64_t>());
    text += message(" ", digits.data());
  }
  return flat.size() > most_shown ? text + " ..." : text;
}

void write_outputs(const std::vector<array>& outputs, const std::filesystem::path& folder) {
  create_folder(folder);
  for (std::size_t i = 0; i < outputs.size(); ++i)
    graft::tensor::write_npy(outputs[i], folder / message("output_", i, ".npy"));
}

double median_milliseconds(const runner& model, const std::vector<array>& inputs, int count) {
  using clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (int i = 0; i < count; ++i) {
    const clock::time_point start = clock::now();
    model(inputs);
    times.push_back(std::chrono::duration<double, std::milli>(clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

} // namespace

void run(const arguments& options) {
  const std::optional<int> repeats = options.count("--repeat");
  const runner model = load_model(options);
  const std::vector<array> inputs = read_inputs(options);
  const std::vector<array> outputs = model(inputs);
  if (options.has("--output-dir"))
    write_outputs(outputs, options.text("--output-dir"));
  for (std::size_t i = 0; i < outputs.size() && !options.has("--quiet"); ++i)
    print(message("output_", i, ": ", preview(outputs[i]), "\n"));
  if (repeats)
    print(
        message("median_ms ", decimal_text(median_milliseconds(model, inputs, *repeats), 3), "\n"));
}

}
