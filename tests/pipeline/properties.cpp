// Properties that say for themselves what undoes them.
#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace property_tests {

struct sealed : property<"sealed"> {};

/// Each output is a shift of its own.
struct copied : property<"copied"> {
  using broken_by = passes_named<"cse">;
  using until = sealed;
  static constexpr bool fragile = true;
};

struct copy_outputs : pass<"copy-outputs"> {
  using gives = list<copied>;

  static bool run(graph<bits>& g) {
    bool changed = false;
    graph<bits> copies = convert(g, [&](conversion<bits>& c, node_id n) {
      if (!g.is<output_op>(n) ||
          (g.is<shift_op>(g.operand(n, 0)) && g.use_count(g.operand(n, 0)) == 1))
        return void(c.copy(n));
      c.to.add(g.op(n), c.to.add(shift_op{0}, c.operands(n)));
      changed = true;
    });
    g = std::move(copies);
    return changed;
  }
};

struct seal : assume<sealed> {};
struct unshift : rewrite_pass<"unshift", drop_shift> {};
struct unnegate : rewrite_pass<"unnegate", cancel_negations> {};

struct reader : pass<"reader"> {
  using needs = list<copied>;
  static bool run(graph<bits>&) { return false; }
};

struct writer {
  using domain = bits;
  using needs = list<copied>;
  void emit(const graph_module<bits>&, const byte_sink&) const {}
};

const std::string twice = "%1 = neg(%a); %2 = neg(%1); output %2; output %2";

template <class... Passes> graph_module<bits> lowered(const std::string& text = twice) {
  return compiler<pipeline<Passes...>, writer>{}.lower(graph_module<bits>(read(text)));
}

template <class... Passes>
constexpr bool gives_copied =
    detail::established_by<pipeline<Passes...>, bits>::template contains<copied>;

static_assert(!gives_copied<copy_outputs, cse>);
static_assert(!gives_copied<fixpoint<copy_outputs, dce>, pipeline<cse>>);
static_assert(gives_copied<copy_outputs, cse, copy_outputs, dce>);
static_assert(gives_copied<copy_outputs, seal, cse>);
static_assert(gives_copied<fixpoint<pipeline<copy_outputs>, cse>>);

TEST_CASE("a pass that a property names undoes it, also when chosen by name") {
  graph_module<bits> m(read(twice));
  run<pipeline<copy_outputs, cse>>(m);
  CHECK(!m.has<copied>());

  context<bits> c;
  CHECK(refusal([&] {
          pass_table<bits>::of<copy_outputs, cse, reader>().run(
              m, std::vector<std::string>{"copy-outputs", "cse", "reader"}, c);
        }) == "the pass reader needs the property 'copied', which the pass cse undoes");
}

TEST_CASE("a fixpoint that settles gives what its members give") {
  CHECK(lowered<fixpoint<copy_outputs, cse>>("output %a; output %b").has<copied>());
}

TEST_CASE("a fragile property is tried before it is relied on") {
  const std::string undone =
      "the property 'copied' no longer holds after unshift; run copy-outputs later, or once more";
  CHECK(refusal([] { lowered<copy_outputs, unshift>(); }) == undone);
  CHECK(refusal([] { lowered<copy_outputs, unshift, seal>(); }) == undone);
  CHECK(lowered<copy_outputs, unshift, copy_outputs>().has<copied>());
  CHECK(lowered<copy_outputs, seal, unshift>().has<copied>());
  CHECK(show(lowered<copy_outputs, unnegate>().function()) ==
        "%0 = shift(%a) {by=0}; %1 = shift(%a) {by=0}; output %0; output %1");
}

} // namespace property_tests
