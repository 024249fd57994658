// An operator with an axis, added from outside. It says what it is, and the stock passes do the
// rest.
#include <circle/lowering.hpp>
#include <vulkan/checks.hpp>

#include <graft/passes/pin_shapes.hpp>

namespace acme {

using namespace graft;
using namespace graft::tensor;

/// The first `length` positions along `axis`.
struct head_op {
  static constexpr op_signature signature{.name = "acme.head", .operands = 1, .pure = true};
  using traits = list<interfaces::axes, interfaces::decomposition, circle::instruction_selection>;
  BOOST_HANA_DEFINE_STRUCT(head_op, (std::int64_t, axis), (size_expr, length));

  tensor_type infer(const tensor_type& x) const { return x.with(replaced(x.shape, axis, length)); }
  array evaluate(tensor_evaluation& run, const array& x) const {
    return slice_op{axis, 0, length, 1}.evaluate(run, x);
  }

  auto implement(interfaces::axes, const tensor_type&) const { return interfaces::axes::of(*this); }

  // Circle has an operator for it.
  auto implement(circle::instruction_selection, const tensor_type& x) const {
    return circle::instruction{.code = circle::builtin::slice,
                               .sizes = {{dimensions(x.rank())}, {infer(x).shape}}};
  }

  // Any other backend builds it from a stock one.
  auto implement(interfaces::decomposition, const root_expr& y) const {
    return std::vector{y.operand(0).slice(axis, 0, length)};
  }
};

} // namespace acme

namespace {

using namespace circle_checks;

tensor_module with_head(const std::string& text) {
  return parse_module(text, tensor_registry() + registry<domain>::of<acme::head_op>());
}

template <class Pass>
void check_turns(const std::string& before, const std::string& after, context<domain> c = {}) {
  tensor_module m = with_head(before);
  c.verify = true;
  run<pipeline<assume<functional>, Pass>>(m, c);
  CHECK(text_of(m) == text_of(with_head(after)));
}

const std::string five_axes = R"(
  %x = input : float32[2,3,5,2,3]
  %y = acme.head(%x) {axis=2, length=2}
  output %y)";

} // namespace

TEST_CASE("a reshape is hoisted over an operator from outside") {
  check_turns<remove_redundant_reshape>(R"(
    %x = input : float32[6,5]
    %0 = reshape(%x) {shape=[2,3,5]}
    %1 = acme.head(%0) {axis=2, length=2}
    %2 = reshape(%1) {shape=[6,2]}
    output %2)",
                                        R"(
    %x = input : float32[6,5]
    %0 = acme.head(%x) {axis=1, length=2}
    output %0)");
}

TEST_CASE("an operator from outside is fitted to the rank of its kernel") {
  check_turns<circle::fit_ranks>(five_axes, R"(
    %x = input : float32[2,3,5,2,3]
    %0 = reshape(%x) {shape=[6,5,6]}
    %1 = acme.head(%0) {axis=1, length=2}
    %2 = reshape(%1) {shape=[2,3,2,2,3]}
    output %2)",
                                 context_for("onert"));
}

TEST_CASE("the sizes of an operator from outside are pinned") {
  context<domain> c;
  c.options.set(pin_shapes::options{{{"x", {6}}}});
  check_turns<pin_shapes>(R"(
    let n = 1..8
    %x = input : float32[2*n]
    %y = acme.head(%x) {axis=0, length=n}
    output %y)",
                          R"(
    %x = input : float32[6]
    %y = acme.head(%x) {axis=0, length=3}
    output %y)",
                          c);
}

TEST_CASE("an operator from outside is lowered for Circle") {
  const tensor_module source = with_head(five_axes);
  const std::pair<const char*, const char*> wanted[] = {
      {"onert", "RESHAPE SLICE RESHAPE"}, {"litert", "SLICE"}, {"full", "STRIDED_SLICE"}};
  for (const auto& [profile, operators] : wanted) {
    const tensor_module lowered = lower(source, profile);
    CHECK(operators_of(lowered) == operators);
    check_same_results(source, lowered);
  }
  CHECK_NOTHROW(circle::backend<>::check(lower(source, "onert")));
}

TEST_CASE("an operator from outside is lowered for Vulkan") {
  const tensor_module source = with_head(five_axes);
  vulkan_checks::check_on_device(source, vulkan_checks::random_runs(source));
}
