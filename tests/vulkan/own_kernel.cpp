// A consumer's own operator, with its own formula and shader compiler.
#include "checks.hpp"

namespace acme {

using namespace graft;

struct softsign_op {
  static constexpr op_signature signature{.name = "acme.softsign", .operands = 1, .pure = true};
  static tensor::tensor_type infer(const tensor::tensor_type& x) { return x; }
};

/// x + amount
struct shift_op {
  static constexpr op_signature signature{.name = "acme.shift", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(shift_op, (double, amount));
  static tensor::tensor_type infer(const tensor::tensor_type& x) { return x; }
};

std::string shift_formula(vulkan::element_code& code, node_id n, const vulkan::position& at) {
  const std::string x = code.operand(n, 0, at);
  const std::string amount = code.number(n, code.op<shift_op>(n).amount);
  return code.narrowed(n, vulkan::fill_in("$0+$1", {x, amount}));
}

struct shift_kernels {
  static void add_to(vulkan::kernel_table& table) {
    vulkan::add_kernel<shift_op>(table, {vulkan::fusion::elementwise, shift_formula});
  }
};

struct kernels_without_formula {
  static void add_to(vulkan::kernel_table& table) { vulkan::add_kernel<shift_op>(table, {}); }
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

template <class Kernels>
using backend_with = vulkan::backend<vulkan::glslang_compiler,
                                     vulkan::kernel_set<vulkan::standard_kernels, Kernels>>;

} // namespace acme

TEST_CASE("a consumer's formula is fused like ours, and compiled by its compiler") {
  using namespace vulkan_checks;
  tensor_graph g;
  const expr x(g, g.input("x", {dtype::float32, {3}}));
  g.output("y", x.apply(acme::softsign_op{}).flip(0));

  int compiled = 0;
  const file_bytes file =
      emitted_by(acme::backend{.compiler = {&compiled}}, lowered(tensor_module(g)));
  CHECK(compiled == 1);
  vulkan::model model(test_device(), file);
  check_agreement(run_on_device(model, {array::of<float>({3}, {1, -3, 0})}),
                  {array::of<float>({3}, {0, -0.75, 0.5})});
}

TEST_CASE("a formula without spaces keeps its precedence, and a narrow result wraps") {
  using namespace vulkan_checks;
  tensor_graph g;
  const expr x(g, g.input("x", {dtype::float32, {2}}));
  g.output("product", x.apply(acme::shift_op{100}) * x);
  g.output("wrapped", x.cast(dtype::int8).apply(acme::shift_op{100}).cast(dtype::float32));
  const tensor_module m = lowered(tensor_module(g));
  vulkan::model model(test_device(), emitted_by(acme::backend_with<acme::shift_kernels>(), m));
  check_agreement(run_on_device(model, {array::of<float>({2}, {2, 30})}),
                  {array::of<float>({2}, {204, 3900}), array::of<float>({2}, {102, -126})});

  CHECK_THROWS_WITH(acme::backend_with<acme::kernels_without_formula>().check(m),
                    doctest::Contains("no Vulkan kernel for:\n  acme.shift"));
  for (const char* pattern : {"$1", "$x", "$0 + $"})
    CHECK_THROWS_AS(vulkan::fill_in(pattern, {"x"}), error);
}
