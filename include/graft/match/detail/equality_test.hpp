// A test that something about a value equals what the pattern says.
#pragma once
#include <graft/match/detail/search.hpp>

namespace graft::inline v0::detail {

template <class T>
concept switchable = std::is_integral_v<T> || std::is_enum_v<T>;

/// Tests that `Question::subject`, which may be null, equals `Question::wanted()`. Where
/// that is an integer or an enum, all tests of one subject are one question.
template <class Question, class T> struct equality_test {
  template <class Graph> static std::optional<std::int64_t> ask(search& s, stored_value v) {
    const T* subject = Question::subject(s.graph<Graph>(), v);
    if (subject == nullptr)
      return {};
    if constexpr (switchable<T>)
      return static_cast<std::int64_t>(*subject);
    else
      return attribute_traits<T>::equal(*subject, Question::wanted());
  }

  template <class Graph> static constexpr value_test describe() {
    value_test test{Question::id, 1, nullptr, Question::reason, Question::text};
    if constexpr (switchable<T>)
      test.wanted = static_cast<std::int64_t>(Question::wanted());
    else
      test.question = hash_text(type_name<Question>());
    if constexpr (!std::is_void_v<Graph>)
      test.ask = ask<Graph>;
    return test;
  }

  template <class Graph> static constexpr value_test test = describe<Graph>();
};

}
