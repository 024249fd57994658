#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace {

/// A graph, and matching at its first output.
struct subject {
  graph<bits> g;
  value a = g.inputs()[0];
  value b = g.inputs()[1];
  value c = g.inputs()[2];

  explicit subject(const std::string& body) : g(read(body)) {}
  auto operator()(auto wanted) const { return match_at(g, g.outputs()[0], wanted); }
};

} // namespace

TEST_CASE("a repeated capture binds one value") {
  CHECK(subject("%1 = sub(%a, %a); output %1")(sub(x, x)));
  CHECK(!subject("%1 = sub(%a, %b); output %1")(sub(x, x)));
  CHECK(subject("%1 = sub(%a, %b); output %1")(sub(any, any)));
}

TEST_CASE("a repeated operator capture asks for equal attributes") {
  const auto pair = [](int by) {
    return subject(message("%1 = shift(%a) {by=2}; %2 = shift(%b) {by=", by,
                           "}; %3 = sub(%1, %2); output %3"));
  };
  CHECK(pair(2)(sub(shift[inner](x), shift[inner](y))));
  CHECK(!pair(3)(sub(shift[inner](x), shift[inner](y))));
}

TEST_CASE("(x + y) * x matches (a + b) * b") {
  const subject s("%1 = add(%a, %b); %2 = mul(%1, %b); output %2");
  const auto m = s(mul(add(x, y), x));
  REQUIRE(m);
  CHECK((*m)[x] == s.b);
  CHECK((*m)[y] == s.a);
  CHECK(s(mul(x, add(x, y))));
  CHECK(!subject("%1 = sub(%a, %b); %2 = mul(%1, %b); output %2")(mul(sub(x, y), x)));
}

TEST_CASE("a guard that fails sends the search back to an earlier choice") {
  const subject s("%1 = add(%a, %b); %2 = neg(%1); output %2");
  constexpr auto is_second = guard<"x is b">([](auto m) { return m[x] == m.graph().inputs()[1]; });
  CHECK(s(where(neg(add(x, y)), is_second)).value()[y] == s.a);
  CHECK(!s(where(neg(add(x, y)), is_second, [](auto m) { return m.type(y) == 4; })));
}

TEST_CASE("an alternative is tried together with the rest of the pattern") {
  const subject s("%1 = neg(%a); %2 = sub(%1, %1); output %2");
  CHECK(s(sub(one_of(neg(x), x), x)).value()[x] == s.g.operand(s.g.outputs()[0], 0));
  CHECK(s(one_of(add[outer](x, y), sub[outer](x, y))).value()[outer].name() == "sub");
  CHECK(!s(one_of(add(x, y), mul(x, y))));
}

TEST_CASE("optional operands") {
  const subject without("%1 = fused(%a, %b); output %1");
  const subject with("%1 = shift(%c) {by=3}; %2 = fused(%a, %b, %1); output %2");
  CHECK(without(fused(x, y)));
  CHECK(without(fused(x, y, absent)));
  CHECK(!without(fused(x, y, z)));
  CHECK(!without(fused(x, y, any)));
  CHECK(!with(fused(x, y)));
  CHECK(!with(fused(x, y, absent)));
  CHECK(without(fused(x, y, maybe(z))).value()[z] == none);
  CHECK(without(fused(x, y, maybe(shift[inner](z)))).value()[inner] == nullptr);
  CHECK(with(fused(x, y, maybe(shift[inner](z)))).value()[inner]->by == 3);
  CHECK(!with(fused(x, y, maybe(neg(z)))));
}

TEST_CASE("many tries every split") {
  const subject s("%1 = neg(%c); %2 = sum(%a, %b, %1, %a); output %2");
  const auto m = s(sum(many(xs), neg(x), many(ys)));
  REQUIRE(m);
  CHECK((*m)[xs] == values{s.a, s.b});
  CHECK((*m)[ys] == values{s.a});
  CHECK(s(sum(x, many(xs), x)).value()[xs].size() == 2);
  CHECK(s(sum(many(xs), any, any, many(xs))));
  CHECK(!s(sum(x, y, z)));
  CHECK(!s(sum(any, any, any, any, any, many(xs))));
}

TEST_CASE("a capture inside many is the same for every operand") {
  const std::string products = "%1 = mul(%a, %b); %2 = mul(%b, %c); %3 = mul(%a, %c); ";
  const subject common(products + "%4 = sum(%1, %2, %2); output %4");
  CHECK(common(sum(many(xs, mul(x, any)))).value()[x] == common.b);
  CHECK(!subject(products + "%4 = sum(%1, %2, %3); output %4")(sum(many(xs, mul(x, any)))));
  CHECK(subject(products + "%4 = sum(%1, %2); %5 = add(%c, %b); %6 = sub(%4, %5); output %6")(
      sub(sum(many(xs, mul(x, any))), add(x, y))));
}

TEST_CASE("an operator stands for its first result, and result<N> for another") {
  const subject s("%q, %r = divide(%a, %b); %1 = sub(%q, %r); output %1");
  CHECK(s(sub(divide(x, y), result<1>(divide(x, y)))));
  CHECK(!s(sub(divide(x, y), divide(x, y))));
  CHECK(!s(sub(result<1>(divide(x, y)), any)));
  CHECK(!s(sub(only_use(divide(x, y)), any)));
}

TEST_CASE("any_op takes a trait, and commutes if its operator does") {
  const subject s("%1 = neg(%a); %2 = shift(%b) {by=1}; %3 = add(%2, %1); output %3");
  CHECK(s(any_op<arithmetic>[outer](neg(x), y)).value()[outer].is<add_op>());
  CHECK(s(add(any_op<arithmetic>(x), y)).value()[x] == s.a);
  CHECK(!s(add(any_op<arithmetic>(x), any_op<arithmetic>(y))));
  CHECK(s(add(any_op<>(x), any_op<>(y))));
}

TEST_CASE("constant gives the data, and as names a matched value") {
  const subject s("%1 = number() {is=7, width=8}; %2 = neg(%a); %3 = mul(%1, %2); output %3");
  const auto m = s(mul(as(z, neg(x)), constant(y)));
  REQUIRE(m);
  CHECK(m->data(y) == 7);
  CHECK(s.g.is<neg_op>((*m)[z]));
  CHECK(!s(mul(constant(x), constant(y))));
}

TEST_CASE("an output counts as a use") {
  CHECK(subject("%1 = neg(%a); %2 = neg(%1); output %2")(neg(only_use(x))));
  CHECK(!subject("%1 = neg(%a); %2 = neg(%1); output %2; output %1")(neg(only_use(x))));
}

TEST_CASE("a pattern prints as it was written") {
  CHECK(to_text(where(shift[outer](only_use(result<1>(divide(x, any)))), moves_nothing)) ==
        "where(shift[outer](only_use(result<1>(divide(x, any)))), \"it shifts by 0\")");
}
