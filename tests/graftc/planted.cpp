// Takes the place of graftc's passes.cpp, with a wrong rule among the passes, for --verify to find.
#include <graftc.hpp>
#include <precompiled_passes.hpp>

namespace graftc {

using namespace graft;
using namespace graft::captures;
using namespace graft::tensor;

inline constexpr rule drop_clamp{"drop-clamp", clamp(as(x, conv(many(xs)))), x};

struct planted : functional_rewrite<"planted", drop_clamp> {};
using faulty_pipeline = shared_pipeline::after<fold_batch_norm, planted>;

void set_preserved(graftc::context& c, std::vector<std::string> names) {
  c.options.set(freeze::options{std::move(names)});
}

target text_target() {
  const auto lower = [](tensor_module m, const arguments&, graftc::context c) {
    graft::run<faulty_pipeline>(m, c);
    return m;
  };
  const auto emit = [](const tensor_module& m, const arguments&, const byte_sink& out) {
    write_text(m, out);
  };
  return {".graft", {}, lower, emit, graftc::pass_table::of<faulty_pipeline>};
}

} // namespace graftc
