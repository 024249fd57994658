// `--weights`, `--calibrate` and `--quantize-activations`, for any backend.
#include "progress.hpp"

#include <graft/passes.hpp>
#include <graft/passes/methods.hpp>
#include <graft/passes/quantize_activations.hpp>
#include <graft/passes/quantize_weights.hpp>
#include <graft/passes/skip_bfloat16_rounding.hpp>
#include <graft/passes/widen_floats.hpp>

namespace graftc {
namespace {

using namespace graft::tensor;

constexpr std::array<std::string_view, 3> format_names{"fp16", "int8", "int4"};

/// It is a run of the first method that takes it.
calibration_run run_in(const std::filesystem::path& file, const tensor_module& m) {
  const std::map<std::string, array> arrays = read_arrays(file);
  const std::vector<std::string> methods = methods_of(m);
  std::string causes;
  for (const std::string& method : methods)
    try {
      const tensor_graph& g = m.function(method);
      std::vector<array> inputs = inputs_from("the file", arrays, describe(method, g).inputs);
      bind_sizes(g, inputs);
      return {file.string(), method, std::move(inputs)};
    } catch (const graft::error& cause) {
      causes += message(causes.empty() ? "" : "; ",
                        methods.size() > 1 ? message("for ", method, ", ") : "", cause.what());
    }
  fail(file.string(), ": ", causes);
}

/// Fails with the files that do not suit the model.
std::vector<calibration_run> read_calibration(const std::filesystem::path& folder,
                                              const tensor_module& m) {
  constexpr std::size_t most_named = 10;
  std::error_code problem;
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder, problem))
    if (ending_of(entry.path().string()) == ".npz")
      files.insert(entry.path());
  if (files.empty())
    fail("--calibrate needs a folder of .npz files, each with the inputs of one run, but ",
         folder.string(), problem ? message(" cannot be read: ", problem.message()) : " has none");
  std::vector<calibration_run> runs;
  std::string lines;
  std::size_t unsuited = 0;
  for (const std::filesystem::path& file : files)
    try {
      runs.push_back(run_in(file, m));
    } catch (const graft::error& cause) {
      lines += ++unsuited <= most_named ? message("\n  ", cause.what()) : "";
    }
  if (unsuited > 0)
    fail(unsuited, " of the ", files.size(), " calibration files cannot be used:", lines);
  return runs;
}

/// "106168320 in int4 (210 tensors), 28311552 in int8 (1 tensor)"
std::string tally(const std::vector<weight_report>& reports) {
  std::map<std::string_view, std::pair<std::size_t, std::int64_t>> totals;
  for (const weight_report& report : reports) {
    auto& [tensors, weights] =
        totals[report.format ? format_names.at(std::size_t(*report.format)) : "float32"];
    ++tensors;
    weights += report.count;
  }
  std::string text;
  for (const auto& [format, total] : totals)
    text += message(text.empty() ? "" : ", ", total.second, " in ", format, " (", total.first,
                    total.first == 1 ? " tensor)" : " tensors)");
  if (const auto count = std::ranges::count_if(reports, &weight_report::is_calibrated))
    text += message(", with GPTQ for ", count);
  return text.empty() ? "no layer has float weights of more than 1,024 elements" : text;
}

/// The results of `forward` without its buffers. Empty if it fails on the inputs.
std::vector<array> results_of(const tensor_module& m, const std::vector<array>& inputs) try {
  return interpreter(m).run(inputs);
} catch (const graft::error&) {
  return {};
}

/// The float output that is furthest off, by the root mean square of its error over its own.
std::string error_text(const tensor_graph& g, const std::vector<array>& got,
                       const std::vector<array>& wanted) {
  std::optional<std::pair<double, std::size_t>> worst;
  for (std::size_t i = 0; i < std::min(got.size(), wanted.size()); ++i) {
    if (!is_floating(wanted[i].element()) || got[i].shape() != wanted[i].shape())
      continue;
    const auto ours = got[i].to_vector<float>(), theirs = wanted[i].to_vector<float>();
    double missed = 0, whole = 0;
    for (std::size_t k = 0; k < ours.size(); ++k)
      if (const double exact = theirs[k]; std::isfinite(exact)) {
        missed += (ours[k] - exact) * (ours[k] - exact);
        whole += exact * exact;
      }
    if (const double error = missed == 0 ? 0 : std::sqrt(missed / whole);
        !worst || !(error <= worst->first))
      worst = {error, i};
  }
  if (!worst)
    return "error: not measured, since the model gave no float result; --input gives it inputs\n";
  return message("error: ", decimal_text(100 * worst->first, 2), "% of the root mean square of ",
                 g.output_name(worst->second), "\n");
}

/// The files of `--input`, or else the archive's samples, or else the first calibration run.
std::vector<array> measuring_inputs(const arguments& options, const tensor_module& m,
                                    const std::vector<calibration_run>& runs) {
  if (options.has("--input"))
    try {
      std::vector<array> given = read_inputs(options, m.function());
      bind_sizes(m.function(), given);
      return given;
    } catch (const graft::error&) {
      if (!options.has("--verify")) // Those are for the changed inputs, and are checked later.
        throw;
    }
  try {
    std::vector<array> samples =
        has_text_model(options) ? std::vector<array>() : sample_inputs(options);
    bind_sizes(m.function(), samples);
    return samples;
  } catch (const graft::error&) {
    const auto first = std::ranges::find(runs, "forward", &calibration_run::method);
    return first == runs.end() ? std::vector<array>() : first->inputs;
  }
}

} // namespace

void check_weight_options(const arguments& options) {
  const std::string format = options.choice("--weights", {"int8", "int4", "fp16"});
  for (const std::string_view flag : {"--calibrate", "--keep-float"})
    if (options.has(flag) && !options.has("--weights"))
      throw usage_error(message(flag, " needs --weights"));
  if (options.has("--calibrate") && format == "fp16")
    throw usage_error("--calibrate needs --weights int4 or int8: float16 is rounded as it is");
}

std::string change_weights(tensor_module& m, const arguments& options, context c, progress& meter) {
  if (!options.has("--weights") && !options.has("--quantize-activations"))
    return {};
  weight_options wanted{.exempt = options.all("--keep-float")};
  if (options.has("--calibrate"))
    wanted.calibration = read_calibration(path_of(options.text("--calibrate")), m);
  const std::vector<array> inputs = measuring_inputs(options, m, wanted.calibration);
  const transformation find_layers = [](tensor_module source, context settings) {
    graft::run<graft::pipeline<shared_pipeline, widen_floats, skip_bfloat16_rounding, simplify>>(
        source, settings);
    return source;
  };
  const tensor_module exact = find_layers(m, c);
  if (options.has("--verify") && !inputs.empty())
    verify_on(inputs, options, m, exact, find_layers);
  m = exact;
  if (options.has("--quantize-activations"))
    weight_passes().run(m, std::array{std::string(quantize_activations::name)}, c);
  if (!options.has("--weights"))
    return {};

  std::vector<weight_report> reports;
  wanted.format = weight_format(find_name(options.text("--weights"), format_names, "format"));
  wanted.on_progress = [&](const std::string& activity) { meter.report(activity); };
  wanted.on_weight = [&](const weight_report& report) { reports.push_back(report); };
  c.options.set(std::move(wanted));
  weight_passes().run(m, std::array{std::string(quantize_weights::name)}, c);
  if (options.has("--quiet"))
    return {};
  meter.report("measuring the error");
  const std::vector<array> before = results_of(exact, inputs);
  options.release_models();
  return message("weights: ", tally(reports), "\n",
                 error_text(m.function(), results_of(m, inputs), before));
}

pass_table weight_passes() { return pass_table::of<quantize_weights, quantize_activations>(); }

}
