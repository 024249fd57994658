// The passes for every backend, and `.graft` files, which hold their result.
#include "graftc.hpp"
#include "precompiled_passes.hpp"

namespace graftc {

using namespace graft::tensor;

void set_preserved(context& c, std::vector<std::string> names) {
  c.options.set(freeze::options{std::move(names)});
}

target text_target() {
  const auto lower = [](tensor_module m, const arguments&, context c) {
    graft::run<shared_pipeline>(m, c);
    return m;
  };
  const auto emit = [](const tensor_module& m, const arguments&, const graft::byte_sink& out) {
    graft::write_text(m, out);
  };
  return {".graft", {}, lower, emit, pass_table::of<shared_pipeline, optional_passes>};
}

}
