// The domain of the engine's own tests: unsigned integers, whose type is their width in bits.
#pragma once
#include <graft/debugging.hpp>

#include <doctest/doctest.h>
#include <random>

namespace bit_vectors {
using namespace graft;
using namespace graft::captures;

using word = std::uint64_t;

constexpr word truncated(word number, int width) {
  return width >= 64 ? number : number & ((word{1} << width) - 1);
}

struct bits {
  using type = int;
  using data = word;
  /// What the effects have written.
  using state = std::vector<word>;

  static value constant(graph<bits>& g, int width, word number);
  static word sample(int width, std::mt19937_64& random) { return truncated(random(), width); }
};

using run_state = evaluation<bits>;

inline int common_width(int a, int b) {
  if (a != b)
    fail("the widths ", a, " and ", b, " differ");
  return a;
}

struct arithmetic : trait<"arithmetic"> {};

struct number_op {
  static constexpr op_signature signature{.name = "number", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(number_op, (word, is), (int, width));
  int infer() const { return width; }
  word evaluate() const { return truncated(is, width); }
};

inline value bits::constant(graph<bits>& g, int width, word number) {
  return g.add(number_op{number, width});
}

template <fixed_string Name, class Function, bool Commutative> struct binary_op {
  static constexpr op_signature signature{
      .name = Name.view(), .operands = 2, .pure = true, .commutative = Commutative};
  using traits = list<arithmetic>;
  int infer(int a, int b) const { return common_width(a, b); }
  word evaluate(run_state& run, word a, word b) const {
    return truncated(Function{}(a, b), run.result_type());
  }
};

using add_op = binary_op<"add", std::plus<>, true>;
using mul_op = binary_op<"mul", std::multiplies<>, true>;
using sub_op = binary_op<"sub", std::minus<>, false>;

struct neg_op {
  static constexpr op_signature signature{.name = "neg", .operands = 1, .pure = true};
  using traits = list<arithmetic>;
  int infer(int a) const { return a; }
  word evaluate(run_state& run, word a) const { return truncated(-a, run.result_type()); }
};

struct shift_op {
  static constexpr op_signature signature{.name = "shift", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(shift_op, (int, by));
  int infer(int a) const {
    if (by < 0)
      fail("a shift cannot be negative");
    return a;
  }
  word evaluate(run_state& run, word a) const {
    return by >= 64 ? 0 : truncated(a << by, run.result_type());
  }
};

struct resize_op {
  static constexpr op_signature signature{.name = "resize", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(resize_op, (int, width));
  int infer(int) const {
    if (width < 1)
      fail("a width must be positive");
    return width;
  }
  word evaluate(word a) const { return truncated(a, width); }
};

/// a * b + c
struct fused_op {
  static constexpr op_signature signature{
      .name = "fused", .operands = 2, .optional = 1, .pure = true, .commutative = true};
  int infer(int a, int b, const int* c) const {
    return common_width(common_width(a, b), c != nullptr ? *c : a);
  }
  word evaluate(run_state& run, word a, word b, const word* c) const {
    return truncated(a * b + (c != nullptr ? *c : 0), run.result_type());
  }
};

struct sum_op {
  static constexpr op_signature signature{.name = "sum", .variadic = true, .pure = true};
  int infer(variadic<int> terms) const {
    if (terms.empty())
      fail("there are no terms");
    return std::accumulate(terms.begin(), terms.end(), terms.front(), common_width);
  }
  word evaluate(run_state& run, variadic<word> terms) const {
    return truncated(std::accumulate(terms.begin(), terms.end(), word{0}), run.result_type());
  }
};

/// The quotient and the remainder. Dividing by 0 fails.
struct divide_op {
  static constexpr op_signature signature{.name = "divide", .operands = 2, .pure = true};
  std::vector<int> infer(int a, int b) const { return {common_width(a, b), a}; }
  std::vector<word> evaluate(word a, word b) const {
    if (b == 0)
      fail("division by zero");
    return {a / b, a % b};
  }
};

struct write_op {
  static constexpr op_signature signature{.name = "write", .operands = 1};
  void infer(int) const {}
  void evaluate(run_state& run, word a) const { run.state().push_back(a); }
};

/// How many writes came before.
struct count_op {
  static constexpr op_signature signature{.name = "count"};
  int infer() const { return 8; }
  word evaluate(run_state& run) const { return run.state().size(); }
};

struct call_op {
  static constexpr op_signature signature{.name = "call", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(call_op, (function_ref, callee));
  int infer(int a) const { return a; }
  word evaluate(run_state& run, word a) const { return run.call(callee, {a}).at(0); }
};

inline constexpr op<number_op> number;
inline constexpr op<add_op> add;
inline constexpr op<mul_op> mul;
inline constexpr op<sub_op> sub;
inline constexpr op<neg_op> neg;
inline constexpr op<shift_op> shift;
inline constexpr op<resize_op> resize;
inline constexpr op<fused_op> fused;
inline constexpr op<sum_op> sum;
inline constexpr op<divide_op> divide;
inline constexpr op<write_op> written;

// Rules that several tests use.

inline constexpr rule cancel_negations{"cancel-negations", neg(neg(x)), x};

inline constexpr rule merge_shifts{"merge-shifts", shift[outer](shift[inner](x)), [](auto m) {
                                     return m.make(shift_op{m[inner].by + m[outer].by}, x);
                                   }};

inline constexpr auto moves_nothing =
    guard<"it shifts by 0">([](auto m) { return m[outer].by == 0; });

inline constexpr rule drop_shift{"drop-shift", where(shift[outer](x), moves_nothing), x};

inline constexpr rule fuse{"fuse", add(only_use(mul(x, y)), z), fused(x, y, z)};

inline graph_module<bits> read_module(std::string_view text) {
  return parse(text,
               registry<bits>::of<number_op, add_op, mul_op, sub_op, neg_op, shift_op, resize_op,
                                  fused_op, sum_op, divide_op, write_op, count_op, call_op>());
}

/// Semicolons stand for line ends. Inputs `%a`, `%b` and `%c` of 8 bits come first.
inline graph<bits> read(std::string body) {
  std::replace(body.begin(), body.end(), ';', '\n');
  return read_module("%a = input : 8\n%b = input : 8\n%c = input : 8\n" + body).function();
}

/// The inverse of `read`.
inline std::string show(const graph<bits>& g) {
  verify(g);
  std::string text = to_text(g, {.types = false});
  std::string body;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = text.find('\n', at);
    if (const std::string line = text.substr(at, end - at); line.find("= input") == line.npos)
      body += (body.empty() ? "" : "; ") + line;
  }
  return body;
}

template <const auto&... Rules> std::string rewritten(const std::string& body) {
  graph<bits> g = read(body);
  rewrite<Rules...>(g);
  return show(g);
}

/// The message of the `error` that `action` throws.
inline std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const error& cause) {
    return cause.what();
  }
  return "nothing was refused";
}

} // namespace bit_vectors
