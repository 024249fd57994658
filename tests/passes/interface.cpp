// The passes that change a signature, and the ranges of values.
#include "checks.hpp"

#include <graft/passes/channels_last_io.hpp>
#include <graft/passes/int32_io.hpp>
#include <graft/passes/pin_shapes.hpp>
#include <graft/passes/state_as_io.hpp>
#include <graft/passes/value_range.hpp>

namespace {

using namespace pass_checks;

template <class Pass> std::string text_after(const std::string& text, context<domain> c = {}) {
  tensor_module m = parse_module(text);
  run<pipeline<assume<functional>, Pass>>(m, c);
  return text_of(m);
}

std::string pinned_to(const std::string& input, const int_list& shape) {
  context<domain> c;
  c.options.set(pin_shapes::options{{{input, shape}}});
  return text_after<pin_shapes>(R"(
    let n = 1..8
    let m = 1..8
    %x = input : float32[2*n,3]
    %y = input : float32[n,m]
    %z = reshape(%x) {shape=[6*n]}
    output %z)",
                                c);
}

/// A size that only its own printer knows of.
struct hidden_size {
  size_expr size;

  bool operator==(const hidden_size&) const = default;
  std::uint64_t hash() const { return attribute_traits<size_expr>::hash(size); }
  void print(text_writer& out) const { attribute_traits<size_expr>::print(out, size); }
  static hidden_size parse(text_reader& in) { return {attribute_traits<size_expr>::parse(in)}; }
};

struct repeat_op {
  static constexpr op_signature signature{.name = "acme.repeat", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(repeat_op, (hidden_size, times));

  tensor_type infer(const tensor_type& x) const { return x.with(dimensions{times.size}); }
};

std::string range_after(const std::string& lines) {
  const tensor_module m = parse_module(
      "let n = 1..8\n%any = input : int64[n]\n%mask = input : bool[n]\n" + lines + "\noutput %y");
  const auto range = whole_range(m.function(), m.function().outputs()[0]);
  if (!range)
    return "fractional";
  return holds_exactly(dtype::int32, *range) ? to_string(*range) : "wide";
}

} // namespace

TEST_CASE("pin-shapes fixes the symbols that the shapes imply, and no others") {
  const std::string wanted = text_of(parse_module(R"(
    let m = 1..8
    %x = input : float32[4,3]
    %y = input : float32[2,m]
    %z = reshape(%x) {shape=[12]}
    output %z)"));
  CHECK(pinned_to("x", {4, 3}) == wanted);
  CHECK(pinned_to("0", {4, 3}) == wanted);
  CHECK_THROWS_WITH_AS(pinned_to("x", {5, 3}), doctest::Contains("a whole number n"), error);
  CHECK_THROWS_WITH_AS(pinned_to("x", {18, 3}), doctest::Contains("in the range 1..8"), error);
  CHECK_THROWS_WITH_AS(pinned_to("x", {4, 4}), doctest::Contains("expects 3"), error);
  CHECK_THROWS_WITH_AS(pinned_to("x", {4}), doctest::Contains("cannot have the shape"), error);
  CHECK_THROWS_WITH_AS(pinned_to("w", {4}), doctest::Contains("it has x, y"), error);
}

TEST_CASE("pin-shapes refuses an operator whose sizes it cannot reach") {
  tensor_graph g;
  const size_expr n = size_expr::symbol("n", {1, 8});
  g.output("y", g.add(repeat_op{{n}}, g.input("x", {dtype::float32, {n}})));
  tensor_module m(g);
  context<domain> c;
  c.options.set(pin_shapes::options{{{"x", {4}}}});
  CHECK_THROWS_WITH_AS(run<pin_shapes>(m, c), doctest::Contains("needs interfaces::sizes"), error);
}

TEST_CASE("state-as-io refuses state in a branch") {
  const std::string text = R"(
    function read {
      %s = state() {name="s", initial=float32[2] 0}
      output %s
    }
    function forward {
      %test = input : bool[]
      %y = cond(%test) {on_true=@read, on_false=@read, results=[float32[2]]}
      output %y
    })";
  CHECK_THROWS_WITH_AS(text_after<state_as_io>(text), doctest::Contains("read uses state"), error);
}

TEST_CASE("state-as-io puts buffers after the other inputs and outputs") {
  CHECK(text_after<state_as_io>(R"(
    %x = input : float32[2]
    %old = state() {name="total", initial=float32[2] 0}
    %sum = add(%old, %x)
    set_state(%sum) {name="total"}
    output before = %old)") == text_of(parse_module(R"(
    %x = input : float32[2]
    %total = input : float32[2]
    %sum = add(%total, %x)
    output before = %total
    output total = %sum)")));
}

TEST_CASE("channels-last-io changes tensors of four axes only") {
  CHECK(text_after<channels_last_io>(R"(
    %x = input : float32[1,3,4,5]
    %y = input : float32[5]
    %z = add(%x, %y)
    output %z)") == text_of(parse_module(R"(
    %x = input : float32[1,4,5,3]
    %y = input : float32[5]
    %first = permute(%x) {axes=[0,3,1,2]}
    %z = add(%first, %y)
    %last = permute(%z) {axes=[0,2,3,1]}
    output %last)")));
}

TEST_CASE("int32-io narrows every input, and only the outputs that are proved to fit") {
  const tensor_module m = parse_module(text_after<int32_io>(R"(
    %x = input : int64[4]
    %square = mul(%x, %x)
    %best = argmax(%x) {axis=0}
    output %square
    output %best)"));
  const tensor_graph& g = m.function();
  CHECK(g.type_of(g.inputs()[0]).element == dtype::int32);
  CHECK(g.type_of(g.outputs()[0]).element == dtype::int64);
  CHECK(g.type_of(g.outputs()[1]).element == dtype::int32);
}

TEST_CASE("ranges follow integers through arithmetic, and give up where a result may wrap") {
  const std::string three = "%c = constant() {data=int64[] 3}\n";
  CHECK(range_after("%i = cast(%mask) {to=int64}\n%y = scan(%i) {kind=sum, axis=0}") == "0..8");
  CHECK(range_after(three + "%i = iota() {length=n}\n%y = sub(%i, %c)") == "-3..5");
  CHECK(range_after(three + "%y = remainder(%any, %c)") == "0..2");
  CHECK(range_after("%y = clamp(%any) {low=-1, high=9}") == "-1..9");
  CHECK(range_after(three + "%y = add(%any, %c)") == "wide");
  CHECK(range_after("%i = clamp(%any) {low=0, high=300}\n%y = cast(%i) {to=uint8}") == "0..255");
  CHECK(range_after("%y = cast(%mask) {to=float32}") == "0..1");
  CHECK(range_after("%y = cast(%any) {to=float32}") == "fractional");
}
