// The state of matching one pattern at one node. It allocates nothing.
#pragma once
#include <graft/ir/detail/topology.hpp>
#include <graft/ir/operator.hpp>
#include <graft/match/detail/outline.hpp>
#include <graft/support/options.hpp>

namespace graft::inline v0::detail {

inline constexpr int largest_pattern = 128;

struct binding {
  std::uint64_t name;
  captured held;
  bool is_operation;
};

/// Where a match came to nothing.
struct miss {
  /// How many operators and guards had matched.
  int progress = -1;
  const part* failed = nullptr;
  stored_value found = {};
  const char* reason = "";
};

/// Backtracks by replay: a pattern calls `choose` wherever it has alternatives, and is run again
/// after each `retry`. Continuations would do the same, but take exponential time to compile.
class search {
public:
  const topology& links;
  const option_set& options;
  miss nearest;

  template <class Graph>
  search(const Graph& g, const option_set& settings)
      : links(g.topology()), options(settings), graph_(&g), facts_(facts_in<Graph>) {}

  template <class Graph> const Graph& graph() const { return *static_cast<const Graph*>(graph_); }
  const op_signature& signature(node_id n) const { return *facts_(graph_, n).signature; }

  bool has_trait(node_id n, std::uint64_t trait) const {
    for (const std::uint64_t held : facts_(graph_, n).traits)
      if (held == trait)
        return true;
    return false;
  }

  void restart() {
    nearest = {};
    choice_count_ = 0;
    rewind();
  }

  /// One of 0 to `count` - 1.
  std::uint32_t choose(std::uint32_t count) {
    if (count == 1)
      return 0;
    if (next_choice_ == choice_count_)
      choices_[choice_count_++] = {0, count};
    return choices_[next_choice_++].taken;
  }

  /// Moves on to the next combination of choices, if there is one.
  bool retry() { return retry_from({}); }

  /// Tries each combination of the pattern's own choices, and keeps none of its captures.
  bool matches_somehow(const part& pattern, value v) {
    const position start{next_choice_, binding_count_, progress_};
    const int to_replay = choice_count_ - next_choice_;
    choice saved[most_choices];
    std::copy_n(choices_ + next_choice_, to_replay, saved);
    choice_count_ = next_choice_;
    bool holds = pattern.matches(*this, v);
    while (!holds && retry_from(start))
      holds = pattern.matches(*this, v);
    rewind(start);
    std::copy_n(saved, to_replay, choices_ + next_choice_);
    choice_count_ = next_choice_ + to_replay;
    return holds;
  }

  /// Null if `name` is not bound yet.
  const captured* find(std::uint64_t name) const {
    for (int i = 0; i < binding_count_; ++i)
      if (bindings_[i].name == name)
        return &bindings_[i].held;
    return nullptr;
  }

  void bind(std::uint64_t name, captured held, bool is_operation = false) {
    bindings_[binding_count_++] = {name, held, is_operation};
  }

  std::span<const binding> bindings() const {
    return {bindings_, static_cast<std::size_t>(binding_count_)};
  }

  /// Gives `none` for a name that is not bound.
  [[gnu::noinline]] void look_up(std::span<const std::uint64_t> names, captured* out) const {
    for (const std::uint64_t name : names) {
      const captured* found = find(name);
      *out++ = found != nullptr ? *found : captured{no_node, 0, 0};
    }
  }

  bool advance() {
    ++progress_;
    return true;
  }

  bool reject(const part& failed, stored_value found, const char* reason) {
    if (progress_ > nearest.progress)
      nearest = {progress_, &failed, found, reason};
    return false;
  }

  bool require_present(const part& at, stored_value v) {
    return v || reject(at, v, "the operand is absent");
  }

private:
  /// A part chooses its operand, and perhaps an alternative or a length.
  static constexpr int most_choices = 2 * largest_pattern;

  struct op_facts {
    const op_signature* signature;
    std::span<const std::uint64_t> traits;
  };

  template <class Graph> static op_facts facts_in(const void* g, node_id n) {
    const auto& info = static_cast<const Graph*>(g)->op(n).info();
    return {&info.signature, info.traits};
  }

  struct choice {
    std::uint32_t taken;
    std::uint32_t count;
  };

  struct position {
    int choices;
    int bindings;
    int progress;
  };

  void rewind(position to = {}) {
    next_choice_ = to.choices;
    binding_count_ = to.bindings;
    progress_ = to.progress;
  }

  bool retry_from(position start) {
    rewind(start);
    for (; choice_count_ > start.choices; --choice_count_)
      if (choice& last = choices_[choice_count_ - 1]; ++last.taken < last.count)
        return true;
    return false;
  }

  const void* graph_;
  op_facts (*facts_)(const void*, node_id);
  choice choices_[most_choices];
  binding bindings_[largest_pattern];
  int choice_count_ = 0;
  int next_choice_ = 0;
  int binding_count_ = 0;
  int progress_ = 0;
};

}
