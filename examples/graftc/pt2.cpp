// The reader of archives.
#include "graftc.hpp"

#include <graft/pt2.hpp>
#include <graft/pt2/summary.hpp>

namespace graftc {
namespace {

graft::pt2::options reader_options(const arguments& given) {
  return {.method = given.models().size() == 1 ? given.text("--method") : "",
          .preserved = given.all("--preserve"),
          .check_checksums = given.has("--verify"),
          .pad_outputs = given.has("--pad-outputs"),
          .size_names = given.by_name("--size-name", "s77=batch")};
}

} // namespace

tensor_module read_archive(const arguments& given) {
  std::vector<graft::pt2::named_archive> archives;
  for (const std::string& path : given.models())
    archives.push_back({method_of(path), given.model_bytes(archives.size())});
  if (archives.size() > 1)
    return graft::pt2::read(archives, reader_options(given));
  return from_model(given, [&](const graft::mapped_file& bytes) {
    return graft::pt2::read(bytes, reader_options(given));
  });
}

bool has_several_methods(const arguments& given) {
  return graft::pt2::method_names(given.model_bytes()).size() > 1;
}

description summarize_archive(const arguments& given) {
  return from_model(given, [&](const graft::mapped_file& bytes) {
    return describe(".pt2", graft::pt2::summarize(bytes, reader_options(given)));
  });
}

std::vector<array> sample_inputs(const arguments& given) {
  return from_model(given, [&](const graft::mapped_file& bytes) {
    return graft::pt2::sample_inputs(bytes, reader_options(given));
  });
}

std::map<std::string, array> read_arrays(const std::filesystem::path& npz) {
  return graft::pt2::read_npz(npz);
}

void refuse_unknown_operators(const tensor_module& m) { graft::pt2::refuse_unknown_operators(m); }

}
