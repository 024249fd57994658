// The main step: some operators go, and something else stands in for their results.
#pragma once
#include <graft/ir/number.hpp>
#include <graft/reduction/detail/rebuilding.hpp>

namespace graft::inline v0::detail::reducing {

struct stand_in {
  enum kind : std::uint8_t {
    /// What stays is cut out: it gets inputs for what it read, and outputs for what was read of it.
    cut,
    /// It keeps the outputs, and the kinds that follow keep the inputs too.
    new_input,
    /// The operand of that type that keeps most of the graph connected, or else an input.
    best_operand,
    operand,   ///< That at `number`.
    old_input, ///< The input of that type at `number`.
    recorded_constant,
    constant, ///< It is `number`.
  };

  kind is;
  std::size_t number = 0;
};

template <class Domain>
inline constexpr bool makes_constants =
    requires(graph<Domain>& g, const typename Domain::type& type, data_of<Domain> data) {
      Domain::constant(g, type, data);
    };

template <class Domain>
inline constexpr bool makes_numbers =
    makes_constants<Domain> &&
    (std::is_arithmetic_v<data_of<Domain>> ||
     requires(const typename Domain::type& type) { Domain::from_number(type, std::int64_t{}); });

/// An operator stays after all if a result of it is needed, and nothing can stand in for that.
template <class Domain> class operator_removal {
public:
  operator_removal(const subject<Domain>& from, std::span<const node_id> chosen, stand_in with)
      : from_(from), g_(from.function), with_(with), order_(all_nodes(g_)),
        goes_(as_flags(chosen, g_.size())), is_needed_(g_.topology().results.size()), made_(g_) {
    for (const value input : g_.inputs())
      inputs_by_type_[&g_.type_of(input)].push_back(input);
    for (std::size_t i = 0, count = g_.inputs().size(); i < count; ++i)
      input_names_.take(g_.input_name(i));
    for (std::size_t i = 0, count = g_.outputs().size(); i < count; ++i)
      output_names_.take(g_.output_name(i));
    for (auto n = order_.rbegin(); n != order_.rend(); ++n)
      plan(*n);
  }

  /// If not, all the kinds but `cut` give the same.
  bool needs_stand_ins() const { return needs_stand_ins_; }

  rebuilt<Domain> build() && {
    for (const node_id n : order_) {
      made_.to.set_provenance(g_.provenance_of(n));
      goes_[index_of(n)] ? replace(n) : keep(n);
    }
    made_.to.set_provenance({});
    for (const value v : exposed_)
      made_.to.output(output_names_.next("out"), v);
    made_.to.compact();
    return {std::move(made_.to), std::move(sources_)};
  }

private:
  bool cuts() const { return with_.is == stand_in::cut; }

  std::vector<bool>::reference is_needed(value v) {
    return is_needed_[g_.topology()[v].first_result + v.index];
  }

  /// Its users have been planned.
  void plan(node_id n) {
    for (const value v : g_.results(n))
      if (goes_[index_of(n)] && is_needed(v)) {
        needs_stand_ins_ = true;
        goes_[index_of(n)] = can_stand_in(v);
      }
    const bool may_forward = with_.is == stand_in::best_operand || with_.is == stand_in::operand;
    const bool is_lost_output =
        cuts() && g_.template is<output_op>(n) && goes_[index_of(g_.operand(n, 0))];
    if (is_lost_output)
      goes_[index_of(n)] = true;
    else if (!goes_[index_of(n)] || (may_forward && has_needed_result(n)))
      for (const value v : g_.operands(n))
        if (v)
          is_needed(v) = true;
  }

  bool has_needed_result(node_id n) {
    return std::ranges::any_of(g_.results(n), [&](value v) { return bool(is_needed(v)); });
  }

  bool can_stand_in(value v) const {
    switch (with_.is) {
    case stand_in::cut:
    case stand_in::new_input:
      return !from_.carries_inputs || from_.has_data(v);
    case stand_in::recorded_constant:
      return makes_constants<Domain> && from_.has_data(v);
    case stand_in::constant:
      return makes_numbers<Domain>;
    default:
      return !old_values_for(v).empty();
    }
  }

  values old_values_for(value v) const {
    values found = with_.is == stand_in::old_input ? values() : g_.operands(v);
    if (with_.is == stand_in::operand)
      found = {with_.number < found.size() ? found[with_.number] : none};
    std::erase_if(found, [&](value operand) { return !have_one_type(g_, operand, v); });
    const auto inputs = inputs_by_type_.find(&g_.type_of(v));
    if (found.empty() && with_.is != stand_in::operand && inputs != inputs_by_type_.end() &&
        with_.number < inputs->second.size())
      found.push_back(inputs->second[with_.number]);
    return found;
  }

  void keep(node_id n) {
    const bool is_input = g_.template is<input_op<Domain>>(n);
    if (is_input && cuts() && !is_needed({n, 0}))
      return;
    made_.copy(n);
    if (is_input)
      sources_.push_back({n, 0});
    if (!cuts() || is_input || (is_constant(g_, n) && g_.use_count(n) > 0))
      return;
    const bool was_dead = g_.use_count(n) == 0 && g_.topology()[n].kind != node_kind::write;
    for (const value v : g_.results(n))
      if (!is_needed(v) && (g_.use_count(v) > 0 || was_dead))
        exposed_.push_back(made_[v]);
  }

  void replace(node_id n) {
    for (const value v : g_.results(n))
      if (is_needed(v))
        made_.map(v, make_stand_in(v));
  }

  value make_stand_in(value v) {
    if (cuts() || with_.is == stand_in::new_input) {
      sources_.push_back(v);
      return made_.to.input(input_names_.next("cut"), g_.type_of(v));
    }
    if constexpr (makes_constants<Domain>)
      if (with_.is == stand_in::recorded_constant)
        return add_constant(made_.to, g_.type_of(v), from_.data_at(v));
    if constexpr (makes_numbers<Domain>)
      if (with_.is == stand_in::constant)
        return add_number(made_.to, g_.type_of(v), static_cast<std::int64_t>(with_.number));
    const auto merit = [&](value old) {
      return std::pair(is_operator(made_.to, made_[old]), made_[old]);
    };
    return made_[std::ranges::max(old_values_for(v), {}, merit)];
  }

  const subject<Domain>& from_;
  const graph<Domain>& g_;
  stand_in with_;
  std::vector<node_id> order_;
  std::vector<bool> goes_;
  /// For each result, whether the new function may read it.
  std::vector<bool> is_needed_;
  bool needs_stand_ins_ = false;
  std::map<const typename Domain::type*, values> inputs_by_type_;
  fresh_names input_names_;
  fresh_names output_names_;
  conversion<Domain> made_;
  values sources_;
  values exposed_;
};

}
