// Adding the plain result of a rule straight to the e-graph.
#pragma once
#include <graft/saturation/detail/equality_rule.hpp>
#include <graft/saturation/detail/term_match.hpp>

namespace graft::inline v0::detail {

/// Each step remembers what it made of the last types that it met. It leaves all that is unusual to
/// `term_rewriter`, which builds the same nodes in the same order, and words the errors.
template <class Domain> class result_builder {
public:
  result_builder(typed_egraph<Domain>& classes, const equality_rule<Domain>& rule,
                 const pattern_plan& plan)
      : egraph_(&classes) {
    if (plan.has_guards)
      return;
    for (const result_step<Domain>& step : rule.result)
      steps_.push_back({&step, step.capture != 0 ? plan.slot_of(step.capture) : no_slot,
                        step.info != nullptr ? classes.intern({step.info(), nullptr}) : 0});
  }

  /// Whether the rule looks at nothing but what its pattern matches.
  bool is_plain() const { return !steps_.empty(); }

  /// Returns false if the match is not for it. `number(step, type)` gives the class of a literal.
  template <class Number> bool apply(const term_match& match, const Number& number) {
    enode_table& table = egraph_->table;
    const enode root = table[match.nodes[0].node];
    if (table.symbols[root.symbol].kind != symbol_kind::operation)
      return false;
    const std::uint32_t root_type = table.type_of(root.owner);
    class_id stack[plain_result<Domain, list<>>::most_steps + most_operands];
    class_id* top = stack;
    for (known_step& step : steps_) {
      if (step.from->applies_operation) {
        top -= step.from->operand_count;
        const bool is_last = &step == &steps_.back();
        if (!prepare(step, match, top) || (is_last && step.type != root_type))
          return false;
        *top = add(step, top, is_last ? root.owner : absent_class);
      } else if (step.slot != no_slot) {
        *top = match.bindings[step.slot].held;
      } else {
        if (std::exchange(step.type, root_type) != root_type)
          step.literal = number(*step.from, root_type);
        *top = step.literal;
      }
      ++top;
    }
    if (table.type_of(stack[0]) != root_type)
      return false;
    table.unite(root.owner, stack[0]);
    return true;
  }

private:
  static constexpr std::size_t most_operands = result_step<Domain>::most_operands;
  static constexpr std::uint32_t no_slot = ~0U;

  struct known_step {
    const result_step<Domain>* from;
    std::uint32_t slot;
    std::uint32_t op;
    /// These are for `op` on `operand_types`, unless `type` is `no_type`.
    std::uint32_t operand_types[most_operands] = {};
    std::uint32_t type = no_type;
    symbol_id symbol = 0;
    class_id literal = absent_class;
  };

  [[gnu::always_inline]] bool prepare(known_step& step, const term_match& match,
                                      const class_id* operands) {
    bool is_known = step.type != no_type;
    if (step.slot != no_slot)
      is_known &=
          std::exchange(step.op, match.bindings[step.slot].held) == match.bindings[step.slot].held;
    for (std::uint32_t i = 0; i < step.from->operand_count; ++i) {
      const std::uint32_t type = egraph_->table.type_of(operands[i]);
      is_known &= std::exchange(step.operand_types[i], type) == type;
    }
    return is_known || infer(step);
  }

  [[gnu::noinline]] bool infer(known_step& step) {
    using type = typename Domain::type;
    step.type = no_type;
    const operation<Domain>& op = egraph_->operations[step.op];
    const op_signature& signature = op.signature();
    const std::size_t given = step.from->operand_count;
    const std::size_t count = std::max(given, signature.operands + signature.optional);
    if (given < signature.operands || count > most_operands ||
        (given > signature.operands + signature.optional && !signature.variadic))
      return false;
    const type* operands[most_operands] = {};
    for (std::size_t i = 0; i < given; ++i) {
      if (step.operand_types[i] == no_type)
        return false;
      operands[i] = &egraph_->types[step.operand_types[i]];
    }
    std::vector<type> results;
    const auto run = [&] {
      op.info().infer(op.attributes(), {operands, count}, results);
      if constexpr (requires { Domain::validate(results[0]); })
        for (const type& result : results)
          Domain::validate(result);
    };
    if (failure_of(run) || results.size() != 1)
      return false;
    step.symbol = egraph_->symbol_for(step.op, count);
    step.type = intern_type(egraph_->types, std::move(results[0]));
    return true;
  }

  /// There is room after the operands for those that are left out.
  [[gnu::always_inline]] class_id add(const known_step& step, class_id* operands, class_id into) {
    enode_table& table = egraph_->table;
    const std::uint32_t count = table.symbols[step.symbol].operand_count;
    if (count == 2 && step.from->operand_count == 2)
      return table.add(step.symbol, operands[0], operands[1], step.type, into);
    std::fill(operands + step.from->operand_count, operands + count, absent_class);
    return table.add(step.symbol, {operands, count}, step.type, into);
  }

  typed_egraph<Domain>* egraph_;
  std::vector<known_step> steps_;
};

}
