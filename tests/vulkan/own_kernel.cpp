// A consumer's own operator, with its own formula and shader compiler.
#include "checks.hpp"

namespace acme {

using namespace graft;

struct softsign_op {
  static constexpr op_signature signature{.name = "acme.softsign", .operands = 1, .pure = true};
  static tensor::tensor_type infer(const tensor::tensor_type& x) { return x; }
};

struct kernels {
  static void add_to(vulkan::kernel_table& table) {
    const auto formula = [](vulkan::element_code& code, node_id n, const vulkan::position& at) {
      return vulkan::fill_in("$0 / (1.0 + abs($0))", {code.operand(n, 0, at)});
    };
    vulkan::add_kernel<softsign_op>(table, {vulkan::fusion::elementwise, formula});
  }
};

struct counting_compiler {
  int* count = nullptr;

  std::vector<std::uint32_t> compile(const std::string& glsl) const {
    ++*count;
    return vulkan::glslang_compiler::compile(glsl);
  }
};

using backend =
    vulkan::backend<counting_compiler, vulkan::kernel_set<vulkan::standard_kernels, kernels>>;

} // namespace acme

TEST_CASE("a consumer's formula is fused like ours, and compiled by its compiler") {
  using namespace vulkan_checks;
  tensor_graph g;
  const expr x(g, g.input("x", {dtype::float32, {3}}));
  g.output("y", x.apply(acme::softsign_op{}).flip(0));

  int compiled = 0;
  file_bytes file;
  acme::backend{.compiler = {&compiled}}.emit(lowered(tensor_module(g)),
                                              [&](std::span<const std::byte> bytes) {
                                                file.insert(file.end(), bytes.begin(), bytes.end());
                                              });
  CHECK(compiled == 1);
  vulkan::model model(test_device(), file);
  check_agreement(run_on_device(model, {array::of<float>({3}, {1, -3, 0})}),
                  {array::of<float>({3}, {0, -0.75, 0.5})});
}
