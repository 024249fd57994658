// The GLSL for single elements of a graph's values: a load, or a formula over further elements.
#pragma once
#include <graft/vulkan/emit/builders.hpp>
#include <graft/vulkan/emit/fusion.hpp>
#include <graft/vulkan/glsl/memory.hpp>

#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan {
namespace detail {

class kernel;

/// A branch runs only if each enclosing test has the wanted value.
struct branch_test {
  glsl::place test;
  bool wanted = true;
};

/// One function of the module, while its dispatches are written.
struct scope : kernel_graph {
  using places = std::span<const glsl::place>;

  method_builder& method;
  std::vector<branch_test> tests;
  /// Writes the dispatches of another function, from its inputs to its results.
  std::function<void(const std::string&, places, places, const branch_test&)> branch;
  /// The same for a function that runs whenever this one does.
  std::function<void(const std::string&, places, places)> call{};
  /// The values that are in memory by now, and the places that are promised to others.
  std::map<value, glsl::place> stored{};
  std::map<value, glsl::place> promised{};
  /// The values that are made in the memory of their state, and what writes the dispatches that
  /// take each such write back.
  std::set<value> in_state{};
  std::vector<std::function<void()>> roll_backs{};

  /// Null for a value that must be computed.
  const glsl::place* place_of(value v) {
    if (const auto known = stored.find(v); known != stored.end())
      return &known->second;
    if (const tensor::lazy_array* data = tensor::constant_of(graph, v))
      return &(stored[v] = method.stored(*data));
    if (const auto* state = graph.get_if<tensor::state_op>(v))
      return &(stored[v] = method.stored(state->initial, state->name));
    return nullptr;
  }
};

inline std::string literal_of(const tensor::array& data) {
  return is_floating(data.element())
             ? glsl::literal(data.element(), data.item<double>())
             : glsl::integer_literal(data.element(), data.item<std::int64_t>());
}

}

/// What a formula writes with. Positions count in row-major order, whatever the order in memory.
class element_code : public detail::glsl::block {
public:
  element_code(detail::glsl::shader& owner, detail::scope& scope) : block(owner), scope_(scope) {}

  const tensor_graph& graph() const { return scope_.graph; }
  /// `n` must be such an operator.
  template <operator_type Op> const Op& op(node_id n) const {
    return tensor::detail::op_at<Op>(graph(), n);
  }
  const tensor_type& result_type(node_id n) const { return graph().type_of({n, 0}); }
  const tensor_type& operand_type(node_id n, std::size_t i) const {
    return graph().type_of(graph().operand(n, i));
  }

  std::string operand(node_id n, std::size_t i, const position& at) {
    return read(graph().operand(n, i), at);
  }

  /// The operand's element that broadcasts to position `at` of the result.
  std::string broadcast_operand(node_id n, std::size_t i, const position& at) {
    const dimensions& shape = result_type(n).shape;
    const detail::glsl::walk over =
        detail::glsl::broadcast_along(operand_type(n, i).shape, shape, 0, shape.size());
    return operand(n, i, operand_type(n, i).count() == 1 ? 0 : follow(at, over));
  }

  /// A number as GLSL of the result's dtype, such as an attribute of the operator.
  std::string number(node_id n, double number) const {
    return detail::glsl::literal(result_type(n).element, number);
  }

  /// Narrow dtypes are computed in 32 bits. This rounds or wraps to the result's dtype.
  std::string narrowed(node_id n, const std::string& expression) const {
    return detail::glsl::narrowed(result_type(n).element, expression);
  }

  /// A name or a literal.
  std::string read(value v, const position& at) {
    const std::pair key(v, owner().spell(at, detail::glsl::shader::size_form::key));
    if (const auto known = known_.find(key); known != known_.end())
      return known->second;
    if (v == assumed_)
      return assumed_name_;
    return known_[key] = compute(v, at);
  }

private:
  friend class detail::kernel;

  /// From now on `v` is `name`, at whichever position it is read.
  void assume(value v, std::string name) {
    known_.clear();
    assumed_ = v;
    assumed_name_ = std::move(name);
  }

  std::string constant(const array& data) {
    if (!is_floating(data.element()) || data.item<double>() != 0)
      return detail::literal_of(data);
    return let(data.element(),
               std::signbit(data.item<double>()) ? "-hidden_zero()" : "hidden_zero()");
  }

  std::string compute(value v, const position& at) {
    const tensor_type& type = graph().type_of(v);
    owner().library.add_type(type.element);
    if (type.count() == 0)
      return detail::glsl::literal(type.element, 0);
    if (detail::is_literal(graph(), v))
      return constant(op<tensor::constant_op>(v).data.get());
    if (const detail::glsl::place* where = scope_.place_of(v))
      return detail::glsl::load(*this, *where, at);
    const kernel_entry& entry = scope_.entry_of(v);
    if (!entry.names_its_library)
      owner().library.integers = owner().library.elementary = true;
    owner().uses_status |=
        !entry.failure.empty() && (entry.fails == nullptr || entry.fails(type.element));
    const std::string expression = entry.formula(*this, v, at);
    return detail::glsl::is_atom(expression) ? expression : let(type.element, expression);
  }

  detail::scope& scope_;
  std::map<std::pair<value, std::string>, std::string> known_;
  value assumed_ = none;
  std::string assumed_name_;
};

}
