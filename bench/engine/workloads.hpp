// The graphs that both engines rewrite, in a form that belongs to neither.
#pragma once
#include <cstdint>
#include <memory>
#include <vector>

namespace bench {

using shape = std::vector<std::int64_t>;

enum class kind { input, reshape, transpose, tanh, add, matmul };

struct step {
  kind what;
  /// The shape of the result.
  shape size;
  std::vector<std::size_t> operands;
};

/// Its last step is its output.
using program = std::vector<step>;

enum class job {
  /// Merge two reshapes, drop a reshape that keeps its shape, cancel two transposes.
  rules,
  /// The same, after 100 rules `op_i(reshape(x))` for operators that the graph does not hold.
  with_other_roots,
  /// The same, after 100 rules `reshape(op_i(x))`.
  with_same_root,
  /// The same as `rules`, but our guard also asks an analysis. MLIR's does not.
  with_analysis,
  /// add(x, y) and matmul(x, y) both become one add(y, x).
  two_roots,
  cse,
};

inline constexpr std::size_t extra_rules = 100;

/// Equal for two graphs of the same operators, shapes and links.
struct digest {
  std::size_t nodes = 0;
  std::uint64_t hash = 0;

  /// Call it for each node, after its operands. Returns that node's hash.
  template <class Shape>
  std::uint64_t add(kind what, const Shape& size, const std::vector<std::uint64_t>& operands) {
    hash = static_cast<std::uint64_t>(what);
    const auto mix = [&](std::uint64_t next) {
      hash = (hash ^ hash >> 29 ^ next) * 0x9e3779b97f4a7c15 + 1;
    };
    for (const std::int64_t extent : size)
      mix(static_cast<std::uint64_t>(extent));
    for (const std::uint64_t operand : operands)
      mix(operand);
    ++nodes;
    return hash;
  }

  friend bool operator==(const digest&, const digest&) = default;
};

/// One engine, with its rules ready. Each `build` is followed by one `run`, `result` and `clear`.
struct engine {
  virtual ~engine() = default;
  virtual void build(const program&) = 0;
  virtual void run(job) = 0;
  virtual digest result() = 0;
  virtual void clear() = 0;
};

std::unique_ptr<engine> make_graft();
std::unique_ptr<engine> make_mlir();

class program_builder {
public:
  program steps{{kind::input, {4, 8}, {}}};

  std::size_t last() const { return steps.size() - 1; }
  std::size_t reshape(std::size_t x, const shape& size) { return push({kind::reshape, size, {x}}); }
  std::size_t tanh(std::size_t x) { return push({kind::tanh, steps[x].size, {x}}); }
  std::size_t add(std::size_t x, std::size_t y) { return push({kind::add, steps[x].size, {x, y}}); }

  std::size_t there_and_back(std::size_t x) {
    const std::size_t flat = reshape(x, {32});
    return reshape(flat, steps[x].size);
  }

  std::size_t transpose(std::size_t x) {
    return push({kind::transpose, {steps[x].size[1], steps[x].size[0]}, {x}});
  }

  std::size_t matmul(std::size_t x, std::size_t y) {
    return push({kind::matmul, {steps[x].size[0], steps[y].size[1]}, {x, y}});
  }

private:
  std::size_t push(step next) {
    steps.push_back(std::move(next));
    return last();
  }
};

/// Repeats `block` until the program has `nodes` steps.
template <class Block> program repeated(std::size_t nodes, Block block) {
  program_builder p;
  while (p.last() < nodes)
    block(p, p.last());
  return std::move(p.steps);
}

/// reshape, reshape, tanh, and again. A third is left.
inline program chain(std::size_t nodes) {
  return repeated(nodes, [](program_builder& p, std::size_t x) { p.tanh(p.there_and_back(x)); });
}

/// Every block reads the input through two reshapes.
inline program much_used(std::size_t nodes) {
  return repeated(nodes, [](program_builder& p, std::size_t x) { p.add(x, p.there_and_back(0)); });
}

/// Each tanh is computed twice.
inline program twins(std::size_t nodes) {
  return repeated(nodes, [](program_builder& p, std::size_t x) {
    const std::size_t first = p.tanh(x);
    p.add(first, p.tanh(x));
  });
}

/// A sum and a product of the same two values, and then the sum of those.
inline program siblings(std::size_t nodes) {
  return repeated(nodes, [](program_builder& p, std::size_t last) {
    const std::size_t x = last == 0 ? p.matmul(0, p.transpose(0)) : last;
    const std::size_t y = p.tanh(x);
    const std::size_t sum = p.add(x, y);
    p.add(sum, p.matmul(x, y));
  });
}

/// Attention and a feed-forward layer with their residuals, and the views that an export leaves.
inline program transformer(std::size_t nodes) {
  return repeated(nodes, [](program_builder& p, std::size_t x) {
    const std::size_t weight = p.matmul(p.transpose(x), x);
    const auto project = [&](std::size_t from) {
      return p.there_and_back(p.matmul(p.reshape(from, {4, 8}), weight));
    };
    const std::size_t query = project(x);
    const std::size_t key = p.transpose(project(x));
    const std::size_t value = p.transpose(p.transpose(project(x)));
    const std::size_t mixed = p.add(x, project(p.matmul(p.tanh(p.matmul(query, key)), value)));
    p.add(mixed, project(p.tanh(project(mixed))));
  });
}

} // namespace bench
