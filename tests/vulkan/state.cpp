// Writes to part of a state happen in place, and a failed run takes them back.
#include "network.hpp"

namespace state_tests {

using namespace vulkan_checks;

/// A cache [layers, heads, positions, width], and the inputs of a step.
struct step {
  network net;
  expr cache, token, position, checked;

  explicit step(dtype element = dtype::float32) {
    const array first = array::iota({2, 3, 200, 5}).to(dtype::int8).to(element);
    cache = {net.g, net.g.add(state_op{"cache", first})};
    token = (net.input({3, 1, 5}) * 20).cast(element);
    position = net.input({1}, dtype::int64);
    checked = net.weight({4}).take(0, net.input({}, dtype::int64));
  }

  expr written(const expr& x, std::int64_t axis, const expr& source,
               std::optional<reduction> combine = {}) const {
    return x.apply(scatter_op{axis, combine}, position.along(axis, x.rank()).expand(source.shape()),
                   source);
  }

  /// It gives the sums of what `seen` holds, and can fail after the write.
  tensor_module setting(const expr& next, const expr& seen) {
    net.g.add(set_state_op{"cache"}, next.id());
    const expr sums = seen.cast(dtype::float32).reduce(reduction::sum, {seen.rank() - 1});
    return net.giving(sums + net.weight({4}).take(0, net.input({}, dtype::int64)) + checked);
  }
};

std::vector<array> inputs_at(const tensor_module& m, std::int64_t position,
                             std::int64_t late_index = 0) {
  std::vector<array> inputs = random_inputs(m.function(), position);
  inputs[1] = array::of<std::int64_t>({1}, {position});
  inputs[2] = array::scalar(dtype::int64, 1);
  inputs[3] = array::scalar(dtype::int64, late_index);
  return inputs;
}

void check_results(const tensor_module& m) {
  interpreter oracle(m);
  vulkan::model model(test_device(), emitted(lowered(m)));
  for (const std::int64_t position : {7, 0, 7, 148}) {
    check_agreement(run_on_device(model, inputs_at(m, position)),
                    oracle.run(inputs_at(m, position)));
    CHECK_THROWS_WITH(run_on_device(model, inputs_at(m, position + 1, 4)),
                      doctest::Contains("(got 4)"));
    CHECK_THROWS_WITH(run_on_device(model, inputs_at(m, 200)), doctest::Contains("(got 200)"));
  }
  CHECK(take_complaints() == "");
}

void check_steps(const tensor_module& m, bool is_in_place) {
  INFO(to_text(lowered(m)));
  const auto draft = drafted(m);
  CHECK((families_of(draft).find("commit_state") == std::string::npos) == is_in_place);
  for (const gvk::buffer& buffer : draft.program.methods[0].buffers)
    CHECK((!is_in_place || buffer.role != gvk::buffer_role::scratch ||
           buffer.bytes.fixed() <= 2 * 3 * 5 * 8));

  check_results(m);
}

TEST_CASE("a token is written into a cache of any dtype, and nothing else is copied") {
  for (const dtype element :
       {dtype::float32, dtype::bfloat16, dtype::int8, dtype::int64, dtype::boolean}) {
    step s(element);
    const expr next = s.written(s.cache, 2, s.token.expand({2, 3, 1, 5}).slice(3, 0, 5));
    const tensor_module m = s.setting(next, next);
    INFO(element);
    check_steps(m, true);
  }
}

TEST_CASE("a write through views of a cache is in place too") {
  SUBCASE("one layer after the other, of the first 150 positions") {
    step s;
    expr next = s.cache, source = s.token;
    for (const std::int64_t layer : {0, 1}) {
      const expr whole = next.slice(0, layer, 1);
      const expr filled = s.written(whole.slice(2, 0, 150).squeeze(0), 1, source, reduction::sum);
      const expr back = whole.apply(update_slice_op{2, 0, 1}, filled.unsqueeze(0));
      next = next.apply(update_slice_op{0, layer, 1}, back);
      source = filled.reduce(reduction::mean, {1}, true);
    }
    check_steps(s.setting(next, next), true);
  }
  SUBCASE("with its axes permuted and merged") {
    step s;
    const expr turned = s.cache.reshape({6, 200, 5}).transpose(0, 1);
    const expr filled = s.written(turned, 0, s.token.expand({2, 3, 1, 5}).reshape({1, 6, 5}) + 1);
    check_steps(s.setting(filled.transpose(0, 1).reshape(s.cache.shape()), filled), true);
  }
  SUBCASE("at a fixed place, and then at one that is data") {
    step s;
    const expr both = s.token.expand({2, 3, 1, 5});
    const expr next =
        s.written(s.cache.apply(update_slice_op{2, 7, 1}, both), 2, both * 2, reduction::sum);
    check_steps(s.setting(next, next), true);
  }
}

TEST_CASE("attention in float32 reads a cache of halves where it lies") {
  network net;
  const expr cache = net.input({2, 100, 8}, dtype::bfloat16).cast(dtype::float32);
  const tensor_module m =
      net.giving(net.input({2, 1, 8}).apply(attention_op{0.3, false}, cache, cache));
  CHECK(families_of(drafted(m)) == "attention");
  check_on_device(m, {random_inputs(m.function(), 1)});
}

TEST_CASE("a cache whose old elements are still needed is copied") {
  SUBCASE("by a later kernel") {
    step s;
    const expr next = s.written(s.cache, 2, s.token.expand({2, 3, 1, 5}));
    check_steps(s.setting(next, next - s.cache), false);
  }
  SUBCASE("by the write itself") {
    step s;
    const expr shifted = s.cache.apply(update_slice_op{2, 0, 1}, s.cache.slice(2, 1, 199));
    const expr next = s.written(shifted, 2, s.token.expand({2, 3, 1, 5}));
    check_steps(s.setting(next, next), false);
  }
}

TEST_CASE("a write to another box than the one that is put back is not taken for it") {
  step s;
  const expr filled = s.written(s.cache.at(0, 0), 1, s.token);
  const expr next = s.cache.apply(update_slice_op{0, 1, 1}, filled.unsqueeze(0));
  check_results(s.setting(next, next));
}

TEST_CASE("the sample file of version 3 runs, and rolls back") {
  vulkan::model model(test_device(), "tests/vulkan/sample_3.gvk");
  CHECK(model.program().version == 3);
  const auto add_at = [&](const std::vector<std::int64_t>& at) {
    return run_on_device(model, {array::of({2}, at)})[0].to_vector<float>();
  };
  CHECK(add_at({1, 2}) == std::vector<float>{0, 1, 11, 11});
  CHECK_THROWS_WITH(add_at({0, 4}), doctest::Contains("(got 4)"));
  CHECK(add_at({3, 3}) == std::vector<float>{0, 1, 11, 22});
}

TEST_CASE("the sample file of version 4 runs a conditional loop within a counted one") {
  vulkan::model model(test_device(), "tests/vulkan/sample_4.gvk");
  CHECK(model.program().version == 4);
  const std::vector<std::int32_t> rows{1, 3, 7, 25, 49, 50, 99, 100, 101, 500};
  CHECK(run_on_device(model, {array::of({10}, rows)})[0].to_vector<std::int32_t>() ==
        std::vector<std::int32_t>{128, 192, 112, 100, 196, 100, 198, 100, 101, 500});
}

} // namespace state_tests
