// Loading and running: state, sizes, transfers, and what goes wrong.
#include "checks.hpp"

namespace {

using namespace vulkan_checks;
using doctest::Contains;

/// Adds up the entries of a table that it is asked for, from run to run.
const file_bytes& counter_file() {
  static const file_bytes file = emitted(lowered(parsed(R"(
    let n = 1..4
    function forward {
      %at = input : int64[n]
      %table = constant() {data=float32[3] [1,10,100]}
      %total = state() {name="total", initial=float32[] 0.5}
      %taken = take(%table, %at) {axis=0}
      %sum = reduce(%taken) {kind=sum, axes=[0], keep_dims=false}
      %y = add(%total, %sum)
      set_state(%y) {name="total"}
      output %y
    }
    function peek {
      %total = state() {name="total", initial=float32[] 0.5}
      output %total
    })")));
  return file;
}

double count_up(vulkan::model& model, const std::vector<std::int64_t>& at) {
  return run_on_device(model, {array::of({std::ssize(at)}, at)}).at(0).item<double>();
}

double peek(vulkan::model& model) { return run_on_device(model, {}, "peek").at(0).item<double>(); }

/// The counter's file, after `change` has been made to its tables.
file_bytes altered(void (*change)(gvk::program&)) {
  gvk::file file = gvk::decode(counter_file());
  change(file.contents);
  file_bytes bytes = vulkan::detail::encode(file.contents);
  bytes.insert(bytes.end(), file.stored.begin(), file.stored.end());
  return bytes;
}

void try_loading(std::span<const std::byte> bytes) {
  const vulkan::model loaded(test_device(), bytes);
}

} // namespace

TEST_CASE("state lasts from run to run, in place and through staging") {
  for (const bool stages : {false, true}) {
    const vulkan::device on(test_handles(), stages);
    vulkan::model model(on, counter_file());
    CHECK(count_up(model, {0, 2}) == 101.5);
    CHECK(count_up(model, {1, 1}) == 121.5);
    CHECK(peek(model) == 121.5);
    CHECK(model.statistics().recordings == 1);

    CHECK_THROWS_WITH(count_up(model, {1, -1}), Contains("an index is out of range (got -1)"));
    CHECK_THROWS_WITH(count_up(model, {1LL << 32}), Contains("(got 4294967296)"));
    CHECK(count_up(model, {0, 0, 0}) == 124.5);
    model.reset_state();
    CHECK(peek(model) == 0.5);
  }
  CHECK(take_complaints() == "");
}

TEST_CASE("a short run is one submission, and a new size makes no pipeline") {
  vulkan::model model(test_device(), counter_file());
  const calls before = driver;
  count_up(model, {0});
  count_up(model, {0, 1, 2});
  CHECK(driver.submissions == before.submissions + 2);
  CHECK(driver.pipelines == before.pipelines);
}

TEST_CASE("barriers stand only between dispatches that depend on each other") {
  const tensor_module m = parsed(R"(function forward {
    %x = input : float32[64]
    %a = sin(%x)
    %b = cos(%x)
    %c = add(%a, %b)
    output %a
    output %b
    output %c
  })");
  vulkan::model model(test_device(), emitted(lowered(m)), {.timings = true});
  run_on_device(model, random_inputs(m.function(), 1));
  CHECK(model.statistics().barriers == 1);
  CHECK(model.statistics().milliseconds.size() == 3);
  CHECK(take_complaints() == "");
}

TEST_CASE("the branch that is not taken cannot fail") {
  check_on_device(parsed(R"(
    function forward {
      %a = input : int32[]
      %zero = constant() {data=int32[] 0}
      %test = equal(%a, %zero)
      %y = cond(%test, %a) {on_true=@keep, on_false=@divide, results=[int32[]]}
      output %y
    }
    function keep {
      %a = input : int32[]
      output %a
    }
    function divide {
      %a = input : int32[]
      %y = floor_divide(%a, %a)
      output %y
    })"),
                  {{array::scalar(dtype::int32, 0)}, {array::scalar(dtype::int32, 7)}}, {{}});
}

TEST_CASE("dividing an integer by zero fails the run") {
  vulkan::model model(test_device(), emitted(lowered(parsed(R"(function forward {
    %a = input : int64[]
    %y = remainder(%a, %a)
    output %y
  })"))));
  CHECK_THROWS_WITH(run_on_device(model, {array::scalar(dtype::int64, 0)}),
                    Contains("divided by zero"));
}

TEST_CASE("a wrong input is named") {
  vulkan::model model(test_device(), counter_file());
  CHECK_THROWS_WITH(run_on_device(model, {}), "forward takes 1 inputs, but got 0");
  CHECK_THROWS_WITH(run_on_device(model, {array::of<float>({1}, {0})}),
                    Contains("input 0 (at) is float32"));
  CHECK_THROWS_WITH(run_on_device(model, {array::iota({1, 1})}), Contains("has 2 axes"));
  CHECK_THROWS_WITH(count_up(model, {0, 0, 0, 0, 0}), Contains("in the range 1..4"));
  CHECK_THROWS_WITH(run_on_device(model, {}, "other"), Contains("it has forward, peek"));
  const std::array<vulkan::host_input, 1> empty{{{{dtype::int64, {2}}, {}}}};
  CHECK_THROWS_WITH(model.run(empty), Contains("has 0 bytes, but its shape takes 16"));
}

TEST_CASE("a cut, damaged, foreign or newer file is refused") {
  const file_bytes& whole = counter_file();
  for (std::size_t length = 0; length < whole.size();
       length += length + 200 < whole.size() ? 97 : 1)
    CHECK_THROWS_AS(try_loading(std::span(whole).first(length)), error);
  const std::size_t tables =
      whole.size() - gvk::decode(whole).stored.size() - vulkan::detail::stored_alignment;
  for (std::size_t at = 0; at < tables; at += 23) {
    file_bytes damaged = whole;
    damaged[at] ^= std::byte{0x41};
    CHECK_THROWS_AS(try_loading(damaged), error);
  }
  CHECK_THROWS_WITH(try_loading(bytes_of("PK\3\4 an archive, not a program")),
                    Contains("not a .gvk file"));
  CHECK_THROWS_WITH(try_loading(altered([](gvk::program& p) { p.version = 5; })),
                    Contains("format version 5"));
  CHECK_THROWS_WITH(
      try_loading(altered([](gvk::program& p) { p.methods[0].dispatches[0].shader = 99; })),
      Contains("a dispatch has no shader"));
}

TEST_CASE("tables with a right checksum cannot make the host overrun or allocate without bound") {
  const auto check_refused = [](const char* cause, void (*change)(gvk::program&)) {
    const auto load_and_run = [&] {
      vulkan::model model(test_device(), altered(change));
      count_up(model, {0});
    };
    CHECK_THROWS_WITH(load_and_run(), Contains(cause));
  };
  check_refused("not alive when the host uses it", [](gvk::program& p) {
    gvk::buffer& output = p.methods[0].buffers[p.methods[0].outputs[0].buffer];
    output.first = output.last = 0;
  });
  check_refused("writes nothing", [](gvk::program& p) {
    std::ranges::fill(p.shaders[0].bindings, gvk::binding_kind::read);
  });
  check_refused("too many axes",
                [](gvk::program& p) { p.methods[0].outputs[0].shape.assign(65, 1); });
  check_refused("is negative",
                [](gvk::program& p) { p.methods[0].outputs[0].shape.assign(2, -1); });
  check_refused("is negative", [](gvk::program& p) { p.methods[0].dispatches[0].groups[1] = -1; });
  check_refused("the loops of one run",
                [](gvk::program& p) { p.methods[0].loops = {{0, 0, 1 << 22}, {1, 1, 1}}; });
  check_refused("bytes of activations", [](gvk::program& p) {
    std::vector<gvk::buffer>& all = p.methods[0].buffers;
    all.insert(all.end(), 2000, {gvk::buffer_role::scratch, 1 << 30});
  });
  CHECK(take_complaints() == "");
}

TEST_CASE("short sizes that multiply out to much memory are refused") {
  const std::string plain = "placeholder_placeholder[1..8]";
  const std::string power = "(a[1..8]+b[1..8]+c[1..8])**16";
  gvk::program program;
  program.methods.emplace_back().guards.assign(100, size_expr(0) < parse_size(plain));
  file_bytes bytes = vulkan::detail::encode(program);
  CHECK_NOTHROW(gvk::decode(bytes));
  std::ranges::copy(bytes_of(power), &bytes.at(text_of(bytes).find(plain)));
  CHECK_THROWS_WITH(gvk::decode(bytes), Contains("far more than they hold"));
}

TEST_CASE("a device that lacks something is refused") {
  CHECK_THROWS_WITH(try_loading(altered([](gvk::program& p) { p.features = {"rayQuery"}; })),
                    Contains("needs the feature rayQuery"));
  vulkan::borrowed_device plain = test_handles();
  plain.float64 = false;
  const file_bytes doubles =
      emitted(lowered(parsed("function forward {\n%x = input : float64[]\noutput %x\n}")));
  CHECK_THROWS_WITH(vulkan::model(vulkan::device(plain), doubles), Contains("shaderFloat64"));
  CHECK_THROWS_WITH(vulkan::device(vulkan::device_options{"no such card"}),
                    Contains("called 'no such card'; found 0: "));
}

TEST_CASE("the best device is chosen, unless one is named") {
  std::vector<vulkan::device_info> all(3, test_device().info());
  all[0].properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU;
  all[1].properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  all[2].properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  std::ranges::copy("Acme 2000", all[0].properties.deviceName);
  CHECK(vulkan::detail::choose_device(all, "") == 2);
  CHECK(vulkan::detail::choose_device(all, "1") == 1);
  CHECK(vulkan::detail::choose_device(all, "acme") == 0);
  all[2].properties.apiVersion = VK_API_VERSION_1_0;
  CHECK(vulkan::detail::choose_device(all, "") == 1);
}

TEST_CASE("no memory and a lost device are errors, and leave the model usable") {
  vulkan::model model(test_device(), counter_file());
  driver.failing_allocations = 100;
  CHECK_THROWS_WITH(count_up(model, {0}), Contains("the device is out of memory"));
  driver.failing_allocations = 0;
  driver.next_submission = VK_ERROR_DEVICE_LOST;
  CHECK_THROWS_WITH(count_up(model, {0}), Contains("the device was lost"));
  CHECK(count_up(model, {0}) == 1.5);
  CHECK(take_complaints() == "");
}

TEST_CASE("the sample file of version 1 runs on the caller's buffers") {
  const vulkan::device& on = test_device();
  const vulkan::pipeline_cache cache(on, vulkan::pipeline_cache(on).bytes());
  vulkan::model model(on, "tests/vulkan/sample.gvk", {cache.handle()});
  const vulkan::device_buffer x(on, 16), y(on, 24);
  std::ranges::copy(std::as_bytes(std::span<const float>(std::array{5.F, 2.F, -1.F, 3.F})),
                    x.mapped().begin());
  const std::array<vulkan::device_input, 1> inputs{{{{dtype::float32, {2, 2}}, x.range()}}};
  model.run(inputs, std::array{y.range()});
  CHECK(array(dtype::float32, {6}, {1}, 0, y.mapped(), nullptr).to_vector<float>() ==
        std::vector<float>{15, 22, 33, 10, 23, 30});

  CHECK_THROWS_WITH(model.run(inputs, std::array{x.range()}),
                    Contains("needs a range of 32 bytes"));
  CHECK_THROWS_WITH(run_on_device(model, {}), Contains("it takes device buffers"));
  CHECK(take_complaints() == "");
}

TEST_CASE("a host runner lends its buffers to such a file, and grows them") {
  vulkan::model model(test_device(), "tests/vulkan/sample.gvk");
  vulkan::host_runner runner(test_device(), model);
  const std::array numbers{5.F, 2.F, -1.F, 3.F};
  const auto run_on = [&](std::int64_t rows, std::size_t count) {
    model.reset_state();
    const vulkan::host_input x{{dtype::float32, {rows, 2}},
                               std::as_bytes(std::span(numbers).first(count))};
    const vulkan::host_output y = runner.run({&x, 1}).at(0);
    return array(dtype::float32, {3 * rows}, {1}, 0, y.bytes, nullptr).to_vector<float>();
  };
  CHECK(run_on(1, 2) == std::vector<float>{15, 22, 33});
  CHECK(run_on(2, 4) == std::vector<float>{15, 22, 33, 10, 23, 30});
  CHECK_THROWS_WITH(run_on(2, 2), Contains("has 8 bytes, but its shape takes 16"));
  CHECK(take_complaints() == "");
}

TEST_CASE("a thousand rounds of load, run and unload leave no object behind") {
  const file_bytes file =
      emitted(lowered(parsed("function forward {\n%x = input : int32[]\noutput %x\n}")));
  VkPhysicalDevice physical = test_handles().physical;
  const vulkan::borrowed_device handles =
      vulkan::detail::open_device(physical, test_device().info());
  for (int round = 0; round < 1000; ++round) {
    vulkan::model model(vulkan::device(handles, round % 2 == 0), file);
    REQUIRE(run_on_device(model, {array::scalar(dtype::int32, round)}).at(0).item<int>() == round);
  }
  // The validation layer names each object that outlives its device.
  vkDestroyDevice(handles.device, nullptr);
  CHECK(take_complaints() == "");
}
