#include <bit_vectors.hpp>
#include <scratch_folder.hpp>

#include <fstream>

using namespace bit_vectors;

namespace composition_tests {

struct tidy : property<"tidy"> {};
struct fusion_done : property<"fusion-done"> {};

struct tidy_up : rewrite_pass<"tidy-up", cancel_negations, drop_shift> {
  static constexpr std::string_view summary = "Drops what does nothing";
  using gives = list<tidy>;
};

struct fusion : rewrite_pass<"fusion", fuse> {
  using needs = list<tidy>;
  using gives = list<fusion_done>;
};

struct shifts : rewrite_pass<"shifts", merge_shifts> {
  static void postcondition(const graph<bits>& g) {
    for (const auto m : matches(g, shift(x)))
      if (g.use_count(m.root()) > 1)
        fail(g.where(m.root()), " is shared");
  }
};

struct stamp : pass<"stamp"> {
  struct options {
    std::string text = "plain";
  };
  using breaks = list<tidy>;

  static bool run(graph_module<bits>& m, context<bits>& c) {
    return m.attributes.emplace("stamp", c.options.get<options>().text).second;
  }
};

struct counted_fusion : fusion {
  static bool run(graph<bits>& g, context<bits>& c) {
    g.attributes["fused"] = message(bool{fusion::run(g, c)});
    return true;
  }
};

struct settle : fixpoint<tidy_up, cse> {};
using standard = pipeline<settle, fusion, cse>;

template <class Edited, class Written>
constexpr bool runs_as = std::is_same_v<typename detail::plain<Edited>::type, Written>;

static_assert(runs_as<standard::without<cse>, pipeline<fixpoint<tidy_up>, fusion>>);
static_assert(std::is_same_v<standard::replace<settle, tidy_up>, pipeline<tidy_up, fusion, cse>>);
static_assert(std::is_same_v<standard::before<fusion, dce>, pipeline<settle, dce, fusion, cse>>);
static_assert(runs_as<standard::after<cse, dce>::without<fusion>,
                      pipeline<fixpoint<tidy_up, cse, dce>, cse, dce>>);

// A nested pipeline answers to each form that it has had, and keeps its edits.
using nested = pipeline<standard, stamp>::without<cse>::after<tidy_up, shifts>;
static_assert(runs_as<nested::before<settle, dce>,
                      pipeline<pipeline<dce, fixpoint<tidy_up, shifts>, fusion>, stamp>>);
static_assert(runs_as<nested::after<standard, dce>,
                      pipeline<pipeline<fixpoint<tidy_up, shifts>, fusion>, dce, stamp>>);
static_assert(runs_as<nested::without<standard::without<cse>>, pipeline<stamp>>);
static_assert(
    runs_as<nested::without<fixpoint<tidy_up, shifts>>, pipeline<pipeline<fusion>, stamp>>);

// One that is made from another is a pipeline of its own.
using longer = settle::after<cse, dce>;
static_assert(std::is_same_v<pipeline<settle, longer>::without<settle>, pipeline<longer>>);

struct listing {
  using domain = bits;
  using needs = list<fusion_done>;

  bool gives_up = false;

  void configure(context<bits>& c) const { c.options.set(stamp::options{"listed"}); }

  void emit(const graph_module<bits>& m, const byte_sink& out) const {
    out(bytes_of(m.attributes.at("stamp") + ": " + show(m.function())));
    if (gives_up)
      fail("the backend gives up");
  }
};

using lister = compiler<pipeline<standard, stamp>, listing>;

const std::string untidy =
    "%1 = mul(%a, %b); %2 = neg(%1); %3 = neg(%2); %4 = add(%3, %c); output %4";

TEST_CASE("a pipeline reaches every function, and records properties") {
  graph_module<bits> m(read(untidy));
  m.functions["other"] = read(untidy);
  CHECK(run<standard>(m));
  CHECK(show(m.function("other")) == "%0 = fused(%a, %b, %c); output %0");
  CHECK(m.has<tidy>());
  CHECK(!run<standard>(m));
  CHECK(run<stamp>(m));
  CHECK(!m.has<tidy>());
  CHECK(m.has<fusion_done>());
}

TEST_CASE("a pipeline runs with the edits inside it") {
  graph_module<bits> m(read(untidy));
  run<pipeline<standard>::without<fusion>::before<standard, stamp>>(m);
  CHECK(m.attributes.contains("stamp"));
  CHECK(show(m.function()) == "%0 = mul(%a, %b); %1 = add(%0, %c); output %1");
}

TEST_CASE("a fixpoint repeats until nothing changes") {
  graph_module<bits> m(read("%1 = neg(%a); %2 = neg(%1); %3 = mul(%2, %b); %4 = mul(%a, %b);"
                            "%5 = sub(%3, %4); output %5"));
  run<fixpoint<cse, tidy_up>>(m);
  CHECK(show(m.function()) == "%0 = mul(%a, %b); %1 = sub(%0, %0); output %1");
}

TEST_CASE("neighbouring rule passes of a fixpoint share a worklist, unless one needs the other") {
  struct recorder : observer<bits> {
    std::vector<std::size_t> sizes;
    void before_pass(pass_names names, const graph_module<bits>&) override {
      sizes.push_back(names.size());
    }
  } seen;
  context<bits> c;
  c.observers = {&seen};
  graph_module<bits> m(read("output %a"));
  run<fixpoint<shifts, pipeline<tidy_up>, fusion, cse>>(m, c);
  CHECK(seen.sizes == std::vector<std::size_t>{2, 1, 1});
}

TEST_CASE("a rule pass may have a run of its own") {
  graph_module<bits> m(read("%1 = mul(%a, %b); %2 = add(%1, %c); output %2"));
  run<pipeline<assume<tidy>, counted_fusion>>(m);
  CHECK(m.function().attributes.at("fused") == "true");
}

TEST_CASE("a postcondition is checked even if the pass changed nothing") {
  graph_module<bits> m(read(R"(%1 = shift(%a) {by=1} at "f"; output %1; output %1)"));
  CHECK(refusal([&] { run<shifts>(m); }) ==
        "the postcondition of shifts does not hold: shift at f is shared");
}

TEST_CASE("skipping a pass that another needs is refused before anything changes") {
  graph_module<bits> m(read(untidy));
  context<bits> c;
  c.skip = {"tidy-up"};
  CHECK(refusal([&] { run<pipeline<stamp, standard>>(m, c); }) ==
        "the pass fusion needs the property 'tidy', which the skipped pass tidy-up gives");
  CHECK(m.attributes.empty());
  c.skip = {"fusion"};
  run<standard>(m, c);
  CHECK(show(m.function()) == "%0 = mul(%a, %b); %1 = add(%0, %c); output %1");
}

TEST_CASE("passes chosen by name get the same check") {
  const auto table = pass_table<bits>::of<standard>() + pass_table<bits>::of<cse, stamp>();
  const std::vector<pass_description> listed = table.passes();
  REQUIRE(listed.size() == 4);
  CHECK(listed[0].summary == "Drops what does nothing");
  CHECK(listed[0].rules[0].pattern == "neg(neg(x))");

  graph_module<bits> m(read(untidy));
  context<bits> c;
  const auto with = [&](std::vector<std::string> names) { table.run(m, names, c); };
  CHECK(refusal([&] { with({"tidy-up", "stamp", "fusion"}); }) ==
        "the pass fusion needs the property 'tidy', which no pass before it gives");
  CHECK(refusal([&] { with({"tidy"}); }) == "there is no pass \"tidy\"");
  with({"tidy-up"});
  with({"fusion"});
  CHECK(show(m.function()) == "%0 = fused(%a, %b, %c); output %0");
}

TEST_CASE("a compiler writes a whole file or none, and leaves the caller's module alone") {
  const scratch_folder folder;
  const std::filesystem::path path = folder.path / "out.txt";
  const graph_module<bits> m(read(untidy));
  const std::string before = to_text(m);
  lister{}.compile(m, path);
  CHECK(refusal([&] { lister{{true}}.compile(m, path); }) == "the backend gives up");
  std::string written_text;
  std::getline(std::ifstream(path), written_text);
  CHECK(written_text == "listed: %0 = fused(%a, %b, %c); output %0");
  CHECK(folder.entries() == 1);
  CHECK(to_text(m) == before);

  context<bits> c;
  c.skip = {"fusion"};
  CHECK(refusal([&] { lister{}.lower(m, c); }) ==
        "the backend needs the property 'fusion-done', which the skipped pass fusion gives");
}

} // namespace composition_tests
