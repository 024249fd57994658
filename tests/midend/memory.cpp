// Reads and writes.
#include "testing.hpp"

namespace midend {

template <class Pass> std::string after_pass(const std::string& body) {
  program p = read(body);
  run<Pass>(p);
  return show(p.function());
}

TEST_CASE("loads merge unless a write lies between") {
  CHECK(after_pass<cse>("%1 = load(%a); %2 = load(%b); %3 = load(%a); store(%c, %2); %4 = load(%a);"
                        "output %1; output %3; output %4") ==
        "load(a); load(b); store(c, load(b)); load(a); => load(a), load(a), load(a)");
}

TEST_CASE("loads that nothing needs are dropped") {
  const std::string body = "%1 = load(%a); %2 = load(%1); %3 = add(%2, %b); store(%a, %b);"
                           "%4 = load(%b); %5 = load(%c); output %4";
  CHECK(after_pass<dce>(body) == "store(a, b); load(b); => load(b)");
  CHECK(rewritten<add_zero>(body) == "store(a, b); load(b); => load(b)");
}

TEST_CASE("a pattern does not match across a write") {
  CHECK(rewritten<same_loads>("%1 = load(%a); %2 = load(%a); %d = sub(%1, %2); output %d") ==
        "=> 0");
  const std::string across =
      "%1 = load(%a); store(%b, %c); %2 = load(%a); %d = sub(%1, %2); output %d";
  holds(rewritten<same_loads>(across), "=> sub(load(a), load(a))");
  holds(explained<same_loads>(across), "a write lies between it and the rest of the match");
  CHECK(rewritten<store_back>("%1 = load(%a); store(%a, %1); output %b") == "=> b");
  CHECK(rewritten<store_back>("%1 = load(%a); store(%b, %c); store(%a, %1); output %b") ==
        "load(a); store(b, c); store(a, load(a)); => b");
}

TEST_CASE("a pattern can ask for the last write, and is tried again when that changes") {
  CHECK(rewritten<forward_store>("store(%a, %b); %0 = load(%c); %1 = load(%a); store(%c, %0);"
                                 "%2 = load(%a); output %1; output %2") ==
        "store(a, b); load(c); store(c, load(c)); load(a); => b, load(a)");
  CHECK(rewritten<forward_store, store_back>(
            "store(%a, %b); %0 = load(%c); store(%c, %0); %1 = load(%b); %2 = load(%a);"
            "output %1; output %2") == "store(a, b); load(b); => load(b), b");
  holds(explained<forward_store>("%1 = load(%a); output %1"), "no write comes before it");
  const program p = read("store(%a, %b); %0 = load(%c); %1 = load(%a); output %1");
  CHECK(p.function().is<store_op>(p.function().last_write(p.function().outputs()[0])));
}

/// The word at an address, plus a value.
struct add_from_op {
  static constexpr op_signature signature{.name = "add_from", .operands = 2, .reads = true};
  width infer(width at, width other) const { return same(at, other); }
  word evaluate(run_state& run, word at, word other) const {
    return add_op{}.evaluate(load_op{}.evaluate(run, at), other);
  }
};

inline constexpr rule fold_load{"fold-load", add(only_use(load(x)), y), op<add_from_op>{}(x, y)};
inline constexpr rule load_from_nowhere{"load-from-nowhere", neg(x), load(x)};
inline constexpr rule load_by_store{"load-by-store", load(x), [](auto m) {
                                      m.make(store_op{}, x, x);
                                      return m[x];
                                    }};

TEST_CASE("a new read takes the place of one that the pattern matched") {
  CHECK(rewritten<fold_load>("%1 = load(%a); store(%a, %c); %s = add(%1, %b); output %s") ==
        "add_from(a, b); store(a, c); => add_from(a, b)");
  CHECK(rewritten<fold_load>("%1 = load(%a); %2 = load(%b); %x = xor(%2, %c); %s = add(%1, %x);"
                             "output %s") ==
        "load(b); add_from(a, xor(load(b), c)); => add_from(a, xor(load(b), c))");
  holds(explained<fold_load>("%1 = load(%a); store(%a, %c); %2 = load(%b); %x = xor(%2, %c);"
                             "%s = add(%1, %x); output %s"),
        "depends on the root, or on a later write");
  holds(refusal([] { rewritten<load_from_nowhere>("%n = sub(#0, %a); output %n"); }),
        "only if the pattern has matched a read");
  holds(refusal([] { rewritten<load_by_store>("%n = load(%a); output %n"); }),
        "cannot replace one that only reads");
}

inline constexpr rule store_in_steps = once(rule{"store-in-steps", store(x, y), [](auto m) {
                                                   m.make(store(x, like(y, lit<0>)));
                                                   m.make(store(x, add(load(x), y)));
                                                   m.make(load(y));
                                                   return erased;
                                                 }});

TEST_CASE("rules on memory keep what seeded programs do") {
  const auto fired = check_on_programs<fixpoint<forward_stores, pass_of<store_in_steps>, cse>>(60);
  CHECK(fired.contains("forward-store"));
  CHECK(fired.contains("store-in-steps"));
  const int folded = count_on_programs(300, [](program& p) {
    run<pass_of<fold_load, forward_store>>(p);
    return to_text(p).find("add_from") != std::string::npos;
  });
  CHECK(folded > 10);
}

} // namespace midend
