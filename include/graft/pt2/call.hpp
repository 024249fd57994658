// One use of a PyTorch operator, as the code that converts it sees it.
#pragma once
#include <graft/pt2/operand.hpp>
#include <graft/pt2/program/sizes.hpp>

#include <algorithm>
#include <variant>

namespace graft::inline v0::pt2 {

namespace detail {

/// A device, a memory format or the like.
struct foreign_datum {};

using datum = std::variant<std::monostate, operand, size_expr, size_condition, double, bool,
                           std::string_view, dtype, foreign_datum>;

struct argument {
  std::string_view name;
  /// One item, or those of a list.
  std::vector<datum> items;
  bool is_list = false;
  /// The archive's description of a tensor.
  std::optional<json> meta{};
  bool was_read = false;

  bool is_none() const { return !is_list && std::holds_alternative<std::monostate>(items.at(0)); }
};

} // namespace detail

/// The arguments and result types of one use of a PyTorch operator, as a converter gets them. An
/// archive leaves out arguments that have their default, so each accessor takes a fallback, which
/// also stands in for None. Without one, the argument is required. A call is refused if its
/// converter leaves an argument unread: an overload that nobody foresaw cannot go wrong silently.
/// An accessor throws an `error` if a required argument is absent, or if one is of another kind.
class call {
public:
  /// An argument's name, or the position of a required one.
  struct key {
    key(const char* name) : name(name) {}
    key(int position) : position(static_cast<std::size_t>(position)) {}
    std::string_view name;
    std::size_t position = 0;
  };

  call(tensor_graph& g, detail::size_table& sizes, std::string_view name,
       std::vector<detail::argument> arguments, std::vector<tensor_type> results,
       std::vector<bool> complex_results = {})
      : graph_(g), sizes_(sizes), name_(name), arguments_(std::move(arguments)),
        results_(std::move(results)), complex_results_(std::move(complex_results)) {}

  /// The graph to which the converter adds its nodes.
  tensor_graph& graph() const { return graph_; }
  /// Such as "conv2d": no namespace, no overload, and no mark of an in-place twin.
  std::string_view name() const { return name_; }

  /// The types that the archive gives the results. A Python number counts as a tensor of rank 0.
  const std::vector<tensor_type>& results() const { return results_; }
  /// The first of them. Throws an `error` if there is none.
  const tensor_type& result() const {
    if (results_.empty())
      fail("the archive gives it no result");
    return results_.front();
  }
  /// Whether that result is complex, and its type so has a last axis for the two parts.
  bool gives_complex(std::size_t result = 0) const {
    return result < complex_results_.size() && complex_results_[result];
  }

  /// Whether the argument is there and not None. Asking does not read it.
  bool has(key k) const { return position_of(k) < arguments_.size(); }
  /// Whether it is one `operand` (a tensor, or a number that only a run tells), `size_expr`,
  /// `size_condition`, `double`, `bool`, `std::string_view` or `dtype`.
  template <class Item> bool holds(key k) const {
    return has(k) && !arguments_[position_of(k)].is_list &&
           std::holds_alternative<Item>(arguments_[position_of(k)].items.front());
  }
  /// Marks those arguments as read that are present.
  void ignore(std::initializer_list<key> keys) {
    for (const key k : keys)
      if (has(k))
        read(k);
  }

  /// A tensor or a number.
  operand any(key k) { return to_operand(item(k), k); }
  operand any(key k, std::int64_t fallback) {
    return has(k) ? any(k) : to_operand(size_expr(fallback), k);
  }

  /// The first argument. Here and in `tensor`, a number becomes a tensor of rank 0.
  expr self() { return tensor(0); }
  expr tensor(key k) { return any(k).value; }
  /// Empty if it is absent.
  expr maybe(key k) { return has(k) ? tensor(k) : expr{}; }
  /// A None in the list is empty.
  exprs tensors(key k) {
    exprs all;
    for (const detail::datum& entry : read(k).items)
      all.push_back(entry.index() == 0 ? expr{} : to_operand(entry, k).value);
    return all;
  }

  /// An integer that may be symbolic, but does not depend on data.
  size_expr size(key k) { return to_size(item(k), k); }
  size_expr size(key k, const size_expr& fallback) { return has(k) ? size(k) : fallback; }
  /// A lone number is a list of one.
  dimensions sizes(key k) {
    dimensions all;
    for (const detail::datum& entry : read(k).items)
      all.push_back(to_size(entry, k));
    return all;
  }

  /// These also throw for a size that is symbolic.
  std::int64_t integer(key k) { return size(k).fixed(); }
  std::int64_t integer(key k, std::int64_t fallback) { return has(k) ? integer(k) : fallback; }
  int_list integers(key k) { return graft::tensor::fixed_shape(sizes(k)); }
  /// The fallback also stands in for an empty list.
  int_list integers(key k, const int_list& fallback) {
    const int_list found = has(k) ? integers(k) : int_list{};
    return found.empty() ? fallback : found;
  }

  /// A float, integer or bool that was fixed at export.
  double real(key k) { return to_float(item(k), k); }
  double real(key k, double fallback) { return has(k) ? real(k) : fallback; }
  std::vector<double> reals(key k) {
    std::vector<double> all;
    for (const detail::datum& entry : read(k).items)
      all.push_back(to_float(entry, k));
    return all;
  }

  bool flag(key k, bool fallback = false) { return has(k) ? real(k) != 0 : fallback; }
  std::string_view text(key k) { return get<std::string_view>(item(k), k, "a string"); }
  std::string_view text(key k, std::string_view fallback) { return has(k) ? text(k) : fallback; }
  /// A string that must be among `known`, of which the first is the fallback.
  std::string_view mode(key k, std::initializer_list<std::string_view> known) {
    const std::string_view chosen = text(k, std::empty(known) ? "" : *known.begin());
    if (std::find(known.begin(), known.end(), chosen) == known.end())
      fail("the mode \"", chosen, "\" is not supported");
    return chosen;
  }

  dtype element(key k) { return get<dtype>(item(k), k, "a dtype"); }
  dtype element(key k, dtype fallback) { return has(k) ? element(k) : fallback; }
  size_condition condition(key k) { return get<size_condition>(item(k), k, "a condition"); }

  /// The method's symbols and guards.
  detail::size_table& symbols() const { return sizes_; }
  const std::vector<detail::argument>& arguments() const { return arguments_; }

private:
  std::size_t position_of(key k) const {
    for (std::size_t i = 0; i < arguments_.size(); ++i)
      if ((k.name.empty() ? i == k.position : arguments_[i].name == k.name) &&
          !arguments_[i].is_none())
        return i;
    return arguments_.size();
  }

  [[noreturn]] void refuse(key k, const char* expected) const {
    const std::string_view name = has(k) ? arguments_[position_of(k)].name : k.name;
    fail("the argument ", name.empty() ? message(k.position) : std::string(name), " must be ",
         expected);
  }

  const detail::argument& read(key k) {
    if (!has(k))
      refuse(k, "given");
    detail::argument& found = arguments_[position_of(k)];
    found.was_read = true;
    return found;
  }

  const detail::datum& item(key k) {
    const detail::argument& found = read(k);
    if (found.items.size() != 1)
      refuse(k, "a single value");
    return found.items.front();
  }

  template <class Item>
  const Item& get(const detail::datum& entry, key k, const char* expected) const {
    if (!std::holds_alternative<Item>(entry))
      refuse(k, expected);
    return std::get<Item>(entry);
  }

  size_expr to_size(const detail::datum& entry, key k) const {
    if (const bool* truth = std::get_if<bool>(&entry))
      return *truth ? 1 : 0;
    return get<size_expr>(entry, k, "an integer that does not depend on data");
  }

  double to_float(const detail::datum& entry, key k) const {
    if (std::holds_alternative<size_expr>(entry) || std::holds_alternative<bool>(entry))
      return static_cast<double>(to_size(entry, k).fixed());
    return get<double>(entry, k, "a number that is fixed at export");
  }

  operand to_operand(const detail::datum& entry, key k) const {
    using namespace graft::tensor;
    if (const auto* count = std::get_if<size_expr>(&entry))
      return {make_size(graph_, *count), true};
    if (const auto* number = std::get_if<double>(&entry))
      return {make_scalar(graph_, dtype::float64, *number), true};
    if (const auto* truth = std::get_if<bool>(&entry))
      return {make_scalar(graph_, dtype::boolean, *truth ? 1 : 0), true};
    if (const auto* test = std::get_if<size_condition>(&entry))
      return {make_size(graph_, indicator(*test)).cast(dtype::boolean), true};
    return get<operand>(entry, k, "a tensor or a number");
  }

  tensor_graph& graph_;
  detail::size_table& sizes_;
  std::string_view name_;
  std::vector<detail::argument> arguments_;
  std::vector<tensor_type> results_;
  std::vector<bool> complex_results_;
};

}
