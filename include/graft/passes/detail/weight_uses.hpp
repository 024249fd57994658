// The float weights of a module, and how its layers use each.
#pragma once
#include <graft/passes/rules.hpp>

#include <unordered_map>

namespace graft::inline v0::tensor::detail {

inline weight_use use_of(const tensor_graph& g, node_id user, std::size_t operand) {
  const tensor_operation& op = g.op(user);
  const std::int64_t rank = g.type_of(g.operand(user, operand)).rank();
  if (const std::optional<weight_use> own =
          ask<weighted>(op, graft::detail::no_options, operand, rank))
    return *own;
  const std::optional<recurrence> layer = ask<recurrent>(op, graft::detail::no_options);
  const bool is_filter = layer ? operand > layer->states() && rank == 2
                               : op.has<interfaces::spatial>() && operand == 1;
  return {is_filter ? weight_role::filter : weight_role::other};
}

struct float_weight {
  lazy_array data;
  weight_use use;
  /// The module paths of the layers that use it.
  std::vector<std::string> layers{};
};

/// The large float32 constants that only layers use, each once, in the order of their first use.
class float_weights {
public:
  std::vector<float_weight> all;

  explicit float_weights(const tensor_module& m) {
    for (const auto& [name, g] : m.functions)
      for (const node_id n : g.schedule())
        for (std::size_t i = 0; i < g.operand_count(n); ++i)
          if (const lazy_array* data = constant_of(g, g.operand(n, i));
              data != nullptr && data->element() == dtype::float32 &&
              data->size() > small_constant && !data->is_tabulated())
            add(*data, use_of(g, n, i), g.origin_of(n).module_path);
  }

  std::optional<std::size_t> position_of(const lazy_array& data) const {
    for (auto [known, end] = positions_.equal_range(data.hash()); known != end; ++known)
      if (all[known->second].data == data)
        return known->second;
    return std::nullopt;
  }

private:
  void add(const lazy_array& data, const weight_use& use, const std::string& layer) {
    const std::size_t position = position_of(data).value_or(all.size());
    if (position == all.size()) {
      positions_.emplace(data.hash(), position);
      all.push_back({data, use});
    }
    float_weight& weight = all[position];
    weight.use = use.role > weight.use.role ? use : weight.use;
    weight.layers.push_back(layer);
  }

  std::unordered_multimap<std::uint64_t, std::size_t> positions_;
};

/// Whether the dotted `name` is the module path of a layer, or some of its parts in a row, as
/// `layers.0` and `down_proj` are of `model.layers.0.mlp.down_proj`. It may end in `.weight`.
inline bool names_layer(std::string_view name, const std::string& path) {
  constexpr std::string_view ending = ".weight";
  name.remove_suffix(name.ends_with(ending) ? ending.size() : 0);
  return message('.', path, '.').find(message('.', name, '.')) != std::string::npos;
}

}
