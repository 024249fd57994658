// Circle's operators in a graph, with a record and a word of patterns for each built-in one.
#pragma once
#include <graft/circle/builtins/elementwise.hpp>
#include <graft/circle/builtins/layers.hpp>
#include <graft/circle/builtins/movement.hpp>
#include <graft/circle/builtins/reductions.hpp>
#include <graft/circle/packed_weights.hpp>

namespace graft::inline v0::circle {

/// For a parser: `tensor_registry() + registry<tensor::domain>::of(circle::operators{})`.
using operators = list<builtin_op, sizes_op, packed_op>;

namespace detail {

inline constexpr auto records =
    std::apply([](auto... record) { return std::array{record...}; },
               std::tuple_cat(elementwise_family, movement_family, reduction_family, layer_family));

template <class> std::span<const builtin_record* const> all_records() { return records; }

/// The first version of an operator that reads such weights.
inline std::int32_t version_with(const builtin_op& op, const packed_op& weights) {
  const bool is_int4 = weights.encoding == weight_encoding::int4;
  switch (op.code) {
  case builtin::fully_connected:
    return op.grids.empty() ? 12 : 10;
  case builtin::conv_2d:
  case builtin::depthwise_conv_2d:
    return is_int4 ? 7 : 5;
  case builtin::dequantize:
    return is_int4 ? 6 : weights.scales.size() > 1 ? 5 : 3;
  default:
    return 4;
  }
}

/// The version that TFLite wants the built-in operator `n` to have.
inline std::int32_t version_of(const tensor_graph& g, node_id n) {
  const builtin_op& op = *builtin_at(g, n);
  const builtin_record& record = *record_of(op.code);
  std::vector<tensor_type> operands;
  for (const value v : g.operands(n))
    operands.push_back(g.type_of(v));
  std::int32_t version = record.form_version != nullptr ? record.form_version(op, operands) : 1;
  for (const value v : g.operands(n))
    if (const packed_op* weights = packed_at(g, v))
      version = std::max(version, version_with(op, *weights));
  for (const auto& [since, types] : record.type_versions)
    if (types.has(operands[record.data_operand].element) ||
        ((op.code == builtin::cast || op.code == builtin::quantize) &&
         types.has(op.results[0].element)))
      version = std::max(version, since);
  return version;
}

} // namespace detail

/// The schema's name, such as "CONV_2D".
constexpr std::string_view to_string(builtin code) {
  for (const detail::builtin_record* record : detail::records)
    if (record->code == code)
      return record->name;
  return "an unlisted operator";
}

}
