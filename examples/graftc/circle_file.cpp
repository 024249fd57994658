// Describes a `.circle` or `.tflite` file, whoever wrote it.
#include "circle_sizes.hpp"
#include "graftc.hpp"

#include <graft/circle/format/codes.hpp>
#include <graft/circle/format/slots.hpp>

#include <flatbuffers/flatbuffers.h>

namespace graftc {
namespace {

namespace slot = graft::circle::detail::slot;

void require(bool holds) {
  if (!holds)
    fail("the file is damaged or cut short; compile the model again");
}

struct flat_file {
  std::span<const std::uint8_t> bytes;
  flatbuffers::Verifier verifier;
};

/// A FlatBuffers table whose fields are verified as they are read. An absent one is 0 or empty.
class table {
public:
  table(flat_file& file, const flatbuffers::Table* fields) : file_(&file), fields_(fields) {
    require(fields->VerifyTableStart(file.verifier) && file.verifier.EndTable());
  }

  template <class Number> Number number(auto field) const {
    Number found{};
    if (const std::uint8_t* start = fields_->GetAddressOf(offset_of(field))) {
      require(static_cast<std::size_t>(start - file_->bytes.data()) + sizeof found <=
              file_->bytes.size());
      std::memcpy(&found, start, sizeof found);
    }
    return found;
  }

  std::size_t byte_count(auto field) const {
    const auto* items = vector<std::uint8_t>(field);
    return items == nullptr ? 0 : items->size();
  }

  template <class Number> std::vector<Number> numbers(auto field) const {
    const auto* items = vector<Number>(field);
    std::vector<Number> found(items == nullptr ? 0 : items->size());
    if (!found.empty())
      std::memcpy(found.data(), items->Data(), found.size() * sizeof(Number));
    return found;
  }

  std::string text(auto field) const {
    const std::vector<char> letters = numbers<char>(field);
    return {letters.begin(), letters.end()};
  }

  std::optional<table> child(auto field) const {
    const auto* fields = follow<flatbuffers::Table>(field);
    return fields == nullptr ? std::nullopt : std::optional(table(*file_, fields));
  }

  std::vector<table> children(auto field) const {
    std::vector<table> found;
    if (const auto* items = vector<flatbuffers::Offset<flatbuffers::Table>>(field))
      for (const flatbuffers::Table* fields : *items)
        found.emplace_back(*file_, fields);
    return found;
  }

private:
  static flatbuffers::voffset_t offset_of(auto field) {
    return flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(field));
  }

  template <class Target> const Target* follow(auto field) const {
    require(fields_->VerifyOffset(file_->verifier, offset_of(field)));
    return fields_->GetPointer<const Target*>(offset_of(field));
  }

  template <class Item> const flatbuffers::Vector<Item>* vector(auto field) const {
    const auto* items = follow<flatbuffers::Vector<Item>>(field);
    require(file_->verifier.VerifyVector(items));
    return items;
  }

  flat_file* file_;
  const flatbuffers::Table* fields_;
};

const table& item(const std::vector<table>& tables, std::int64_t index) {
  require(index >= 0 && index < std::ssize(tables));
  return tables[static_cast<std::size_t>(index)];
}

std::string element_name(std::int8_t code) {
  for (std::size_t i = 0; i < graft::dtype_count; ++i)
    if (graft::circle::detail::code_of(static_cast<graft::dtype>(i)) == code)
      return message(static_cast<graft::dtype>(i));
  return message("type ", int{code});
}

port port_from(const table& tensor) {
  port found{tensor.text(slot::tensor::name),
             element_name(tensor.number<std::int8_t>(slot::tensor::type)),
             {}};
  const auto signature = tensor.numbers<std::int32_t>(slot::tensor::shape_signature);
  for (const std::int32_t size :
       signature.empty() ? tensor.numbers<std::int32_t>(slot::tensor::shape) : signature)
    found.shape.push_back(size < 0 ? std::nullopt : std::optional<graft::size_expr>(size));
  if (const std::optional<table> parameters = tensor.child(slot::tensor::quantization)) {
    const auto scales = parameters->numbers<float>(slot::quantization::scale);
    const auto zero_points = parameters->numbers<std::int64_t>(slot::quantization::zero_point);
    if (scales.size() == 1 && zero_points.size() == 1)
      found.quantization = {scales.front(), zero_points.front()};
  }
  return found;
}

/// In the subgraph's order, and with the names that the signature's `entries` give them.
std::vector<port> ports_of(const table& subgraph, slot::subgraph side, std::vector<table> entries) {
  const std::vector<table> tensors = subgraph.children(slot::subgraph::tensors);
  std::vector<port> ports;
  for (const std::int32_t index : subgraph.numbers<std::int32_t>(side)) {
    ports.push_back(port_from(item(tensors, index)));
    const auto entry = std::ranges::find_if(entries, [&](const table& each) {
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
std::vector<method_description> methods_in(const table& root) {
  const std::vector<table> subgraphs = root.children(slot::model::subgraphs);
  std::map<std::uint32_t, method_description> by_subgraph;
  for (const table& signature : root.children(slot::model::signature_defs)) {
    const auto index = signature.number<std::uint32_t>(slot::signature::subgraph_index);
    const table& subgraph = item(subgraphs, index);
    const std::string key = signature.text(slot::signature::signature_key);
    const auto [entry, is_new] = by_subgraph.try_emplace(index, method_description{key});
    method_description& method = entry->second;
    method.alias = is_new ? "" : key;
    method.inputs =
        ports_of(subgraph, slot::subgraph::inputs, signature.children(slot::signature::inputs));
    method.outputs =
        ports_of(subgraph, slot::subgraph::outputs, signature.children(slot::signature::outputs));
  }
  if (by_subgraph.empty())
    return {{.name = "forward",
             .inputs = ports_of(item(subgraphs, 0), slot::subgraph::inputs, {}),
             .outputs = ports_of(item(subgraphs, 0), slot::subgraph::outputs, {})}};
  std::vector<method_description> methods;
  methods.reserve(by_subgraph.size());
  for (auto& [index, method] : by_subgraph)
    methods.push_back(std::move(method));
  return methods;
}

std::map<std::string, std::size_t> operators_in(const table& root,
                                                std::string (*name_of)(std::int32_t)) {
  const std::vector<table> codes = root.children(slot::model::operator_codes);
  std::map<std::string, std::size_t> counts;
  for (const table& subgraph : root.children(slot::model::subgraphs))
    for (const table& operation : subgraph.children(slot::subgraph::operators)) {
      const table& code =
          item(codes, operation.number<std::uint32_t>(slot::operation::opcode_index));
      const std::string custom = code.text(slot::operator_code::custom_code);
      const auto wide = code.number<std::int32_t>(slot::operator_code::builtin_code);
      const auto narrow = code.number<std::int8_t>(slot::operator_code::deprecated_builtin_code);
      ++counts[custom.empty() ? name_of(wide != 0 ? wide : narrow) : custom];
    }
  return counts;
}

} // namespace

description describe_circle(const graft::mapped_file& bytes, std::string (*name_of)(std::int32_t)) {
  const std::string_view identifier = bytes.size() < 8 ? "" : bytes.text().substr(4, 4);
  if (identifier != "CIR0" && identifier != "TFL3")
    fail("this is neither a Circle nor a TFLite file; a .pt2 or a .graft must keep its own ending");
  // The weights of a larger file lie outside the FlatBuffer.
  const std::span tables(reinterpret_cast<const std::uint8_t*>(bytes.bytes().data()),
                         std::min<std::size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  constexpr flatbuffers::uoffset_t most_depth = 64, most_tables = 1 << 24;
  flat_file file{tables,
                 flatbuffers::Verifier(tables.data(), tables.size(), most_depth, most_tables)};
  const table root(file, flatbuffers::GetRoot<flatbuffers::Table>(tables.data()));

  description model{.format = identifier == "CIR0" ? ".circle" : ".tflite",
                    .facts = {{"producer", root.text(slot::model::description)}},
                    .methods = methods_in(root),
                    .operators = operators_in(root, name_of)};
  const std::vector<table> buffers = root.children(slot::model::buffers);
  std::uint64_t weights = 0;
  for (const table& buffer : buffers) {
    const auto offset = buffer.number<std::uint64_t>(slot::buffer::offset);
    const auto outside = buffer.number<std::uint64_t>(slot::buffer::size);
    require(offset <= bytes.size() && outside <= bytes.size() - offset);
    weights += buffer.byte_count(slot::buffer::data) + outside;
  }
  std::map<std::string, std::string> metadata;
  for (const table& entry : root.children(slot::model::metadata)) {
    const table& buffer = item(buffers, entry.number<std::uint32_t>(slot::named_index::index));
    weights -= std::min<std::uint64_t>(weights, buffer.byte_count(slot::buffer::data));
    metadata.emplace(entry.text(slot::named_index::name), buffer.text(slot::buffer::data));
  }
  for (method_description& method : model.methods)
    read_size_metadata(metadata, method);
  model.weight_bytes = weights;
  return model;
}

}
