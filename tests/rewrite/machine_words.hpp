// Domains that give the rule checker no help: their data is a class, and their samples are uniform.
#pragma once
#include <graft/debugging.hpp>

namespace machine_words {
using namespace graft;

/// Its type is its width in bits. It has no attribute that the checker could read a number from.
class word {
public:
  word() = default;
  word(int width, std::int64_t number)
      : width_(width),
        number_(static_cast<std::int64_t>(static_cast<std::uint64_t>(number) << (64 - width)) >>
                (64 - width)) {}

  int width() const { return width_; }
  std::int64_t number() const { return number_; }
  friend bool operator==(const word&, const word&) = default;

  std::uint64_t hash() const { return static_cast<std::uint64_t>(number_); }
  void print(text_writer& out) const { out << number_ << ':' << width_; }
  static word parse(text_reader& in) {
    const auto number = in.number<std::int64_t>();
    in.expect(":");
    return {in.number<int>(), number};
  }

private:
  int width_ = 32;
  std::int64_t number_ = 0;
};

struct literal_op {
  static constexpr op_signature signature{.name = "literal", .pure = true};
  using traits = list<constant_like>;
  BOOST_HANA_DEFINE_STRUCT(literal_op, (word, is));
  int infer() const { return is.width(); }
  word evaluate() const { return is; }
};

/// An address that it lacks holds 0.
using memory = std::map<std::int64_t, std::int64_t>;

/// It has no way between its data and numbers.
struct opaque_words {
  using type = int;
  using data = word;
  using state = memory;

  template <class Domain> static value constant(graph<Domain>& g, int, word held) {
    return g.add(literal_op{held});
  }

  /// Like the standard distributions, it takes the high bits.
  static word sample(int width, std::mt19937_64& random) {
    return {width, static_cast<std::int64_t>(random() >> (64 - width))};
  }
};

struct words : opaque_words {
  static word from_number(int width, std::int64_t number) { return {width, number}; }
  static std::optional<std::int64_t> to_number(int, word held) { return held.number(); }

  static bool same_state(memory a, memory b) {
    for (memory* each : {&a, &b})
      std::erase_if(*each, [](const auto& cell) { return cell.second == 0; });
    return a == b;
  }
};

inline int alike(int a, int b) {
  if (a != b)
    fail("the widths ", a, " and ", b, " differ");
  return a;
}

template <fixed_string Name, class Function> struct binary_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 2, .pure = true};
  int infer(int a, int b) const { return alike(a, b); }
  word evaluate(word a, word b) const { return {a.width(), Function{}(a.number(), b.number())}; }
};

using add_op = binary_op<"add", std::plus<>>;
using sub_op = binary_op<"sub", std::minus<>>;
using and_op = binary_op<"and", std::bit_and<>>;
using or_op = binary_op<"or", std::bit_or<>>;
using equal_op = binary_op<"equal", std::equal_to<>>;
using less_op = binary_op<"less", std::less<>>;

struct negate_op {
  static constexpr op_signature signature{.name = "negate", .operands = 1, .pure = true};
  int infer(int a) const { return a; }
  word evaluate(word a) const { return {a.width(), -a.number()}; }
};

struct has_value_op {
  static constexpr op_signature signature{.name = "has_value", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(has_value_op, (std::int32_t, wanted));
  int infer(int a) const { return a; }
  word evaluate(word a) const { return {a.width(), a.number() == wanted ? 1 : 0}; }
};

template <fixed_string Name, bool Reads> struct reading_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 1, .reads = Reads};
  int infer(int at) const { return at; }
  template <class Domain> word evaluate(evaluation<Domain>& run, word at) const {
    const auto found = run.state().find(at.number());
    return {at.width(), found != run.state().end() ? found->second : 0};
  }
};

/// Only `read_op` tells the matcher that it reads.
using load_op = reading_op<"load", false>;
using read_op = reading_op<"read", true>;

struct store_op {
  static constexpr op_signature signature{.name = "store", .operands = 2};
  void infer(int at, int what) const { alike(at, what); }
  template <class Domain> void evaluate(evaluation<Domain>& run, word at, word what) const {
    run.state()[at.number()] = what.number();
  }
};

/// Runs the body until it gives 0, and gives the number of rounds.
struct repeat_op {
  static constexpr op_signature signature{.name = "repeat", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(repeat_op, (function_ref, body));
  int infer(int a) const { return a; }
  template <class Domain> word evaluate(evaluation<Domain>& run, word a) const {
    std::int64_t rounds = 0;
    for (; a.number() != 0; ++rounds)
      a = run.call(body, {a}).at(0);
    return {a.width(), rounds};
  }
};

inline constexpr op<add_op> add;
inline constexpr op<sub_op> sub;
inline constexpr op<and_op> both;
inline constexpr op<or_op> either;
inline constexpr op<equal_op> equal;
inline constexpr op<less_op> less;
inline constexpr op<negate_op> negate;
inline constexpr op<has_value_op> has_value;
inline constexpr op<load_op> load;
inline constexpr op<read_op> read;
inline constexpr op<store_op> store;

inline graph_module<words> program(std::string text) {
  std::ranges::replace(text, ';', '\n');
  return parse(text, registry<words>::of<literal_op, add_op, sub_op, and_op, equal_op, less_op,
                                         negate_op, load_op, store_op, repeat_op>());
}

} // namespace machine_words
