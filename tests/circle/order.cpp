// A pass that undoes what the backend needs fails the build, or else is refused.
#include <graft/circle.hpp>

#include <doctest/doctest.h>
#include <graft/tensor.hpp>

namespace order_tests {

using namespace graft;
using namespace graft::circle;
using shipped = circle::default_pipeline;

template <class Pipeline, class Property>
constexpr bool gives =
    graft::detail::established_by<Pipeline, tensor::domain>::template contains<Property>;

static_assert(!gives<shipped::after<isolate_outputs, cse>, outputs_isolated>);
static_assert(!gives<shipped::after<isolate_outputs, tensor::tidy>, outputs_isolated>);
static_assert(!gives<shipped::after<work_around_runtime, fold_constants>, runtime_suited>);
static_assert(!gives<shipped::before<lower_operators, tensor::simplify>, flaws_repaired>);
static_assert(gives<shipped::after<cse, tensor::fuse_norms>, flaws_repaired>);
static_assert(gives<shipped::after<isolate_outputs, dce>, outputs_isolated>);

TEST_CASE("the passes that a property names exist") {
  const auto table = pass_table<tensor::domain>::of<shipped, tensor::optional_passes>();
  for (const auto& property : graft::detail::names_in<backend<>::needs>::described)
    for (const std::string_view name : property.broken_by)
      CHECK_MESSAGE((table.contains(name) || name == "state-as-io"), name);
}

/// The shipped pass, under a name that no property knows.
template <class Pass> struct disguised : pass<"disguised"> {
  static bool run(tensor::tensor_module& m, context<tensor::domain>& c) {
    tensor::tensor_module copy = m;
    const bool changed = graft::run<pipeline<assume<tensor::functional>, Pass>>(copy, c);
    m.functions = std::move(copy.functions);
    return changed;
  }
};

template <class Pipeline> void lower(const std::string& text) {
  compiler<Pipeline, backend<>>{}.lower(tensor::parse_module(text));
}

TEST_CASE("a pass of the user's that undoes a property is refused") {
  const std::string twice = "%x = input : float32[2]\n%y = exp(%x)\noutput a = %y\noutput b = %y";
  using merging = shipped::after<isolate_outputs, disguised<cse>>;
  CHECK_THROWS_WITH_AS(lower<merging>(twice),
                       doctest::Contains("'circle-outputs-isolated' no longer holds"), error);
  CHECK_NOTHROW(lower<merging>("%x = input : float32[2]\n%y = exp(%x)\noutput %y"));

  using folding = shipped::after<work_around_runtime, disguised<fold_constants>>;
  CHECK_THROWS_WITH_AS(
      lower<folding>(
          "%x = input : float32[2,2,3]\n"
          "%w = constant() {data=float32[2,1,2] [1,2,3,4]}\n%y = matmul(%w, %x)\noutput %y"),
      doctest::Contains("'circle-runtime-suited' no longer holds"), error);
}

TEST_CASE("the lowering keeps its name through an edit inside it") {
  using edited = shipped::without<fuse_activation>::before<circle::lowering, dce>;
  const auto table = pass_table<tensor::domain>::of<edited>();
  CHECK(!table.contains(fuse_activation::name));
  CHECK(table.contains(lower_operators::name));
}

} // namespace order_tests
