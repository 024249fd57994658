#include "literals.hpp"

#include <graft/tensor/reference_results.hpp>

namespace reference_results_tests {

using namespace graft::tensor;
using graft::message;

/// `body` computes %y from %x, and may use the scalar %c.
tensor_module module_with(std::string_view body, double c = 0) {
  return parse_module(message("%x = input : float32[2]\n%c = constant() {data=float32[] ", c, "}\n",
                              body, "\noutput %y\n"));
}

std::vector<array> inputs() { return {test::literal("float32[2] [1,-2]")}; }

void check_verdict(const reference_results& judge, const tensor_module& m, std::string_view part) {
  const std::string said = judge(m).value_or("");
  CHECK_MESSAGE(said.find(part) != std::string::npos, "wanted '", part, "' in '", said, "'");
}

TEST_CASE("reference results allow rounding, and name what else differs") {
  const char* sum = "%y = add(%x, %c)";
  const reference_results judge(module_with(sum), inputs());
  CHECK_FALSE(judge(module_with(sum, 1e-5)));
  check_verdict(judge, module_with(sum, 0.5), "in output 0, element [0] is 1.5, not 1");
  check_verdict(judge, module_with("%y = neg(%x)\noutput %x"), "there are 2 outputs, not 1");
  check_verdict(judge, module_with("%y = input : float32[2]"), "takes 2 inputs");
  CHECK_FALSE(reference_results(module_with(sum), inputs(), 0.5)(module_with(sum, 0.5)));
  test::check_refused([&] { reference_results(module_with(sum), {}); }, "but got 0");
}

TEST_CASE("reference results include the buffers that are written") {
  const char* write = "%y = neg(%x)\n%s = add(%x, %c)\nset_state(%s) {name=\"total\"}";
  const reference_results judge(module_with(write), inputs());
  CHECK_FALSE(judge(module_with(write)));
  check_verdict(judge, module_with(write, 1), "in the buffer total");
  check_verdict(judge, module_with("%y = neg(%x)"), "total is no longer written");
}

TEST_CASE("a quantized result may be off by a few steps") {
  const char* quantized = "%step = constant() {data=float32[] 0.25}\n"
                          "%zero = constant() {data=int32[] 0}\n"
                          "%sum = add(%x, %c)\n"
                          "%q = quantize(%sum, %step, %zero) {to=int8, low=-128, high=127}\n"
                          "%y = dequantize(%q, %step, %zero) {to=float32}";
  const reference_results judge(module_with(quantized), inputs());
  CHECK_FALSE(judge(module_with(quantized, 0.5)));
  check_verdict(judge, module_with(quantized, 0.75), "is 7, not 4, counted in steps");
  check_verdict({module_with(quantized), inputs(), 0}, module_with(quantized, 0.25), "in steps");
}

inline constexpr graft::rule drop_abs{"drop-abs", graft::tensor::abs(graft::captures::x),
                                      graft::captures::x};

TEST_CASE("bisect takes reference results as its judge") {
  const tensor_module original = module_with("%a = abs(%x)\n%y = neg(%a)");
  const auto transform = [](tensor_module& m, graft::context<domain>& c) {
    graft::run<graft::rewrite_pass<"faulty", drop_abs>>(m, c);
  };
  const auto fault = graft::bisect(original, transform, reference_results(original, inputs()));
  REQUIRE(fault);
  CHECK(fault->rule == "drop-abs");
}

} // namespace reference_results_tests
