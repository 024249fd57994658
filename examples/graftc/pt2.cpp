// The reader of archives.
#include "graftc.hpp"

#include <graft/pt2.hpp>

namespace graftc {
namespace {

graft::pt2::options reader_options(const arguments& given) {
  return {.method = given.text("--method"),
          .preserved = given.all("--preserve"),
          .check_checksums = given.has("--verify")};
}

} // namespace

tensor_module read_archive(const arguments& given) {
  return from_model(given, [&](const graft::mapped_file& bytes) {
    return graft::pt2::read(bytes, reader_options(given));
  });
}

std::vector<array> sample_inputs(const arguments& given) {
  return from_model(given, [&](const graft::mapped_file& bytes) {
    return graft::pt2::sample_inputs(bytes, reader_options(given));
  });
}

void refuse_unknown_operators(const tensor_module& m) { graft::pt2::refuse_unknown_operators(m); }

}
