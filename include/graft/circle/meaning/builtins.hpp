// What each Circle operator computes, said in tensor operators. This lets the evaluator check a
// lowering without the runtime.
#pragma once
#include <graft/circle/format/grid.hpp>
#include <graft/circle/meaning/images.hpp>

namespace graft::inline v0::circle::detail {

inline expr slice_meaning(const invocation& call) {
  expr x = call[0];
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t size = x.size(axis).fixed();
    const auto bound = [&](std::size_t i) {
      const std::int64_t given = call.numbers(i).at(axis);
      return std::clamp<std::int64_t>(given < 0 ? given + size : given, 0, size);
    };
    if (call.code == builtin::slice) {
      x = x.slice(axis, bound(1), call.numbers(2).at(axis));
    } else {
      const std::int64_t step = call.numbers(3).at(axis);
      x = x.slice(axis, bound(1), max_size(ceil_div(bound(2) - bound(1), step), 0), step);
    }
  }
  return x;
}

inline expr reshape_meaning(const invocation& call) {
  dimensions shape = call.sizes(1);
  if (const auto open = std::ranges::find(shape, size_expr(-1)); open != shape.end())
    *open = floor_div(call[0].type().count(), -product(shape));
  return call[0].reshape(shape);
}

/// For the operators in the tables of counterparts.
inline expr counterpart_meaning(const invocation& call) {
  const expr& x = call[0];
  if (const auto function = kind_in(unary_counterparts, call.code))
    return x.apply(call.options.flag("approximate") ? unary::gelu_tanh : *function);
  if (const auto function = kind_in(comparison_counterparts, call.code))
    return x.apply(*function, call[1]);
  for (const auto function :
       {kind_in(binary_counterparts, call.code), kind_in(logical_counterparts, call.code)})
    if (function)
      return x.apply(*function, call[1]);
  for (const auto kind : {kind_in(reduction_counterparts, call.code),
                          kind_in(logical_reduction_counterparts, call.code)})
    if (kind)
      return x.reduce(*kind, call.numbers(1), call.options.flag("keep_dims"));
  const activation_facts* bounds = activation_of(call.code);
  if (bounds == nullptr)
    fail(call.code, " has no meaning in circle/meaning/builtins.hpp");
  return x.clamp(bounds->low, bounds->high);
}

/// The first result. For TOPK_V2, the positions are the next one of the same node.
inline expr meaning_of(const invocation& call) {
  const expr& x = call[0];
  const option_list& options = call.options;
  const std::int64_t last = x.rank() - 1;
  switch (call.code) {
  case builtin::quantize:
  case builtin::dequantize:
    return x;
  case builtin::cast:
    return x.cast(call.result);
  case builtin::bitcast:
    return x.apply(bitcast_op{call.result});
  case builtin::select_v2:
    return x.choose(call[1], call[2]);
  case builtin::leaky_relu:
    return (x > 0).choose(x, x * options.real("alpha"));
  case builtin::prelu:
    return (x > 0).choose(x, x * call[1]);
  case builtin::reshape:
    return reshape_meaning(call);
  case builtin::transpose:
    return x.permute(call.numbers(1));
  case builtin::broadcast_to:
    return x.expand(call.sizes(1));
  case builtin::concatenation:
    return make_concat(call.operands, options.whole("axis"));
  case builtin::slice:
  case builtin::strided_slice:
    return slice_meaning(call);
  case builtin::reverse_v2:
    return x.flip(call.number(1));
  case builtin::pad:
  case builtin::padv2:
  case builtin::mirror_pad:
    return x.apply(pad_op{call.column(1, 0), call.column(1, 1),
                          call.code == builtin::mirror_pad ? pad_mode::reflect : pad_mode::constant,
                          call.code == builtin::padv2 ? call.data(2).item<double>() : 0});
  case builtin::gather:
    return x.take(options.whole("axis"), call[1]);
  case builtin::range:
    return x + call[2] * make_iota(x.graph(), ceil_div(size_expr(call.number(1)) - call.number(0),
                                                       call.number(2)))
                             .cast(x.element());
  case builtin::shape:
    return make_constant(x.graph(), array::of({x.rank()}, fixed_shape(x.shape())).to(call.result));
  case builtin::arg_max:
  case builtin::arg_min:
    return x.apply(argmax_op{call.number(1), call.code == builtin::arg_min}).cast(call.result);
  case builtin::topk_v2:
    return x.apply(top_k_op{last, call.number(1), false});
  case builtin::cumsum:
    return x.apply(scan_op{reduction::sum, call.number(1)});
  case builtin::softmax:
    return (x * options.real("beta")).apply(softmax_op{last, false});
  case builtin::log_softmax:
    return x.apply(log_softmax_op{last});
  case builtin::fully_connected:
    return (options.flag("keep_num_dims") ? x : x.flatten(0, last - 1))
        .apply(linear_op{}, call[1], call.maybe(2));
  case builtin::batch_matmul:
    return x.apply(matmul_op{options.flag("adjoint_lhs"), options.flag("adjoint_rhs")}, call[1]);
  case builtin::conv_2d:
  case builtin::depthwise_conv_2d:
  case builtin::transpose_conv:
    return convolution_meaning(call);
  case builtin::max_pool_2d:
  case builtin::average_pool_2d:
    return pool_meaning(call);
  case builtin::space_to_batch_nd:
  case builtin::batch_to_space_nd:
    return blocks_meaning(call);
  case builtin::resize_bilinear:
  case builtin::resize_nearest_neighbor:
    return channels_last(channels_first(x).apply(resize_op{
        call.sizes(1),
        call.code == builtin::resize_bilinear ? resize_mode::linear : resize_mode::nearest,
        options.flag("align_corners"),
        {},
        false}));
  case builtin::instance_norm:
    return instance_norm_meaning(call);
  case builtin::rms_norm:
    return x.apply(rms_norm_op{options.real("epsilon")}, call[1]);
  default:
    return counterpart_meaning(call);
  }
}

/// Inference takes the operands on trust, so a list of sizes or axes may be too short.
inline expr checked_meaning_of(const invocation& call) {
  try {
    return meaning_of(call);
  } catch (const std::out_of_range&) {
    fail("an operand of ", call.code, " has too few axes or elements");
  }
}

/// Between real numbers and the integers of a grid, whichever `x` is not.
inline expr regridded(const expr& x, const grid& steps, dtype to) {
  const int_list shape = steps.per_channel() ? int_list{std::ssize(steps.scales)} : int_list{};
  const auto axis = steps.per_channel() ? std::optional<std::int64_t>(steps.axis) : std::nullopt;
  const expr scale = make_constant(x.graph(), array::of(shape, steps.scales));
  const expr zero_point =
      make_constant(x.graph(), array::of(shape, steps.zero_points).to(dtype::int32));
  if (is_floating(to))
    return x.apply(dequantize_op{to, axis}, scale, zero_point);
  return x.apply(quantize_op{to, lowest_integer(to), highest_integer(to), axis}, scale, zero_point);
}

/// A quantised operator is the real one between its grids.
inline std::vector<array> run_builtin(builtin code, const option_list& options,
                                      const std::vector<grid>& grids, dtype result,
                                      const std::vector<array>& operands) {
  tensor_graph g;
  invocation call{code, options, result, {}};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const expr given = make_constant(g, operands[i]);
    const bool on_grid = !grids.empty() && grids[i];
    call.operands.push_back(on_grid ? regridded(given, grids[i], dtype::float32) : given);
  }
  expr y = checked_meaning_of(call);
  for (const activation_facts& bounds : activations)
    if (options.whole("fused_activation_function") == static_cast<int>(bounds.fused))
      y = y.clamp(bounds.low, bounds.high);
  g.output("result", !grids.empty() && grids.back() ? regridded(y, grids.back(), result) : y);
  if (code == builtin::topk_v2)
    g.output("positions", y.result(1).cast(dtype::int32));
  return evaluate(g, {});
}

}
