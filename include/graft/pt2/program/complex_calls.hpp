// Finds the calls that have complex arguments or results, and keeps them from the real converters.
#pragma once
#include <graft/pt2/aten/refusals.hpp>
#include <graft/pt2/complex/spellings.hpp>
#include <graft/pt2/program/scope.hpp>
#include <graft/pt2/program/targets.hpp>

namespace graft::inline v0::pt2::detail {

inline bool is_complex(const item& entry, scope& names) {
  return entry.is_name() ? names.is_complex(entry.content.string()) : entry.kind == "complex";
}

inline std::vector<bool> which_are_complex(const std::vector<std::string_view>& results,
                                           scope& names) {
  std::vector<bool> found;
  for (const std::string_view result : results)
    found.push_back(names.is_complex(result));
  return found;
}

/// `present` is what the item stands for. If that is complex, this says so.
inline datum marked_if_complex(datum present, const item& entry, scope& names, tensor_graph& g) {
  if (!is_complex(entry, names))
    return present;
  if (!entry.is_name()) {
    const std::vector parts{entry.content["real"].floating(), entry.content["imag"].floating()};
    return operand{tensor::make_constant(g, tensor::array::of({2}, parts)), true, true};
  }
  auto* pairs = std::get_if<operand>(&present);
  if (pairs == nullptr || pairs->is_number)
    fail("the archive is malformed: ", entry.content.string(), " is not a tensor");
  pairs->is_complex = true;
  return present;
}

class complex_targets {
public:
  /// `real` is the node's target for real tensors.
  target choose(json node, const target& real, scope& names) {
    std::vector<item> all = items_of_all(node["outputs"]);
    for (const json input : node["inputs"])
      append_items(input["arg"], all);
    if (std::ranges::none_of(all, [&](const item& entry) { return is_complex(entry, names); }))
      return real;
    const target& own = table_[node["target"].string()];
    if (own.reader != nullptr)
      return own;
    target refused = real;
    refused.reader = real.reader != nullptr ? &refusal_ : nullptr;
    return refused;
  }

private:
  target_table table_{{&complex_spellings()}};
  converter refusal_ = aten::refusal("it is not supported for complex tensors; compute it from "
                                     "their .real and .imag");
};

}
