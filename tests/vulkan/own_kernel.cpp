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

TEST_CASE("a pipeline that ends in mark-optimized gives the same file") {
  using namespace vulkan_checks;
  using shorter = vulkan::lowering::without<vulkan::split_kernels>::without<
      vulkan::fuse_kernels>::without<vulkan::choose_layouts>::without<vulkan::choose_tiles>;
  const tensor_module source = parsed(R"(
    %x = input : float32[1,4,6,6]
    %w = input : float32[8,4,3,3]
    %0 = conv(%x, %w) {stride=[1,1], pad_before=[0,0], pad_after=[0,0], dilation=[1,1], groups=1}
    %1 = tanh(%0)
    %y = max_pool(%1) {kernel=[2,2], stride=[2,2], pad_before=[0,0], pad_after=[0,0], dilation=[1,1]}
    output %y)");
  tensor_module m = source;
  run<pipeline<assume<functional>, shorter>>(m);
  CHECK(to_text(m).find("materialize") == std::string::npos);
  CHECK(emitted(m) == emitted(lowered(source)));
}

TEST_CASE("a kernel that leaves out a parameter of its GLSL is refused by name") {
  namespace detail = graft::vulkan::detail;
  const graft::vulkan::profile portable;
  detail::glsl::shader unfinished(portable);
  unfinished.include(detail::shaders::scan);
  CHECK_THROWS_WITH(unfinished.finish(64, 1),
                    doctest::Contains("does not define LENGTH, which is a parameter of scan"));
}
