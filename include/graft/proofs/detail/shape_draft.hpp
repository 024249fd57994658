// A shape while it is built, and how its leaves and its surroundings are chosen.
#pragma once
#include <graft/proofs/detail/shape_source.hpp>
#include <graft/proofs/detail/sketch.hpp>

namespace graft::inline v0::detail::proving {

/// Each step fails if what it chose does not fit.
template <class Domain> class shape_draft {
public:
  using type = typename Domain::type;
  using entry = sketched_value<Domain>;
  using slot = constant_slot<Domain>;

  graph<Domain> nodes;
  std::vector<slot> slots;
  /// Whether it differs from a plain shape.
  bool is_varied = false;

  shape_draft(shape_source<Domain>& source, choices& choose)
      : source_(source), settings_(source.meanings.settings), varies_(source.varies),
        choose_(choose) {}

  /// Whether to make a variation that is allowed.
  bool takes(bool is_allowed) {
    const bool is_taken = is_allowed && choose_.either();
    is_varied = is_varied || is_taken;
    return is_taken;
  }

  value add(const operation<Domain>& op, const values& operands = {}) {
    const value made = nodes.add(op, operands);
    for (const value v : nodes.results(made))
      present_.push_back(v);
    return made;
  }

  value add_capture(const entry& at) {
    if (takes(varies_.shares && !present_.empty()))
      return choose_.one_of(present_);
    if (takes(varied_operands_ < varies_.operands)) {
      ++varied_operands_;
      return choose_.among(2, 1) == 0 ? add_other_constant() : add_neighbour(none);
    }
    return add_input(at.name, at.type ? *at.type : next_type());
  }

  value add_constant(const entry& at, bool is_root) {
    const bool is_open = !at.number && !at.is_power_of_two;
    if (takes(is_open && varies_.shares && !slots.empty()))
      return {choose_.one_of(slots).node, 0};
    const type& of = at.type ? *at.type : next_type();
    const constant_list<Domain>& list = source_.constants.of(of, at.number, at.is_power_of_two);
    if (list.all.empty() && !list.is_whole)
      source_.lacks(message("the pattern needs a constant of type ", attribute_text(of),
                            " that the domain cannot make; put one among the operations"));
    if (list.all.empty())
      fail("no constant of type ", attribute_text(of), " is what the pattern asks for");

    // While the rule runs, a variable holds an ordinary value of its own, so that no other
    // alternative matches by chance.
    const bool is_passed_on = is_open && !is_root && !at.is_computed_with &&
                              !source_.rule.action.is_opaque && source_.constants.makes_constants &&
                              list.ordinary.size() > slots.size() + few_values;
    const auto kind = !is_passed_on                                ? slot::concrete
                      : at.is_guarded || !source_.allows_variables ? slot::guarded
                                                                   : slot::variable;
    const value made = add(list.all[is_passed_on ? list.ordinary.rbegin()[slots.size()] : 0]);
    const std::string subject = message(at.is_power_of_two ? "power of two " : "constant ", at.name,
                                        at.name.empty() ? "of " : " of ", attribute_text(of));
    slots.push_back({made.node, kind, &list, at.number ? "" : subject});
    return made;
  }

  /// One of the settings' operations, with `used` among its operands unless that is `none`.
  value add_neighbour(value used) {
    std::vector<const operation<Domain>*> suitable;
    for (const operation<Domain>& op : settings_.operations)
      if (!op.template has<constant_like>() && !may_write(op.signature()) && op.callees().empty())
        suitable.push_back(&op);
    if (suitable.empty())
      fail("there is no operation");
    const operation<Domain>& op = *choose_.one_of(suitable);
    values operands(op.signature().operands + (op.signature().variadic ? 2 : 0));
    if (used && operands.empty())
      fail("it has no operand");
    const std::size_t place = used ? choose_.among(operands.size()) : operands.size();
    const std::size_t constant_place = choose_.among(operands.size() + 1);
    if (used && place == constant_place)
      fail("the place is taken");
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] = i == place            ? used
                    : i == constant_place ? add_other_constant()
                    : used                ? add_input({}, next_type())
                                          : add_capture({});
    const values results = nodes.results(add(op, operands));
    if (results.empty())
      fail("it has no result");
    return choose_.one_of(results);
  }

private:
  /// A type with no more has none that is ordinary, and is as quickly enumerated.
  static constexpr std::size_t few_values = 4;

  /// Most operators want their operands alike, so seeded choices seldom change the type.
  const type& next_type() {
    last_type_ = choose_.among(settings_.types.size(), last_type_);
    return settings_.types[*last_type_];
  }

  value add_input(std::string_view name, const type& of) {
    const bool is_free = !name.empty() && input_names_.insert(name).second;
    return add(
        input_op<Domain>{is_free ? message(name) : message("in", nodes.inputs().size()), of});
  }

  value add_other_constant() {
    const constant_list<Domain>& list = source_.constants.of(next_type());
    if (list.all.empty())
      fail("there is no constant");
    const value made = add(list.all[0]);
    slots.push_back({made.node, slot::concrete, &list, ""});
    return made;
  }

  shape_source<Domain>& source_;
  const proof_settings<Domain>& settings_;
  const variation& varies_;
  choices& choose_;
  std::set<std::string_view> input_names_;
  /// Every value so far.
  values present_;
  std::optional<std::size_t> last_type_;
  std::size_t varied_operands_ = 0;
};

}
