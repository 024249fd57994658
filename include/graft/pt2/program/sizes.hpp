// The symbolic sizes of one method: their ranges, the guards on them, and the sample's values.
#pragma once
#include <graft/pt2/container/tensor_meta.hpp>
#include <graft/pt2/program/guards.hpp>
#include <graft/pt2/program/paths.hpp>
#include <graft/pt2/program/size_names.hpp>
#include <graft/support/size_bindings.hpp>
#include <graft/tensor/guards.hpp>

#include <set>

namespace graft::inline v0::pt2::detail {

class size_table {
public:
  /// `inputs` are the user's inputs of the graph. The symbols in their shapes are ours; any other
  /// symbol stands for a number that only the data tells.
  size_table(json program, const std::vector<json>& inputs, size_names& names)
      : tensors_(program["graph_module"]["graph"]["tensor_values"]),
        ranges_(program.find("range_constraints")), names_(names) {
    const symbol_lookup declare = [&](std::string_view name) {
      const size_range range = range_of(ranges_ ? ranges_->find(name) : std::nullopt);
      const std::string ours = names.declare(name);
      if (!smallest_.emplace(ours, std::max<std::int64_t>(range.low, 1)).second &&
          !symbols_.contains(name))
        fail("two sizes would be called ", ours, "; give each a name of its own");
      return symbols_.emplace(name, size_expr::symbol(ours, range)).first->second;
    };
    std::vector<size_equation> sample;
    for (const json input : inputs)
      if (input.choice().key() == "as_tensor")
        for (const json size : sizes_of(input))
          if (const json encoded = size.choice(); encoded.key() == "as_expr")
            sample.push_back({parse_sympy(encoded["expr_str"].string(), declare).size(),
                              sample_value(size), "an axis of the sample input"});
    sample_ = solve_sizes(sample);
    if (const auto code = program.find("guards_code"); code && code->size() > 0)
      read_guards(*code, input_paths(program["graph_module"], inputs));
  }

  /// What a symbolic integer or truth value stands for. Nothing if it depends on data, but for an
  /// integer that follows from counts, or on arithmetic that sizes cannot follow exactly.
  const std::optional<size_fraction>& find(std::string_view text) {
    const std::optional<size_fraction>& found = parse(text);
    if (const std::string_view name = lone_symbol(text); !found && !name.empty())
      numbers_.insert(name);
    return found;
  }

  /// From `{"as_int": 3}` or `{"as_expr": ...}`.
  size_expr size_or_unknown(json number) {
    const json encoded = number.choice();
    if (encoded.key() == "as_int")
      return encoded.integer();
    if (const std::optional<size_fraction>& found = parse(encoded["expr_str"].string()))
      return found->size();
    const std::string_view name = symbol_of(number);
    return name.empty()
               ? unknown_size()
               : size_expr::symbol(message(unknown_prefix, '_', name), declared_range(name));
  }

  size_expr size(json number) {
    size_expr found = size_or_unknown(number);
    if (is_unknown(found))
      fail("a size that depends on data is not supported");
    return found;
  }

  /// Stands for any size that `find` cannot give.
  static size_expr unknown_size() { return size_expr::symbol(std::string(unknown_prefix)); }

  /// Whether the size depends on a count: how many elements a selection has.
  static bool is_counted(const size_expr& size) { return mentions(size, count_prefix); }
  /// Whether it depends on data in some other way.
  static bool is_unbounded(const size_expr& size) { return mentions(size, unknown_prefix); }
  static bool is_unknown(const size_expr& size) { return is_counted(size) || is_unbounded(size); }

  size_expr new_count(size_range range) {
    return size_expr::symbol(message(count_prefix, counts_++), range);
  }

  /// Where the tensor `name` is the first to have a symbol for an axis, and we count that axis in
  /// `shape`, the symbol stands for that from now on.
  void learn(std::string_view name, std::optional<json> meta, const tensor::dimensions& shape) {
    if (!meta || (*meta)["sizes"].size() != shape.size())
      return;
    auto ours = shape.begin();
    for (const json size : (*meta)["sizes"]) {
      const std::string_view symbol = is_counted(*ours) ? symbol_of(size) : "";
      if (!symbol.empty() && !numbers_.contains(symbol) && symbols_.emplace(symbol, *ours).second) {
        learned_from_[symbol] = name;
        parsed_.clear();
      }
      ++ours;
    }
  }

  /// Undoes `learn`, since each step of a loop selects anew.
  void forget(std::string_view name, std::optional<json> meta) {
    if (!meta || learned_from_.empty())
      return;
    for (const json size : (*meta)["sizes"])
      if (const auto found = learned_from_.find(symbol_of(size));
          found != learned_from_.end() && found->second == name) {
        symbols_.erase(std::string(found->first));
        learned_from_.erase(found);
        parsed_.clear();
      }
  }

  /// The sizes and strides of a tensor for the sample inputs. A symbol that depends on data has no
  /// sample, and gets a likely value.
  strided_layout layout(json meta) const {
    constexpr std::int64_t likely = 16;
    const symbol_lookup lookup = [&](std::string_view name) -> size_expr {
      const size_range range = declared_range(name);
      const auto known = sample_.find(names_.of(name));
      return known != sample_.end() ? known->second : std::clamp(likely, range.low, range.high);
    };
    strided_layout found;
    for (auto [key, numbers] : {std::pair{"sizes", &found.sizes}, {"strides", &found.strides}})
      for (const json number : meta[key]) {
        const json encoded = number.choice();
        numbers->push_back(encoded.key() == "as_int" || encoded.find("hint")
                               ? sample_value(number)
                               : parse_sympy(encoded["expr_str"].string(), lookup).size().fixed());
      }
    found.validate();
    return found;
  }

  /// Whether two expressions can both be right for one size: the sample inputs give them one value.
  bool agree(const size_expr& a, const size_expr& b) const {
    return a == b || is_unknown(a) || is_unknown(b) || equal_at(sample_, a, b);
  }

  /// torch reasons as if no dynamic size were 0 or 1, so its expression is often simpler than the
  /// `exact` one. It is taken, under a guard, unless that would turn away the smallest inputs.
  size_expr simplest(const size_expr& exact, const size_expr& declared) {
    const bool simpler =
        !exact.is_static() &&
        (declared.is_static() || to_string(declared).size() < to_string(exact).size());
    if (!simpler || !equal_at(sample_, exact, declared) || !equal_at(smallest_, exact, declared))
      return exact;
    require(size_condition::equal(exact, declared));
    return declared;
  }

  void require(size_condition guard) {
    if (!provably(guard) && (is_unknown(guard.left) || is_unknown(guard.right)))
      fail("it needs ", guard, ", which depends on data");
    const std::string text = to_string(guard);
    if (!provably(guard) && guarded_.insert(text).second)
      guards_.push_back(std::move(guard));
  }
  void keep(graft::detail::kept_axis axis) {
    require(size_condition::not_equal(axis.size, 1));
    if (kept_.insert(to_string(axis.size)).second)
      kept_axes_.push_back(std::move(axis));
  }

  const std::vector<size_condition>& guards() const { return guards_; }
  const std::vector<graft::detail::kept_axis>& kept_axes() const { return kept_axes_; }

private:
  static bool mentions(const size_expr& size, std::string_view kind) {
    std::vector<const size_atom*> symbols;
    collect_symbols(size, symbols);
    return std::ranges::any_of(symbols,
                               [&](const size_atom* each) { return each->name.starts_with(kind); });
  }

  /// The name in `Symbol('u0', integer=True)`. Empty for any other expression.
  static std::string_view lone_symbol(std::string_view text) {
    constexpr std::string_view opening = "Symbol('";
    if (!text.starts_with(opening))
      return {};
    text.remove_prefix(opening.size());
    return text.substr(0, text.find('\''));
  }
  static std::string_view symbol_of(json number) {
    const json encoded = number.choice();
    return encoded.key() == "as_expr" ? lone_symbol(encoded["expr_str"].string()) : "";
  }

  /// A condition on counts is left to the graph, since no guard could check it.
  const std::optional<size_fraction>& parse(std::string_view text) {
    const auto [entry, fresh] = parsed_.try_emplace(text);
    if (!fresh)
      return entry->second;
    bool counted = false;
    try {
      size_fraction found = parse_sympy(text, [&](std::string_view name) {
        counted = counted || learned_from_.contains(name);
        return symbol(name);
      });
      if (!counted || !found.condition)
        entry->second = std::move(found);
    } catch (const error&) {
      entry->second = std::nullopt;
    }
    return entry->second;
  }

  /// Of a size that depends on data.
  size_range declared_range(std::string_view name) const {
    const auto encoded = ranges_ ? ranges_->find(name) : std::nullopt;
    const auto low = encoded ? encoded->find("min_val") : std::nullopt;
    const auto high = encoded ? encoded->find("max_val") : std::nullopt;
    const std::int64_t least = low ? std::max<std::int64_t>(low->integer(), 0) : 0;
    return {least, high ? std::max(high->integer(), least) : size_range::unbounded};
  }

  /// torch accepts a size of 1 under a minimum of 2, which it gives to every size by default.
  static size_range range_of(std::optional<json> encoded) {
    const auto low = encoded ? encoded->find("min_val") : std::nullopt;
    const auto high = encoded ? encoded->find("max_val") : std::nullopt;
    const size_range range{!low || low->integer() == 2 ? 1 : std::max(low->integer(), {}),
                           high ? high->integer() : size_range::unbounded};
    if (range.low > range.high)
      fail("the archive is malformed: the range ", range, " is empty");
    return range;
  }

  /// False also where one has no value, as after a division by zero.
  static bool equal_at(const size_bindings& sizes, const size_expr& a, const size_expr& b) {
    try {
      return value_of(a, sizes) == value_of(b, sizes);
    } catch (const error&) {
      return false;
    }
  }

  json sizes_of(json input) const { return tensors_[input.choice()["name"].string()]["sizes"]; }

  size_expr symbol(std::string_view name) const {
    const auto found = symbols_.find(name);
    if (found == symbols_.end())
      fail("the symbol ", name, " depends on data");
    return found->second;
  }

  void read_guards(json code, const input_paths& inputs) {
    const symbol_lookup lookup = [&](std::string_view path) { return size_at(path, inputs); };
    for (const json line : code) {
      // Our inputs are always dense, and the operators' results do not depend on strides.
      const std::string_view text = line.string();
      if (text.find(".stride()") == text.npos && text.find(".storage_offset()") == text.npos)
        require(parse_guard(text, lookup));
    }
  }

  /// From a path such as `L['x'].size()[0]`.
  size_expr size_at(std::string_view path, const input_paths& inputs) {
    constexpr std::string_view accessor = ".size()[";
    const std::size_t end = path.rfind(accessor);
    const json input = inputs.find(path.substr(0, end));
    if (end == path.npos && input.choice().key() == "as_int")
      return input.choice().integer();
    if (end != path.npos && input.choice().key() == "as_tensor") {
      std::size_t axis = 0;
      for (const json encoded : sizes_of(input))
        if (path.substr(end) == message(accessor, axis++, ']'))
          return size(encoded);
    }
    fail(path, " is not the size of an input; fix it at export, or take it from a tensor's shape");
  }

  json tensors_;
  std::optional<json> ranges_;
  const size_names& names_;
  std::map<std::string, size_expr, std::less<>> symbols_;
  std::map<std::string_view, std::optional<size_fraction>> parsed_;
  /// For each symbol that stands for a count, the tensor that brought it in.
  std::map<std::string_view, std::string_view> learned_from_;
  /// Symbols that were first met as Python numbers, and stay tensors.
  std::set<std::string_view> numbers_;
  std::size_t counts_ = 0;
  size_bindings sample_, smallest_;
  std::vector<size_condition> guards_;
  std::vector<graft::detail::kept_axis> kept_axes_;
  std::set<std::string> guarded_, kept_;
};

}
