// Finds the Circle operator that a node is, and whether the runtime has it.
#pragma once
#include <graft/circle/passes/detail/direct.hpp>
#include <graft/circle/properties.hpp>
#include <graft/circle/target.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::circle {

namespace detail {

template <class Op>
concept has_direct_form = requires(const Op& op, const tensor_type& x) { code_for(op, x); };

/// The overloads of direct.hpp for one tensor operator. Both are null if it has none.
struct direct_form {
  std::uint64_t id = 0;
  choice (*code)(const tensor_operation&, const tensor_type&) = nullptr;
  exprs (*write)(builtin, const root_expr&) = nullptr;
};

template <class Op> constexpr direct_form form_of() {
  if constexpr (has_direct_form<Op>)
    return {
        op_id<Op>,
        [](const tensor_operation& op, const tensor_type& x) {
          return code_for(*op.get_if<Op>(), x);
        },
        [](builtin code, const root_expr& y) { return written(*y.op().get_if<Op>(), code, y); }};
  else
    return {};
}

template <class... Ops> constexpr auto forms_of(list<Ops...>) {
  return std::array{form_of<Ops>()...};
}

inline constexpr auto direct_forms = forms_of(all_operators{});

inline const direct_form* find_form(const tensor_operation& op) {
  for (const direct_form& form : direct_forms)
    if (form.id == op.id() && form.code != nullptr)
      return &form;
  return nullptr;
}

/// `x` is the operand that holds the data.
inline choice builtin_for(const tensor_operation& op, const tensor_type& x) {
  if (const auto function = unary_of(op))
    return code_in(unary_counterparts, *function);
  if (const auto function = binary_of(op)) {
    const choice logical = code_in(logical_counterparts, *function);
    return logical && x.element == dtype::boolean ? logical
                                                  : code_in(binary_counterparts, *function);
  }
  if (const auto function = comparison_of(op))
    return code_in(comparison_counterparts, *function);
  const direct_form* form = find_form(op);
  return form != nullptr ? form->code(op, x) : std::nullopt;
}

/// What a runtime must have to run a node as one operator.
struct demand {
  builtin code;
  dtype element;
  std::size_t rank;
};

inline const tensor_type& data_type(const tensor_graph& g, node_id n) {
  return g.type_of(g.operand(n, g.is<choose_op>(n) ? 1 : 0));
}

inline std::optional<demand> demand_of(const tensor_graph& g, node_id n) {
  const choice code =
      g.operand_count(n) == 0 ? std::nullopt : builtin_for(g.op(n), data_type(g, n));
  if (!code)
    return std::nullopt;
  const std::size_t rank = std::max(data_type(g, n).shape.size(), g.type_of({n, 0}).shape.size());
  return demand{*code, data_type(g, n).element, rank};
}

/// Null if the runtime cannot run `code` on that type at any rank.
inline const kernel* kernel_for(const target& runtime, builtin code, dtype element) {
  // Where this one is missing, work-around-runtime makes it the activation of an ADD.
  if (code == builtin::relu_n1_to_1 && !runtime->find(code))
    code = builtin::relu;
  return runtime->runs(code, element) ? runtime->find(code) : nullptr;
}

inline bool needs_static_graph(const target& runtime, const tensor_graph& g, builtin code) {
  return std::ranges::count(runtime->static_only, code) > 0 &&
         !std::ranges::all_of(g.inputs(), [&](value v) { return g.type_of(v).is_static(); });
}

inline const kernel* kernel_for(const target& runtime, const tensor_graph& g, node_id n) {
  const std::optional<demand> needed = demand_of(g, n);
  return needed && !needs_static_graph(runtime, g, needed->code)
             ? kernel_for(runtime, needed->code, needed->element)
             : nullptr;
}

/// The results of the one Circle operator that `y` is. Empty if the runtime does not run it.
inline exprs directly(const target& runtime, const root_expr& y) {
  const std::optional<demand> needed = demand_of(y.graph(), y.id());
  const kernel* entry = kernel_for(runtime, y.graph(), y.id());
  if (entry == nullptr || needed->rank > entry->rank ||
      (needed->code == builtin::cast && !entry->types.has(y.element())))
    return {};
  if (const direct_form* form = find_form(y.op()))
    return form->write(needed->code, y);
  return on_same_operands(needed->code, y, {{"approximate", y.op().is<gelu_tanh_op>()}});
}

} // namespace detail

namespace rules {

using namespace tensor;
using namespace tensor::rules;

inline constexpr auto has_no_kernel = guard<"the runtime has no kernel for it">([](auto m) {
  return detail::kernel_for(m.template options<target>(), m.graph(), m.root()) == nullptr;
});

inline constexpr auto any_operator = any_op<>(many(xs, maybe(any)));

} // namespace rules

}
