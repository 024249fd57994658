// All the shapes of a pattern under one variation, or a sample where they are too many.
#pragma once
#include <graft/proofs/detail/shape_builder.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> class shape_family {
public:
  std::vector<shape<Domain>> shapes;
  bool is_complete = false;
  /// Why the first graph that could not be built was refused.
  std::string obstacle;

  explicit shape_family(shape_source<Domain>& source) : source_(source) {
    const proof_settings<Domain>& settings = source.meanings.settings;
    if (!source.varies.is_plain()) {
      source.attributes.breadth = 16;
      if (!gather({}, settings.samples))
        gather(choices(settings.samples), settings.samples, false);
      return;
    }
    for (const std::size_t breadth : {1024, 96, 48, 24, 8, 3}) {
      source.attributes.breadth = breadth;
      if (gather({}, settings.instances, breadth > 3) || !has_numbers_)
        return;
    }
  }

private:
  /// Returns whether it came to the end. It may give up early if numbers make too many shapes.
  bool gather(choices choose, std::size_t attempts, bool may_give_up = true) {
    const std::size_t most = source_.meanings.settings.samples;
    shapes.clear();
    source_.record = {};
    do {
      shape_builder<Domain> builder(source_, choose);
      std::optional<shape<Domain>> made;
      if (const auto cause = failure_of([&] { made = builder.build(); }); cause && obstacle.empty())
        obstacle = *cause;
      const double spread = builder.attributes().spread;
      has_numbers_ = has_numbers_ || spread > 1;
      if (made && (spread == 1 || has_sorts(*made->model)))
        shapes.push_back(std::move(*made));
      const bool is_too_wide = spread > static_cast<double>(most) || shapes.size() > most;
      if (attempts-- == 0 || (may_give_up && has_numbers_ && is_too_wide))
        return false;
    } while (choose.advance());
    return is_complete = true;
  }

  /// A number that was made up may lead to a type which the domain never meant to have.
  bool has_sorts(const graph<Domain>& g) {
    const auto ask_all = [&] {
      for (const node_id n : g.schedule())
        for (const value v : g.results(n))
          source_.meanings.sort_of(g.type_of(v));
    };
    if (!failure_of(ask_all))
      return true;
    source_.record.admit("left out", "attributes that give a type without a sort");
    return false;
  }

  shape_source<Domain>& source_;
  bool has_numbers_ = false;
};

}
