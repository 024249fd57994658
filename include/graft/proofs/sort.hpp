// How the data of one type, and a domain's state, are written in SMT-LIB and read back.
#pragma once
#include <graft/proofs/term.hpp>

#include <functional>
#include <variant>

namespace graft::inline v0::smt {

/// How the data of one type is written in SMT-LIB, and read back. `sorts.hpp` has the usual ones.
template <class Data> struct sort {
  /// Such as `(_ BitVec 8)`.
  std::string name;
  /// Two data count as equal just if they are written alike.
  std::function<std::string(const Data&)> write;
  /// Reads what `write` or the solver wrote, or fails.
  std::function<Data(std::string_view)> read;
  /// Those worth trying: the plainest edge values first, and ordinary ones last.
  std::vector<Data> values;
  /// Whether there are no others.
  bool is_whole = false;
  /// If the type has fewer values than the sort, what holds of them, such as `(>= $0 0)`.
  std::string constraint = {};

  /// The same sort for data of another form: `wrap` makes that from ours, and `unwrap` is its
  /// inverse. Either may be a pointer to a member.
  template <class Wrap, class Unwrap> auto as(const Wrap& wrap, const Unwrap& unwrap) const {
    using other = std::remove_cvref_t<std::invoke_result_t<const Wrap&, Data>>;
    sort<other> result{name,
                       [unwrap = unwrap, inner = write](const other& held) {
                         return inner(static_cast<Data>(std::invoke(unwrap, held)));
                       },
                       [wrap = wrap, inner = read](std::string_view text) {
                         return std::invoke(wrap, inner(text));
                       },
                       {},
                       is_whole,
                       constraint};
    for (const Data& each : values)
      result.values.push_back(std::invoke(wrap, each));
    return result;
  }

  /// For data that is another kind of number.
  template <class Number>
    requires(std::is_arithmetic_v<Data> && std::is_arithmetic_v<Number>)
  operator sort<Number>() const {
    return as([](Data ours) { return static_cast<Number>(ours); }, std::identity{});
  }

  /// For data that is a variant, with ours among its alternatives.
  template <class... Kinds>
    requires(std::is_same_v<Data, Kinds> || ...)
  operator sort<std::variant<Kinds...>>() const {
    using either = std::variant<Kinds...>;
    return as([](const Data& ours) { return either(std::in_place_type<Data>, ours); },
              [kind = name](const either& held) {
                if (!std::holds_alternative<Data>(held))
                  fail("the data does not hold a value of the sort ", kind);
                return std::get<Data>(held);
              });
  }
};

/// A domain's state as an array. Two states count as equal if each address holds the same in both.
template <class State> struct memory {
  /// A sort's name, and its values as terms.
  struct written_sort {
    std::string name;
    std::vector<std::string> values;

    template <class Data> explicit written_sort(const sort<Data>& from) : name(from.name) {
      for (const Data& each : from.values)
        values.push_back(from.write(each));
    }
  };

  written_sort address;
  written_sort word;
  std::function<std::string(const State&, std::string_view address)> load;
  std::function<void(State&, std::string_view address, std::string_view word)> store;

  /// `get(state, address)` gives a word, and `set(state, address, word)` changes it.
  template <class Address, class Word, class Get, class Set>
  memory(const sort<Address>& addresses, const sort<Word>& words, Get get, Set set)
      : address(addresses), word(words),
        load([get, read = addresses.read, write = words.write](
                 const State& state, std::string_view at) { return write(get(state, read(at))); }),
        store([set, read_address = addresses.read,
               read_word = words.read](State& state, std::string_view at, std::string_view held) {
          set(state, read_address(at), read_word(held));
        }) {}
};

}
