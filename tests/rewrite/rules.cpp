#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace rule_tests {

inline constexpr rule flatten{"flatten", sum(many(xs), only_use(sum(many(z))), many(ys)),
                              sum(many(xs), many(z), many(ys))};

inline constexpr rule restate{"restate", sub(neg(x), y), sub(neg(x), y)};
inline constexpr rule keep{"keep", neg(x), [](auto m) { return m.root(); }};
inline constexpr rule narrow{"narrow", neg(x), [](auto m) { return m.make(resize_op{4}, x); }};

inline constexpr rule double_by_shift{"double-by-shift", mul(x, y), [](auto m) -> replacement {
                                        const value shifted = m.make(shift_op{1}, x);
                                        if (const auto* factor =
                                                m.graph().template get_if<number_op>(m[y]);
                                            !factor || factor->is != 2)
                                          return decline;
                                        return shifted;
                                      }};

inline constexpr rule divide_by_itself{"divide-by-itself", divide(x, x), [](auto m) {
                                         return values{m.make(number_op{1, m.type(x)}),
                                                       m.make(number_op{0, m.type(x)})};
                                       }};

inline constexpr rule strip_divisor{"strip-divisor", divide(x, neg(neg(y))), divide(x, y)};
inline constexpr rule write_twice{"write-twice", written(add(x, y)), [](auto m) {
                                    m.make(written(x));
                                    return m.make(written(y));
                                  }};
inline constexpr rule hush{"hush", written(neg(any)), erased};

inline replacement first_operand(graph<bits>& g, node_id root) { return g.operand(root, 0); }
inline constexpr rule by_function{"by-function", sub(any, any), first_operand};

inline constexpr rule neg_to_shift{"neg-to-shift", neg(x),
                                   [](auto m) { return m.make(shift_op{1}, x); }};
inline constexpr rule neg_to_operand{"neg-to-operand", one_of(neg(x), resize(x)), x};

struct stride {
  int by = 1;
};
inline constexpr rule by_option{"by-option", neg(x), [](auto m) {
                                  return m.make(shift_op{m.template options<stride>().by}, x);
                                }};

inline constexpr rule absorb{"absorb", neg(shift[inner](x)),
                             [](auto m) { return m.make(shift_op{9}, m.make(sub(x, x))); }};

TEST_CASE("rules apply until none matches") {
  CHECK(rewritten<cancel_negations, merge_shifts, drop_shift>(
            "%1 = shift(%a) {by=1}; %2 = neg(%1); %3 = shift(%2) {by=0}; %4 = neg(%3);"
            "%5 = shift(%4) {by=2}; output %5") == "%0 = shift(%a) {by=3}; output %0");
  CHECK(rewritten<flatten>("%1 = sum(%a, %b); %2 = sum(%c); %3 = sum(%c, %1, %2); output %3") ==
        "%0 = sum(%c, %a, %b, %c); output %0");
}

TEST_CASE("at a node, the rule that is listed first wins") {
  CHECK(rewritten<neg_to_shift, neg_to_operand>("%1 = neg(%a); output %1") ==
        "%0 = shift(%a) {by=1}; output %0");
  CHECK(rewritten<neg_to_operand, neg_to_shift>("%1 = neg(%a); output %1") == "output %a");
}

TEST_CASE("fusing f and g while h also reads f leaves h right") {
  CHECK(rewritten<merge_shifts>(
            "%f = shift(%a) {by=1}; %g = shift(%f) {by=2}; %h = neg(%f); output %g; output %h") ==
        "%0 = shift(%a) {by=3}; %1 = shift(%a) {by=1}; %2 = neg(%1); output %0; output %2");
}

TEST_CASE("a rule that returns what it matched changes nothing") {
  graph<bits> g = read("%1 = neg(%a); %2 = sub(%1, %b); output %2");
  CHECK(!rewrite<restate, keep>(g));
  CHECK(g.size() == 6);
}

TEST_CASE("a rule that declines leaves no nodes, and is offered the other order") {
  graph<bits> g = read("%1 = mul(%a, %b); output %1");
  CHECK(!rewrite<double_by_shift>(g));
  CHECK(g.size() == 5);
  CHECK(rewritten<double_by_shift>("%1 = number() {is=2, width=8}; %2 = mul(%1, %a); output %2") ==
        "%0 = shift(%a) {by=1}; output %0");
}

TEST_CASE("a replacement of another type is refused, and the graph stays whole") {
  graph<bits> g = read(R"(%1 = neg(%a) at "head"; output %1)");
  CHECK(refusal([&] { rewrite<narrow>(g); }) ==
        "rule narrow, on neg at head: the replacement has type 4, not 8");
  CHECK(show(g) == R"(%0 = neg(%a) at "head"; output %0)");
}

TEST_CASE("a rule replaces all the results of its root") {
  CHECK(rewritten<divide_by_itself>("%q, %r = divide(%a, %a); output %r") ==
        "%0 = number() {is=0, width=8}; output %0");
  CHECK(rewritten<strip_divisor>(
            "%1 = neg(%b); %2 = neg(%1); %q, %r = divide(%a, %2); output %r; output %q") ==
        "%0, %1 = divide(%a, %b); output %1; output %0");
}

TEST_CASE("effects that replace an effect take its place in the order") {
  CHECK(rewritten<write_twice, hush>(
            "write(%c); %1 = add(%a, %b); write(%1); %2 = neg(%a); write(%2); %3 = count();"
            "write(%1); output %3") ==
        "write(%c); write(%a); write(%b); %0 = count(); write(%a); write(%b); output %0");
}

TEST_CASE("a rule is tried again when a value drops to one use") {
  CHECK(rewritten<fuse, by_function>(
            "%p = mul(%a, %b); %1 = add(%c, %p); %2 = sub(%1, %p); output %2") ==
        "%0 = fused(%a, %b, %c); output %0");
  CHECK(rewritten<fuse>("%p = mul(%a, %b); %1 = add(%c, %p); %dead = neg(%p); output %1") ==
        "%0 = fused(%a, %b, %c); output %0");
}

inline constexpr rule swap_sub{"swap-sub", neg(sub(x, y)), sub(y, x)};
inline constexpr rule cancel_negs{"cancel-negs", neg(neg(x)), x};

TEST_CASE("with users_first, the outer of two matches that overlap wins") {
  const auto result = [](bool users_first) {
    graph<bits> g = read("%1 = sub(%a, %b); %2 = neg(%1); %3 = neg(%2); output %3");
    context<bits> c;
    c.users_first = users_first;
    struct : observer<bits> {
      std::string fired;
      void before_rewrite(const rewrite_event<bits>& e) override { fired += message(e.rule, ' '); }
    } heard;
    c.observers = {&heard};
    rewrite<swap_sub, cancel_negs>(g, c);
    return heard.fired + show(g);
  };
  CHECK(result(false) == "swap-sub swap-sub %0 = sub(%a, %b); output %0");
  CHECK(result(true) == "cancel-negs %0 = sub(%a, %b); output %0");
}

TEST_CASE("a rule reads options") {
  graph<bits> g = read("%1 = neg(%a); output %1");
  context<bits> c;
  c.options.set(stride{5});
  rewrite<by_option>(g, c);
  CHECK(show(g) == "%0 = shift(%a) {by=5}; output %0");
}

TEST_CASE("a new node has the origin of a captured node of its kind, or else of the root") {
  CHECK(rewritten<absorb>(R"(%1 = shift(%a) {by=1} at "low"; %2 = neg(%1) at "top"; output %2)") ==
        R"(%0 = sub(%a, %a) at "top"; %1 = shift(%0) {by=9} at "low"; output %1)");
}

} // namespace rule_tests
