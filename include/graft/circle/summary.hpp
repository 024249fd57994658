// What a `.circle` or a `.tflite` file declares, whoever wrote it.
#pragma once
#include <graft/circle/builtins/operator.hpp>
#include <graft/circle/format/checked_table.hpp>
#include <graft/circle/format/codes.hpp>
#include <graft/circle/format/size_metadata.hpp>
#include <graft/circle/format/slots.hpp>
#include <graft/support/mapped_file.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline std::string element_name(std::int8_t code) {
  for (std::size_t i = 0; i < dtype_count; ++i)
    if (code_of(static_cast<dtype>(i)) == code)
      return message(static_cast<dtype>(i));
  return message("type ", int{code});
}

inline tensor::port_summary port_from(const checked_table& entry) {
  tensor::port_summary found{entry.text(slot::tensor::name),
                             element_name(entry.number<std::int8_t>(slot::tensor::type)),
                             {}};
  const auto signature = entry.numbers<std::int32_t>(slot::tensor::shape_signature);
  for (const std::int32_t size :
       signature.empty() ? entry.numbers<std::int32_t>(slot::tensor::shape) : signature)
    found.shape.push_back(size < 0 ? std::nullopt : std::optional<size_expr>(size));
  if (const std::optional<checked_table> parameters = entry.child(slot::tensor::quantization)) {
    const auto scales = parameters->numbers<float>(slot::quantization::scale);
    const auto zero_points = parameters->numbers<std::int64_t>(slot::quantization::zero_point);
    if (scales.size() == 1 && zero_points.size() == 1)
      found.quantization = {scales.front(), zero_points.front()};
  }
  return found;
}

/// In the subgraph's order, and with the names that the signature's `entries` give them.
inline std::vector<tensor::port_summary>
ports_in(const checked_table& subgraph, slot::subgraph side, std::vector<checked_table> entries) {
  const std::vector<checked_table> tensors = subgraph.children(slot::subgraph::tensors);
  std::vector<tensor::port_summary> ports;
  for (const std::int32_t index : subgraph.numbers<std::int32_t>(side)) {
    ports.push_back(port_from(item_of(tensors, index)));
    const auto entry = std::ranges::find_if(entries, [&](const checked_table& each) {
      return each.number<std::int32_t>(slot::named_index::index) == index;
    });
    if (entry != entries.end()) {
      ports.back().name = entry->text(slot::named_index::name);
      entries.erase(entry);
    }
  }
  return ports;
}

/// A file without signatures has one method, which is its first subgraph.
inline std::vector<tensor::method_summary> methods_in(const checked_table& root) {
  const std::vector<checked_table> subgraphs = root.children(slot::model::subgraphs);
  std::map<std::uint32_t, tensor::method_summary> by_subgraph;
  for (const checked_table& signature : root.children(slot::model::signature_defs)) {
    const auto index = signature.number<std::uint32_t>(slot::signature::subgraph_index);
    const checked_table& subgraph = item_of(subgraphs, index);
    const std::string key = signature.text(slot::signature::signature_key);
    const auto [entry, is_new] = by_subgraph.try_emplace(index, tensor::method_summary{key});
    tensor::method_summary& method = entry->second;
    method.alias = is_new ? "" : key;
    method.inputs =
        ports_in(subgraph, slot::subgraph::inputs, signature.children(slot::signature::inputs));
    method.outputs =
        ports_in(subgraph, slot::subgraph::outputs, signature.children(slot::signature::outputs));
  }
  if (by_subgraph.empty())
    return {{.name = "forward",
             .inputs = ports_in(item_of(subgraphs, 0), slot::subgraph::inputs, {}),
             .outputs = ports_in(item_of(subgraphs, 0), slot::subgraph::outputs, {})}};
  std::vector<tensor::method_summary> methods;
  methods.reserve(by_subgraph.size());
  for (auto& [index, method] : by_subgraph)
    methods.push_back(std::move(method));
  return methods;
}

inline std::string builtin_name(std::int32_t code) {
  const auto* record = record_of(static_cast<builtin>(code));
  return record != nullptr ? std::string(record->name) : message("builtin ", code);
}

inline std::map<std::string, std::size_t> operators_in(const checked_table& root) {
  const std::vector<checked_table> codes = root.children(slot::model::operator_codes);
  std::map<std::string, std::size_t> counts;
  for (const checked_table& subgraph : root.children(slot::model::subgraphs))
    for (const checked_table& operation : subgraph.children(slot::subgraph::operators)) {
      const checked_table& code =
          item_of(codes, operation.number<std::uint32_t>(slot::operation::opcode_index));
      const std::string custom = code.text(slot::operator_code::custom_code);
      const auto wide = code.number<std::int32_t>(slot::operator_code::builtin_code);
      const auto narrow = code.number<std::int8_t>(slot::operator_code::deprecated_builtin_code);
      ++counts[custom.empty() ? builtin_name(wide != 0 ? wide : narrow) : custom];
    }
  return counts;
}

inline tensor::model_summary model_in(const checked_table& root, std::uint64_t file_size) {
  tensor::model_summary model{root.text(slot::model::description), methods_in(root),
                              operators_in(root)};
  const std::vector<checked_table> buffers = root.children(slot::model::buffers);
  std::uint64_t weights = 0;
  for (const checked_table& buffer : buffers) {
    const auto offset = buffer.number<std::uint64_t>(slot::buffer::offset);
    const auto outside = buffer.number<std::uint64_t>(slot::buffer::size);
    require_intact(offset <= file_size && outside <= file_size - offset);
    weights += buffer.byte_count(slot::buffer::data) + outside;
  }
  std::map<std::string, std::string> metadata;
  for (const checked_table& entry : root.children(slot::model::metadata)) {
    const checked_table& buffer =
        item_of(buffers, entry.number<std::uint32_t>(slot::named_index::index));
    weights -= std::min<std::uint64_t>(weights, buffer.byte_count(slot::buffer::data));
    metadata.emplace(entry.text(slot::named_index::name), buffer.text(slot::buffer::data));
  }
  for (tensor::method_summary& method : model.methods)
    read_size_metadata(metadata, method);
  model.weight_bytes = weights;
  return model;
}

} // namespace detail

/// The signatures, operators and size of the weights of a Circle or TFLite file. Dynamic sizes have
/// names and ranges only if graft wrote it. Fails if the file is of another kind, or is damaged.
inline tensor::model_summary summarize(const mapped_file& bytes) {
  const std::string_view identifier = bytes.size() < 8 ? "" : bytes.text().substr(4, 4);
  if (identifier != "CIR0" && identifier != "TFL3")
    fail("this is neither a Circle nor a TFLite file; a .pt2 or a .graft must keep its own ending");
  // The weights of a larger file lie outside the FlatBuffer.
  const std::span tables(reinterpret_cast<const std::uint8_t*>(bytes.bytes().data()),
                         std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  constexpr flatbuffers::uoffset_t most_depth = 64, most_tables = 1 << 24;
  detail::checked_file file{
      tables, flatbuffers::Verifier(tables.data(), tables.size(), most_depth, most_tables)};
  const detail::checked_table root(file, flatbuffers::GetRoot<flatbuffers::Table>(tables.data()));
  return detail::model_in(root, bytes.size());
}

}
