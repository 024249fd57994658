// tensor_pass [MODEL.pt2]: runs a pass of our own, checks it, and writes faster.graft.
#include <graft/passes.hpp>
#include <graft/pt2.hpp>

#include <iostream>

using namespace graft;
using namespace graft::tensor;
using namespace graft::tensor::rules;

inline constexpr auto is_unpadded = guard<"the pool has no padding">([](auto m) {
  const int_list zeros(m[outer].kernel.size(), 0);
  return m[outer].pad_before == zeros && m[outer].pad_after == zeros;
});

// max_pool(clamp(x)) → clamp(max_pool(x)), which clamps fewer elements
inline constexpr rule pool_first{"pool-first",
                                 where(max_pool[outer](only_use(clamp[inner](x))), is_unpadded),
                                 clamp[inner](max_pool[outer](x))};

inline constexpr auto has_reciprocal = guard<"the divisor is of a moderate size">([](auto m) {
  const array divisor = m.data(c);
  return std::ranges::all_of(divisor.to_vector<double>(),
                             [](double d) { return std::abs(d) > 1e-4 && std::abs(d) < 1e4; });
});

expr times_reciprocal(const expr& dividend, const expr& divisor) {
  return dividend * precomputed(1 / divisor);
}

// x / c → x * (1 / c)
inline constexpr rule multiply_instead{"multiply-instead",
                                       where(tensor::div(x, constant(c)), has_reciprocal),
                                       by<times_reciprocal>(x, c)};

struct speed_up : functional_rewrite<"speed-up", pool_first, multiply_instead> {};

using my_pipeline = pipeline<shared_pipeline, speed_up, tidy>;

tensor_module small_model() {
  tensor_graph g;
  const expr image(g, g.input("image", {dtype::float32, {1, 3, 8, 8}}));
  const max_pool_op halve{{2, 2}, {2, 2}, {0, 0}, {0, 0}, {1, 1}};
  g.output("pooled", (image / 255).clamp(0, 1).apply(halve));
  return tensor_module(g);
}

int main(int argc, char** argv) try {
  const tensor_module original = argc > 1 ? pt2::read(argv[1]) : small_model();
  pt2::refuse_unknown_operators(original);

  // The results for random inputs must stay the same. If they do not, bisect names the rewrite.
  std::mt19937_64 random(1);
  std::vector<array> inputs;
  for (const value input : original.function().inputs())
    inputs.push_back(domain::sample(original.function().type_of(input), random));
  const auto transform = [](tensor_module& m, context<domain>& with) { run<my_pipeline>(m, with); };
  if (const auto fault = bisect(original, transform, reference_results(original, inputs)))
    fail(*fault);

  tensor_module faster = original;
  run<my_pipeline>(faster);
  write_module(faster, "faster.graft");

  const tensor_graph& g = faster.function();
  std::cout << to_text(g, {.origins = false, .blobs = false});
  const bool both_fired = match_at(g, g.outputs()[0], clamp(max_pool(mul(any, any)))).has_value();
  return argc > 1 || both_fired ? 0 : 1;
} catch (const error& cause) {
  std::cerr << cause.what() << '\n';
  return 1;
}
