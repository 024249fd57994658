// Writes a model with FlatBuffers' schema-free builder. Weights never pass through the builder:
// offsets point forwards, so they are streamed after the tables, one at a time.
#pragma once
#include <algorithm>
#include <bit>
#include <flatbuffers/flatbuffers.h>
#include <graft/circle/format/model.hpp>
#include <graft/circle/format/slots.hpp>
#include <graft/support/error.hpp>

namespace graft::inline v0::circle::detail {

static_assert(std::endian::native == std::endian::little, "Circle files are little-endian");

inline constexpr std::uint64_t data_alignment = 16;
/// Smaller buffers stay among the tables, where every tool looks for shapes and axes.
inline constexpr std::uint64_t least_streamed_bytes = 256;

/// Builds every table of a model. The buffers that are streamed get placeholders.
class table_builder {
public:
  struct placeholder {
    const buffer_entry* buffer;
    /// How far before the end of the tables the field lies.
    std::uint64_t from_end;
  };

  table_builder(const model& source, const container& format, bool outside)
      : outside_(outside), blockwise_tag_(format.identifier == "TFL3" ? 2 : 3) {
    flat_.ForceDefaults(true);
    const offset buffers = each(source.buffers, &table_builder::buffer);
    const offset subgraphs = each(source.subgraphs, &table_builder::subgraph);
    const offset codes = each(codes_, &table_builder::operator_code);
    const offset description = text(source.description);
    const offset metadata = each(source.metadata, &table_builder::metadatum);
    const offset signatures = this->signatures(source.subgraphs);

    const auto start = flat_.StartTable();
    put(slot::model::version, format.version);
    put({{slot::model::operator_codes, codes},
         {slot::model::subgraphs, subgraphs},
         {slot::model::description, description},
         {slot::model::buffers, buffers},
         {slot::model::metadata, metadata},
         {slot::model::signature_defs, signatures}});
    flat_.Finish(end(start), std::string(format.identifier).c_str());
  }

  std::span<std::uint8_t> bytes() { return {flat_.GetBufferPointer(), flat_.GetSize()}; }
  const std::vector<placeholder>& placeholders() const { return placeholders_; }

private:
  using offset = flatbuffers::Offset<void>;

  struct field {
    flatbuffers::voffset_t position;
    template <class Slot>
    field(Slot slot)
        : position(flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(slot))) {}
  };
  template <class Scalar> void put(field at, Scalar number) {
    flat_.AddElement<Scalar>(at.position, number, 0);
  }
  /// Null offsets are left out.
  void put(std::initializer_list<std::pair<field, offset>> fields) {
    for (const auto& [at, target] : fields)
      flat_.AddOffset(at.position, target);
  }
  offset end(flatbuffers::uoffset_t start) { return flat_.EndTable(start); }
  offset text(const std::string& string) { return flat_.CreateString(string).Union(); }
  template <class T> offset list(const std::vector<T>& items) {
    return flat_.CreateVector(items).Union();
  }
  template <class T>
  offset each(const std::vector<T>& entries, offset (table_builder::*table)(const T&)) {
    std::vector<offset> tables;
    tables.reserve(entries.size());
    for (const T& entry : entries)
      tables.push_back((this->*table)(entry));
    return list(tables);
  }

  offset buffer(const buffer_entry& entry) {
    const bool streamed = entry.size >= least_streamed_bytes;
    const offset data = streamed || !entry.produce ? offset() : contents(entry);
    const auto start = flat_.StartTable();
    put({{slot::buffer::data, data}});
    if (streamed && outside_) {
      put(slot::buffer::size, entry.size);
      put(slot::buffer::offset, std::uint64_t{0});
    } else if (streamed) {
      put(slot::buffer::data, std::uint32_t{0});
    }
    if (streamed)
      placeholders_.push_back({&entry, flat_.GetSize()});
    return end(start);
  }

  offset contents(const buffer_entry& entry) {
    std::vector<std::uint8_t> data;
    entry.produce([&](std::span<const std::byte> piece) {
      for (const std::byte byte : piece)
        data.push_back(static_cast<std::uint8_t>(byte));
    });
    flat_.ForceVectorAlignment(data.size(), 1, data_alignment);
    return list(data);
  }

  offset blockwise(const tensor_entry& entry) {
    auto start = flat_.StartTable();
    put(slot::blockwise::scales, entry.block_scales);
    put(slot::blockwise::zero_points, std::int32_t{-1});
    put(slot::blockwise::block_size, entry.block_size);
    const offset details = end(start);
    start = flat_.StartTable();
    put({{slot::quantization::details, details}});
    put(slot::quantization::details_type, blockwise_tag_);
    return end(start);
  }

  /// Tensors share a table with a scale for each channel, which may be as long as a vocabulary.
  offset shared_quantization(const grid& parameters) {
    if (!parameters.per_channel())
      return quantization(parameters);
    const auto known = std::ranges::find_if(
        shared_grids_, [&](const auto& entry) { return *entry.first == parameters; });
    return known != shared_grids_.end()
               ? known->second
               : shared_grids_.emplace_back(&parameters, quantization(parameters)).second;
  }

  offset quantization(const grid& parameters) {
    const offset scales = list(parameters.scales);
    const offset zero_points = list(parameters.zero_points);
    const auto start = flat_.StartTable();
    put({{slot::quantization::scale, scales}, {slot::quantization::zero_point, zero_points}});
    put(slot::quantization::quantized_dimension, parameters.axis);
    return end(start);
  }

  offset tensor(const tensor_entry& entry) {
    const offset shape = list(entry.shape);
    const offset signature = entry.signature.empty() ? offset() : list(entry.signature);
    const offset name = text(entry.name);
    const offset parameters = entry.block_size != 0 ? blockwise(entry)
                              : entry.quantization  ? shared_quantization(entry.quantization)
                                                    : offset();
    const auto start = flat_.StartTable();
    put({{slot::tensor::shape, shape},
         {slot::tensor::name, name},
         {slot::tensor::quantization, parameters},
         {slot::tensor::shape_signature, signature}});
    put(slot::tensor::buffer, entry.buffer);
    put(slot::tensor::type, entry.packed_type.value_or(code_of(entry.type)));
    put(slot::tensor::has_rank, std::uint8_t{1}); // Or an empty shape is an unknown one.
    return end(start);
  }

  offset options(const std::vector<option_entry>& entries) {
    const auto start = flat_.StartTable();
    for (const auto& [slot, number] : entries) {
      if (slot.type == option_slot::scalar::float32)
        put(slot.index, static_cast<float>(number));
      else if (slot.type == option_slot::scalar::int32)
        put(slot.index, static_cast<std::int32_t>(number));
      else
        put(slot.index, static_cast<std::int8_t>(number));
    }
    return end(start);
  }

  std::uint32_t code_index(const operator_entry& entry) {
    const auto found = std::find_if(codes_.begin(), codes_.end(), [&](const operator_entry* seen) {
      return seen->code == entry.code && seen->version == entry.version &&
             seen->custom_code == entry.custom_code;
    });
    const auto index = static_cast<std::uint32_t>(found - codes_.begin());
    if (found == codes_.end())
      codes_.push_back(&entry);
    return index;
  }

  offset operation(const operator_entry& entry) {
    const offset inputs = list(entry.inputs);
    const offset outputs = list(entry.outputs);
    const offset settings = entry.options_tag == 0 ? offset() : options(entry.options);
    const offset custom = entry.custom_options.empty() ? offset() : list(entry.custom_options);
    const auto start = flat_.StartTable();
    put(slot::operation::opcode_index, code_index(entry));
    put({{slot::operation::inputs, inputs},
         {slot::operation::outputs, outputs},
         {slot::operation::builtin_options, settings},
         {slot::operation::custom_options, custom}});
    put(slot::operation::builtin_options_type, entry.options_tag);
    return end(start);
  }

  offset operator_code(const operator_entry* const& entry) {
    const auto code = static_cast<std::int32_t>(entry->code);
    const offset custom = entry->custom_code.empty() ? offset() : text(entry->custom_code);
    const auto start = flat_.StartTable();
    put({{slot::operator_code::custom_code, custom}});
    put(slot::operator_code::version, entry->version);
    put(slot::operator_code::builtin_code, code);
    put(slot::operator_code::deprecated_builtin_code, std::int8_t(std::min(code, 127)));
    return end(start);
  }

  offset tensors_of(const std::vector<port_entry>& ports) {
    std::vector<std::int32_t> indices;
    indices.reserve(ports.size());
    for (const port_entry& port : ports)
      indices.push_back(port.tensor);
    return list(indices);
  }

  offset subgraph(const subgraph_entry& entry) {
    const offset tensors = each(entry.tensors, &table_builder::tensor);
    const offset inputs = tensors_of(entry.inputs);
    const offset outputs = tensors_of(entry.outputs);
    const offset operators = each(entry.operators, &table_builder::operation);
    const offset name = text(entry.name);
    const auto start = flat_.StartTable();
    put({{slot::subgraph::tensors, tensors},
         {slot::subgraph::inputs, inputs},
         {slot::subgraph::outputs, outputs},
         {slot::subgraph::operators, operators},
         {slot::subgraph::name, name}});
    return end(start);
  }

  offset named_index(const std::string& string, std::uint32_t index) {
    const offset name = text(string);
    const auto start = flat_.StartTable();
    put({{slot::named_index::name, name}});
    put(slot::named_index::index, index);
    return end(start);
  }
  offset metadatum(const metadata_entry& entry) { return named_index(entry.name, entry.buffer); }
  offset port(const port_entry& entry) {
    return named_index(entry.name, static_cast<std::uint32_t>(entry.tensor));
  }

  offset signatures(const std::vector<subgraph_entry>& subgraphs) {
    std::vector<offset> tables;
    for (std::uint32_t index = 0; index < subgraphs.size(); ++index)
      for (const subgraph_entry& entry = subgraphs[index];
           const std::string& name : entry.signature_keys) {
        const offset inputs = each(entry.inputs, &table_builder::port);
        const offset outputs = each(entry.outputs, &table_builder::port);
        const offset key = text(name);
        const auto start = flat_.StartTable();
        put({{slot::signature::inputs, inputs},
             {slot::signature::outputs, outputs},
             {slot::signature::signature_key, key}});
        put(slot::signature::subgraph_index, index);
        tables.push_back(end(start));
      }
    return list(tables);
  }

  flatbuffers::FlatBufferBuilder flat_;
  bool outside_;
  /// The two schemas number the members of `QuantizationDetails` differently.
  std::uint8_t blockwise_tag_;
  std::vector<std::pair<const grid*, offset>> shared_grids_;
  std::vector<placeholder> placeholders_;
  std::vector<const operator_entry*> codes_;
};

/// Where the data of a buffer starts if the file so far has `size` bytes. Its length comes first.
constexpr std::uint64_t data_position(std::uint64_t size) {
  const std::uint64_t earliest = size + sizeof(std::uint32_t);
  return (earliest + data_alignment - 1) / data_alignment * data_alignment;
}

/// Vector kernels may read a little past the last weight.
inline constexpr std::array<std::byte, data_alignment> zeros{};

inline std::uint64_t file_size(table_builder& tables) {
  std::uint64_t size = tables.bytes().size();
  for (const auto& entry : tables.placeholders())
    size = data_position(size) + entry.buffer->size;
  return size + zeros.size();
}

inline void fill_placeholders(table_builder& tables, bool outside) {
  const std::span<std::uint8_t> bytes = tables.bytes();
  std::uint64_t size = bytes.size();
  for (const auto& [buffer, from_end] : tables.placeholders()) {
    const std::uint64_t field = bytes.size() - from_end;
    const std::uint64_t data = data_position(size);
    if (outside)
      flatbuffers::WriteScalar(&bytes[field], data);
    else
      flatbuffers::WriteScalar(&bytes[field], static_cast<std::uint32_t>(data - 4 - field));
    size = data + buffer->size;
  }
}

inline void stream(table_builder& tables, bool outside, const byte_sink& out) {
  fill_placeholders(tables, outside);
  std::uint64_t size = 0;
  const byte_sink counted = [&](std::span<const std::byte> piece) {
    size += piece.size();
    out(piece);
  };
  counted(std::as_bytes(tables.bytes()));
  for (const auto& entry : tables.placeholders()) {
    const std::uint64_t data = data_position(size);
    const std::array length{static_cast<std::uint32_t>(entry.buffer->size)};
    counted(std::span(zeros).first(data - sizeof(length) - size));
    counted(std::as_bytes(std::span(length)));
    entry.buffer->produce(counted);
    if (size != data + entry.buffer->size)
      fail("a buffer of ", entry.buffer->size, " bytes produced ", size - data);
  }
  counted(zeros);
}

/// Fails if the container cannot hold that much.
inline bool needs_outside_buffers(table_builder& tables, const container& format) {
  const std::uint64_t size = file_size(tables);
  if (size > format.most_flat_bytes && !format.has_outside_buffers)
    fail("the file would take ", size, " bytes, and this runtime cannot load more than ",
         format.most_flat_bytes,
         "; shrink it with --weights, or write .tflite or the profile full");
  return size > format.most_flat_bytes;
}

/// Fails if `write_model` would refuse the size of the file.
inline void check_size(const model& source, const container& format) {
  table_builder tables(source, format, false);
  needs_outside_buffers(tables, format);
}

/// Gives the bytes of the file to `out`. A refusal comes before the first of them.
inline void write_model(const model& source, const container& format, const byte_sink& out) {
  table_builder tables(source, format, false);
  if (!needs_outside_buffers(tables, format))
    return stream(tables, false, out);
  table_builder outside(source, format, true);
  stream(outside, true, out);
}

}
