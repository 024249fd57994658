// Where Winograd's method is used, and that its operators and its kernels are convolutions.
#include "network.hpp"

namespace {

using namespace vulkan_checks;

context<domain> with_winograd() {
  context<domain> c;
  vulkan::backend<>{{.winograd_channels = 8}}.configure(c);
  return c;
}

conv_op padded_by(int_list before, int_list after) {
  return {{1, 1}, std::move(before), std::move(after), {1, 1}, 1};
}

bool uses_winograd(const dimensions& input, const dimensions& filter,
                   const conv_op& by = padded_by({1, 1}, {1, 1}),
                   const context<domain>& c = with_winograd()) {
  network net;
  const tensor_module m = net.giving(net.input(input).apply(by, net.weight(filter)));
  return families_of(drafted(m, c)) == "winograd_input conv winograd_output";
}

} // namespace

TEST_CASE("Winograd's method gives the convolution, with ragged tiles and a fused residual") {
  network net;
  const expr x = net.input({2, 8, 10, size_expr::symbol("width", {9, 20})});
  const expr block = (net.conv3x3(net.conv3x3(x).clamp(0, 6)) + x).apply(unary::tanh);
  const tensor_module m =
      net.giving(block.apply(padded_by({0, 3}, {2, 0}), net.weight({12, 8, 3, 3})));
  const std::string layer = "winograd_input conv winograd_output";
  CHECK(families_of(drafted(m, with_winograd())) == message(layer, ' ', layer, ' ', layer));

  const input_sets runs{random_inputs(m.function(), 9), random_inputs(m.function(), 16)};
  check_on_device(m, runs, {{}, native()}, with_winograd());
  const tensor_module reread = parsed(to_text(lowered(m, with_winograd())));
  check_agreement(interpreter(reread).run(runs[0]), interpreter(m).run(runs[0]));
}

TEST_CASE("Winograd's method is left out where it is wrong, slow, imprecise or too large") {
  const dimensions image{1, 8, 16, 16};
  const dimensions filter{8, 8, 3, 3};
  const conv_op same = padded_by({1, 1}, {1, 1});
  context<domain> halved = with_winograd();
  halved.options.set(vulkan::weight_precision::fp16);
  CHECK(uses_winograd(image, filter));
  CHECK_FALSE(uses_winograd(image, filter, same, {}));
  CHECK_FALSE(uses_winograd(image, filter, same, halved));
  CHECK_FALSE(uses_winograd(image, {8, 8, 3, 1}));
  CHECK_FALSE(uses_winograd(image, {4, 8, 3, 3}));
  CHECK_FALSE(uses_winograd({1, 8, 12, 12}, filter));
  CHECK_FALSE(uses_winograd({1, 8, 1500, 1500}, filter));
  CHECK_FALSE(uses_winograd({1, 8, 40, 40}, filter, {{1, 2}, {1, 1}, {1, 1}, {1, 1}, 1}));
  CHECK_FALSE(uses_winograd({1, 8, 40, 40}, filter, {{1, 1}, {1, 1}, {1, 1}, {2, 1}, 1}));
  CHECK_FALSE(uses_winograd({1, 16, 16, 16}, filter, {{1, 1}, {1, 1}, {1, 1}, {1, 1}, 2}));
}
