// Mistakes that must fail the build. MISTAKE picks one, and its `says` line must be in the first
// error. With none picked, the file builds.
#include <graft/engine.hpp>

using namespace graft;
using namespace graft::captures;

struct numbers {
  using type = int;
};

struct neg_op {
  static constexpr op_signature signature{.name = "neg", .operands = 1, .pure = true};
  int infer(int a) const { return a; }
};

inline constexpr op<neg_op> neg;
inline constexpr rule cancel{"cancel", neg(neg(x)), x};

struct tidy : property<"tidy"> {};
struct tidy_up : rewrite_pass<"tidy-up", cancel> {
  using gives = list<tidy>;
};
struct polish : rewrite_pass<"polish", cancel> {
  using needs = list<tidy>;
};

struct printer {
  using domain = numbers;
  using needs = list<tidy>;
  void emit(const graph_module<numbers>&, const byte_sink&) const {}
};

using good = pipeline<tidy_up, polish>;

#if MISTAKE == 1 // says: the replacement uses a capture that the pattern does not bind
inline constexpr rule wrong{"wrong", neg(x), neg(y)};

#elif MISTAKE == 2 // says: the pattern does not bind this capture
inline constexpr rule wrong{"wrong", neg(x), [](auto m) { return m[y]; }};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 3 // says: the replacement uses a capture that the pattern does not bind
inline constexpr rule wrong{"wrong", one_of(neg(neg(x)), neg(y)), x};

#elif MISTAKE == 4 // says: wrong operand count for this operator
inline constexpr rule wrong{"wrong", neg(x, y), x};

#elif MISTAKE == 5 // says: wrong operand count for this operator
value use(graph<numbers>& g, value a) { return g.add(neg_op{}, a, a); }

#elif MISTAKE == 6 // says: this pass runs before any pass gives the property that it needs
                   // names: polish
bool use(graph_module<numbers>& m) { return run<pipeline<polish, tidy_up>>(m); }

#elif MISTAKE == 7 // says: the pipeline does not give a property that this backend needs
                   // names: tidy
compiler<pipeline<dce>, printer> wrong;

#elif MISTAKE == 8 // says: the pipeline does not hold the pass that this edit names
                   // names: cse
using wrong = good::without<cse>;

#elif MISTAKE == 9 // says: this is not a backend
compiler<good, tidy_up> wrong;

#elif MISTAKE == 10 // says: this combinator only matches
inline constexpr rule wrong{"wrong", neg(neg(x)), only_use(x)};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 11 // says: name is made of letters, digits, underscores and dots
struct wrong : neg_op {
  static constexpr op_signature signature{.name = "my-neg", .operands = 1};
};
value use(graph<numbers>& g, value a) { return g.add(wrong{}, a); }

#elif MISTAKE == 12 // says: infer must be const, and take a type for each operand
struct wrong : neg_op {
  static constexpr op_signature signature{.name = "wrong", .operands = 2};
};
value use(graph<numbers>& g, value a) { return g.add(wrong{}, a, a); }

#elif MISTAKE == 13 // says: a type or an attribute needs BOOST_HANA_DEFINE_STRUCT
struct wrong {
  int width;
};
std::string use() { return attribute_text(wrong{}); }

#elif MISTAKE == 14 // says: a member outside BOOST_HANA_DEFINE_STRUCT would be lost
struct wrong : neg_op {
  BOOST_HANA_DEFINE_STRUCT(wrong, (int, width));
  int height = 0;
};
value use(graph<numbers>& g, value a) { return g.add(wrong{}, a); }

#elif MISTAKE == 15 // says: cannot also stand for one value
inline constexpr rule wrong{"wrong", as(x, neg(many(x))), [](auto m) { return m.root(); }};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 16 // says: a pass undoes a property that is needed after it
                    // names: cse
struct apart : property<"apart"> {
  using broken_by = passes_named<"cse">;
};
struct wrong : printer {
  using needs = list<apart>;
};
compiler<pipeline<assume<apart>, cse>, wrong> use;

#elif MISTAKE == 17 // says: a constant is written lit<0>
inline constexpr rule wrong{"wrong", neg(x), 0};

#elif MISTAKE == 18 // says: it needs a return statement
inline constexpr rule wrong{"wrong", neg(neg(x)), [](auto m) { m.make(neg_op{}, x); }};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 19 // says: m.make takes an operator, as in
inline constexpr rule wrong{"wrong", neg(neg(x)), [](auto m) { return m.make(neg, x); }};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 20 // says: a pipeline holds passes
bool use(graph_module<numbers>& m) { return run<pipeline<decltype(cancel)>>(m); }

#elif MISTAKE == 21 // says: passes run on a module
bool use(graph<numbers>& g) { return run<dce>(g); }

#elif MISTAKE == 22 // says: a guard sees only the captures inside its own where
inline constexpr auto narrow = guard<"narrow">([](auto m) { return m.type(y) < 8; });
inline constexpr rule wrong{"wrong", as(y, neg(where(x, narrow))), x};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 23 // says: the guard returns nothing
inline constexpr rule wrong{"wrong", where(neg(x), [](auto m) { m.type(x); }), x};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 24 // says: must all share a capture
inline constexpr rule wrong{"wrong", together(neg(x), neg(y)), together(y, x)};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 25 // says: the operator has no attribute of this name
inline constexpr rule wrong{"wrong", neg.with<"by", 1>(x), x};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 26 // says: to match numbers, the domain needs to_number
inline constexpr rule wrong{"wrong", neg(as(x, lit<0>)), x};
bool use(graph<numbers>& g) { return rewrite<wrong>(g); }

#elif MISTAKE == 27 // says: an operator that lists an interface needs implement
struct cost : op_interface<"cost", int()> {};
struct wrong : neg_op {
  using traits = list<cost>;
};
value use(graph<numbers>& g, value a) { return g.add(wrong{}, a); }

#else
template class graft::compiler<good, printer>;
#endif
