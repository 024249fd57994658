// How much an archive may ask of the reader. Each limit lies well above what real models need.
#pragma once
#include <cstddef>
#include <cstdint>

namespace graft::inline v0::pt2::limits {

/// Axes of a tensor.
inline constexpr std::size_t rank = 64;
/// Depth of JSON, of a size expression or guard, and of nested inputs.
inline constexpr std::size_t nesting = 200;
/// Depth of branches and regions within each other.
inline constexpr std::size_t regions = 24;
/// Steps of a loop that is unrolled, such as a `scan` or a `map`.
inline constexpr std::int64_t loop_steps = 1 << 14;
/// Bytes of one JSON document or pickle.
inline constexpr std::uint64_t document_size = std::uint64_t{1} << 30;
/// Bytes of one size expression or guard.
inline constexpr std::size_t expression_size = std::size_t{1} << 16;
/// Objects in one pickle.
inline constexpr std::size_t pickle_objects = std::size_t{1} << 23;
/// Nodes of one function, once its operators are spelt in ours.
inline constexpr std::size_t nodes = std::size_t{1} << 23;
/// The compressed entries of an archive may inflate to `inflated_size` bytes in all, or to
/// `inflation_ratio` times the archive's size if that is more.
inline constexpr std::uint64_t inflated_size = std::uint64_t{1} << 29;
inline constexpr std::uint64_t inflation_ratio = 32;

}
