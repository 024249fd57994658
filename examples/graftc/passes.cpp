// The passes for every backend, and `.graft` files, which hold their result.
#include "graftc.hpp"
#include <graft/passes.hpp>

namespace graftc {

using namespace graft::tensor;

target text_target() {
  const auto backend_for = [](const arguments&) -> backend {
    return {[](tensor_module m, context c) {
              graft::run<shared_pipeline>(m, c);
              return m;
            },
            [](const tensor_module& m, const graft::byte_sink& out) { graft::write_text(m, out); }};
  };
  return {".graft", backend_for, pass_table::of<shared_pipeline, optional_passes>};
}

}
