// The reader of archives.
#include "graftc.hpp"

#include <graft/pt2.hpp>
#include <graft/pt2/program/method_summary.hpp>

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
  return graft::pt2::detail::archive(given.model_bytes()).methods().size() > 1;
}

description summarize_archive(const arguments& given) {
  namespace detail = graft::pt2::detail;
  return from_model(given, [&](const graft::mapped_file& bytes) {
    detail::archive file(bytes);
    const graft::pt2::options settings = reader_options(given);
    detail::size_names renamed(settings.size_names);
    const std::string& chosen = settings.method;
    description model{".pt2"};
    for (const std::string& name :
         chosen.empty() ? file.methods() : std::vector{detail::chosen_method(file, chosen)}) {
      const detail::method_summary found = detail::summarize(file, name, renamed);
      method_description method{.name = file.methods().size() == 1 ? "forward" : name,
                                .guards = found.guards};
      for (const auto& [input, type] : found.inputs)
        method.inputs.push_back(port_of(input, type));
      for (const auto& [output, type] : found.outputs)
        method.outputs.push_back(port_of(output, type));
      model.methods.push_back(std::move(method));
      for (const auto& [op, count] : found.operators)
        model.operators[op] += count;
    }
    renamed.refuse_unused();
    return model;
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
