// Rules with several roots.
#include "testing.hpp"

namespace midend {

TEST_CASE("two roots are replaced at once, in whichever order they stand") {
  CHECK(rewritten<fuse_divrem>("%r = srem(%a, %b); %o = srem(%a, %c); %q = sdiv(%a, %b);"
                               "%s = add(%r, %q); output %s; output %o") ==
        "=> add(divrem(a, b).1, divrem(a, b).0), srem(a, c)");
}

TEST_CASE("roots are found again when a user changes") {
  CHECK(rewritten<fuse_divrem, add_zero>("%q = sdiv(%a, %b); %z = add(%a, #0); %r = srem(%z, %b);"
                                         "output %q; output %r") ==
        "=> divrem(a, b).0, divrem(a, b).1");
}

inline constexpr rule rem_by_div{"rem-by-div", together(as(z, sdiv(x, y)), srem(x, y)),
                                 together(z, sub(x, mul(z, y)))};
inline constexpr rule by_one_constant{
    "by-one-constant", together(sdiv(x, constant(c)), srem(x, constant(c))), divrem(x, c)};

TEST_CASE("a root may stay, and roots may share a constant by its value") {
  CHECK(rewritten<rem_by_div>("%r = srem(%a, %b); %q = sdiv(%a, %b); output %r; output %q") ==
        "=> sub(a, mul(sdiv(a, b), b)), sdiv(a, b)");
  CHECK(rewritten<by_one_constant>("%q = sdiv(%a, #7); %r = srem(%a, #7); output %q; output %r") ==
        "=> divrem(a, 7).0, divrem(a, 7).1");
}

/// Two products with one factor, as a vector unit would make them.
struct products_op {
  static constexpr op_signature signature{
      .name = "products", .operands = 1, .variadic = true, .pure = true};
  widths infer(width t, variadic<width> others) const { return widths(others.size(), t); }
  words evaluate(word factor, variadic<word> others) const {
    words all;
    for (const word other : others)
      all.push_back(mul_op{}.evaluate(factor, other));
    return all;
  }
};

inline constexpr op<products_op> products;
inline constexpr rule pair_products{"pair-products", together(mul(x, y), mul(x, z)),
                                    products(x, y, z)};
inline constexpr rule merge_products{"merge-products", every_user(x, mul(x, ys)),
                                     [](auto m) { return m.make(products_op{}, x, ys); }};

inline constexpr rule never_fuses{"never-fuses", together(sdiv(x, y), srem(x, y)), decline};

TEST_CASE("a replacement that would close a cycle is left out, and explained") {
  const std::string chained = "%p = mul(%a, %b); %n = xor(%p, %c); %q = mul(%a, %n); output %q";
  CHECK(rewritten<pair_products>(chained) == "=> mul(a, xor(mul(a, b), c))");
  CHECK(rewritten<merge_products>(chained) == "=> mul(a, xor(mul(a, b), c))");
  holds(explained<pair_products>(chained), "depends on one of the roots, which would make a cycle");
  CHECK(explained<never_fuses>("%q = sdiv(%a, %b); %r = srem(%a, %b); output %q; output %r")
            .find("no other") == std::string::npos);
  holds(explained<fuse_divrem>("%q = sdiv(%a, %b); output %q"), "no other node matches with it");
}

TEST_CASE("every user that matches is replaced at once") {
  CHECK(rewritten<merge_products>("%p = mul(%a, %b); %s = sub(%a, %b); %q = mul(%c, %a);"
                                  "%r = mul(%a, #3); output %p; output %s; output %q; output %r") ==
        "=> products(a, b, c, 3).0, sub(a, b), products(a, b, c, 3).1, products(a, b, c, 3).2");
}

inline constexpr auto are_all_users = guard<"nothing else uses it">(
    [](auto m) { return m.graph().use_count(m[x]) == m.roots().size(); });
inline constexpr rule merge_all_products{"merge-all-products",
                                         where(every_user(x, mul(x, ys)), are_all_users),
                                         [](auto m) { return m.make(products_op{}, x, ys); }};

TEST_CASE("a group is tried again when a user comes or goes") {
  CHECK(rewritten<merge_all_products, self_cancels>(
            "%p = mul(%a, %b); %q = mul(%a, %c); %s = sub(%a, %a); output %p; output %q; output "
            "%s") == "=> products(a, b, c).0, products(a, b, c).1, 0");
  CHECK(rewritten<merge_products, add_zero>(
            "%p = mul(%a, %b); %z = add(%a, #0); %q = mul(%z, %c); output %p; output %q") ==
        "=> products(a, b, c).0, products(a, b, c).1");
}

inline std::size_t partners_tried = 0;
inline constexpr auto counts_tries = guard<"it counts">([](auto) { return ++partners_tried > 0; });
inline constexpr rule counted_divrem{
    "counted-divrem", together(where(sdiv(x, y), counts_tries), where(srem(x, y), counts_tries)),
    divrem(x, y)};
inline constexpr rule counted_products{"counted-products",
                                       every_user(x, where(mul(x, ys), counts_tries)), decline};

TEST_CASE("several roots take linear work around a much-used value") {
  constexpr std::size_t users = 2000;
  function g;
  const value a = g.input("a", width::i32);
  const value b = g.input("b", width::i32);
  const value zero = g.add(int_op{width::i32, 0});
  for (std::size_t i = 0; i < users; ++i) {
    const value own = g.input("", width::i32);
    for (const value v : {g.add(sdiv_op{}, a, own), g.add(srem_op{}, a, own),
                          g.add(sdiv_op{}, a, b), g.add(mul_op{}, g.add(add_op{}, a, zero), own)})
      g.output("", v);
  }
  rewrite<counted_divrem, counted_products, add_zero>(g);
  CHECK(std::ranges::count_if(g.schedule(), [&](node_id n) { return g.is<divrem_op>(n); }) ==
        users);
  CHECK(partners_tried < 40 * users);
}

inline constexpr rule swapped_divrem{"swapped-divrem", together(srem(x, y), sdiv(x, y)),
                                     divrem(x, y)};

TEST_CASE("a wrong rule with several roots is found by the checker and by bisecting") {
  CHECK(check_rule<swapped_divrem>(rule_check<integers>{.types = {width::i8}, .graphs = 20}) != "");
  CHECK(check_rule<merge_products>(rule_check<integers>{.types = {width::i8}, .graphs = 50}) == "");
  const program p = read("%q = sdiv(%a, #7); %k = int() {type=i32, bits=9}; %r = srem(%b, %k);"
                         "%s = sdiv(%b, %k); output %q; output %r; output %s");
  std::string trace;
  const auto transform = [&](program& q, context<integers>& settings) {
    tracer<integers> tracing([&](std::string_view text) { trace += text; });
    settings.observers.push_back(&tracing);
    run<pass_of<swapped_divrem>>(q, settings);
  };
  const auto fault = bisect(p, transform, [&](const program& q) { return difference(p, q); });
  REQUIRE(fault);
  holds(fault->change, "- %6 = srem(%1, %5)");
  holds(fault->change, "%6, %7 are now %11, %11.1");
  holds(trace, "== test: swapped-divrem");
}

template <const auto&... Rules> int fired_on_programs() {
  return count_on_programs(60, [](program& p) {
    run<dce>(p);
    return run<pass_of<Rules...>>(p);
  });
}

TEST_CASE("rules with several roots keep what seeded programs do") {
  CHECK(fired_on_programs<pair_products>() > 10);
  CHECK(fired_on_programs<merge_products>() > 10);
  CHECK(fired_on_programs<rem_by_div, merge_products, forward_store, add_zero>() > 10);
}

} // namespace midend
