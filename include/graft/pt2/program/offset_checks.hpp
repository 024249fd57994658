// PyTorch asserts that a slice whose bounds depend on data has a storage offset of at least 0. Our
// tensors have no offsets, so those nodes are passed over. Any other use of one is refused.
#pragma once
#include <graft/pt2/program/scope.hpp>
#include <graft/pt2/program/targets.hpp>

namespace graft::inline v0::pt2::detail {

/// It is shown the nodes of one graph in their order.
class offset_checks {
public:
  bool includes(json node, const target& what) {
    const bool is_offset = what.name == "sym_storage_offset";
    if (!is_offset && !continues_a_check(node, what))
      return false;
    for (const item& result : items_of_all(node["outputs"]))
      if (result.is_name())
        (is_offset ? offsets_ : tests_).insert(result.content.string());
    return true;
  }

private:
  using names = std::set<std::string_view>;

  bool continues_a_check(json node, const target& what) const {
    if (offsets_.empty())
      return false;
    std::vector<item> inputs;
    for (const json input : node["inputs"])
      append_items(input["arg"], inputs);
    const auto first_is_among = [&](const names& known) {
      return inputs.size() == 2 && inputs[0].is_name() &&
             known.contains(inputs[0].content.string());
    };
    if (what.name == "_assert_scalar")
      return first_is_among(tests_);
    return what.name == "ge" && first_is_among(offsets_) && inputs[1].kind == "int" &&
           inputs[1].content.integer() == 0;
  }

  names offsets_, tests_;
};

}
