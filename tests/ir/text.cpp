#include <bit_vectors.hpp>

#include <graft/support/size_parse.hpp>

using namespace bit_vectors;

namespace {

constexpr std::string_view whole_module = R"(graft 1
property tidy
attribute author = "a \"quoted\" name"

function double {
  %x = input : 8
  %0 = add(%x, %x) : 8
  output %0
}

function forward {
  %0 = input "not a word" : 8
  %1 = call(%0) {callee=@double} : 8 at "block.0" "net.py:4"
  write(%1)
  %2 = fused(%0, %1) : 8
  %3, %4 = divide(%2, %0) : 8, 8
  %5 = "acme.mystery"(%4) {mode="}"} : 3
  output rest = %5
}
)";

enum class rounding { down, nearest };
constexpr std::array<std::string_view, 2> names_of(rounding) { return {"down", "nearest"}; }

struct window {
  BOOST_HANA_DEFINE_STRUCT(window, (std::array<int, 2>, size), (bool, padded));
};

struct everything_op {
  static constexpr op_signature signature{.name = "everything", .pure = true};
  BOOST_HANA_DEFINE_STRUCT(everything_op, (double, scale), (std::optional<float>, limit),
                           (rounding, mode), (std::vector<window>, windows), (std::string, label));
  int infer() const { return 1; }
};

struct branch {
  BOOST_HANA_DEFINE_STRUCT(branch, (std::optional<function_ref>, body));
};

struct switch_op {
  static constexpr op_signature signature{.name = "switch", .pure = true};
  BOOST_HANA_DEFINE_STRUCT(switch_op, (std::vector<branch>, branches), (bool, checked));
  explicit switch_op(bool check = true) : checked(check) {}
  int infer() const { return 1; }
};

/// Each attribute of a function or a module is a label, a colon and a size.
struct sized {
  using type = int;
  static void check_attribute(std::string_view, std::string_view text) {
    parse_size(text.substr(text.find(':') + 1));
  }
};

} // namespace

TEST_CASE("the text form round-trips") {
  CHECK(to_text(read_module(whole_module)) == whole_module);
}

TEST_CASE("line ends, a byte order mark, tabs and comments do not matter") {
  std::string text = "\xef\xbb\xbf";
  for (const char c : whole_module)
    text += c == '\n' ? " \t// remark\r\n\r\n\t" : std::string(1, c);
  CHECK(to_text(read_module(text)) == whole_module);
}

TEST_CASE("attributes of every kind print and parse by reflection") {
  graph<bits> g;
  g.output("", g.add(everything_op{0.1, {}, rounding::nearest, {{{2, 3}, true}}, "a\nb"}));
  const std::string text = to_text(g);
  CHECK(text == "%0 = everything() {scale=0.1, mode=nearest, windows=[{size=[2,3], padded=true}], "
                "label=\"a\\x0ab\"} : 1\noutput %0\n");
  const auto again = parse(text, registry<bits>::of<everything_op>());
  CHECK(again.function().op(node_id{0}) == g.op(node_id{0}));
}

TEST_CASE("a flag that is left out is false, whatever its default") {
  graph<bits> g;
  g.output("", g.add(switch_op(false)));
  CHECK(to_text(parse(to_text(g), registry<bits>::of<switch_op>()).function()) == to_text(g));
}

TEST_CASE("a function is found at any depth of an attribute") {
  CHECK(refusal([] {
          parse("%0 = switch() {branches=[{}, {body=@gone}]}", registry<bits>::of<switch_op>());
        }) == "line 1, column 6: there is no function @gone");
}

TEST_CASE("floats are equal by their bits") {
  const auto with = [](double scale) {
    return operation<bits>(everything_op{scale, {}, {}, {}, {}});
  };
  CHECK(with(0.0) != with(-0.0));
  CHECK(with(std::nan("")) == with(std::nan("")));
}

TEST_CASE("a typo gets its line and column") {
  const std::pair<const char*, const char*> cases[] = {
      {"%1 = neg(%d)", "line 4, column 10: %d is not defined above"},
      {"%1 = nge(%a)", "line 4, column 6: unknown operator nge"},
      {"%1 = shift(%a) {bye=1}", "line 4, column 17: there is no attribute 'bye'; there are by"},
      {"%1 = shift(%a)", "line 4, column 15: the attribute 'by' is missing"},
      {"%1 = neg(%a) : 4", "line 4, column 1: neg gives 8, not 4"},
      {"%1 = divide(%a, %b)", "line 4, column 1: divide has 2 results, not 1"},
      {"%a = neg(%b)", "line 4, column 1: %a is defined twice"},
      {"%1 = neg(%a) at \"\xe5\x90\x8d\" 7",
       "line 4, column 21: expected the end of the line, but found \"7\""},
      {"%1 = neg(%a", "line 4, column 12: expected ')', but the line ends"}};
  for (const auto& entry : cases)
    CHECK(refusal([&] { read(entry.first); }) == entry.second);
}

TEST_CASE("so does a typo in an attribute that the domain reads") {
  const std::pair<const char*, const char*> cases[] = {
      {R"(attribute a = ":1 + 2")", "nothing was refused"},
      {R"(attribute a = "\x41\\:1 + ?")",
       "line 1, column 27: expected a number or a name in the attribute a"},
      {"graft 1\nattribute b = \":1 // 0\"",
       "line 2, column 15: division by zero, in the attribute b"}};
  for (const auto& entry : cases)
    CHECK(refusal([&] { parse(entry.first, registry<sized>{}); }) == entry.second);
}

TEST_CASE("a newer text, and a call to a missing function, are refused") {
  CHECK(refusal([] { read_module("graft 2\n"); }).find("version 2") != std::string::npos);
  CHECK(refusal([] { read("%1 = call(%a) {callee=@gone}; output %1"); }) ==
        "line 4, column 6: there is no function @gone");
}

TEST_CASE("a text with too many nodes is refused before any is built") {
  std::string nodes = "%\n";
  while (nodes.size() < 2 * limits::nodes)
    nodes += nodes;
  const std::string head = "graft 1\nlet n = 1\n// A remark.\n\nfunction forward {\n";
  // The lines are no nodes that could be built, so only a count can get past the first.
  CHECK(refusal([&] { read_module(head + nodes + "}\n"); }).starts_with("line 6, column 2:"));
  CHECK(refusal([&] { read_module(head + nodes + " let ()\n}\n"); }) ==
        message("line ", limits::nodes + 6, ", column 2: the module has more than the limit of ",
                limits::nodes, " nodes"));
}

TEST_CASE("all unknown operators are reported at once") {
  const graph_module<bits> m(
      read(R"(%1 = one(%a) : 8 at "f" "a.py:1"; %2 = two(%1) : 8; output %2)"));
  CHECK(refusal([&] { refuse_opaque(m); }) ==
        "unsupported operators:\n  one at f (a.py:1; line 4, column 6)\n  two at line 5, column 7");
}

TEST_CASE("names stay text in DOT") {
  graph<bits> g;
  g.output("", g.input("<script>\"", 8));
  CHECK(to_dot(g).find("&#60;script&#62;&#34;") != std::string::npos);
}

TEST_CASE("a name of any bytes comes back from the text form, and is shown as plain text") {
  std::string name = "\x1b\n\xff}\n#0 //";
  for (int code = 0; code < 256; ++code)
    name += static_cast<char>(code);
  graph<bits> g;
  const value x = g.input(name, 8);
  g.set_origin({name, name});
  const value y = g.add(opaque_op<bits>{name, {8}, ""}, x);
  g.set_origin({});
  g.output(name, y);
  graph_module<bits> m;
  m.functions[name] = g;

  const graph<bits> again = read_module(to_text(m)).function(name);
  CHECK(again.input_name(0) == name);
  CHECK(again.output_name(0) == name);
  CHECK(again.origin_of(again.outputs()[0]) == origin{name, name});
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  CHECK(std::ranges::all_of(g.where(y), is_plain));
  for (const std::string& text : {to_text(m), to_dot(m)})
    CHECK(std::ranges::all_of(text, [&](char c) { return is_plain(c) || c == '\n'; }));
}
