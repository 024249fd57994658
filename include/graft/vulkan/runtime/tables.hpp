// Turns the structures of program.hpp into FlatBuffers tables and back, with no generated code.
#pragma once
#include <graft/support/error.hpp>
#include <graft/support/size_parse.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <flatbuffers/flatbuffers.h>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace graft::inline v0::vulkan::detail {

static_assert(std::endian::native == std::endian::little, "a .gvk file is little-endian");

template <class T>
concept table_scalar = std::is_arithmetic_v<T> || std::is_enum_v<T>;

/// How a scalar is stored: booleans and our enumerations take one byte.
template <table_scalar T> using wire_type = std::conditional_t<sizeof(T) == 1, std::uint8_t, T>;

template <class T>
concept table_structure = requires(T& structure) { T::fields(structure); };

/// Where a vtable keeps the field with this number.
constexpr flatbuffers::voffset_t vtable_slot(std::size_t field) {
  return static_cast<flatbuffers::voffset_t>(4 + 2 * field);
}

class table_writer {
public:
  using reference = flatbuffers::Offset<void>;

  /// The size-prefixed FlatBuffer. It lasts as long as the writer.
  std::span<const std::byte> finish(const gvk::program& program, const char* identifier) {
    builder_.FinishSizePrefixed(put(program), identifier);
    return std::as_bytes(std::span(builder_.GetBufferPointer(), builder_.GetSize()));
  }

private:
  reference put(const std::string& text) { return builder_.CreateSharedString(text).Union(); }
  reference put(const size_expr& size) { return put(to_string(size, symbol_ranges::shown)); }
  reference put(const size_condition& guard) { return put(to_string(guard, symbol_ranges::shown)); }

  template <table_scalar T> static wire_type<T> put(T scalar) {
    return static_cast<wire_type<T>>(scalar);
  }

  template <class T> reference put(const std::vector<T>& items) {
    std::vector<decltype(put(items[0]))> references;
    references.reserve(items.size());
    for (const T& item : items)
      references.push_back(put(item));
    return builder_.CreateVector(references).Union();
  }

  template <table_structure T> reference put(const T& structure) {
    // What a table refers to is written before it. Braces keep the fields in order.
    const auto references =
        std::apply([&](const auto&... field) { return std::tuple{this->put(field)...}; },
                   T::fields(structure));
    const flatbuffers::uoffset_t start = builder_.StartTable();
    std::size_t number = 0;
    std::apply([&](auto... field) { (this->add(vtable_slot(number++), field), ...); }, references);
    return {builder_.EndTable(start)};
  }

  void add(flatbuffers::voffset_t slot, reference target) { builder_.AddOffset(slot, target); }
  template <table_scalar T> void add(flatbuffers::voffset_t slot, T scalar) {
    builder_.AddElement<T>(slot, scalar, 0);
  }

  flatbuffers::FlatBufferBuilder builder_;
};

/// Checks every offset, and takes bytes of any alignment. An absent field is zero or empty.
class table_reader {
public:
  explicit table_reader(std::span<const std::byte> bytes)
      : bytes_(bytes), allowance_(most_growth * bytes.size()) {}

  /// The first field of the root, which every version keeps in place.
  std::uint32_t version() {
    std::uint32_t number = 0;
    get_field(follow(root), 0, number);
    return number;
  }

  gvk::program program() {
    gvk::program result;
    get(root, result);
    return result;
  }

private:
  static constexpr std::size_t root = 4;
  /// References may share their target, so a small file could otherwise describe a huge program.
  static constexpr std::uint64_t most_growth = 256;

  [[noreturn]] static void damaged() { fail("the file is damaged: its tables are malformed"); }

  std::span<const std::byte> part(std::size_t at, std::size_t length) const {
    if (at > bytes_.size() || length > bytes_.size() - at)
      damaged();
    return bytes_.subspan(at, length);
  }

  template <class T> T read(std::size_t at) const {
    T scalar{};
    std::memcpy(&scalar, part(at, sizeof scalar).data(), sizeof scalar);
    return scalar;
  }

  std::size_t follow(std::size_t at) const { return at + read<std::uint32_t>(at); }

  void spend(std::uint64_t bytes) {
    if (bytes > allowance_)
      fail("the file is damaged: its tables describe far more than they hold");
    allowance_ -= bytes;
  }

  template <table_scalar T> void get(std::size_t at, T& scalar) {
    scalar = static_cast<T>(read<wire_type<T>>(at));
  }

  void get(std::size_t at, std::string& text) {
    const std::size_t start = follow(at);
    const auto characters = part(start + 4, read<std::uint32_t>(start));
    spend(characters.size());
    text.assign(reinterpret_cast<const char*>(characters.data()), characters.size());
  }

  /// A short text, such as a power of a sum, may take much memory once it is multiplied out.
  void spend_on(const size_expr& size) {
    for (const size_term& term : size.terms()) {
      spend(sizeof term + term.factors.size() * sizeof term.factors[0]);
      for (const auto& factor : term.factors) {
        spend_on(factor->left);
        spend_on(factor->right);
      }
    }
  }

  void spend_on(const size_condition& guard) {
    spend_on(guard.left);
    spend_on(guard.right);
    for (const size_condition& part : guard.parts) {
      spend(sizeof part);
      spend_on(part);
    }
  }

  template <class T> T parse_at(std::size_t at, T (*parse)(std::string_view, const size_lookup&)) {
    std::string text;
    get(at, text);
    T formula;
    try {
      formula = parse(text, {});
    } catch (const error& cause) {
      fail("the file is damaged: ", cause.what());
    }
    spend_on(formula);
    return formula;
  }

  void get(std::size_t at, size_expr& size) {
    const auto [known, is_new] = sizes_.try_emplace(follow(at));
    if (is_new)
      known->second = parse_at(at, parse_size);
    size = known->second;
  }

  void get(std::size_t at, size_condition& guard) { guard = parse_at(at, parse_condition); }

  template <class T> void get(std::size_t at, std::vector<T>& items) {
    constexpr std::size_t stride = table_scalar<T> ? sizeof(T) : 4;
    const std::size_t start = follow(at);
    const std::size_t count = part(start + 4, stride * read<std::uint32_t>(start)).size() / stride;
    spend(std::uint64_t{count} * sizeof(T));
    items.resize(count);
    if constexpr (table_scalar<T>) {
      if (count != 0)
        std::memcpy(items.data(), part(start + 4, count * stride).data(), count * stride);
    } else {
      for (std::size_t i = 0; i < count; ++i)
        get(start + 4 + i * stride, items[i]);
    }
  }

  template <table_structure T> void get(std::size_t at, T& structure) {
    const std::size_t table = follow(at);
    std::size_t number = 0;
    std::apply([&](auto&... field) { (this->get_field(table, number++, field), ...); },
               T::fields(structure));
  }

  template <class T> void get_field(std::size_t table, std::size_t number, T& field) {
    const std::size_t vtable = table - static_cast<std::size_t>(read<std::int32_t>(table));
    const std::size_t slot = vtable_slot(number);
    const std::size_t offset =
        slot + 2 <= read<std::uint16_t>(vtable) ? read<std::uint16_t>(vtable + slot) : 0;
    field = T{};
    if (offset != 0)
      get(table + offset, field);
  }

  std::span<const std::byte> bytes_;
  std::uint64_t allowance_;
  /// By the position of their text.
  std::map<std::size_t, size_expr> sizes_;
};

}
