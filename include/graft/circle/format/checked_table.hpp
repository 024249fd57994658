// Reading the tables of a FlatBuffer that may be damaged, without its schema.
#pragma once
#include <graft/support/error.hpp>

#include <flatbuffers/flatbuffers.h>

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace graft::inline v0::circle::detail {

inline void require_intact(bool holds) {
  if (!holds)
    fail("the file is damaged or cut short; compile the model again");
}

struct checked_file {
  std::span<const std::uint8_t> bytes;
  flatbuffers::Verifier verifier;
};

/// A FlatBuffers table whose fields are verified as they are read. An absent one is 0 or empty.
class checked_table {
public:
  checked_table(checked_file& file, const flatbuffers::Table* fields)
      : file_(&file), fields_(fields) {
    require_intact(fields->VerifyTableStart(file.verifier) && file.verifier.EndTable());
  }

  template <class Number> Number number(auto field) const {
    Number found{};
    if (const std::uint8_t* start = fields_->GetAddressOf(offset_of(field))) {
      require_intact(static_cast<std::size_t>(start - file_->bytes.data()) + sizeof found <=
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

  std::optional<checked_table> child(auto field) const {
    const auto* fields = follow<flatbuffers::Table>(field);
    return fields == nullptr ? std::nullopt : std::optional(checked_table(*file_, fields));
  }

  std::vector<checked_table> children(auto field) const {
    std::vector<checked_table> found;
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
    require_intact(fields_->VerifyOffset(file_->verifier, offset_of(field)));
    return fields_->GetPointer<const Target*>(offset_of(field));
  }

  template <class Item> const flatbuffers::Vector<Item>* vector(auto field) const {
    const auto* items = follow<flatbuffers::Vector<Item>>(field);
    require_intact(file_->verifier.VerifyVector(items));
    return items;
  }

  checked_file* file_;
  const flatbuffers::Table* fields_;
};

inline const checked_table& item_of(const std::vector<checked_table>& tables, std::int64_t index) {
  require_intact(index >= 0 && index < std::ssize(tables));
  return tables[static_cast<std::size_t>(index)];
}

}
