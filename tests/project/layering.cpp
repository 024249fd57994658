// A folder includes only the folders below it, and only the libraries that it is said to need.
#include "files.hpp"

#include <doctest/doctest.h>

namespace {

struct layer {
  std::string_view folder;
  std::vector<std::string_view> stands_on;
  std::vector<std::string_view> adds_libraries;
};

const std::vector<layer> layers{
    {"support", {}, {}},
    {"ir", {"support"}, {"boost"}},
    {"match", {"ir"}, {}},
    {"rewrite", {"match"}, {}},
    {"pipeline", {"rewrite"}, {}},
    {"engine", {"pipeline"}, {}},
    {"calls", {"engine"}, {}},
    {"debugging", {"engine"}, {}},
    {"saturation", {"engine"}, {}},
    {"proofs", {"debugging"}, {}},
    {"termination", {"engine"}, {}},
    {"reduction", {"engine"}, {}},
    {"tensor", {"debugging"}, {}},
    {"passes", {"tensor"}, {}},
    {"pt2", {"passes"}, {"nlohmann"}},
    {"circle", {"passes"}, {"flatbuffers"}},
    {"vulkan/runtime", {"support"}, {"flatbuffers", "vulkan"}},
    {"vulkan", {"passes", "vulkan/runtime"}, {"glslang"}},
    {"compiled", {"pt2", "circle", "vulkan"}, {}},
};

bool lies_in(const std::string& header, std::string_view folder) {
  return header.starts_with(std::string(folder) + "/") || header == std::string(folder) + ".hpp";
}

/// The layer of a header under include/graft/, or null.
const layer* layer_of(const std::string& header) {
  for (const layer& candidate : layers)
    if (lies_in(header, candidate.folder))
      return &candidate;
  return nullptr;
}

bool may_include(const layer& from, const std::string& header) {
  if (header.starts_with("graft/")) {
    if (layer_of(header.substr(6)) == &from)
      return true;
  } else if (header.find_first_of("./") == std::string::npos) {
    return true; // The standard library.
  }
  for (std::string_view library : from.adds_libraries)
    if (lies_in(header, library))
      return true;
  for (std::string_view below : from.stands_on)
    if (may_include(*layer_of(std::string(below) + "/"), header))
      return true;
  return false;
}

/// System headers are for support/ itself, and are not handed on to the layers above it.
bool is_allowed(const std::string& file, const std::string& header) {
  const layer* from = layer_of(file);
  if (!from)
    return false;
  // The header of a whole layer declares what graft::compiled holds of it.
  if (header == "graft/compiled/" + file)
    return true;
  const bool is_system_header = header.starts_with("sys/") ||
                                (header.ends_with(".h") && header.find('/') == std::string::npos);
  return is_system_header ? from->folder == "support" : may_include(*from, header);
}

project::lines includes_of(const std::filesystem::path& file) {
  project::lines headers;
  for (const std::string& line : project::read_lines(file))
    if (line.starts_with("#include"))
      headers.push_back(project::between(line, "#include <", ">"));
  return headers;
}

} // namespace

TEST_CASE("the layering rule tells a wrong include from a right one") {
  CHECK(is_allowed("circle/emit.hpp", "graft/ir/graph.hpp"));
  CHECK(is_allowed("vulkan/emit.hpp", "graft/vulkan/runtime/format.hpp"));
  CHECK(is_allowed("support/mapped_file.hpp", "sys/mman.h"));
  CHECK_FALSE(is_allowed("ir/graph.hpp", "graft/tensor/type.hpp"));
  CHECK_FALSE(is_allowed("circle/emit.hpp", "graft/pt2/read.hpp"));
  CHECK_FALSE(is_allowed("vulkan/runtime/run.hpp", "graft/vulkan/emit.hpp"));
  CHECK_FALSE(is_allowed("vulkan/runtime/run.hpp", "boost/hana.hpp"));
  CHECK_FALSE(is_allowed("pt2/zip.hpp", "unistd.h"));
  CHECK_FALSE(is_allowed("stray.hpp", "vector"));
}

TEST_CASE("the C interface stands on C's own headers and on the runtime alone") {
  CHECK(includes_of("include/graft/vulkan/runtime.h") == project::lines{"stddef.h", "stdint.h"});
  const project::lines headers = includes_of("include/graft/compiled/vulkan_c.cpp");
  REQUIRE_FALSE(headers.empty());
  for (const std::string& header : headers) {
    INFO(header);
    CHECK((header == "graft/vulkan/runtime.h" || is_allowed("vulkan/runtime.hpp", header)));
  }
}

TEST_CASE("every header keeps to its layer") {
  const std::filesystem::path root = "include/graft";
  const auto headers = project::files_under(root, ".hpp");
  REQUIRE_FALSE(headers.empty());
  for (const auto& path : headers) {
    const std::string file = path.lexically_relative(root).generic_string();
    for (const std::string& line : project::read_lines(path)) {
      if (!line.starts_with("#include") || line.starts_with("#include \"a missing file"))
        continue;
      const std::string header = project::between(line, "#include <", ">");
      INFO(file, ": ", line);
      CHECK((!header.empty() && is_allowed(file, header)));
    }
  }
}

TEST_CASE("the examples, graftc among them, use only public names") {
  for (const char* extension : {".cpp", ".hpp"}) {
    const auto files = project::files_under("examples", extension);
    REQUIRE_FALSE(files.empty());
    for (const auto& path : files)
      for (const std::string& line : project::read_lines(path)) {
        INFO(path.generic_string(), ": ", line);
        CHECK((line.find("detail::") == std::string::npos &&
               line.find("::detail") == std::string::npos));
      }
  }
}
