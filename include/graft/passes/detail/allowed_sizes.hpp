// Reasons about the sizes that a function's ranges and guards allow.
#pragma once
#include <graft/tensor/domain.hpp>

namespace graft::inline v0::tensor::detail {

using size_symbols = std::vector<const size_atom*>;

inline void collect_symbols_of(const size_condition& condition, size_symbols& symbols) {
  collect_symbols(condition.left, symbols);
  collect_symbols(condition.right, symbols);
  for (const size_condition& part : condition.parts)
    collect_symbols_of(part, symbols);
}

/// False also where a size has no value, as after a division by zero.
inline bool is_met(const size_condition& condition, const size_bindings& sizes) {
  try {
    return holds(condition, sizes);
  } catch (const error&) {
    return false;
  }
}

/// Conditions that hold whenever a function runs: at first its guards, and that its inputs have
/// elements.
class allowed_sizes {
public:
  explicit allowed_sizes(const tensor_graph& g) {
    for (const size_condition& guard : guards_of(g))
      require(guard);
    for (const value v : g.inputs())
      for (const size_expr& size : g.type_of(v).shape)
        require(size > 0);
  }

  void require(const size_condition& condition) {
    if (condition.what == size_condition::kind::all) {
      for (const size_condition& part : condition.parts)
        require(part);
      return;
    }
    if (!texts_.insert(to_string(condition)).second)
      return;
    size_symbols symbols;
    collect_symbols_of(condition, symbols);
    fact added{condition, {}};
    for (const size_atom* symbol : symbols) {
      added.symbols.insert(symbol->name);
      ranges_.emplace(symbol->name, symbol->range);
    }
    if (!symbols.empty() && !provably(condition))
      facts_.push_back(std::move(added));
    if (symbols.size() == 1)
      raise_least(symbols.front()->name);
  }

  /// Whether a dynamic size may be 0. True also when no proof is found.
  bool may_vanish(const size_expr& size) const {
    if (size.is_static() || size.range().low > 0)
      return false;
    return !provably(fold_size(size, from_least{ranges_}) > 0) &&
           std::ranges::none_of(facts_, [&](const fact& f) { return excludes(f.condition, size); });
  }

  /// Small values for the symbols that meet every condition, if a bounded search finds any.
  /// torch.export leaves out the guards that hold from 2 on, so 1 is tried last.
  std::optional<size_bindings> example() const {
    for (const std::int64_t least : {2, 1})
      for (std::int64_t width = 4; width <= most_tries; width *= 4) {
        size_bindings sizes;
        std::int64_t tries = most_tries;
        if (bind_from(ranges_.begin(), {least, width}, sizes, tries))
          return sizes;
      }
    return std::nullopt;
  }

  /// The least value of each symbol, whether or not they suit each other.
  size_bindings least() const {
    size_bindings sizes;
    for (const auto& [name, range] : ranges_)
      sizes.emplace(name, range.low);
    return sizes;
  }

private:
  static constexpr std::int64_t most_tries = 1 << 16;
  using range_table = std::map<std::string, size_range, std::less<>>;

  struct fact {
    size_condition condition;
    std::set<std::string> symbols;
  };

  /// The values that a search tries for a symbol: `width` of them, from `least` on.
  struct candidates {
    std::int64_t least;
    std::int64_t width;
  };

  /// Counts each symbol from its least value. Then `b·(n - 1)` has no negative term if n ≥ 2.
  struct from_least {
    const range_table& ranges;
    using arithmetic = graft::detail::size_substitution;

    static size_expr number(std::int64_t number) { return number; }
    static size_expr add(const size_expr& a, const size_expr& b) { return a + b; }
    static size_expr multiply(const size_expr& a, const size_expr& b) { return a * b; }
    static size_expr apply(size_atom::kind what, const size_expr& a, const size_expr& b) {
      return arithmetic::apply(what, a, b);
    }
    size_expr symbol(const size_atom& atom) const {
      const auto known = ranges.find(atom.name);
      const auto [low, high] = known == ranges.end() ? atom.range : known->second;
      return size_expr::symbol(atom.name, {0, high == size_range::unbounded ? high : high - low}) +
             low;
    }
  };

  /// Whether the condition alone keeps `size` from being 0.
  static bool excludes(const size_condition& condition, const size_expr& size) {
    const size_expr gap = condition.right - condition.left;
    switch (condition.what) {
    case size_condition::kind::less:
      return provably(size >= gap);
    case size_condition::kind::less_equal:
      return provably(size > gap);
    case size_condition::kind::not_equal:
      return size == gap || size == -gap;
    default:
      return false;
    }
  }

  /// Checks the facts about `name` whose other symbols are bound as well.
  bool suits(const std::string& name, const size_bindings& sizes) const {
    const auto is_bound = [&](const std::string& symbol) { return sizes.contains(symbol); };
    return std::all_of(facts_.rbegin(), facts_.rend(), [&](const fact& f) {
      return !f.symbols.contains(name) || !std::ranges::all_of(f.symbols, is_bound) ||
             is_met(f.condition, sizes);
    });
  }

  void raise_least(const std::string& name) {
    size_range& range = ranges_.at(name);
    for (std::int64_t tries = most_tries;
         tries > 0 && range.low < range.high && !suits(name, {{name, range.low}}); --tries)
      ++range.low;
  }

  bool bind_from(range_table::const_iterator next, candidates tried, size_bindings& sizes,
                 std::int64_t& tries) const {
    if (next == ranges_.end())
      return true;
    const auto& [name, range] = *next;
    const std::int64_t first = std::clamp(tried.least, range.low, range.high);
    for (std::int64_t i = 0; i < tried.width && i <= range.high - first && tries-- > 0; ++i) {
      sizes[name] = first + i;
      if (suits(name, sizes) && bind_from(std::next(next), tried, sizes, tries))
        return true;
    }
    sizes.erase(name);
    return false;
  }

  std::vector<fact> facts_;
  std::set<std::string> texts_;
  range_table ranges_;
};

}
