// Sizes that depend on counts: the most that they can be, and what they are in a run.
#pragma once
#include <graft/pt2/aten/selections.hpp>

namespace graft::inline v0::pt2::detail {

/// It adds nodes to the graph in which selections are padded.
class count_table {
public:
  explicit count_table(tensor_graph& g) : graph_(g) {}

  tensor_graph& graph() const { return graph_; }

  /// A size that has a value already must agree with `count`.
  void define(const aten::count_op& op, expr count) {
    const size_atom* symbol =
        op.size.terms().size() == 1 ? graft::detail::linear_atom(op.size.terms().front()) : nullptr;
    if (symbol == nullptr || symbol->name.empty() || !size_table::is_counted(op.size) ||
        op.size != graft::detail::size_of_atom(*symbol) || symbols_.contains(symbol->name)) {
      check(aten::equals(count, value_of(op.size)), "a selection has the size that was exported");
      return;
    }
    const auto [least, most] = symbol->range;
    const size_expr limit = bound(op.bound);
    if (least > 0)
      check(count >= least, message("a selection has at least ", least, " elements"));
    if (!provably(limit <= most)) {
      check(count <= most, message("a selection has at most ", most, " elements"));
      count = count.apply(tensor::binary::minimum, most);
    }
    symbols_.emplace(symbol->name, entry{min_size(limit, most), count});
  }

  /// What an axis of this size is padded to. It depends on no count.
  size_expr bound(const size_expr& size) const {
    if (!size_table::is_counted(size))
      return size;
    const size_expr high = max_size(fold_size(size, enclosing{*this}).high, 0);
    if (!high.is_static())
      return high;
    // Intervals do not see that `n - max(n - 3, 0)` is at most 3.
    std::int64_t proved = high.fixed();
    for (std::int64_t open = 0; open < proved;)
      if (const std::int64_t middle = std::midpoint(open, proved); provably(size <= middle))
        proved = middle;
      else
        open = middle + 1;
    return proved;
  }

  dimensions bounds(dimensions shape) const {
    for (size_expr& size : shape)
      size = bound(size);
    return shape;
  }

  /// An int64 of rank 0.
  expr value_of(const size_expr& size) const {
    return size_table::is_counted(size) ? fold_size(size, computing{*this})
                                        : tensor::make_size(graph_, size);
  }

  /// For each position of a padded axis, whether it holds an element.
  expr is_element(const size_expr& size) const {
    const expr count = value_of(size);
    return tensor::make_iota(graph_, bound(size)) < count;
  }

  void check(expr test, const std::string& text) const {
    graph_.add(tensor::assertion_op{text}, test.id());
  }

  /// What PyTorch would check of the sizes, and padding would hide.
  void check_at_most(const size_expr& a, const size_expr& b, const char* text) const {
    if (provably(a <= b))
      return;
    const expr left = value_of(a);
    check(left <= value_of(b), text);
  }
  void check_equal(const size_expr& a, const size_expr& b) const {
    if (a == b)
      return;
    const expr left = value_of(a);
    check(aten::equals(left, value_of(b)), "the size of a selection suits the other operands");
  }

private:
  struct entry {
    size_expr bound;
    expr count;
  };

  /// Null for a symbol that is no count.
  const entry* find(const size_atom& symbol) const {
    const auto found = symbols_.find(symbol.name);
    if (found == symbols_.end() && size_table::is_counted(graft::detail::size_of_atom(symbol)))
      fail("a size that depends on data cannot enter a branch or a loop; pass a mask instead");
    return found != symbols_.end() ? &found->second : nullptr;
  }

  /// Interval arithmetic, whose ends may be dynamic sizes.
  struct enclosing {
    struct interval {
      size_expr low, high;
    };
    const count_table& table;

    static interval number(std::int64_t number) { return {number, number}; }
    interval symbol(const size_atom& atom) const {
      const entry* counted = table.find(atom);
      const size_expr itself = graft::detail::size_of_atom(atom);
      return counted != nullptr ? interval{atom.range.low, counted->bound}
                                : interval{itself, itself};
    }
    static interval add(const interval& a, const interval& b) {
      return {a.low + b.low, a.high + b.high};
    }
    static interval multiply(const interval& a, const interval& b) {
      if (provably(a.low >= 0) && provably(b.low >= 0))
        return {a.low * b.low, a.high * b.high};
      return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    }
    static interval apply(size_atom::kind what, const interval& a, const interval& b) {
      if (what == size_atom::kind::min)
        return {min_size(a.low, b.low), min_size(a.high, b.high)};
      if (what == size_atom::kind::max)
        return {max_size(a.low, b.low), max_size(a.high, b.high)};
      if (!provably(b.low >= 0))
        fail("a size is divided by a number that depends on data, and may be negative");
      const size_expr least = max_size(b.low, 1);
      const size_expr most = max_size(b.high, 1);
      if (what == size_atom::kind::mod)
        return {0, most - 1};
      return hull({floor_div(a.low, least), floor_div(a.low, most), floor_div(a.high, least),
                   floor_div(a.high, most)});
    }
    static interval hull(const dimensions& ends) {
      interval all{ends.front(), ends.front()};
      for (const size_expr& end : ends)
        all = {min_size(all.low, end), max_size(all.high, end)};
      return all;
    }
  };

  struct computing {
    const count_table& table;

    expr number(std::int64_t number) const { return tensor::make_size(table.graph_, number); }
    expr symbol(const size_atom& atom) const {
      const entry* counted = table.find(atom);
      return counted != nullptr
                 ? counted->count
                 : tensor::make_size(table.graph_, graft::detail::size_of_atom(atom));
    }
    static expr add(expr a, expr b) { return a + b; }
    static expr multiply(expr a, expr b) { return a * b; }
    static expr apply(size_atom::kind what, expr a, expr b) {
      using enum tensor::binary;
      if (what == size_atom::kind::min || what == size_atom::kind::max)
        return a.apply(what == size_atom::kind::min ? minimum : maximum, b);
      const bool is_safe = tensor::scalar_of(b.graph(), b).value_or(0) != 0;
      return a.apply(what == size_atom::kind::mod ? remainder : floor_divide,
                     is_safe ? b : aten::equals(b, 0).choose(1, b));
    }
  };

  tensor_graph& graph_;
  std::map<std::string, entry> symbols_;
};

}
