// The kinds of file that this build can write, and their passes.
#include "graftc.hpp"

#include <nlohmann/json.hpp>

namespace graftc {

const std::vector<target>& targets() {
  static const std::vector<target> all = [] {
    std::vector<target> found{text_target()};
#ifdef GRAFTC_WITH_CIRCLE
    std::ranges::copy(circle_targets(), std::back_inserter(found));
#endif
#ifdef GRAFTC_WITH_VULKAN
    std::ranges::copy(vulkan_targets(), std::back_inserter(found));
#endif
    return found;
  }();
  return all;
}

const target* target_for(const std::string& path) {
  for (const target& kind : targets())
    if (ending_of(path) == kind.extension)
      return &kind;
  return nullptr;
}

void refuse_missing_backend(const std::string& path) {
  const std::map<std::string, std::string_view> dependencies{
      {".circle", "FlatBuffers"},
      {".tflite", "FlatBuffers"},
      {".gvk", "FlatBuffers, Vulkan and glslang"}};
  const auto needed = dependencies.find(ending_of(path));
  if (needed != dependencies.end() && target_for(path) == nullptr)
    fail("this graftc was built without the backend for ", needed->first, " files, which needs ",
         needed->second);
}

#ifndef GRAFTC_WITH_VULKAN
void list_devices(const arguments&) { refuse_missing_backend("any.gvk"); }
#endif

void list_passes(const arguments& options) {
  json passes = json::array();
  std::string text;
  for (const graft::pass_description& pass : all_passes().passes()) {
    json rules = json::array();
    text += message(column(std::string(pass.name), 32), pass.summary, "\n");
    for (const graft::rule_description& rule : pass.rules) {
      rules.push_back({{"name", rule.name}, {"pattern", rule.pattern}});
      text += message("  ", column(std::string(rule.name), 32), rule.pattern, "\n");
    }
    passes.push_back({{"name", pass.name}, {"summary", pass.summary}, {"rules", rules}});
  }
  if (options.has("--json"))
    print_json({{"passes", passes}});
  else
    print(text);
}

pass_table all_passes() {
  pass_table table = interface_passes() + weight_passes();
  for (const target& kind : targets())
    table = std::move(table) + kind.passes();
  return table;
}

}
