// What types and attributes parse themselves from.
#pragma once
#include <graft/ir/detail/base64.hpp>
#include <graft/ir/detail/lexical.hpp>
#include <graft/support/error.hpp>
#include <graft/support/from_chars.hpp>

#include <map>
#include <memory>
#include <vector>

namespace graft::inline v0 {

/// Encoded bytes that follow a graph. It keeps its text alive, so decoding can wait.
class text_blob {
public:
  std::size_t size() const { return size_; }

  /// The same for every mention of one blob.
  const void* identity() const { return digits_.data(); }

  /// Fails unless `out` has `size()` bytes and the digits are base64.
  void decode(std::span<std::byte> out) const {
    if (out.size() != size_ || !detail::decode_base64(digits_, out))
      fail("blob #", number_, " is not ", out.size(), " bytes in base64");
  }

private:
  friend class text_reader;
  std::shared_ptr<const void> owner_;
  std::string_view digits_;
  std::size_t size_ = 0;
  std::size_t number_ = 0;
};

/// A cursor over the text form, which must outlive it. Every call first skips spaces and `//`
/// comments, but no line end. One that does not find what it reads fails with the line and column.
class text_reader {
public:
  /// `owner` keeps `text` alive for its blobs, which else copy their digits. A bad blob fails.
  explicit text_reader(std::string_view text, std::shared_ptr<const void> owner = {})
      : text_(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)), owner_(std::move(owner)) {
    index_blobs(start_of_blobs());
  }

  /// The next character, or 0 at the end.
  char peek() {
    skip_spaces();
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  /// Takes `token` if it comes next. A word does not match the start of a longer one.
  bool accept(std::string_view token) {
    skip_spaces();
    const std::size_t end = at_ + token.size();
    if (text_.substr(at_, token.size()) != token)
      return false;
    if (detail::is_word(token) && token.back() != '.' && end < text_.size() &&
        detail::is_word_character(text_[end]))
      return false;
    at_ = end;
    return true;
  }

  /// Takes `token`, which must come next.
  void expect(std::string_view token) {
    if (!accept(token))
      fail_expecting(message("'", token, "'"));
  }

  /// Letters, digits, underscores and dots.
  std::string_view word() {
    skip_spaces();
    const std::size_t start = at_;
    while (at_ < text_.size() && detail::is_word_character(text_[at_]))
      ++at_;
    if (at_ == start)
      fail_expecting("a name");
    return text_.substr(start, at_ - start);
  }

  /// An integer or a float, which must fit `Number`.
  template <class Number> Number number() {
    skip_spaces();
    Number result{};
    const char* start = text_.data() + at_;
    const auto [end, problem] = detail::from_chars(start, text_.data() + text_.size(), result);
    if (problem != std::errc{})
      fail_expecting(problem == std::errc::result_out_of_range ? "a number in range" : "a number");
    at_ += static_cast<std::size_t>(end - start);
    return result;
  }

  /// Text in double quotes, with its escapes resolved.
  std::string quoted() {
    expect("\"");
    std::string result;
    for (char c = string_character(); c != '"'; c = string_character())
      result += c == '\\' ? escaped_character() : c;
    return result;
  }

  /// A word, or any text in quotes.
  std::string name() { return peek() == '"' ? quoted() : std::string(word()); }

  /// Calls `item` for each entry of a list with commas, up to and including `close`.
  template <class Item> void each_until(std::string_view close, Item item) {
    if (accept(close))
      return;
    do
      item();
    while (accept(","));
    expect(close);
  }

  /// The rest of the line, for a parser of your own, which then calls `advance`.
  std::string_view rest_of_line() {
    skip_spaces();
    if (at_ >= line_end_)
      line_end_ = at_ + trim_end(text_.substr(at_, text_.find('\n', at_) - at_)).size();
    return text_.substr(at_, line_end_ - at_);
  }

  void advance(std::size_t characters) { at_ = std::min(at_ + characters, text_.size()); }

  /// Fails unless the line ends here.
  void end_line() {
    if (peek() != '\n' && at_ < text_.size())
      fail_expecting("the end of the line");
  }

  /// Skips blank lines, and tells whether any text is left.
  bool next_line() {
    while (peek() == '\n')
      ++at_;
    return at_ < text_.size();
  }

  /// Reads `name = text`, which is what follows `let`.
  void read_definition() {
    const std::string defined = name();
    expect("=");
    std::string_view text = rest_of_line();
    text = trim_end(text.substr(0, std::min(text.find(" //"), text.find("\t//"))));
    if (!definitions_.emplace(defined, text).second)
      fail("'", defined, "' is defined twice");
    advance(text.size());
  }

  /// The text of an earlier `let`.
  std::string_view definition(std::string_view defined) const {
    const auto entry = definitions_.find(defined);
    if (entry == definitions_.end())
      fail("no 'let' defines ", detail::quote_unless_word(defined));
    return entry->second;
  }

  /// Reads `#N`.
  text_blob blob() {
    expect("#");
    const auto wanted = number<std::size_t>();
    if (wanted >= blobs_.size())
      fail("there is no blob #", wanted, "; the text may be cut short");
    return blobs_[wanted];
  }

  /// The position of the next token, for `fail_at` and `place`.
  std::size_t offset() {
    skip_spaces();
    return at_;
  }

  /// For a character of what `rest_of_line` or `definition` gave.
  std::size_t offset_of(const char* character) const {
    return static_cast<std::size_t>(character - text_.data());
  }

  /// "line 3, column 14". A column is a character, however many bytes that takes.
  std::string place(std::size_t offset) const {
    const std::string_view before = text_.substr(0, offset);
    if (before.size() < counted_.offset)
      counted_ = {};
    counted_ = {before.size(),
                counted_.line + std::count(before.begin() + counted_.offset, before.end(), '\n')};
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const auto further_bytes = std::count_if(line.begin(), line.end(), detail::continues_character);
    return message("line ", counted_.line, ", column ", std::ssize(line) - further_bytes + 1);
  }

  /// An error that already names its line and column.
  struct located_error : error {
    using error::error;
  };

  /// Fails with the current line and column, and then the message.
  template <class... Parts> [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(at_, message(parts...));
  }

  [[noreturn]] void fail_at(std::size_t offset, std::string_view cause) const {
    detail::raise_error(located_error(message(place(offset), ": ", cause)));
  }

  /// Fails with "expected `wanted`, but found ...".
  [[noreturn]] void fail_expecting(std::string_view wanted) {
    const std::string_view found = rest_of_line().substr(0, 20);
    fail("expected ", wanted, ", but ",
         found.empty() ? "the line ends" : "found " + detail::quote(found));
  }

private:
  struct line_count {
    std::size_t offset = 0;
    std::ptrdiff_t line = 1;
  };

  static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

  static std::string_view trim_end(std::string_view text) {
    while (!text.empty() && is_space(text.back()))
      text.remove_suffix(1);
    return text;
  }

  void skip_blanks() {
    while (at_ < text_.size() && is_space(text_[at_]))
      ++at_;
  }

  void skip_spaces() {
    skip_blanks();
    if (text_.substr(at_, 2) == "//")
      at_ = std::min(text_.find('\n', at_), text_.size());
  }

  char string_character() {
    if (at_ == text_.size() || text_[at_] == '\n')
      fail("the string does not end");
    return text_[at_++];
  }

  char escaped_character() {
    const char c = string_character();
    if (c == '"' || c == '\\')
      return c;
    const std::size_t high = c == 'x' ? detail::hex_digits.find(string_character()) : 16;
    const std::size_t low = high < 16 ? detail::hex_digits.find(string_character()) : 16;
    if (low >= 16)
      fail(R"(the escapes are \", \\ and \x with two hexadecimal digits)");
    return static_cast<char>(high << 4 | low);
  }

  /// The first line that starts with `#`, or else the end.
  std::size_t start_of_blobs() const {
    for (std::size_t at = 0; (at = text_.find('#', at)) != std::string_view::npos; ++at)
      if (const std::string_view before = trim_end(text_.substr(0, at)); before.ends_with('\n'))
        return before.size();
    return text_.size();
  }

  /// Steps over the digits by their count, so that a mapped file's pages stay untouched.
  void index_blobs(std::size_t start) {
    for (at_ = start; next_line(); end_line()) {
      expect("#");
      text_blob& next = blobs_.emplace_back();
      next.number_ = number<std::size_t>();
      if (next.number_ + 1 != blobs_.size())
        fail("expected blob #", blobs_.size() - 1);
      next.size_ = number<std::size_t>();
      skip_blanks(); // The digits may start with what looks like a comment.
      if (next.size_ > text_.size() || detail::base64_length(next.size_) > text_.size() - at_)
        fail("blob #", next.number_, " is cut short");
      next.digits_ = text_.substr(at_, detail::base64_length(next.size_));
      advance(next.digits_.size());
      next.owner_ = owner_;
      if (!owner_) {
        auto copy = std::make_shared<const std::string>(next.digits_);
        next.digits_ = *copy;
        next.owner_ = std::move(copy);
      }
    }
    text_ = text_.substr(0, start);
    at_ = 0;
  }

  std::string_view text_;
  std::shared_ptr<const void> owner_;
  std::size_t at_ = 0;
  // These two spare a long line, or a long text, from being scanned again for each item.
  std::size_t line_end_ = 0;
  mutable line_count counted_;
  std::map<std::string, std::string_view, std::less<>> definitions_;
  std::vector<text_blob> blobs_;
};

}
