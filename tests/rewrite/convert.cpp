#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace {

/// Makes every input 16 bits wide, and narrows the outputs again.
void widen(conversion<bits>& c, node_id n) {
  if (const auto* input = c.from.get_if<input_op<bits>>(n))
    c.map(n, c.to.input(input->name, 16));
  else if (const auto* output = c.from.get_if<output_op>(n))
    c.to.output(output->name, c.to.add(resize_op{8}, c.operands(n)));
  else
    c.copy(n);
}

} // namespace

TEST_CASE("convert changes types and signatures, and keeps origins and effects") {
  const graph<bits> g =
      read(R"(%q, %r = divide(%a, %b) at "f"; write(%q); write(%c); output o = %r)");
  const graph<bits> wide = convert(g, widen);
  CHECK(wide.type_of(wide.inputs()[0]) == 16);
  CHECK(show(wide) == R"(%0, %1 = divide(%a, %b) at "f"; write(%0); write(%c); )"
                      "%2 = resize(%1) {width=8}; output o = %2");
}

TEST_CASE("convert lists every operator that is still illegal") {
  const graph<bits> g = read(R"(%1 = neg(%a) at "f"; %2 = neg(%1) at "g"; output %2)");
  const auto is_legal = [](const graph<bits>& in, node_id n) { return !in.is<neg_op>(n); };
  CHECK(refusal([&] { convert(g, widen, is_legal); }) ==
        "these operators could not be converted:\n  neg at f\n  neg at g");
}

TEST_CASE("a value that the conversion forgot is named") {
  const graph<bits> g = read(R"(%1 = neg(%a) at "f"; output %1)");
  const auto forget = [](conversion<bits>& c, node_id n) {
    if (!c.from.is<neg_op>(n))
      c.copy(n);
  };
  CHECK(refusal([&] { convert(g, forget); }) ==
        "the conversion gave no value for result 0 of neg at f");
}
