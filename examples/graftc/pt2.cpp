// The reader of archives.
#include "graftc.hpp"

namespace graftc {

tensor_module read_archive(const arguments& given) {
  fail(given.model(), ": this graftc reads only .graft files");
}

void refuse_unknown_operators(const tensor_module& m) { graft::refuse_opaque(m); }

}
