// Traits with functions, and visiting attributes by type.
#include "testing.hpp"

namespace midend {

struct latency : op_interface<"latency", int(width)> {};
struct other_bits : op_interface<"midend.bits", int()> {};
struct cheap : trait<"cheap"> {};

inline constexpr rule drop_cheap{"drop-cheap", any_op<cheap>(x, lit<0>), x};

TEST_CASE("an interface can be attached to another's operator") {
  option_set options;
  attach<latency, sdiv_op, srem_op>(options, [](const auto&, width t) { return int(bits_in(t)); });
  attach<latency, cmp_op>(options,
                          [](const cmp_op& op, width) { return op.is == test::eq ? 1 : 2; });
  CHECK(ask<latency>(operation<integers>(srem_op{}), options, width::i8) == 8);
  CHECK(ask<latency>(operation<integers>(cmp_op{test::slt}), options, width::i8) == 2);
  CHECK_FALSE(ask<latency>(operation<integers>(add_op{}), options, width::i8));
  CHECK_FALSE(implements<latency>(operation<integers>(srem_op{}), option_set{}));
  holds(refusal([&] { ask<other_bits>(operation<integers>(and_op{}), options); }),
        "two different traits are both named 'midend.bits'");
}

TEST_CASE("patterns and analyses see what is attached") {
  program p = read("%r = sub(%a, #0); %p = mul(%b, #256); %m = and(%p, #4294967040);"
                   "output %r; output %m");
  CHECK_FALSE(run<pass_of<drop_cheap, needless_mask>>(p));
  context<integers> settings;
  attach<cheap, sub_op>(settings.options);
  attach<infers_bits, mul_op>(settings.options, [](mul_op, width, variadic<bit_facts> of) {
    const int zeros = std::countr_one(of[0].zeros) + std::countr_one(of[1].zeros);
    return bit_facts{~shift_left{}(~0U, zeros), 0};
  });
  run<pass_of<drop_cheap, needless_mask>>(p, settings);
  CHECK(show(p.function()) == "=> a, mul(b, 256)");
  CHECK(check_on_programs<simplify>(60, settings).contains("needless-mask"));
}

struct table_entry {
  BOOST_HANA_DEFINE_STRUCT(table_entry, (std::optional<function_ref>, target), (int, weight));
};

struct table_op {
  static constexpr op_signature signature{.name = "table"};
  BOOST_HANA_DEFINE_STRUCT(table_op, (function_ref, otherwise), (std::vector<table_entry>, entries),
                           (std::vector<bool>, flags));
  void infer() const {}
};

TEST_CASE("attributes are visited by type, at any depth") {
  const operation<integers> table =
      table_op{{"f"}, {{function_ref{"g"}, 1}, {std::nullopt, 2}}, {true, false}};
  int total = 0;
  table.for_each<int>([&](int weight) { total += weight; });
  CHECK(total == 3);
  const auto renamed = table.transformed<function_ref>(
      [](const function_ref& f) { return function_ref{f.name + "2"}; });
  CHECK(renamed.callees() == std::vector<std::string>{"f2", "g2"});
  CHECK(table.callees() == std::vector<std::string>{"f", "g"});
  CHECK(table.transformed<bool>(std::logical_not<>{}).get_if<table_op>()->flags ==
        std::vector{false, true});
}

} // namespace midend
