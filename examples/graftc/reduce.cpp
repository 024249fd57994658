// After `--verify` has named a faulty step: leaves a small model on which that step goes wrong too.
#include "progress.hpp"

#include <graft/passes.hpp>
#include <graft/passes/pin_shapes.hpp>
#include <graft/reduction.hpp>

namespace graftc {
namespace {

using namespace graft::tensor;
namespace fs = std::filesystem;

constexpr std::string_view out_of_time = "the time ran out; give it more with --reduce-for SECONDS";

/// Of what `--preserve` keeps, that which `m` still has.
std::vector<std::string> preserved_in(const tensor_module& m, const arguments& options) {
  std::vector<std::string> names = context_for(options, m).options.get<freeze::options>().preserved;
  std::erase_if(names, [&](const std::string& name) {
    for (const auto& [function, g] : m.functions)
      for (const graft::node_id n : g.schedule())
        if (const auto* held = g.get_if<state_op>(n); held != nullptr && held->name == name)
          return false;
    return !m.functions.contains(name);
  });
  return names;
}

fs::path model_in(const fs::path& folder) { return folder / "model.graft"; }
fs::path input_in(const fs::path& folder, std::size_t i) {
  return folder / message("input_", i, ".npy");
}

/// The command that verifies `m` in the folder. It keeps the options that steer the passes. Those
/// that change the model or its interface have done their work.
std::vector<std::string> command_for(const tensor_module& m, const fs::path& folder,
                                     const arguments& options) {
  const fs::path output = folder / ("compiled" + ending_of(options.required("--output")));
  std::vector<std::string> words{
      options.command(), model_in(folder).generic_string(), "-o", output.string(), "--verify",
      "--reduce-for=0"};
  for (const char* flag : {"--passes", "--skip", "--tolerance", "--profile", "--precision",
                           "--activations", "--device"})
    for (const std::string& value : options.all(flag))
      words.push_back(message(flag, "=", value));
  if (options.has("--finite"))
    words.emplace_back("--finite");
  for (const std::string& name : preserved_in(m, options))
    words.push_back("--preserve=" + name);
  for (std::size_t i = 0; i < m.function().inputs().size(); ++i)
    words.insert(words.end(), {"--input", input_in(folder, i).generic_string()});
  return words;
}

std::string quoted_for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./=,:+").find(char(c)) != std::string::npos;
  };
  if (std::ranges::all_of(word, is_plain))
    return word;
  std::string text = "'";
  for (const char c : word)
    text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

class firing_watch : public graft::observer<domain> {
public:
  std::set<std::string, std::less<>> fired;

  void before_rewrite(const graft::rewrite_event<domain>& event) override {
    fired.emplace(event.rule);
  }
};

/// Whether `--verify` would name the same step for another model.
class same_fault {
public:
  same_fault(const graft::faulty_step& step, const arguments& options,
             const transformation& transform)
      : step_(step), options_(options), transform_(transform) {}

  /// From then on, no model has the fault.
  double seconds_allowed = std::numeric_limits<double>::infinity();

  bool is_late() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() >
           seconds_allowed;
  }

  bool operator()(const tensor_module& m, std::vector<array> inputs) const {
    const arguments command(command_for(m, ".", options_));
    context c = context_for(command, m);
    firing_watch watch;
    c.observers.push_back(&watch);
    const tensor_module result = transform_(m, c);
    if (!step_.rule.empty() && !watch.fired.contains(step_.rule))
      return false; // That spares most candidates any evaluation.
    for (array& input : inputs)
      input = input.is_variable() ? input.copy() : input;
    const transformation while_time_is_left = [&](tensor_module from, context settings) {
      if (is_late())
        fail(out_of_time);
      return transform_(std::move(from), std::move(settings));
    };
    const auto found = find_faulty_step(inputs, command, m, result, while_time_is_left);
    return found && found->pass == step_.pass && found->rule == step_.rule;
  }

private:
  const graft::faulty_step& step_;
  const arguments& options_;
  const transformation& transform_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// With fixed sizes and without writes in place, a model can be cut anywhere. Each of the two is
/// done only if the fault survives it.
tensor_module easier_to_cut(const wrong_results& fault, const same_fault& has_fault) {
  pin_shapes::options shapes;
  for (std::size_t i = 0; i < fault.inputs.size(); ++i)
    shapes.shapes[message(i)] = fault.inputs[i].shape();
  context c;
  c.options.set(std::move(shapes));
  const auto survives = [&](std::string_view name, tensor_module& changed) {
    try {
      return all_passes().run(changed, std::array{std::string(name)}, c) &&
             has_fault(changed, fault.inputs);
    } catch (const graft::error&) {
      return false;
    }
  };
  tensor_module m = fault.source;
  for (const std::string_view name : {pin_shapes::name, remove_mutation::name})
    if (tensor_module changed = m; survives(name, changed))
      m = std::move(changed);
  return m;
}

/// A folder that did not exist before, so that nothing in it is the user's.
fs::path create_folder_beside(const std::string& output) {
  const std::string stem = message(output.starts_with('-') ? "./" : "", output, ".fault");
  for (std::size_t attempt = 1;; ++attempt) {
    const fs::path folder = path_of(attempt == 1 ? stem : message(stem, "-", attempt));
    std::error_code problem;
    if (fs::create_directory(folder, problem))
      return folder;
    if (problem && problem != std::errc::file_exists)
      fail("cannot create ", folder.generic_string(), ": ", problem.message());
  }
}

/// The model comes last, so where it exists its inputs do. They are read back and tried once more.
void write_and_confirm(const graft::reduced_module<domain>& reduced, const fs::path& folder,
                       const arguments& options, const same_fault& has_fault) {
  for (std::size_t i = 0; i < reduced.inputs.size(); ++i)
    write_npy(reduced.inputs[i], input_in(folder, i));
  write_module(reduced.module, model_in(folder));
  const arguments command(command_for(reduced.module, folder, options));
  const tensor_module written = read_unchanged(command);
  if (!has_fault(written, read_inputs(command, written.function())))
    fail("the fault does not show once the model has been written as text");
}

std::string leave_reduced(const wrong_results& fault, const arguments& options,
                          const transformation& transform, double seconds) {
  same_fault has_fault(fault.step, options, transform);
  has_fault.seconds_allowed = seconds;
  progress meter(options);
  std::size_t count = operator_total(fault.source);
  const auto test = [&](const tensor_module& m, const std::vector<array>& inputs) {
    meter.report(message("reducing, ", operators_text(count), " left"));
    if (!has_fault(m, inputs))
      return false;
    count = operator_total(m);
    return true;
  };
  const auto reduced = graft::reduce_module(easier_to_cut(fault, has_fault), fault.inputs, test,
                                            {.should_stop = [&] { return has_fault.is_late(); }});
  const bool is_finished = reduced.is_minimal && !has_fault.is_late();
  if (!is_finished && count >= operator_total(fault.source))
    fail(out_of_time);

  const fs::path folder = create_folder_beside(options.required("--output"));
  try {
    write_and_confirm(reduced, folder, options, same_fault(fault.step, options, transform));
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
    throw;
  }
  std::string command = quoted_for_shell(options.program());
  for (const std::string& word : command_for(reduced.module, folder, options))
    command += " " + quoted_for_shell(word);
  return message(model_in(folder).generic_string(), " has the same fault with ",
                 operators_text(count),
                 is_finished ? "" : ", and a longer --reduce-for may leave fewer",
                 ". This reproduces it:\n  ", command);
}

} // namespace

void report_and_reduce(const wrong_results& fault, const arguments& options,
                       const transformation& transform) {
  const double seconds = options.number("--reduce-for").value_or(std::max(60.0, 5 * fault.seconds));
  if (seconds == 0)
    fail(fault.step);
  // The report goes out first, so that nothing which happens now can hide it.
  print_error(message("graftc: ", fault.step));
  std::string outcome;
  try {
    outcome = leave_reduced(fault, options, transform, seconds);
  } catch (const std::exception& cause) {
    outcome = message("no smaller model was left: ", cause.what());
  }
  fail(outcome);
}

}
