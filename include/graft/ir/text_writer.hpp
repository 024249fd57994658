// What types and attributes print themselves to.
#pragma once
#include <graft/ir/detail/base64.hpp>
#include <graft/ir/detail/lexical.hpp>
#include <graft/support/error.hpp>

#include <map>
#include <utility>
#include <vector>

namespace graft::inline v0 {

/// What the `print` of a type or an attribute writes to.
class text_writer {
public:
  /// Hands a blob's bytes to a sink, in pieces of any size.
  using blob_source = std::function<void(const byte_sink&)>;

  /// Appends anything that `message` takes.
  template <class Part> text_writer& operator<<(const Part& part) {
    detail::append<std::decay_t<const Part&>>(text_, part);
    return *this;
  }

  /// Appends the text in double quotes, as `text_reader::quoted` reads it.
  void quoted(std::string_view text) { text_ += detail::quote(text); }

  /// Adds the line `let name = text` above the graph, once. Fails if the name has another text.
  void define(const std::string& name, const std::string& text) {
    const auto [entry, added] = definitions_.emplace(name, text);
    if (!added && entry->second != text)
      fail("'", name, "' stands for both ", entry->second, " and ", text);
  }

  /// Writes `#N` here, and exactly `size` bytes from `source` after the graph. They are asked for
  /// only then, one blob at a time. Blobs with the same non-null `identity` are stored once.
  void blob(const void* identity, std::size_t size, blob_source source) {
    std::size_t number = blobs_.size();
    if (identity != nullptr)
      number = blob_numbers_.emplace(identity, number).first->second;
    if (number == blobs_.size())
      blobs_.emplace_back(size, std::move(source));
    *this << '#' << number;
  }

  /// Removes and returns what was appended so far. Definitions and blobs stay.
  std::string take() { return std::exchange(text_, {}); }

  std::string definitions() const {
    std::string lines;
    for (const auto& [name, text] : definitions_)
      lines += message("let ", detail::quote_unless_word(name), " = ", text, "\n");
    return lines;
  }

  void write_blobs(const byte_sink& out) const {
    for (std::size_t number = 0; number < blobs_.size(); ++number) {
      const auto& [size, source] = blobs_[number];
      out(bytes_of(message("#", number, " ", size, " ")));
      detail::base64_encoder encoder(out);
      std::size_t written = 0;
      source([&](std::span<const std::byte> bytes) {
        written += bytes.size();
        encoder.write(bytes);
      });
      if (written != size)
        fail("blob #", number, " has ", written, " bytes, but announced ", size);
      encoder.finish();
      out(bytes_of("\n"));
    }
  }

private:
  std::string text_;
  std::map<std::string, std::string> definitions_;
  std::map<const void*, std::size_t> blob_numbers_;
  std::vector<std::pair<std::size_t, blob_source>> blobs_;
};

}
