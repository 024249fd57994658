// JSON as one flat array, filled from nlohmann's events, with accessors that check what they find.
#pragma once
#include <graft/support/error.hpp>
#include <graft/support/limits.hpp>
#include <graft/support/text_cursor.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::inline v0::pt2::detail {

enum class json_kind : std::uint8_t { null, boolean, integer, floating, string, array, object };

/// A value, followed directly by its members or elements.
struct json_cell {
  json_kind kind = json_kind::null;
  std::uint32_t extent = 1; ///< This cell and all below it.
  std::uint32_t key = 0, key_size = 0;
  std::uint64_t payload = 0; ///< A number, a count of children, or a string's offset and size.
};

/// A view of one value in a `json_document`.
class json {
public:
  json(const json_cell* cell, const char* strings) : cell_(cell), strings_(strings) {}

  bool is(json_kind kind) const { return cell_->kind == kind; }
  /// This value's name in the object that holds it.
  std::string_view key() const { return {strings_ + cell_->key, cell_->key_size}; }

  bool boolean() const { return payload(json_kind::boolean, "true or false") != 0; }
  std::int64_t integer() const {
    return static_cast<std::int64_t>(payload(json_kind::integer, "a 64-bit integer"));
  }
  std::string_view string() const {
    const std::uint64_t place = payload(json_kind::string, "a string");
    return {strings_ + (place >> 32), place & 0xffffffff};
  }
  /// Any number, or one of the strings that stand for infinity and NaN.
  double floating() const {
    using range = std::numeric_limits<double>;
    if (is(json_kind::integer))
      return static_cast<double>(integer());
    if (is(json_kind::string) && string() == "NaN")
      return range::quiet_NaN();
    if (is(json_kind::string) && (string() == "Infinity" || string() == "-Infinity"))
      return string().front() == '-' ? -range::infinity() : range::infinity();
    return std::bit_cast<double>(payload(json_kind::floating, "a number"));
  }

  /// Iteration is over the elements of an array or the members of an object.
  std::size_t size() const {
    return is(json_kind::object) ? cell_->payload : payload(json_kind::array, "a list");
  }
  json begin() const { return {size() > 0 ? cell_ + 1 : end().cell_, strings_}; }
  json end() const { return {cell_ + cell_->extent, strings_}; }
  json operator*() const { return *this; }
  json& operator++() { return *this = end(); }
  bool operator==(const json&) const = default;

  /// A member that is present and not null.
  std::optional<json> find(std::string_view name) const {
    payload(json_kind::object, "an object");
    for (const json member : *this)
      if (member.key() == name && !member.is(json_kind::null))
        return member;
    return std::nullopt;
  }
  json operator[](std::string_view name) const {
    if (const auto member = find(name))
      return *member;
    fail("the archive is malformed: \"", name, "\" is missing from \"", key(), '"');
  }
  /// The one member of a union; its key says which.
  json choice() const {
    if (payload(json_kind::object, "an object") != 1)
      refuse("an object with one member");
    return begin();
  }

private:
  std::uint64_t payload(json_kind kind, const char* expected) const {
    if (!is(kind))
      refuse(expected);
    return cell_->payload;
  }
  [[noreturn]] void refuse(const char* expected) const {
    fail("the archive is malformed: ",
         key().empty() ? std::string("an element") : message('"', key(), '"'), " is not ",
         expected);
  }

  const json_cell* cell_;
  const char* strings_;
};

/// Quotes Infinity, -Infinity and NaN, which torch 2.6 writes bare although JSON has no such words.
inline std::string quote_bare_words(std::string_view text) {
  std::string result;
  bool in_string = false;
  for (graft::detail::text_cursor in(text); !in.rest().empty();) {
    result += in.take_until(in_string ? "\"\\" : "\"-IN");
    in_string ^= in.starts_with("\"");
    if (!in_string && (in.starts_with("Infinity") || in.starts_with("-Infinity")))
      result += message('"', in.take(in.rest().find('y') + 1), '"');
    else if (!in_string && in.starts_with("NaN"))
      result += message('"', in.take(3), '"');
    else
      result += in.take(in.starts_with("\\") ? 2 : 1);
  }
  return result;
}

/// Receives the parser's events.
struct json_builder {
  std::size_t most_values;
  bool counts_only = false;
  std::size_t count = 0;
  std::vector<json_cell> cells{};
  std::vector<char> strings{};
  std::vector<std::size_t> open{};
  json_cell next{};
  std::string problem{};

  bool null() { return add(json_kind::null, 0); }
  bool boolean(bool flag) { return add(json_kind::boolean, flag ? 1 : 0); }
  bool number_integer(std::int64_t number) {
    return add(json_kind::integer, static_cast<std::uint64_t>(number));
  }
  bool number_unsigned(std::uint64_t number) {
    return number >> 63 == 0 ? add(json_kind::integer, number)
                             : number_float(static_cast<double>(number), {});
  }
  bool number_float(double number, const std::string&) {
    return add(json_kind::floating, std::bit_cast<std::uint64_t>(number));
  }
  bool string(const std::string& text) {
    return add(json_kind::string, std::uint64_t{keep(text)} << 32 | text.size());
  }
  bool binary(const std::vector<std::uint8_t>&) { return null(); }
  bool key(const std::string& text) {
    next.key = keep(text);
    next.key_size = static_cast<std::uint32_t>(text.size());
    return true;
  }
  bool start_object(std::size_t) { return start(json_kind::object); }
  bool start_array(std::size_t) { return start(json_kind::array); }
  bool end_object() { return end_array(); }
  bool end_array() {
    if (!counts_only)
      cells[open.back()].extent = static_cast<std::uint32_t>(cells.size() - open.back());
    open.pop_back();
    return true;
  }
  bool parse_error(std::size_t position, const std::string&, const std::exception&) {
    problem = message("is not valid JSON at byte ", position);
    return false;
  }

private:
  std::uint32_t keep(const std::string& text) {
    strings.insert(strings.end(), text.begin(), text.end());
    return static_cast<std::uint32_t>(strings.size() - text.size());
  }
  bool add(json_kind kind, std::uint64_t payload) {
    if (++count > most_values)
      problem = message("holds more than the limit of ", most_values, " values");
    if (counts_only || !problem.empty())
      return problem.empty();
    if (!open.empty())
      ++cells[open.back()].payload;
    next.kind = kind;
    next.payload = payload;
    cells.push_back(std::exchange(next, {}));
    return true;
  }
  bool start(json_kind kind) {
    add(kind, 0);
    open.push_back(cells.size() - 1);
    if (open.size() > limits::nesting)
      problem = message("nests deeper than the limit of ", limits::nesting);
    return problem.empty();
  }
};

class json_document {
public:
  /// `name` is for errors. Throws an `error` for text that is not JSON, or is past a limit.
  json_document(std::string_view text, std::string_view name,
                std::size_t most_values = limits::json_values)
      : built_{most_values} {
    if (text.size() > limits::document_size)
      fail(name, " is larger than the limit of ", limits::document_size, " bytes");
    const auto parse = [&](json_builder& builder) {
      if (!nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder))
        fail(name, ' ', builder.problem);
    };
    // A value takes two bytes of text but 24 of memory, so too many are refused before any is kept.
    if (json_builder counter{most_values, true}; text.size() / 2 >= most_values)
      parse(counter);
    constexpr std::size_t usual_bytes_per_cell = 16;
    built_.cells.reserve(std::min(text.size() / usual_bytes_per_cell, most_values));
    built_.strings.reserve(text.size());
    parse(built_);
  }

  json root() const { return {built_.cells.data(), built_.strings.data()}; }

private:
  json_builder built_;
};

}
