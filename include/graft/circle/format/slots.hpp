// The fields of the schema's tables, in order, up to the last that graft writes.
#pragma once
#include <graft/support/version.hpp>

namespace graft::inline v0::circle::detail::slot {

// clang-format off
enum class model { version, operator_codes, subgraphs, description, buffers, metadata_buffer,
                   metadata, signature_defs };
enum class buffer { data, offset, size };
enum class quantization { min, max, scale, zero_point, details_type, details, quantized_dimension };
enum class blockwise { scales, zero_points, block_size };
enum class tensor { shape, type, buffer, name, quantization, is_variable, sparsity, shape_signature,
                    has_rank };
enum class operation { opcode_index, inputs, outputs, builtin_options_type, builtin_options,
                       custom_options };
enum class operator_code { deprecated_builtin_code, custom_code, version, builtin_code };
enum class subgraph { tensors, inputs, outputs, operators, name };
/// `Metadata` and `TensorMap` are both a name and an index.
enum class named_index { name, index };
enum class signature { inputs, outputs, signature_key, deprecated_tag, subgraph_index };
// clang-format on

}
