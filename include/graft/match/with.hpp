// An operator with a given attribute. Its word is `op::with`.
#pragma once
#include <graft/match/capture.hpp>
#include <graft/match/detail/equality_test.hpp>

#include <boost/hana/at.hpp>
#include <boost/hana/length.hpp>

namespace graft::inline v0::detail {

template <fixed_string Name, auto Value> struct attribute_is {};

template <class Op> constexpr std::size_t attribute_count() {
  if constexpr (boost::hana::Struct<Op>::value)
    return decltype(boost::hana::length(boost::hana::accessors<Op>()))::value;
  else
    return 0;
}

/// `attribute_count<Op>()` if it has none of that name.
template <class Op, fixed_string Name, std::size_t I = 0> constexpr std::size_t attribute_index() {
  if constexpr (I < attribute_count<Op>()) {
    constexpr auto member = boost::hana::at_c<I>(boost::hana::accessors<Op>());
    if (Name.view() != boost::hana::first(member).c_str())
      return attribute_index<Op, Name, I + 1>();
  }
  return I;
}

template <class Op, fixed_string Name> constexpr auto attribute_accessor() {
  return boost::hana::second(
      boost::hana::at_c<attribute_index<Op, Name>()>(boost::hana::accessors<Op>()));
}

template <class Op, fixed_string Name>
using attribute_type =
    std::remove_cvref_t<decltype(attribute_accessor<Op, Name>()(std::declval<Op&>()))>;

template <class Op, fixed_string Name, auto Value> struct attribute_question {
  using type = attribute_type<Op, Name>;
  static_assert(requires { type{Value}; }, "graft: the attribute cannot have this value");

  static constexpr std::uint64_t id = hash_combine(op_id<Op>, hash_text(Name.view()));
  static constexpr const char* reason = "the attribute has another value";
  static constexpr type wanted() { return type{Value}; }
  static std::string text() { return message(Name.view(), "=", attribute_text(wanted())); }

  static const type* subject(const auto& g, value v) {
    const Op* op = g.template get_if<Op>(v);
    return op != nullptr ? &attribute_accessor<Op, Name>()(*op) : nullptr;
  }
};

template <class Attribute, class Inner> struct with_pattern;

template <fixed_string Name, auto Value, class Inner>
struct with_pattern<attribute_is<Name, Value>, Inner> : wrapper<Inner> {
  using op_type = typename Inner::op_type;
  static_assert(attribute_index<op_type, Name>() < attribute_count<op_type>(),
                "graft: the operator has no attribute of this name");
  using question = attribute_question<op_type, Name, Value>;
  static constexpr std::size_t attributes_given = Inner::attributes_given + 1;

  template <class Graph> static constexpr void describe(part* out) {
    with_pattern::template describe_as<Graph>(
        {.word = "with",
         .role = part_role::wrapper,
         .matcher = match_tested,
         .test = &equality_test<question, typename question::type>::template test<Graph>},
        out);
  }

  static void set_attribute(op_type& op) {
    if constexpr (requires { Inner::set_attribute(op); })
      Inner::set_attribute(op);
    attribute_accessor<op_type, Name>()(op) = question::wanted();
  }

  static auto operands(const auto& m) { return Inner::operands(m); }
  static op_type attributes(const auto& m) { return Inner::attributes(m); }

  static value build(const auto& m) {
    static_assert(attributes_given >= attribute_count<op_type>(),
                  "graft: a replacement gives every attribute, by with or by a capture");
    const auto built = operands(m);
    op_type op = attributes(m);
    set_attribute(op);
    return m.graph().add(op, built);
  }
};

/// Used as an `op` is.
template <class Word, class Attribute> struct word_with {
  static constexpr bool is_operator_word = true;

  template <fixed_string Name, auto Value>
  static constexpr word_with<word_with, attribute_is<Name, Value>> with{};

  template <fixed_string Name> constexpr auto operator[](capture<Name> name) const {
    return word_with<decltype(Word{}[name]), Attribute>{};
  }

  template <class... Operands> constexpr auto operator()(Operands... operands) const {
    return with_pattern<Attribute, decltype(Word{}(operands...))>{};
  }
};

}
