// What the steps share, as they make a smaller function from one of the module's.
#pragma once
#include <graft/reduction/detail/recording.hpp>
#include <graft/rewrite/convert.hpp>

namespace graft::inline v0::detail::reducing {

template <class Domain> bool is_constant(const graph<Domain>& g, node_id n) {
  return g.op(n).template has<constant_like>();
}

template <class Domain> struct subject {
  const std::string& name;
  const graph<Domain>& function;
  /// It is the entry, and the test is given data for its inputs.
  bool carries_inputs;
  const recording<Domain>& recorded;

  bool has_data(value v) const {
    return is_constant(function, v) ? function.op(v).evaluates()
                                    : recorded.find(name, v) != nullptr;
  }

  data_of<Domain> data_at(value v) const {
    return is_constant(function, v) ? evaluate_constant(function, v) : *recorded.find(name, v);
  }
};

template <class Domain> struct rebuilt {
  graph<Domain> function;
  /// For each input, the value of the old function whose data it takes.
  values sources;
};

template <class Domain> bool is_operator(const graph<Domain>& g, node_id n) {
  return !g.is_input_or_output(n) && !is_constant(g, n);
}

template <class Domain> bool have_one_type(const graph<Domain>& g, value a, value b) {
  return a && b && &g.type_of(a) == &g.type_of(b);
}

/// As `schedule`, with the dead nodes too, since a fault may lie among those.
template <class Domain> std::vector<node_id> all_nodes(const graph<Domain>& g) {
  return schedule(g.topology(), true);
}

template <class Domain, class Test>
std::vector<node_id> nodes_where(const graph<Domain>& g, const Test& holds) {
  std::vector<node_id> found = all_nodes(g);
  std::erase_if(found, [&](node_id n) { return !holds(n); });
  return found;
}

inline std::vector<bool> as_flags(std::span<const node_id> chosen, std::size_t node_count) {
  std::vector<bool> flags(node_count);
  for (const node_id n : chosen)
    flags[index_of(n)] = true;
  return flags;
}

/// Gives out a stem and a number, and passes over the names that are taken.
class fresh_names {
public:
  void take(const std::string& name) { taken_.insert(name); }

  std::string next(std::string_view stem) {
    std::string name;
    do
      name = message(stem, count_++);
    while (taken_.contains(name));
    return name;
  }

private:
  std::set<std::string> taken_;
  std::size_t count_ = 0;
};

}
