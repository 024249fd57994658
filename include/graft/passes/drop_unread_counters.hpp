// Drops the counters that a model keeps for its caller's sake, as transformers' caches do.
#pragma once
#include <graft/passes/freeze.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline constexpr auto is_one_integer = guard<"it is one integer">(
    [](auto m) { return is_integer(m.type(m.root()).element) && m.type(m.root()).count() == 1; });

} // namespace detail

/// A counter is a buffer of one integer. It goes if nothing but such counters depends on it in any
/// method, unless it is among the `preserved` of freeze. Its value is then lost to the caller, so
/// no pipeline holds this.
struct drop_unread_counters : pass<"drop-unread-counters"> {
  static constexpr std::string_view summary =
      "Drops the buffers of one integer on which no result depends";
  using needs = list<functional>;

  static bool run(tensor_module& m, context<domain>& c) {
    const std::vector<std::string>& preserved = c.options.get<freeze::options>().preserved;
    std::set<std::string> needed(preserved.begin(), preserved.end());
    // Each round keeps the counters that are read for the sake of those that it has kept so far.
    for (;;) {
      tensor_module trial = m;
      const std::size_t known = needed.size();
      bool changed = false;
      for (auto& function : trial.functions) {
        tensor_graph& g = function.second;
        g = convert(g, [&](conversion<domain>& step, node_id n) {
          const auto setter = match_at(g, {n, 0}, sets_counter);
          if (setter && !needed.contains((*setter)[captures::outer].name))
            changed = true;
          else
            step.copy(n);
        });
      }
      for (const auto& [name, g] : trial.functions)
        for (const auto read : matches(g, state[captures::outer]()))
          needed.insert(read[captures::outer].name);
      if (needed.size() == known) {
        m = std::move(trial);
        return changed;
      }
    }
  }

private:
  static constexpr auto sets_counter =
      set_state[captures::outer](where(any, detail::is_one_integer));
};

}
