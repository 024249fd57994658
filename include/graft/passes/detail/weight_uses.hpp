// The float weights of a module, and how its layers use each.
#pragma once
#include <graft/passes/rules.hpp>

#include <unordered_map>

namespace graft::inline v0::tensor::detail {

/// In rising order of the care that they need.
enum class weight_role : std::uint8_t {
  matrix, ///< Of a linear layer.
  filter, ///< Of any other layer that sums.
  table,  ///< Of an embedding.
  other,  ///< No weight of a layer.
};

struct weight_use {
  weight_role role;
  /// A channel has one position on each of these axes.
  int_list channel_axes{0};

  bool operator==(const weight_use&) const = default;
};

inline weight_use use_of(const tensor_graph& g, node_id user, std::size_t operand) {
  const std::int64_t rank = g.type_of(g.operand(user, operand)).rank();
  if (g.is<linear_op>(user) && operand == 1)
    return {weight_role::matrix};
  if (const auto* lookup = g.get_if<take_op>(user); lookup && lookup->axis == 0 && rank == 2)
    return {weight_role::table};
  if (g.op(user).has<interfaces::spatial>() && operand == 1)
    return {weight_role::filter, {g.is<conv_transpose_op>(user) ? 1 : 0}};
  if (const auto* product = g.get_if<matmul_op>(user)) {
    const bool sums_last = operand == 0 ? !product->transpose_a : product->transpose_b;
    return {weight_role::filter, spliced(axis_range(0, rank), rank - (sums_last ? 1 : 2), 1)};
  }
  const bool is_recurrent = g.is<rnn_op>(user) || g.is<gru_op>(user) || g.is<lstm_op>(user);
  const std::size_t states = g.is<lstm_op>(user) ? 2 : 1;
  return {is_recurrent && operand > states && rank == 2 ? weight_role::filter : weight_role::other};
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
