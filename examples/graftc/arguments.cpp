#include "arguments.hpp"

#include <graft/support/error.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

namespace graftc {
namespace {

using graft::message;

struct command_row {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  std::string_view example;

  bool takes_model() const { return usage.starts_with("MODEL"); }
};

struct flag_row {
  std::string_view name;
  /// What the help calls its value. With "..." after it, the flag may be given several times.
  std::string_view value;
  /// The commands that take it. Empty for all.
  std::string_view commands;
  std::string_view summary;
  /// The endings of the files for which it is. Empty for all.
  std::string_view files = {};

  bool repeats() const { return value.ends_with("..."); }
  std::string_view value_name() const { return value.substr(0, value.find("...")); }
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
     "Run a .pt2, .graft or .gvk, and write output_0.npy, ...",
     "resnet18.pt2 --input image.npy --output-dir results"},
    {"opt", "MODEL --passes A,B -o OUT", "Run the named passes, and write the text form",
     "resnet18.pt2 --passes remove-mutation,freeze,fold-batch-norm -o folded.graft"},
    {"inspect", "MODEL", "Show the signature, the operators, and what each backend refuses",
     "resnet18.pt2"},
    {"passes", "", "List every pass and rule", ""},
    {"devices", "", "List the Vulkan devices", ""},
});

constexpr auto flags = std::to_array<flag_row>({
    {"--output", "FILE", "compile opt", "Also -o. The file to write; its ending picks the format"},
    {"--passes", "A,B...", "opt", "The passes to run, in this order"},
    {"--skip", "PASS...", "compile opt inspect", "Leave a pass out"},
    {"--profile", "NAME", "compile", "onert or full for .circle, portable or native for .gvk",
     ".circle .gvk"},
    {"--precision", "NAME", "compile", "Store weights as fp32 or fp16", ".gvk"},
    {"--dump-shaders", "DIR", "compile", "Also write each shader's GLSL there", ".gvk"},
    {"--device", "NAME", "compile run", "A number or part of a name from 'graftc devices'", ".gvk"},
    {"--timings", "", "run", "List each dispatch with its time and its layer", ".gvk"},
    {"--pipeline-cache", "FILE", "run", "Keep the driver's compiled shaders there", ".gvk"},
    {"--shape", "INPUT=1x128...", "compile opt inspect", "Fix the dynamic sizes of an input"},
    {"--state-as-io", "", "compile opt inspect", "Make each written buffer an input and an output"},
    {"--channels-last-io", "", "compile opt inspect", "Take and return images as NHWC"},
    {"--method", "NAME", "compile opt run inspect", "Pick one of several methods"},
    {"--preserve", "NAME...", "compile opt inspect", "Keep a further method, or a weight as state"},
    {"--input", "FILE...", "compile opt run", "The next input, as a .npy file"},
    {"--verify", "", "compile opt", "Compare results before and after, and find a faulty rewrite"},
    {"--tolerance", "X", "compile opt", "What --verify allows; in steps for quantised results"},
    {"--explain", "RULE...", "compile opt", "Show where a rule nearly matched, and why not"},
    {"--trace", "", "compile opt", "Print what each pass changed"},
    {"--stats", "", "compile opt", "Count and time the passes and the rules"},
    {"--output-dir", "DIR", "run", "Where the results go; without it they are only shown"},
    {"--repeat", "N", "run", "Time N more runs, and print their median"},
    {"--dot", "", "inspect", "Print the graph for Graphviz instead"},
    {"--quiet", "", "compile opt run", "Also -q. Print no summary and no progress"},
    {"--help", "", "", "Also -h. Show this"},
    {"--version", "", "", "Show the version"},
});
// clang-format on

template <class... Parts> [[noreturn]] void misuse(const Parts&... parts) {
  throw usage_error(message(parts...));
}

template <class Table>
const auto& row_named(const Table& table, std::string_view name, std::string_view kind) {
  std::vector<std::string_view> known;
  for (const auto& row : table) {
    if (row.name == name)
      return row;
    known.push_back(row.name);
  }
  misuse("there is no ", kind, " '", name, "'", suggestion(name, known));
}

std::string_view long_name(std::string_view flag) {
  return flag == "-o" ? "--output" : flag == "-q" ? "--quiet" : flag == "-h" ? "--help" : flag;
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

template <class Number>
Number parsed(std::string_view flag, const std::string& text, Number least) {
  Number number{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem != std::errc{} || end != text.data() + text.size() || !(number >= least))
    misuse(flag, " takes a ", std::integral<Number> ? "whole " : "", "number from ", least,
           " on, not '", text, "'");
  return number;
}

std::string usage_of(const command_row& command) {
  return message(command.name, command.usage.empty() ? "" : " ", command.usage);
}

std::string help_line(const flag_row& flag) {
  const bool has_one_kind = !flag.files.empty() && flag.files.find(' ') == std::string_view::npos;
  return message("  ", column(message(flag.name, " ", flag.value_name()), 22), flag.summary,
                 has_one_kind ? message(" (", flag.files, " only)") : "",
                 flag.repeats() ? " (repeatable)\n" : "\n");
}

std::string example_line(const command_row& command) {
  return command.example.empty() ? ""
                                 : message("  graftc ", command.name, " ", command.example, "\n");
}

} // namespace

arguments::arguments(std::span<const std::string> words) {
  for (std::size_t i = 0; i < words.size();)
    if (words[i].size() > 1 && words[i].starts_with('-'))
      i += read_flag(words.subspan(i));
    else
      read_word(words[i++]);
  if (has("--help") || has("--version"))
    return;
  if (command_.empty())
    misuse("a command is missing");
  if (model_.empty() && row_named(commands, command_, "command").takes_model())
    misuse(command_, " needs a model");
  for (const auto& entry : flags_)
    if (!admits(row_named(flags, entry.first, "option").commands, command_))
      misuse(command_, " does not take ", entry.first);
  // A bad number is found now, and not after the model has been compiled.
  number("--tolerance");
}

void arguments::read_word(const std::string& word) {
  const std::string_view flag = std::exchange(last_flag_, {});
  if (command_.empty() && (word == "help" || word == "version"))
    flags_.try_emplace("--" + word);
  else if (command_.empty())
    command_ = row_named(commands, word, "command").name;
  else if (model_.empty() && row_named(commands, command_, "command").takes_model())
    model_ = word;
  else if (!flag.empty() && row_named(flags, flag, "option").repeats())
    misuse("'", word, "' is one argument too many; give ", flag, " before each of its values");
  else
    misuse("'", word, "' is one argument too many; the usage is graftc ",
           usage_of(row_named(commands, command_, "command")));
}

/// Returns how many words it took.
std::size_t arguments::read_flag(std::span<const std::string> rest) {
  const std::string_view word = rest.front();
  const std::size_t equals = word.find('=');
  const flag_row& flag = row_named(flags, long_name(word.substr(0, equals)), "option");
  const bool joined = equals != std::string_view::npos;
  last_flag_ = flag.name;
  std::vector<std::string>& given = flags_[std::string(flag.name)];
  if (flag.value.empty() && joined)
    misuse(flag.name, " takes no value");
  if (flag.value.empty())
    return 1;
  std::string_view value = joined ? word.substr(equals + 1) : std::string_view();
  // The next flag is not taken for a value that was forgotten.
  if (!joined && rest.size() > 1 && !long_name(rest[1]).starts_with("--"))
    value = rest[1];
  if (value.empty())
    misuse(flag.name, " needs a value");
  if (!given.empty() && !flag.repeats())
    misuse(flag.name, " is given twice");
  given.emplace_back(value);
  return joined ? 1 : 2;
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
    misuse(command_, " needs ", flag, " ", row_named(flags, flag, "option").value);
  return text(flag);
}

std::string arguments::choice(std::string_view flag,
                              std::initializer_list<std::string_view> known) const {
  std::string chosen = text(flag, *known.begin());
  std::string list;
  for (const std::string_view name : known) {
    if (name == chosen)
      return chosen;
    list += message(list.empty() ? "" : " or ", name);
  }
  misuse(flag, " is ", list, " for this kind of file, not '", chosen, "'");
}

std::vector<std::string> arguments::names(std::string_view flag) const {
  std::vector<std::string> found;
  for (const std::string& list : all(flag))
    for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
      end = std::min(list.find(',', start), list.size());
      found.push_back(list.substr(start, end - start));
    }
  return found;
}

std::optional<double> arguments::number(std::string_view flag) const {
  return has(flag) ? std::optional(parsed(flag, text(flag), 0.0)) : std::nullopt;
}

std::optional<int> arguments::count(std::string_view flag) const {
  return has(flag) ? std::optional(parsed(flag, text(flag), 1)) : std::nullopt;
}

void arguments::check_suits(const std::filesystem::path& path) const {
  for (const flag_row& flag : flags)
    if (has(flag.name) && !admits(flag.files, ending_of(path)))
      misuse(flag.name, " does not apply to ", path.string());
}

const graft::mapped_file& arguments::model_bytes() const {
  if (!model_bytes_)
    model_bytes_.emplace(model_);
  return *model_bytes_;
}

std::string ending_of(const std::filesystem::path& path) {
  std::string ending = path.extension().string();
  for (char& letter : ending)
    if (letter >= 'A' && letter <= 'Z')
      letter = static_cast<char>(letter - 'A' + 'a');
  return ending;
}

std::string help_text(std::string_view command) {
  if (command.empty()) {
    std::string list;
    std::string examples;
    for (const command_row& row : commands) {
      list += message("  ", column(std::string(row.name), 10), row.summary, "\n");
      examples += example_line(row);
    }
    return message("graftc compiles what torch.export.save wrote.\n\nCommands:\n", list,
                   "\nExamples:\n", examples,
                   "\n'graftc COMMAND --help' lists a command's options.\n"
                   "The exit status is 0 when done, 1 when refused, and 2 for bad usage.\n");
  }
  const command_row& row = row_named(commands, command, "command");
  std::string text = message("graftc ", usage_of(row), "\n", row.summary, "\n\nOptions:\n");
  for (const flag_row& flag : flags)
    if (admits(flag.commands, command))
      text += help_line(flag);
  return row.example.empty() ? text : text + "\nExample:\n" + example_line(row);
}

std::string help_pointer(std::string_view word) {
  const bool is_command = std::ranges::count(commands, word, &command_row::name) > 0;
  return message("See 'graftc ", is_command ? message(word, " ") : "", "--help'.");
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
  const auto nearer = [&](std::string_view a, std::string_view b) {
    return edit_distance(word, a) < edit_distance(word, b);
  };
  const auto best = std::min_element(known.begin(), known.end(), nearer);
  const bool close = best != known.end() && edit_distance(word, *best) <= 1 + word.size() / 4;
  return close ? message("; did you mean ", *best, "?") : "";
}

std::string column(std::string text, std::size_t width) {
  text.resize(std::max(width, text.size() + 2), ' ');
  return text;
}

}
