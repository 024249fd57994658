// Which function names which.
#pragma once
#include <graft/ir/call.hpp>

#include <boost/graph/strong_components.hpp>

namespace graft::inline v0::detail {

using name_set = std::set<std::string, std::less<>>;

template <class Domain> class call_graph {
public:
  explicit call_graph(const graph_module<Domain>& m) : edges_(m.functions.size()) {
    for (const auto& function : m.functions)
      names_.push_back(function.first);
    for (const auto& [name, g] : m.functions)
      for (const node_id n : g.schedule())
        for (const std::string& callee : callees_in(m, g, n))
          add_edge(number_of(name), number_of(callee), edges_);
    components_.resize(names_.size());
    // Boost's own color map would need `boost::throw_exception` in a build without exceptions.
    std::vector<boost::default_color_type> colors(names_.size());
    boost::strong_components(edges_, components_.data(), boost::color_map(colors.data()));
  }

  /// Each function after those that it calls, unless they also call it.
  std::vector<std::string> bottom_up() const {
    std::vector<std::string> order = names_;
    std::ranges::sort(order, {}, [&](const std::string& name) {
      return std::pair(components_[number_of(name)], number_of(name));
    });
    return order;
  }

  /// The functions that call themselves, at whatever remove.
  name_set recursive() const {
    name_set found;
    for (const auto& edge : boost::make_iterator_range(edges(edges_)))
      if (components_[source(edge, edges_)] == components_[target(edge, edges_)])
        found.insert(names_[source(edge, edges_)]);
    return found;
  }

  /// Those functions, and all that they call.
  name_set reached_from(const name_set& roots) const {
    std::vector<boost::default_color_type> colors(names_.size(), boost::white_color);
    for (const std::string& root : roots)
      boost::depth_first_visit(edges_, number_of(root), boost::default_dfs_visitor(),
                               colors.data());
    name_set reached;
    for (std::size_t i = 0; i < names_.size(); ++i)
      if (colors[i] != boost::white_color)
        reached.insert(names_[i]);
    return reached;
  }

private:
  std::size_t number_of(const std::string& name) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(names_, name) - names_.begin());
  }

  /// In alphabetical order, so a position is a vertex.
  std::vector<std::string> names_;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> edges_;
  std::vector<std::size_t> components_;
};

}
