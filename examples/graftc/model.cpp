// What several commands do with a model and its options.
#include "graftc.hpp"

#include <graft/passes/methods.hpp>

namespace graftc {
namespace {

using namespace graft::tensor;

registry all_operators_known() {
  registry known = tensor_registry();
  for (const target& kind : targets())
    if (kind.operators != nullptr)
      known = std::move(known) + kind.operators();
  return known;
}

tensor_module read_text(const arguments& options) {
  if (options.has("--size-name"))
    throw usage_error("--size-name is for a .pt2; the sizes of a .graft are named in its text");
  tensor_module m = from_model(options, [](const graft::mapped_file& bytes) {
    return parse_module(bytes.text(), all_operators_known(), bytes.owner());
  });
  const std::string name = options.text("--method", "forward");
  const bool is_alias = !m.functions.contains(name) && m.functions.contains("forward") &&
                        alias_of(m.function()) == name;
  tensor_graph chosen = m.function(is_alias ? "forward" : name);
  if (name != "forward")
    chosen.attributes[alias_attribute] = name;
  m.functions.insert_or_assign("forward", std::move(chosen));
  return m;
}

} // namespace

bool is_text_file(const std::string& path) { return ending_of(path) == ".graft"; }

bool has_text_model(const arguments& options) {
  return is_text_file(options.model()) || options.model_bytes().text().starts_with("graft ");
}

tensor_module read_unchanged(const arguments& options) {
  refuse_missing_backend(options.model());
  if (const target* kind = target_for(options.model()); kind && !is_text_file(options.model()))
    fail(options.model(), " is compiled already, and ", options.command(), " does not read ",
         kind->extension, " files; give it a .pt2 or a .graft",
         options.command() == "run" && kind->load == nullptr
             ? ", or run this file from Python with graftc.load"
             : "");
  return has_text_model(options) ? read_text(options) : read_archive(options);
}

tensor_module read_model(const arguments& options) {
  tensor_module m = read_unchanged(options);
  fix_shapes(m, options);
  change_interface(m, options);
  return m;
}

void check_pass_names(std::span<const std::string> names) {
  if (names.empty())
    return;
  std::vector<std::string_view> known;
  for (const graft::pass_description& pass : all_passes().passes())
    known.push_back(pass.name);
  for (const std::string& name : names)
    find_name(name, known, "pass", " in the list of 'graftc passes'");
}

std::map<std::string, std::size_t> count_operators(const tensor_module& m) {
  std::map<std::string, std::size_t> counts;
  for (const auto& [name, g] : m.functions)
    for (const graft::node_id n : g.schedule())
      if (const auto* unknown = g.get_if<graft::opaque_op<domain>>(n))
        ++counts[unknown->name];
      else if (!g.is_input_or_output(n) && !g.is<state_op>(n) &&
               !g.op(n).has<graft::constant_like>())
        ++counts[std::string(g.op(n).name())];
  return counts;
}

std::size_t operator_total(const tensor_module& m) {
  std::size_t total = 0;
  for (const auto& [name, count] : count_operators(m))
    total += name == "vulkan.materialize" ? 0 : count; // It only marks where a kernel ends.
  return total;
}

void create_folder(const std::filesystem::path& folder) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem)
    fail("cannot create ", folder.string(), ": ", problem.message());
}

std::string decimal_text(double number, int decimals) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number,
                                     std::chars_format::fixed, decimals)
                           .ptr};
}

std::string operators_text(std::size_t count) {
  return message(count, count == 1 ? " operator" : " operators");
}

std::string size_text(std::uint64_t bytes) {
  constexpr std::array units{" bytes", " kB", " MB", " GB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1000 && unit + 1 < units.size(); ++unit)
    amount /= 1000;
  return decimal_text(amount, unit == 0 ? 0 : 1) + units[unit];
}

}
