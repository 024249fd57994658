// The profile `full` writes only what ONE's compiler reads.
#include "lowering.hpp"

namespace {

using namespace circle_checks;

tensor_module for_one(const char* type, const char* formula) {
  const tensor_module source = parse_lowered(message(
      "let n = 3..9\n%x = input : ", type, "\n%z = input : ", type, "\n", formula, "\noutput %y"));
  tensor_module lowered = lower(source, "full");
  check_same_results(source, lowered);
  return lowered;
}

} // namespace

TEST_CASE("what ONE cannot import is built from what it can") {
  const std::array<const char*, 3> cases[] = {
      {"bool[2,5]", "%y = reduce(%x) {kind=min, axes=[1], keep_dims=false}", "REDUCE_ALL"},
      {"int32[4]", "%y = bit_xor(%x, %z)", "BITWISE_XOR"},
      {"int64[4]", "%y = sign(%x)", "SIGN"},
      {"float32[2*n]", "%y = slice(%x) {axis=0, start=n, length=n, step=1}", "SLICE"},
      {"float32[n]", "%y, %i = top_k(%x) {axis=0, k=n, smallest=false}", "TOPK_V2"},
      {"float32[n]", "%y = pad(%x) {before=[n-1], after=[0], mode=reflect, fill=0}", "MIRROR_PAD"}};
  for (const auto& entry : cases) {
    INFO(std::string(entry[1]));
    const tensor_module lowered = for_one(entry[0], entry[1]);
    CHECK_NOTHROW(circle::backend<circle::full>::check(lowered));
    CHECK(message(' ', operators_of(lowered), ' ').find(message(' ', entry[2], ' ')) ==
          std::string::npos);
  }
  CHECK(operators_of(for_one("float32[2,2,2,2,2,3]",
                             "%y = slice(%x) {axis=5, start=1, length=2, step=1}")) ==
        "RESHAPE STRIDED_SLICE RESHAPE");
}

TEST_CASE("what ONE cannot express is refused by name") {
  CHECK_THROWS_WITH(
      circle::backend<circle::full>::check(for_one("float32[2]", "%y = cast(%x) {to=float64}")),
      doctest::Contains("full has no float64 tensors"));
  CHECK_THROWS_WITH(
      circle::backend<circle::full>::check(for_one("float32[2]", "%y = bitcast(%x) {to=int32}")),
      doctest::Contains("full cannot compute bitcast"));
}
