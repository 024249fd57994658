#include <graft/circle.hpp>

#include <custom_operator/swiglu.hpp>
#include <doctest/doctest.h>
#include <graft/tensor.hpp>
#include <shipped_rules.hpp>

namespace acme {
using namespace graft::tensor;

TEST_CASE("the SwiGLU fusion is sound") {
  const rule_check<domain> check{
      .types = {{dtype::float32, {2, 3}}, {dtype::float32, {3}}, {dtype::float16, {3}}},
      .graphs = 50};
  shipped::check_rules_of("examples", {audit_rule<fuse_gate>(check)});
}

TEST_CASE("the custom operator comes through the lowering, and the results stay") {
  const tensor_module model = read_module("examples/custom_operator/feed_forward.graft");
  const tensor_module lowered = acme_compiler{}.lower(model);
  const std::vector<array> inputs{array::of({2, 3}, std::vector<float>{1, -2, 0.5, -1.5, 0.25, 3}),
                                  array::of({2}, std::vector<float>{2, -1})};
  CHECK(!difference(interpreter(lowered).run(inputs)[0], interpreter(model).run(inputs)[0]));
  CHECK(std::ranges::distance(matches(lowered.function(), swiglu(any, any))) == 1);
}

} // namespace acme
