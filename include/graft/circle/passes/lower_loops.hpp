// Leaves only loops that are one WHILE.
//
// In each round a runtime copies all that a WHILE carries, and onert also what it only reads. One
// loop over a whole sequence would take quadratic time. So the inner loop goes through a block of a
// few rows, the loop around it through a few such blocks, and so on. The sequences are padded at
// the front to whole blocks, and each loop starts its first run after the padding.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/detail/callees.hpp>

namespace graft::inline v0::circle {
namespace detail {

using tensor::detail::exprs, tensor::detail::chained, tensor::detail::take_front,
    tensor::detail::node_in_module, tensor::detail::results_of, tensor::detail::types_of_all;

/// The rounds of each loop of a nest, from the innermost on. None is 0.
inline dimensions rounds_for(const size_expr& steps) {
  constexpr std::int64_t block = 16;
  constexpr std::size_t most_inner_loops = 3;
  dimensions rounds;
  size_expr left = max_size(steps, 1);
  for (std::int64_t rows = block; rounds.size() < most_inner_loops && left.range().high > 2 * block;
       rows *= block) {
    rounds.push_back(min_size(left, block));
    left = ceil_div(max_size(steps, 1), rows);
  }
  rounds.push_back(left);
  return rounds;
}

/// The loops of one `for_loop`. Level 0 is the innermost. At each level a tensor of blocks is a
/// matrix, with one row for each round.
class loop_nest {
public:
  loop_nest(const target& runtime, const node_in_module& site)
      : runtime_(runtime), site_(site),
        op_(tensor::detail::op_at<for_loop_op>(site.graph, site.node)),
        body_(tensor::detail::type_of_callee(site.graph, site.node, 0)),
        steps_(site.graph.type_of(site.graph.operand(site.node, op_.carried)).size(0)),
        rounds_(rounds_for(steps_)) {}

  exprs lower(exprs operands) const {
    tensor_graph& g = operands[0].graph();
    const size_expr padded = product(rounds_);
    const size_expr padding = padded - steps_;
    frame first;
    first.carried = take_front(operands, op_.carried);
    for (const expr& sequence : take_front(operands, op_.sequences)) {
      const expr own = positions(g, padded);
      first.blocks.push_back(
          padding == 0 ? sequence : sequence.take(0, at_least(own - size_beside(own, padding), 0)));
    }
    first.shared = operands;
    for (std::size_t level = 0; level < rounds_.size(); ++level) {
      const size_expr skipped = floor_div(padding, steps_in_round(level));
      const size_expr start =
          level + 1 < rounds_.size() ? floor_mod(skipped, rounds_[level]) : skipped;
      first.counters.push_back(make_size(g, start).cast(dtype::int32).reshape({1}));
      for (const tensor_type& row : op_.rows)
        first.stacks.push_back(make_full(g, row.with(matrix_of(row, level)), 0));
    }
    exprs made = repeated(first);
    exprs results = take_front(made, op_.carried);
    for (std::size_t i = 0; i < made.size(); ++i)
      results.push_back(
          made[i].reshape(spliced(op_.rows[i].shape, 0, 0, {padded})).slice(0, padding, steps_));
    return results;
  }

private:
  /// The operands of one loop. It has `counters` and `stacks` for each level up to its own, which
  /// comes last. It writes its own stacks, and hands the others to the loop within it.
  struct frame {
    exprs counters;
    exprs carried;
    exprs stacks;
    exprs blocks;
    exprs shared;

    std::size_t level() const { return counters.size() - 1; }
  };

  size_expr steps_in_round(std::size_t level) const {
    return product(std::span(rounds_).first(level));
  }
  dimensions matrix_of(const tensor_type& row, std::size_t level) const {
    return {rounds_[level], steps_in_round(level) * row.count()};
  }

  /// With what the loop carries first.
  exprs operands_of(const frame& loop) const {
    exprs own = loop.stacks;
    const exprs inner = take_front(own, loop.level() * op_.rows.size());
    return chained({loop.counters, loop.carried, own, inner, loop.blocks, loop.shared});
  }

  frame frame_of(exprs rest, std::size_t level) const {
    frame loop;
    loop.counters = take_front(rest, level + 1);
    loop.carried = take_front(rest, op_.carried);
    const exprs own = take_front(rest, op_.rows.size());
    loop.stacks = chained({take_front(rest, level * op_.rows.size()), own});
    loop.blocks = take_front(rest, op_.sequences);
    loop.shared = rest;
    return loop;
  }

  /// Adds the loop, and gives the last carried values and then its stacks.
  exprs repeated(frame first) const {
    const std::size_t level = first.level();
    for (std::size_t i = 0; i < first.blocks.size(); ++i)
      first.blocks[i] = first.blocks[i].reshape(matrix_of(body_.inputs[op_.carried + i], level));
    const exprs operands = operands_of(first);
    const auto test = [&](tensor_graph&, const exprs& inputs) {
      return exprs{(inputs[level] < size_beside(inputs[level], rounds_[level])).reshape({})};
    };
    const auto body = [&](tensor_graph&, const exprs& inputs) {
      return one_round(frame_of(inputs, level));
    };
    const std::string stem = message(op_.body.name, ".level_", level);
    const while_loop_op loop{site_.add_function(stem + ".test", types_of_all(operands), test),
                             site_.add_function(stem, types_of_all(operands), body),
                             std::ssize(first.counters) + op_.carried + std::ssize(op_.rows)};
    exprs results = results_of(loop, operands);
    take_front(results, level + 1);
    return results;
  }

  /// What the loop carries into its next round.
  exprs one_round(const frame& now) const {
    frame inner = now;
    const expr counter = now.counters.back();
    inner.counters.pop_back();
    exprs stacks = now.stacks;
    inner.stacks = take_front(stacks, now.level() * op_.rows.size());
    for (expr& block : inner.blocks)
      block = block.take(0, counter);
    exprs made = inner.counters.empty() ? one_step(inner, counter.graph()) : repeated(inner);
    const exprs carried = take_front(made, op_.carried);
    for (std::size_t i = 0; i < stacks.size(); ++i)
      stacks[i] = written(stacks[i], made[i].reshape({1, stacks[i].size(1)}), counter);
    const exprs restarts(now.level(), counter.scalar(0).reshape({1}));
    return chained({restarts, {counter + 1}, carried, stacks});
  }

  exprs one_step(frame step, tensor_graph& g) const {
    for (std::size_t i = 0; i < step.blocks.size(); ++i)
      step.blocks[i] = step.blocks[i].reshape(body_.inputs[op_.carried + i].shape);
    return site_.inlined(op_.body, g, chained({step.carried, step.blocks, step.shared}));
  }

  /// Rows that are pushed in at the end have also reached their places after the last round.
  expr written(const expr& stack, const expr& row, const expr& counter) const {
    const builtin code = builtin::dynamic_update_slice;
    if (!runtime_->runs(code, stack.element()) ||
        std::ranges::count(runtime_->static_only, code) > 0)
      return make_concat({stack, row}, 0).slice(0, 1, stack.size(0));
    return make_builtin(code, stack.type(),
                        {stack, row, counter * make_axes(stack.graph(), {1, 0})});
  }

  const target& runtime_;
  const node_in_module& site_;
  const for_loop_op& op_;
  tensor::detail::function_type body_;
  size_expr steps_;
  dimensions rounds_;
};

/// In a dtype that every runtime has.
inline tensor_type widened_type(const tensor_type& x) {
  return x.element == dtype::boolean
             ? x
             : x.with(promote(x.element, is_floating(x.element) ? dtype::float32 : dtype::int32));
}

inline exprs widened_all(exprs all) {
  for (expr& x : all)
    x = x.cast(widened_type(x.type()).element);
  return all;
}

inline exprs cast_like(exprs all, const tensor_graph& g, const values& others) {
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = all[i].cast(g.type_of(others[i]).element);
  return all;
}

inline constexpr auto has_narrow_values = guard<"it takes or gives a narrow dtype">([](auto m) {
  const tensor_graph& g = m.graph();
  const auto is_narrow = [&](value v) { return widened_type(g.type_of(v)) != g.type_of(v); };
  return std::ranges::any_of(g.operands(m.root()), is_narrow) ||
         std::ranges::any_of(g.results(m.root()), is_narrow);
});

inline exprs widened_loop(const node_in_module& loop, const exprs& operands) {
  const auto widen = [&](const function_ref& f) {
    const tensor_graph& callee = loop.callee(f);
    std::vector<tensor_type> types = tensor::detail::types_in(callee, callee.inputs());
    std::ranges::transform(types, types.begin(), widened_type);
    return loop.add_function(f.name, types, [&](tensor_graph& g, const exprs& inputs) {
      return widened_all(loop.inlined(f, g, cast_like(inputs, callee, callee.inputs())));
    });
  };
  const tensor_operation wide =
      loop.op().transformed<tensor_type>(widened_type).transformed<function_ref>(widen);
  return cast_like(results_of(wide, widened_all(operands)), loop.graph,
                   loop.graph.results(loop.node));
}

} // namespace detail

struct lower_loops : pass<"lower-loops"> {
  static constexpr std::string_view summary =
      "Makes each loop carry wide dtypes, and a for_loop a nest of while_loops over blocks of rows";
  using needs = list<tensor::functional>;

  static bool run(tensor::tensor_module& m, context<tensor::domain>& c) {
    using detail::node_in_module, tensor::detail::replace_in_module;
    const auto as_nest = [&](const node_in_module& loop, const detail::exprs& operands) {
      return detail::loop_nest(c.options.get<target>(), loop).lower(operands);
    };
    if (m.functions.size() == 1)
      return false;
    const auto narrow_loop = where(tensor::detail::any_loop, detail::has_narrow_values);
    const bool widened = replace_in_module(m, narrow_loop, detail::widened_loop);
    return replace_in_module(m, tensor::words::for_loop(many(captures::xs)), as_nest) || widened;
  }
};

}
