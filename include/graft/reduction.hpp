// Makes a module that fails a test as small as it can be while it still does.
#pragma once
#include <graft/engine.hpp>
#include <graft/reduction/detail/reducer.hpp>

namespace graft::inline v0 {

/// `fails(module)` is true, or holds a value, if the module has the fault. Each candidate passes
/// `verify`, but may have other inputs and outputs. One for which the test throws an `error` counts
/// as not having the fault; any other exception ends the reduction. Fails if `original` is not well
/// formed or does not have the fault, or if the test fails on it.
template <class Domain, std::invocable<const graph_module<Domain>&> Test>
reduced_module<Domain> reduce_module(const graph_module<Domain>& original, Test&& fails,
                                     const reduction_options& options = {}) {
  const auto test = [&](const graph_module<Domain>& m, const std::vector<data_of<Domain>>&) {
    return static_cast<bool>(fails(m));
  };
  return detail::reducing::run_reducer<Domain>({original, {}}, false, test, options);
}

/// The same for a fault that shows on these inputs of the entry, with `fails(module, inputs)`.
/// Where a value becomes an input or a constant, it holds the data that it had.
template <class Domain,
          std::invocable<const graph_module<Domain>&, const std::vector<data_of<Domain>>&> Test>
reduced_module<Domain> reduce_module(const graph_module<Domain>& original,
                                     std::vector<data_of<Domain>> inputs, Test&& fails,
                                     const reduction_options& options = {}) {
  const auto test = [&](const graph_module<Domain>& m, const std::vector<data_of<Domain>>& given) {
    return static_cast<bool>(fails(m, given));
  };
  return detail::reducing::run_reducer<Domain>({original, std::move(inputs)}, true, test, options);
}

}
