// The state of matching one pattern at one node. Operators and captures allocate nothing.
#pragma once
#include <graft/ir/detail/fact_table.hpp>
#include <graft/ir/interface.hpp>
#include <graft/match/detail/flat_pattern.hpp>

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
/// after each `retry`. So a matcher must ask the same questions whenever it gets the same answers.
/// Continuations would do the same, but take exponential time to compile.
class search {
public:
  const topology& links;
  const option_set& options;
  /// The `graph_module` that holds the graph, if that is known.
  const void* enclosing;
  miss nearest;
  mutable analysis_set analyses;

  // For a pattern with several roots, whoever has found them sets these.
  std::span<const node_id> roots;
  /// The value whose users they are, for `every_user`.
  stored_value used;
  /// What the users' own captures hold: one run for each capture.
  record_array<stored_value> collected;

  /// Recent answers to what number a constant is, by the number of its operation.
  struct known_number {
    std::uint32_t op_plus_one;
    bool is_number;
    std::int64_t number;
  };
  record_array<known_number> numbers;

  template <class Graph>
  search(const Graph& g, const option_set& settings, const void* module = nullptr)
      : links(g.topology()), options(settings), enclosing(module), graph_(&g),
        attached_(settings.find<attached_traits>()), signature_(signature_in<Graph>),
        has_trait_(has_trait_in<Graph>) {}

  template <class Graph> const Graph& graph() const { return *static_cast<const Graph*>(graph_); }
  const op_signature& signature(node_id n) const { return signature_(graph_, n); }

  bool has_trait(node_id n, std::uint64_t trait) const {
    return has_trait_(graph_, n, attached_, trait);
  }

  bool is_constant(node_id n) const { return has_trait_(graph_, n, nullptr, constant_like::id); }

  bool is_explained() const { return analyses.log != nullptr; }

  void restart(node_id root) {
    root_ = root;
    nearest = {};
    choice_count_ = 0;
    rewind();
  }

  /// Whether no write lies between `read` and the other reads of the match, or its root.
  [[gnu::noinline]] bool sees_one_memory(node_id read) {
    const node_id first = first_read();
    if (first == no_node)
      bind(name_of_first_read, {read, 0, 1});
    const node_id other = links[root_].is_ordered() ? root_ : first;
    return other == no_node || links.memory_before(other) == links.memory_before(read);
  }

  /// `no_node` if the match holds no read.
  node_id first_read() const {
    const captured* found = find(name_of_first_read);
    return found != nullptr ? found->node : no_node;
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

  /// Tries each combination of the pattern's own choices, and keeps none of its captures. If it
  /// matches, `on_match` can still read them.
  bool matches_somehow(const part& pattern, value v, const auto& on_match) {
    const position start{next_choice_, binding_count_, progress_};
    const int to_replay = choice_count_ - next_choice_;
    choice saved[most_choices];
    std::copy_n(choices_ + next_choice_, to_replay, saved);
    choice_count_ = next_choice_;
    bool holds = pattern.matches(*this, v);
    while (!holds && retry_from(start))
      holds = pattern.matches(*this, v);
    if (holds)
      on_match();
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
    binding& next = bindings_[binding_count_++];
    next.name = name;
    const value whole = with_stamp(held.single(), held.count);
    std::memcpy(&next.held, &whole, sizeof whole);
    next.is_operation = is_operation;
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

  /// No capture has it, since the names of those are hashes.
  static constexpr std::uint64_t name_of_first_read = 1;

  template <class Graph> static const op_signature& signature_in(const void* g, node_id n) {
    return static_cast<const Graph*>(g)->op(n).signature();
  }

  template <class Graph>
  static bool has_trait_in(const void* g, node_id n, const attached_traits* attached,
                           std::uint64_t trait) {
    return find_trait(static_cast<const Graph*>(g)->op(n).info(), attached, trait) != nullptr;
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
  const attached_traits* attached_;
  const op_signature& (*signature_)(const void*, node_id);
  bool (*has_trait_)(const void*, node_id, const attached_traits*, std::uint64_t);
  node_id root_ = no_node;
  choice choices_[most_choices];
  binding bindings_[largest_pattern + 1];
  int choice_count_ = 0;
  int next_choice_ = 0;
  int binding_count_ = 0;
  int progress_ = 0;
};

}
