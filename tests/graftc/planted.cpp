// Takes the place of graftc's passes.cpp, with a wrong rule among the passes, for --verify to find.
#include <graft/passes.hpp>
#include <graftc.hpp>

namespace graftc {

using namespace graft;
using namespace graft::captures;
using namespace graft::tensor;

inline constexpr rule drop_clamp{"drop-clamp", clamp(as(x, conv(many(xs)))), x};

struct planted : functional_rewrite<"planted", drop_clamp> {};
using faulty_pipeline = shared_pipeline::after<fold_batch_norm, planted>;

target text_target() {
  const auto backend_for = [](const arguments&) -> backend {
    return {[](tensor_module m, graftc::context c) {
              graft::run<faulty_pipeline>(m, c);
              return m;
            },
            [](const tensor_module& m, const graft::byte_sink& out) { graft::write_text(m, out); }};
  };
  return {".graft", backend_for, graftc::pass_table::of<faulty_pipeline>};
}

} // namespace graftc
