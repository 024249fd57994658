#include "arguments.hpp"

#include <graft/support/error.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <sstream>
#include <utility>

namespace graftc {
namespace {

using graft::message;

struct command_row {
  std::string_view name;
  std::string_view usage;
  const char* summary;
  std::string_view example;
};

struct flag_row {
  std::string_view name;
  /// What the help calls its value. "A,B" is a list, and after "..." the flag may be repeated.
  std::string_view value;
  /// The commands that take it.
  std::string_view commands;
  const char* summary;
  /// The extensions of the files that it applies to. Empty for all.
  std::string_view files = {};
  std::string_view short_name = {};

  bool repeats() const { return value.ends_with("..."); }
};

/// Whether `word` is among the `words`, which spaces part. An empty list admits every word.
bool admits(std::string_view words, std::string_view word) {
  return words.empty() ||
         message(' ', words, ' ').find(message(' ', word, ' ')) != std::string::npos;
}

// clang-format off
constexpr auto commands = std::to_array<command_row>({
    {"compile", "MODEL -o OUT", "Compile to .circle, .tflite, .gvk (Vulkan) or .graft (text)",
     "resnet18.pt2 -o resnet18.circle"},
    {"run", "MODEL --input A.npy --input B.npy",
     "Run a .pt2, .graft or .gvk on arrays from .npy or .npz files",
     "resnet18.pt2 --input image.npy --output-dir results"},
    {"opt", "MODEL --passes A,B -o OUT", "Run the named passes, and write the text form",
     "resnet18.pt2 --passes remove-mutation,freeze,fold-batch-norm -o folded.graft"},
    {"inspect", "MODEL", "Show any model's inputs, outputs and operators, and what each backend refuses",
     "resnet18.pt2"},
    {"passes", "", "List every pass and rule", ""},
    {"devices", "", "List the Vulkan devices, or with -o FILE.json describe one", ""},
});

constexpr auto flags = std::to_array<flag_row>({
    {"--output", "FILE", "compile opt devices", "The file to write; its extension picks the format", "", "-o"},
    {"--passes", "A,B...", "opt", "The passes to run, in this order"},
    {"--skip", "A,B...", "compile opt inspect", "Leave these passes out"},
    {"--profile", "NAME", "compile",
     "onert or full for .circle, cpu or gpu for .tflite, portable or native for .gvk",
     ".circle .tflite .gvk"},
    {"--finite", "", "compile", "Promise that no value is NaN or infinite, and spare their repairs",
     ".circle .tflite"},
    {"--precision", "NAME", "compile", "Store weights as fp32 or fp16", ".gvk"},
    {"--activations", "NAME", "compile", "With --profile native, compute in fp32 or fp16", ".gvk"},
    {"--dump-shaders", "DIR", "compile", "Also write each shader's GLSL there", ".gvk"},
    {"--device", "NAME", "compile run devices",
     "A number or part of a name from 'graftc devices'; to compile, also a FILE.json", ".gvk"},
    {"--timings", "", "run", "List each dispatch with its time and its layer", ".gvk"},
    {"--pipeline-cache", "FILE", "run", "Keep the driver's compiled shaders there", ".gvk"},
    {"--weights", "FORMAT", "compile opt", "Quantise the weights to fp16, int8 or int4"},
    {"--keep-float", "A,B...", "compile opt", "With --weights, leave these layers in float32"},
    {"--calibrate", "DIR", "compile opt", "With --weights, use GPTQ on the inputs in these .npz files"},
    {"--quantize-activations", "", "compile opt",
     "Let the runtime round the inputs of quantised layers, for speed"},
    {"--shape", "INPUT=1x128...", "compile opt inspect", "Fix the dynamic sizes of an input"},
    {"--state-as-io", "", "compile opt inspect", "Make each written buffer an input and an output"},
    {"--initial-state", "DIR", "compile opt", "With --state-as-io, write the first values there"},
    {"--integer-io", "", "compile opt inspect", "Take and return a quantised model's integers"},
    {"--int32-io", "", "compile opt inspect", "Take int64 inputs as int32, and return int32 where it fits"},
    {"--channels-last-io", "", "compile opt inspect", "Take and return images as NHWC"},
    {"--pad-outputs", "", "compile opt run inspect",
     "Pad each result whose size depends on data, and add its count"},
    {"--method", "NAME", "compile opt run inspect", "Pick one of several methods"},
    {"--preserve", "NAME...", "compile opt inspect", "Keep a further method, or a weight as state"},
    {"--size-name", "SYMBOL=NAME...", "compile opt run inspect",
     "Name a dynamic size of a .pt2, as in s77=batch"},
    {"--input", "FILE...", "compile opt run",
     "The next input as FILE.npy, any as NAME=FILE.npy, or several as FILE.npz"},
    {"--verify", "", "compile opt", "Compare results before and after, and find a faulty rewrite"},
    {"--tolerance", "X", "compile opt", "What --verify allows; in steps for quantised results"},
    {"--reduce-for", "SECONDS", "compile opt",
     "How long --verify may look for a small model with the fault; 0 for not at all"},
    {"--explain", "A,B...", "compile opt", "Show where these rules nearly matched, and why not"},
    {"--trace", "", "compile opt", "Print what each pass changed"},
    {"--stats", "", "compile opt", "Count and time the passes and the rules"},
    {"--output-dir", "DIR", "run", "Write output_0.npy, ... and outputs.npz there; else they are only shown"},
    {"--repeat", "N", "run", "Time N more runs, and print their median"},
    {"--dot", "", "inspect", "Print the graph for Graphviz instead"},
    {"--json", "", "", "Print the answer, or the error, as one JSON object"},
    {"--quiet", "", "compile opt run", "Print no summary and no progress", "", "-q"},
});
// clang-format on

template <class... Parts> [[noreturn]] void misuse(const Parts&... parts) {
  throw usage_error(message(parts...));
}

template <class Table>
const auto& find_row(const Table& table, std::string_view name, std::string_view kind) {
  std::vector<std::string_view> known;
  for (const auto& row : table)
    known.push_back(row.name);
  return table[find_name(name, known, kind)];
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a)
    for (std::size_t diagonal = row[0]++, j = 1; j <= b.size(); ++j) {
      const std::size_t best =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  return row.back();
}

/// Whether all of `text` is such a number.
bool read_number(const std::string& text, int& number) {
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return problem == std::errc{} && end == text.data() + text.size();
}

/// graftc never leaves the "C" locale.
bool read_number(const std::string& text, double& number) {
  char* end = nullptr;
  errno = 0;
  number = std::strtod(text.c_str(), &end);
  return !text.empty() && *end == '\0' && !(errno == ERANGE && std::isinf(number));
}

template <class Number>
Number parse_number(std::string_view flag, const std::string& text, Number least) {
  Number number{};
  if (!read_number(text, number) || !(number >= least))
    misuse(flag, " takes ", std::integral<Number> ? "an integer" : "a number", " from ", least,
           " on, not '", text, "'");
  return number;
}

CLI::Option* add_flag(CLI::App& app, const flag_row& flag) {
  const std::string names = message(flag.short_name, ",", flag.name);
  CLI::Option* option =
      flag.value.empty() ? app.add_flag(names)->disable_flag_override() : app.add_option(names);
  return option->take_all()
      ->delimiter(flag.value.starts_with("A,B") ? ',' : '\0')
      ->option_text(std::string(flag.value.substr(0, flag.value.find("..."))))
      ->description(message(flag.summary, flag.repeats() ? " (repeatable)" : ""))
      ->group(flag.files.empty() ? "Options" : message("Only for ", flag.files));
}

/// The program itself takes every flag, unlisted, so that flags may come before the command.
void declare_commands(CLI::App& app, std::vector<std::string>& models) {
  app.fallthrough()->require_subcommand(1);
  app.set_version_flag("--version", message("graftc ", graft::version));
  for (const flag_row& flag : flags)
    add_flag(app, flag)->group("");
  std::string examples;
  for (const command_row& row : commands) {
    CLI::App* command = app.add_subcommand(std::string(row.name), row.summary)->group("Commands");
    for (const flag_row& flag : flags)
      if (admits(flag.commands, row.name))
        add_flag(*command, flag);
    if (row.usage.empty())
      continue;
    command->add_option("MODEL", models, "The file to read, or an archive for each method")
        ->type_name("")
        ->required();
    command->footer(message("Example:\n  graftc ", row.name, " ", row.example));
    examples += message("  graftc ", row.name, " ", row.example, "\n");
  }
  app.footer(message("Examples:\n", examples,
                     "\n'graftc COMMAND --help' lists a command's options.\n"
                     "The exit status is 0 when done, 1 when refused, and 2 for bad usage."));
}

/// The words, last first, as CLI11 reads them. Left alone, it would take any next word for a value
/// that was forgotten, even a flag, and "=FILE" for the value of `-o=FILE`.
std::vector<std::string> prepare_words(const CLI::App& app, std::vector<std::string> words) {
  if (!words.empty() && (words.front() == "help" || words.front() == "version"))
    words.front().insert(0, "--");
  std::ranges::reverse(words);
  bool value_follows = false;
  for (std::string& word : words) {
    const std::size_t equals = word.find('=');
    const CLI::Option* flag = app.get_option_no_throw(word.substr(0, equals));
    const bool has_value = equals == std::string::npos ? value_follows : equals + 1 < word.size();
    if (flag != nullptr && flag->get_expected_min() > 0 && !has_value)
      misuse("--", flag->get_single_name(), " needs a value");
    value_follows = flag == nullptr && !word.empty() && !word.starts_with("--");
    if (word.starts_with("-o="))
      word.replace(0, 2, "--output");
  }
  return words;
}

} // namespace

arguments::arguments(std::vector<std::string> words, std::string program)
    : program_(std::move(program)) {
  CLI::App app("graftc compiles what torch.export.save wrote.", "graftc");
  app.allow_windows_style_options(false); // There /folder/model.pt2 would be taken for a flag.
  declare_commands(app, models_);
  try {
    app.parse(prepare_words(app, std::move(words)));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    reply_ = text.str();
    return;
  } catch (const CLI::ParseError& cause) {
    const std::vector<std::string> extras = app.remaining(true);
    for (const std::string& word : extras) // An unknown name throws, with a suggestion.
      if (word.size() > 1 && word.starts_with('-'))
        find_row(flags, word.substr(0, word.find('=')), "option");
      else if (app.get_subcommands().empty())
        find_row(commands, word, "command");
    misuse(cause.what(), extras.empty() ? "" : "; give a flag before each of its values");
  }
  CLI::App* command = app.get_subcommands().front();
  command_ = command->get_name();
  for (const flag_row& flag : flags) {
    const std::string name(flag.name);
    for (const CLI::App* level : {&app, command})
      if (const CLI::Option* option = level->get_option_no_throw(name))
        for (const std::string& value : option->results())
          flags_[name].push_back(value);
    if (has(name) && !admits(flag.commands, command_))
      misuse(command_, " does not take ", name);
    if (all(name).size() > 1 && !flag.value.empty() && !flag.repeats())
      misuse(name, " is given twice");
  }
  order_archives();
  // A bad number is found now, and not after the model has been compiled.
  number("--tolerance");
  number("--reduce-for");
}

void arguments::order_archives() {
  if (models_.size() < 2)
    return;
  const auto stray = std::find_if(models_.rbegin(), models_.rend(), [](const std::string& path) {
    return ending_of(path) != ".pt2";
  });
  if (stray != models_.rend())
    misuse("only .pt2 archives are joined as methods, so this was not expected: ", *stray,
           "; give a flag before each of its values, as in ",
           ending_of(*stray).starts_with(".np") ? "--input " + *stray : "-o OUT");
  std::vector<std::string> methods;
  for (const std::string& path : models_) {
    if (std::ranges::count(methods, method_of(path)) > 0)
      misuse("two archives would be the method ", method_of(path), "; rename one");
    methods.push_back(method_of(path));
  }
  const bool has_forward = std::ranges::count(methods, "forward") > 0;
  const std::vector<std::string_view> known(methods.begin(), methods.end());
  const std::size_t chosen =
      find_name(text("--method", has_forward ? "forward" : methods.front()), known, "method");
  std::swap(models_.front(), models_[chosen]);
}

std::vector<std::string> arguments::all(std::string_view flag) const {
  const auto found = flags_.find(flag);
  return found == flags_.end() ? std::vector<std::string>{} : found->second;
}

std::string arguments::text(std::string_view flag, std::string_view otherwise) const {
  return has(flag) ? all(flag).at(0) : std::string(otherwise);
}

std::string arguments::required(std::string_view flag) const {
  if (!has(flag))
    misuse(command_, " needs ", flag, " ", find_row(flags, flag, "option").value);
  return text(flag);
}

std::string arguments::choice(std::string_view flag,
                              std::initializer_list<std::string_view> known) const {
  const std::vector<std::string> names(known.begin(), known.end());
  std::string chosen = text(flag, names.front());
  if (const std::string problem = CLI::IsMember(names)(chosen); !problem.empty())
    misuse(flag, " ", problem, ", the choices for this kind of file");
  return chosen;
}

std::map<std::string, std::string, std::less<>> arguments::by_name(std::string_view flag,
                                                                   std::string_view example) const {
  std::map<std::string, std::string, std::less<>> values;
  for (const std::string& pair : all(flag)) {
    const std::size_t equals = pair.rfind('=');
    if (equals == std::string::npos)
      throw usage_error(message(flag, " takes ", example, ", not '", pair, "'"));
    if (!values.emplace(pair.substr(0, equals), pair.substr(equals + 1)).second)
      throw usage_error(message(flag, " names ", pair.substr(0, equals), " twice"));
  }
  return values;
}

std::optional<double> arguments::number(std::string_view flag) const {
  return has(flag) ? std::optional(parse_number(flag, text(flag), 0.0)) : std::nullopt;
}

std::optional<int> arguments::count(std::string_view flag) const {
  return has(flag) ? std::optional(parse_number(flag, text(flag), 1)) : std::nullopt;
}

void arguments::check_suits(const std::string& path) const {
  for (const flag_row& flag : flags)
    if (has(flag.name) && !admits(flag.files, ending_of(path)))
      misuse(flag.name, " does not apply to ", path);
}

void arguments::allow_only(std::initializer_list<std::string_view> allowed,
                           std::string_view subject) const {
  for (const auto& [flag, values] : flags_)
    if (std::ranges::count(allowed, flag) == 0)
      misuse(flag, " does not apply to ", subject);
}

const graft::mapped_file& arguments::model_bytes(std::size_t position) const {
  return model_bytes_.try_emplace(position, path_of(models_.at(position))).first->second;
}

void arguments::release_models() const {
  for (const auto& [position, bytes] : model_bytes_)
    bytes.release();
}

std::filesystem::path path_of(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

std::string method_of(const std::string& archive) { return path_of(archive).stem().string(); }

std::string ending_of(const std::string& path) {
  return CLI::ignore_case(path_of(path).extension().string());
}

std::string help_pointer(std::string_view word) {
  for (const command_row& row : commands)
    if (row.name == word)
      return message("Usage: graftc ", word, " ", row.usage, "\nSee 'graftc ", word, " --help'.");
  return "See 'graftc --help'.";
}

std::size_t find_name(std::string_view name, std::span<const std::string_view> known,
                      std::string_view kind, std::string_view place) {
  const auto distance = [&](std::string_view other) { return edit_distance(name, other); };
  const auto best = std::ranges::min_element(known, {}, distance);
  const bool is_close = best != known.end() && distance(*best) <= 1 + name.size() / 4;
  if (!is_close || *best != name)
    misuse("there is no ", kind, " '", name, "'", place,
           is_close ? message("; did you mean ", *best, "?") : "");
  return static_cast<std::size_t>(best - known.begin());
}

std::string column(std::string text, std::size_t width) {
  text.resize(std::max(width, text.size() + 2), ' ');
  return text;
}

}
