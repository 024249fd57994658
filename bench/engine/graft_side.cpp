// The workloads as graft operators and rules.
#include "workloads.hpp"

#include <graft/engine.hpp>

namespace bench {
namespace {
using namespace graft;
using namespace graft::captures;

struct shapes {
  using type = shape;
};

struct reshape_op {
  static constexpr op_signature signature{.name = "reshape", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(reshape_op, (shape, size));
  shape infer(const shape&) const { return size; }
};

struct transpose_op {
  static constexpr op_signature signature{.name = "transpose", .operands = 1, .pure = true};
  shape infer(const shape& a) const { return {a[1], a[0]}; }
};

struct tanh_op {
  static constexpr op_signature signature{.name = "tanh", .operands = 1, .pure = true};
  shape infer(const shape& a) const { return a; }
};

struct add_op {
  static constexpr op_signature signature{.name = "add", .operands = 2, .pure = true};
  shape infer(const shape& a, const shape&) const { return a; }
};

struct matmul_op {
  static constexpr op_signature signature{.name = "matmul", .operands = 2, .pure = true};
  shape infer(const shape& a, const shape& b) const { return {a[0], b[1]}; }
};

template <std::size_t I> struct unused_op {
  static constexpr char name[]{'o', 'p', '0' + I / 10, '0' + I % 10, '\0'};
  static constexpr op_signature signature{.name = name, .operands = 1, .pure = true};
  shape infer(const shape& a) const { return a; }
};

constexpr op<reshape_op> reshape;
constexpr op<transpose_op> transpose;

constexpr auto keeps_shape =
    guard<"the shape stays">([](auto m) { return m.type(m.root()) == m.type(x); });

constexpr rule merge_reshapes{"merge-reshapes", reshape[outer](reshape(x)), reshape[outer](x)};
constexpr rule drop_reshape{"drop-reshape", where(reshape(x), keeps_shape), x};
constexpr rule cancel_transposes{"cancel-transposes", transpose(transpose(x)), x};

/// The most tanh on any path to a value.
struct layers : forward_analysis<"layers", int> {
  static int transfer(const graph<shapes>& g, value v, variadic<int> operands) {
    int most = 0;
    for (const int before : operands)
      most = std::max(most, before);
    return most + (g.is<tanh_op>(v) ? 1 : 0);
  }
};

constexpr auto has_layers =
    guard<"its layers can be counted">([](auto m) { return fact_of<layers>(m, x) >= 0; });

constexpr rule drop_by_analysis{"drop-reshape", where(reshape(x), has_layers, keeps_shape), x};

constexpr rule join_siblings{"join-siblings", together(op<add_op>{}(x, y), op<matmul_op>{}(x, y)),
                             [](auto m) {
                               const value joined = m.make(add_op{}, y, x);
                               return values{joined, joined};
                             }};

template <std::size_t I>
constexpr rule other_root{"other-root", op<unused_op<I>>{}(reshape(x)), op<unused_op<I>>{}(x)};

template <std::size_t I>
constexpr rule same_root{"same-root", reshape[outer](op<unused_op<I>>{}(x)), reshape[outer](x)};

template <const auto&... First>
using simplify =
    rewrite_pass<"simplify", First..., merge_reshapes, drop_reshape, cancel_transposes>;

class graft_engine : public engine {
public:
  void build(const program& steps) override {
    graph<shapes>& g = module_.functions["forward"];
    values made;
    made.reserve(steps.size());
    for (const step& next : steps)
      made.push_back(add(g, next, made));
    g.output("result", made.back());
  }

  void run(job what) override { run(what, std::make_index_sequence<extra_rules>{}); }

  digest result() override {
    const graph<shapes>& g = module_.function();
    digest all;
    std::vector<std::uint64_t> hashes(g.size());
    // Every node, not just the live ones, so that compaction is known to have happened.
    for (std::size_t n = 0; n + 1 < g.size(); ++n) {
      std::vector<std::uint64_t> operands;
      for (const value v : g.operands(node_id(n)))
        operands.push_back(hashes[index_of(v)]);
      hashes[n] = all.add(kind_of(g, node_id(n)), g.type_of({node_id(n), 0}), operands);
    }
    return all;
  }

  void clear() override { module_ = {}; }

private:
  template <std::size_t... I> void run(job what, std::index_sequence<I...>) {
    if (what == job::rules)
      graft::run<simplify<>>(module_);
    else if (what == job::with_other_roots)
      graft::run<simplify<other_root<I>...>>(module_);
    else if (what == job::with_same_root)
      graft::run<simplify<same_root<I>...>>(module_);
    else if (what == job::with_analysis)
      graft::run<rewrite_pass<"simplify", merge_reshapes, drop_by_analysis, cancel_transposes>>(
          module_);
    else if (what == job::two_roots)
      graft::run<rewrite_pass<"join", join_siblings>>(module_);
    else
      graft::run<cse>(module_);
  }

  static value add(graph<shapes>& g, const step& next, const values& made) {
    const auto operand = [&](std::size_t i) { return made[next.operands[i]]; };
    switch (next.what) {
    case kind::input:
      return g.input("x", next.size);
    case kind::reshape:
      return g.add(reshape_op{next.size}, operand(0));
    case kind::transpose:
      return g.add(transpose_op{}, operand(0));
    case kind::tanh:
      return g.add(tanh_op{}, operand(0));
    case kind::add:
      return g.add(add_op{}, operand(0), operand(1));
    case kind::matmul:
      return g.add(matmul_op{}, operand(0), operand(1));
    }
    return none;
  }

  static kind kind_of(const graph<shapes>& g, node_id n) {
    constexpr std::array<std::string_view, 6> names{"input", "reshape", "transpose",
                                                    "tanh",  "add",     "matmul"};
    return static_cast<kind>(std::ranges::find(names, g.op(n).name()) - names.begin());
  }

  graph_module<shapes> module_;
};

} // namespace

std::unique_ptr<engine> make_graft() { return std::make_unique<graft_engine>(); }

} // namespace bench
