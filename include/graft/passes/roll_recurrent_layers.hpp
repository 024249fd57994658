// Makes a loop of each recurrent layer that is too long to unroll.
#pragma once
#include <graft/passes/decompose/recurrent.hpp>
#include <graft/passes/detail/callees.hpp>

namespace graft::inline v0::tensor {
namespace detail {

inline constexpr auto has_many_steps =
    guard<"it is too long to unroll">([](auto m) { return !is_short(m.type(m.root()).size(0)); });

inline constexpr auto long_layer =
    where(any_op<recurrent>(many(captures::xs, maybe(any))), has_many_steps);

inline exprs layer_as_loop(const node_in_module& site, const exprs& operands) {
  const decompose::recurrent_layer layer(site.op(), operands);
  const auto in_order = [&](const expr& x) { return layer.reverse ? x.flip(0) : x; };
  const expr inputs = layer.gates_from(in_order(operands[0]));
  exprs weights{layer.weights.hidden, layer.weights.bias, layer.weights.projection};
  std::erase_if(weights, [](const expr& weight) { return !weight.is_present(); });

  const auto step = [&](tensor_graph&, exprs rest) {
    const exprs states = take_front(rest, layer.states.size());
    const auto own = [&](const expr& outer) {
      return outer.is_present() ? take_front(rest, 1)[0] : expr();
    };
    const expr input = own(inputs);
    const exprs next = layer.step(
        input, states,
        {own(layer.weights.hidden), own(layer.weights.bias), own(layer.weights.projection)});
    return chained({next, {next[0]}});
  };
  const exprs arguments = chained({layer.states, {inputs.at(0, 0)}, weights});
  const function_ref body = site.add_function(message(site.function, '.', site.op().name()),
                                              types_of_all(arguments), step);
  exprs results =
      results_of(for_loop_op{body, std::ssize(layer.states), 1, {layer.states[0].type()}},
                 chained({layer.states, {inputs}, weights}));
  const exprs last = take_front(results, layer.states.size());
  return chained({{in_order(results[0])}, last});
}

} // namespace detail

struct roll_recurrent_layers : pass<"roll-recurrent-layers"> {
  static constexpr std::string_view summary =
      "Makes a loop of each recurrent layer with many steps, or a dynamic number";
  using needs = list<functional>;

  static bool run(tensor_module& m) {
    return detail::replace_in_module(m, detail::long_layer, detail::layer_as_loop);
  }
};

}
