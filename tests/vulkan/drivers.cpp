// What the runtime asks of drivers that are unlike the one at hand.
#include "network.hpp"

namespace driver_tests {

using namespace vulkan_checks;

/// Layers of which each needs the one before, on any number of rows.
file_bytes chain_file(int layers) {
  network net;
  expr x = net.input({size_expr::symbol("n", {1, 4096}), 8});
  for (int i = 0; i < layers; ++i)
    x = x.apply(softmax_op{1, false});
  return emitted(lowered(net.giving(x)));
}

array rows(std::int64_t count) { return array::full(dtype::float32, {count, 8}, 1); }

void check_chain(vulkan::model& model, std::int64_t count) {
  check_agreement(run_on_device(model, {rows(count)}), {rows(count) * 0.125});
}

struct fresh_driver {
  fresh_driver() { driver = {}; }
  fresh_driver(const fresh_driver&) = delete;
  fresh_driver& operator=(const fresh_driver&) = delete;
  ~fresh_driver() { driver = {}; }
};

TEST_CASE_FIXTURE(fresh_driver, "a growing input allocates no memory after its first run") {
  vulkan::model model(test_device(), chain_file(2));
  check_chain(model, 1);
  const int allocations = driver.allocations;
  for (std::int64_t count = 2; count <= 4096; count *= 2)
    check_chain(model, count);
  CHECK(driver.allocations == allocations);

  network net;
  vulkan::model unbounded(
      test_device(), emitted(lowered(net.giving(net.input({size_expr::symbol("n"), 8}) * 0.125))));
  for (std::int64_t count = 100; count <= 400; ++count)
    check_chain(unbounded, count);
  CHECK(driver.allocations <= allocations + 3);
  CHECK(take_complaints() == "");
}

TEST_CASE_FIXTURE(fresh_driver,
                  "outputs are read from cached memory, and a full heap is passed over") {
  constexpr VkMemoryPropertyFlags uncached =
      vulkan::detail::local_memory | vulkan::detail::coherent_memory;
  driver.memory_types = {uncached, vulkan::detail::coherent_memory, vulkan::detail::cached_memory};
  const vulkan::device phone(test_handles());
  if (phone.stages())
    return;
  vulkan::model model(phone, chain_file(1));
  check_chain(model, 3);
  CHECK(driver.allocated_types == std::vector<std::uint32_t>{0, 2});
  CHECK(driver.invalidations == 1);

  driver.failing_allocations = 1;
  const vulkan::device_buffer second_best(phone, 16);
  CHECK(driver.allocated_types.back() == 1);
  CHECK(take_complaints() == "");
}

TEST_CASE_FIXTURE(fresh_driver,
                  "a long run is cut into submissions, and its barriers name only compute") {
  vulkan::model model(test_device(), chain_file(600), {.timings = true});
  check_chain(model, 2);
  CHECK(model.statistics().submissions == 3);
  CHECK(driver.submissions == 3);
  CHECK(model.statistics().milliseconds.size() == 600);
  CHECK(driver.compute_barriers == 599);

  driver.next_submission = VK_ERROR_DEVICE_LOST;
  driver.submissions_before_that = 1;
  CHECK_THROWS_WITH(check_chain(model, 2), doctest::Contains("the device was lost"));
  check_chain(model, 3);
  CHECK(take_complaints() == "");

  // Few dispatches, but much work.
  gvk::program heavy = gvk::decode(chain_file(4)).contents;
  for (gvk::dispatch& dispatch : heavy.methods[0].dispatches)
    dispatch.work = 1 << 30;
  vulkan::model slow(test_device(), vulkan::detail::encode(heavy));
  check_chain(slow, 1);
  CHECK(slow.statistics().submissions >= 2);
}

TEST_CASE("a barrier for one stage does not count for another") {
  using namespace vulkan::detail;
  hazards seen;
  const std::array<memory_access, 1> write{{{{VK_NULL_HANDLE, 0, 16}, true}}};
  const std::array<memory_access, 1> read{{{write[0].range, false}}};
  CHECK(seen.wait_for(compute_stage, write) == 0);
  CHECK(seen.wait_for(compute_stage, read) == compute_stage);
  CHECK(seen.wait_for(compute_stage, read) == 0);
  CHECK(seen.wait_for(transfer_stage, read) == compute_stage);
  CHECK(seen.wait_for(transfer_stage, read) == 0);
}

TEST_CASE_FIXTURE(fresh_driver, "a damaged pipeline cache does not reach the driver") {
  file_bytes saved = vulkan::pipeline_cache(test_device()).bytes();
  const vulkan::pipeline_cache whole(test_device(), saved);
  CHECK(driver.cache_bytes == saved.size() - 8);
  const vulkan::pipeline_cache cut(test_device(), std::span(saved).first(saved.size() - 1));
  CHECK(driver.cache_bytes == 0);
  saved[saved.size() / 2] ^= std::byte{1};
  const vulkan::pipeline_cache changed(test_device(), saved);
  CHECK(driver.cache_bytes == 0);
}

TEST_CASE_FIXTURE(fresh_driver,
                  "shaders ask for NaN and infinity, if the device has float controls") {
  const auto disassembled = [] {
    std::string text;
    spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Disassemble(driver.last_shader, &text);
    return text;
  };
  const vulkan::model asking(test_device(), chain_file(1));
  CHECK(disassembled().find("SignedZeroInfNanPreserve 32") != std::string::npos);
  check_spirv({"", driver.last_shader, {}});
  vulkan::borrowed_device plain = test_handles();
  plain.float_controls = false;
  const vulkan::model silent(vulkan::device(plain), chain_file(1));
  CHECK(disassembled().find("SignedZeroInfNanPreserve") == std::string::npos);
}

struct bare_quotient {
  static constexpr op_signature signature{.name = "bare_quotient", .operands = 2, .pure = true};
  static tensor_type infer(const tensor_type& x, const tensor_type&) { return x; }

  static void add_to(vulkan::kernel_table& table) {
    const auto formula = [](vulkan::element_code& code, node_id n, const vulkan::position& at) {
      return vulkan::fill_in("$0 / $1", {code.operand(n, 0, at), code.operand(n, 1, at)});
    };
    vulkan::add_kernel<bare_quotient>(table, {vulkan::fusion::elementwise, formula});
  }
};

TEST_CASE_FIXTURE(fresh_driver, "with a GPU's division GLSL's quotient is off, and ours is exact") {
  driver.divides_like_a_gpu = true;
  for (const dtype element : {dtype::float32, dtype::float64}) {
    network net;
    const expr a = net.input({2000}, element), b = net.input({2000}, element);
    net.g.output("bare", a.apply(bare_quotient{}, b));
    net.g.output("root", (b * b).apply(unary::sqrt));
    using kernels = vulkan::kernel_set<vulkan::standard_kernels, bare_quotient>;
    vulkan::model model(test_device(),
                        emitted_by(vulkan::backend<vulkan::glslang_compiler, kernels>(),
                                   lowered(net.giving(a / b))));
    const array divisors = array::iota({2000}).to(element) + 1.0;
    const std::vector<array> got = run_on_device(model, {divisors * 7.0, divisors});
    const std::vector<double> sevens(2000, 7);
    CHECK(got[0].to_vector<double>() != sevens);
    CHECK(got[1].to_vector<double>() == divisors.to_vector<double>());
    CHECK(got[2].to_vector<double>() == sevens);
  }
  CHECK(take_complaints() == "");
}

} // namespace driver_tests
