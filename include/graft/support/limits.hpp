// How much a file may ask of graft. Each limit lies well above what real models need, and
// docs/limits.md lists them.
#pragma once
#include <cstddef>
#include <cstdint>

namespace graft::inline v0::limits {

/// Axes of a tensor.
inline constexpr std::size_t rank = 64;
/// Nodes of a module that is read.
inline constexpr std::size_t nodes = std::size_t{1} << 23;
/// Functions of a module that is read. Each branch is one.
inline constexpr std::size_t functions = std::size_t{1} << 16;
/// Depth of branches and regions within each other.
inline constexpr std::size_t regions = 24;
/// Depth of JSON, of a size or guard, and of calls in a run. Also the factors of a product of
/// sizes.
inline constexpr std::size_t nesting = 200;

/// Bytes of one size or guard.
inline constexpr std::size_t expression_size = std::size_t{1} << 16;
/// Operands in one size or guard of an archive.
inline constexpr std::size_t expression_operands = 2'000;
/// Terms of a size, once it is multiplied out.
inline constexpr std::size_t size_terms = std::size_t{1} << 10;
/// Symbols and functions in a size, once it is multiplied out. Each mention counts.
inline constexpr std::size_t size_atoms = std::size_t{1} << 14;

/// Steps of a loop that the reader or a pass unrolls, times those of the loops around it.
inline constexpr std::int64_t loop_steps = 1 << 16;
/// Bytes of one JSON document or pickle.
inline constexpr std::uint64_t document_size = std::uint64_t{1} << 30;
/// Values in one JSON document.
inline constexpr std::size_t json_values = std::size_t{1} << 25;
/// Objects in one pickle.
inline constexpr std::size_t pickle_objects = std::size_t{1} << 22;
/// Tensors among the sample inputs of a method.
inline constexpr std::size_t sample_inputs = std::size_t{1} << 16;
/// Bytes of the path to an input or a result among its lists and dictionaries.
inline constexpr std::size_t path_size = std::size_t{1} << 10;
/// The compressed entries of an archive, and of the zip files in it, may inflate to `inflated_size`
/// bytes in all, or to `inflation_ratio` times the archive's size if that is more.
/// @{
inline constexpr std::uint64_t inflated_size = std::uint64_t{1} << 29;
inline constexpr std::uint64_t inflation_ratio = 32;
/// @}

// An operator that is past one of the next limits is not refused, but left unfolded.

/// A folded result may have this many elements, or as many as its operands. Attention masks fit.
inline constexpr std::int64_t folded_growth = 1 << 16;
/// A fold may work on this many elements, or on a few times as many as its operands store.
inline constexpr std::int64_t folded_broadcast = 1 << 24;
/// No fold works on more elements than this.
inline constexpr std::int64_t folded_elements = 1 << 30;

}
