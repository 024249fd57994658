// The table that says what each PyTorch operator is in ours.
#pragma once
#include <graft/pt2/call.hpp>

#include <concepts>
#include <functional>
#include <set>
#include <unordered_map>

namespace graft::inline v0::pt2 {

/// Whether a write to an operator's results shows in its first argument, or in another.
enum class sharing : std::uint8_t {
  never,
  always,
  /// Unless PyTorch had to copy, as `reshape` and `contiguous` may.
  if_possible,
  /// Each result shares the tensor at its own position among the arguments, those in lists
  /// included, if the converter only reshaped, permuted, expanded or picked from that tensor.
  if_rearranged,
};

namespace detail {

struct converter {
  std::function<exprs(call&)> read;
  sharing shares = sharing::never;
};

inline converter one_result(expr (*read)(call&), sharing shares = sharing::never) {
  return {[read](call& c) { return exprs{read(c)}; }, shares};
}

} // namespace detail

/// The converters of PyTorch's operators, by name. A name such as `acme::swizzle` covers all
/// overloads, and `acme::swizzle.out` one. It also covers the twins `swizzle_`, which writes to its
/// first argument, and `swizzle_copy`, which shares nothing. The namespace `aten` may be left out.
class spelling_table {
public:
  /// `names` are separated by spaces. A later entry replaces an earlier one.
  ///
  /// `read` adds nodes and returns the results in order. Trailing ones that are seldom used may be
  /// left off. A result that shares memory must derive from the argument through first operands.
  void add(std::string_view names, exprs (*read)(call&), sharing shares = sharing::never) {
    add(names, detail::converter{read, shares});
  }
  void add(std::string_view names, expr (*read)(call&), sharing shares = sharing::never) {
    add(names, detail::one_result(read, shares));
  }
  /// For what is no plain function, such as a lambda that captures. Plain ones build faster.
  template <class Read>
    requires(!requires(Read read) { +read; }) && std::invocable<const Read&, call&>
  void add(std::string_view names, Read read, sharing shares = sharing::never) {
    add(names,
        detail::converter{[read = std::move(read)](call& c) { return exprs{read(c)}; }, shares});
  }

  void add(std::string_view names, const detail::converter& reader) {
    while (!names.empty()) {
      const std::string_view name = names.substr(0, names.find(' '));
      names.remove_prefix(std::min(name.size() + 1, names.size()));
      entries_[message(name.find("::") == name.npos ? "aten::" : "", name)] = reader;
    }
  }

  /// By its qualified name, exactly. Null if there is none.
  const detail::converter* find(const std::string& name) const {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : &found->second;
  }

  /// Qualified and sorted.
  std::set<std::string> names() const {
    std::set<std::string> all;
    for (const auto& entry : entries_)
      all.insert(entry.first);
    return all;
  }

private:
  std::unordered_map<std::string, detail::converter> entries_;
};

}
