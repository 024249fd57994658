// Dispatches that differ only in sizes share a shader.
#include "network.hpp"

using namespace vulkan_checks;

TEST_CASE("layers of different sizes share one shader, and each gets its own sizes") {
  network net;
  const expr x = net.input({size_expr::symbol("n", {1, 20}), 16});
  const tensor_module m = net.giving(net.dense(net.dense(net.dense(x, 28), 24), 8));
  const vulkan::detail::draft_program draft = drafted(m);
  CHECK(families_of(draft) == "linear linear linear");
  CHECK(draft.sources.size() == 1);
  check_on_device(m, random_runs(m));
}

TEST_CASE("shaders stay apart when their sizes differ in more ways than can be pushed") {
  const auto shaders_for = [](std::int64_t terms) {
    network net;
    const expr x = net.input({1000});
    const auto sum_of_slices = [&](std::int64_t step) {
      expr sum = x.slice(0, 0, 8);
      for (std::int64_t i = 2; i <= terms; ++i)
        sum = sum + x.slice(0, 4 * step * i, 8);
      return sum;
    };
    net.g.output("near", sum_of_slices(1));
    const tensor_module m = net.giving(sum_of_slices(5));
    CHECK(families_of(drafted(m)) == "pointwise pointwise");
    check_on_device(m, {random_inputs(m.function(), 1)}, {{}});
    return drafted(m).sources.size();
  };
  CHECK(shaders_for(31) == 1);
  CHECK(shaders_for(32) == 2);
}

TEST_CASE("no name of the user's reaches a shader") {
  network net;
  net.g.set_origin({"secret_layer"});
  const tensor_module m = net.giving(net.dense(net.input({size_expr::symbol("secret"), 4}), 4));
  const vulkan::detail::draft_program draft = drafted(m);
  REQUIRE(draft.sources.size() == 1);
  CHECK(draft.sources[0].find("secret") == std::string::npos);
}
