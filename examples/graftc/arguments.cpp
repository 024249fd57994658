#include "arguments.hpp"

#include <graft/support/error.hpp>

#include <algorithm>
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
  /// What the help calls its value. One that ends in "..." may be given several times.
  std::string_view value;
  /// The commands that take it.
  std::string_view commands;
  std::string_view summary;

  bool suits(std::string_view command) const {
    return commands.empty() ||
           (!command.empty() && commands.find(command) != std::string_view::npos);
  }
};

// clang-format off
constexpr auto commands = std::to_array<command_row>({
    {"compile", "MODEL -o OUT", "Compile to .circle, .tflite, .gvk (Vulkan) or .graft (text)",
     "resnet18.pt2 -o resnet18.circle"},
    {"run", "MODEL --input A.npy ...", "Run a .pt2, .graft or .gvk, and write output_0.npy, ...",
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
    {"--profile", "NAME", "compile", ".circle: onert or full. .gvk: portable or native"},
    {"--precision", "NAME", "compile", ".gvk: store weights as fp32 or fp16"},
    {"--dump-shaders", "DIR", "compile", ".gvk: also write each shader's GLSL there"},
    {"--device", "NAME", "compile run", ".gvk: a number or part of a name from 'graftc devices'"},
    {"--timings", "", "run", ".gvk: list each dispatch with its time and its layer"},
    {"--pipeline-cache", "FILE", "run", ".gvk: keep the driver's compiled shaders there"},
    {"--shape", "INPUT=1x128...", "compile opt inspect", "Fix the dynamic sizes of an input"},
    {"--state-as-io", "", "compile opt inspect", "Make each written buffer an input and an output"},
    {"--channels-last-io", "", "compile opt inspect", "Take and return images as NHWC"},
    {"--method", "NAME", "compile opt run inspect", "Pick one of several methods"},
    {"--preserve", "NAME...", "compile opt inspect", "Keep a further method, or a weight as state"},
    {"--input", "FILE...", "compile opt run", "The next input, as a .npy file"},
    {"--verify", "", "compile opt", "Compare results before and after, and find a faulty rewrite"},
    {"--tolerance", "X", "compile opt", "What --verify allows; in steps for quantised results"},
    {"--explain", "RULE...", "compile opt", "Show where a rule nearly matched, and why it did not"},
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
    if (!row_named(flags, entry.first, "option").suits(command_))
      misuse(command_, " does not take ", entry.first);
}

void arguments::read_word(const std::string& word) {
  if (command_.empty())
    command_ = row_named(commands, word, "command").name;
  else if (model_.empty() && row_named(commands, command_, "command").takes_model())
    model_ = word;
  else
    misuse("'", word, "' is one argument too many");
}

/// Returns how many words it took.
std::size_t arguments::read_flag(std::span<const std::string> rest) {
  const std::string_view word = rest.front();
  const std::size_t equals = word.find('=');
  const flag_row& flag = row_named(flags, long_name(word.substr(0, equals)), "option");
  const bool joined = equals != std::string_view::npos;
  if (flag.value.empty() ? joined : !joined && rest.size() == 1)
    misuse(flag.name, joined ? " takes no value" : " needs a value");
  std::vector<std::string>& given = flags_[std::string(flag.name)];
  if (flag.value.empty())
    return 1;
  if (!given.empty() && !flag.value.ends_with("..."))
    misuse(flag.name, " is given twice");
  given.emplace_back(joined ? word.substr(equals + 1) : rest[1]);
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
  std::string text =
      message("graftc ", row.name, " ", row.usage, "\n", row.summary, "\n\nOptions:\n");
  for (const flag_row& flag : flags)
    if (flag.suits(command))
      text += message("  ", column(message(flag.name, " ", flag.value), 24), flag.summary, "\n");
  return row.example.empty() ? text : text + "\nExample:\n" + example_line(row);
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
