// `graftc run`.
#include "graftc.hpp"

#include <nlohmann/json.hpp>

#include <chrono>

namespace graftc {
namespace {

runner load_model(const arguments& options) {
  options.check_suits(options.model());
  if (const target* kind = target_for(options.model()); kind != nullptr && kind->load != nullptr)
    return kind->load(options);
  tensor_module m = read_model(options);
  refuse_unknown_operators(m);
  return {describe("forward", m.function()),
          [machine = graft::tensor::interpreter(m)](const std::vector<array>& inputs) mutable {
            return machine.run(inputs);
          }};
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

/// An output whose name is missing or taken is told apart by its position.
std::vector<std::string> output_names(const method_description& method) {
  std::vector<std::string> names;
  for (const port& output : method.outputs) {
    std::string name = output.name.empty() ? message("output_", names.size()) : output.name;
    while (std::ranges::count(names, name) > 0)
      name += message('_', names.size());
    names.push_back(name);
  }
  return names;
}

void write_outputs(const std::vector<array>& outputs, const std::vector<std::string>& names,
                   const std::filesystem::path& folder) {
  create_folder(folder);
  std::map<std::string, array> named;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    graft::tensor::write_npy(outputs[i], folder / message("output_", i, ".npy"));
    named.emplace(names[i], outputs[i]);
  }
  write_npz(named, folder / "outputs.npz");
}

void print_outputs(const std::vector<array>& outputs, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const bool says_more = names[i] != "output" && names[i] != message("output_", i);
    print(message("output_", i, ": ", preview(outputs[i]),
                  says_more ? message(" (", graft::escaped(names[i]), ")") : "", "\n"));
  }
}

double median_milliseconds(const runner& model, const std::vector<array>& inputs, int count) {
  using clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (int i = 0; i < count; ++i) {
    const clock::time_point start = clock::now();
    model.run(inputs);
    times.push_back(std::chrono::duration<double, std::milli>(clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

} // namespace

void run(const arguments& options) {
  const std::optional<int> repeats = options.count("--repeat");
  const runner model = load_model(options);
  const std::vector<array> inputs = read_inputs(options, model.method.inputs);
  const std::vector<array> outputs = model.run(inputs);
  const std::vector<std::string> names = output_names(model.method);
  if (options.has("--output-dir"))
    write_outputs(outputs, names, path_of(options.text("--output-dir")));
  if (!options.has("--json")) {
    if (!options.has("--quiet"))
      print_outputs(outputs, names);
    if (repeats)
      print(message("median_ms ", decimal_text(median_milliseconds(model, inputs, *repeats), 3),
                    "\n"));
    return;
  }
  json result{{"outputs", json::array()}};
  for (std::size_t i = 0; i < outputs.size(); ++i)
    result["outputs"].push_back(json_of(port_of(names[i], graft::tensor::type_of(outputs[i]))));
  if (repeats)
    result["median_ms"] = median_milliseconds(model, inputs, *repeats);
  print_json(result);
}

}
