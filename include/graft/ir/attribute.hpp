// How attributes and types are hashed, compared, printed and parsed. Equal ones must hash alike,
// and `parse` reads what `print` wrote, or fails as `text_reader` does.
#pragma once
#include <graft/ir/detail/fields.hpp>
#include <graft/ir/list.hpp>

#include <bit>

namespace graft::inline v0 {

namespace detail {

template <class T>
concept describes_itself = requires(const T& a, const T& b, text_writer& out, text_reader& in) {
  a.hash();
  a == b;
  a.print(out);
  T::parse(in);
};

} // namespace detail

/// How a type or an attribute is hashed, compared, printed and parsed. Numbers, strings, named
/// enums, vectors, arrays, optionals and Hana structs work as they are. Another type gives the
/// members that are called here, or specialises this template.
template <class T> struct attribute_traits {
  static_assert(detail::describes_itself<T>,
                "graft: a type or an attribute needs BOOST_HANA_DEFINE_STRUCT, "
                "or the members hash, ==, print and parse");

  static std::uint64_t hash(const T& a) { return a.hash(); }
  static bool equal(const T& a, const T& b) { return a == b; }
  static void print(text_writer& out, const T& a) { a.print(out); }
  static T parse(text_reader& in) { return T::parse(in); }
};

/// Floats count by their bits: 0 and -0 differ, and NaN equals itself.
template <class T>
  requires std::is_arithmetic_v<T>
struct attribute_traits<T> {
  static std::uint64_t hash(T a) {
    if constexpr (std::is_floating_point_v<T>)
      return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(a);
    else
      return static_cast<std::uint64_t>(a);
  }
  static bool equal(T a, T b) { return hash(a) == hash(b); }
  static void print(text_writer& out, T a) { out << +a; }
  static T parse(text_reader& in) { return in.number<T>(); }
};

template <> struct attribute_traits<bool> {
  static std::uint64_t hash(bool a) { return a ? 1 : 0; }
  static bool equal(bool a, bool b) { return a == b; }
  static void print(text_writer& out, bool a) { out << a; }
  static bool parse(text_reader& in) {
    const bool result = in.accept("true");
    if (!result && !in.accept("false"))
      in.fail_expecting("true or false");
    return result;
  }
};

template <> struct attribute_traits<std::string> {
  static std::uint64_t hash(const std::string& a) { return hash_text(a); }
  static bool equal(const std::string& a, const std::string& b) { return a == b; }
  static void print(text_writer& out, const std::string& a) { out.quoted(a); }
  static std::string parse(text_reader& in) { return in.quoted(); }
};

namespace detail {

inline std::size_t parse_choice(text_reader& in, std::span<const std::string_view> names) {
  std::string choices;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (in.accept(names[i]))
      return i;
    choices += message(i == 0 ? "" : ", ", names[i]);
  }
  in.fail_expecting("one of " + choices);
}

template <class Sequence> struct sequence_traits {
  using element = typename Sequence::value_type;
  using traits = attribute_traits<element>;

  static std::uint64_t hash(const Sequence& a) {
    std::uint64_t result = a.size();
    for (const auto& item : a)
      result = hash_combine(result, traits::hash(item));
    return result;
  }
  static bool equal(const Sequence& a, const Sequence& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), traits::equal);
  }
  static void print(text_writer& out, const Sequence& a) {
    const char* separator = "";
    out << '[';
    for (const auto& item : a)
      traits::print(out << std::exchange(separator, ","), item);
    out << ']';
  }
  static std::vector<element> parse(text_reader& in) {
    std::vector<element> items;
    in.expect("[");
    in.each_until("]", [&] { items.push_back(traits::parse(in)); });
    return items;
  }
  static void add_callees(const Sequence& a, std::vector<std::string>& names)
    requires may_name_functions<element>
  {
    for (const auto& item : a)
      traits::add_callees(item, names);
  }
};

} // namespace detail

/// An enum counts from 0, and `names_of(E)` in its namespace returns an array of its names.
template <class E>
  requires std::is_enum_v<E>
struct attribute_traits<E> {
  static_assert(
      requires { names_of(E{}); },
      "graft: an enum needs a names_of in its namespace, which returns an array of its names");
  static constexpr auto names = names_of(E{});

  static std::uint64_t hash(E a) { return static_cast<std::uint64_t>(a); }
  static bool equal(E a, E b) { return a == b; }
  static void print(text_writer& out, E a) { out << names.at(static_cast<std::size_t>(a)); }
  static E parse(text_reader& in) { return static_cast<E>(detail::parse_choice(in, names)); }
};

template <class T>
struct attribute_traits<std::vector<T>> : detail::sequence_traits<std::vector<T>> {};

template <class T, std::size_t N>
struct attribute_traits<std::array<T, N>> : detail::sequence_traits<std::array<T, N>> {
  static std::array<T, N> parse(text_reader& in) {
    const std::vector<T> items = attribute_traits<std::vector<T>>::parse(in);
    if (items.size() != N)
      in.fail("the list needs ", N, " entries, but has ", items.size());
    std::array<T, N> result{};
    std::copy(items.begin(), items.end(), result.begin());
    return result;
  }
};

template <class T> struct attribute_traits<std::optional<T>> {
  using traits = attribute_traits<T>;

  static std::uint64_t hash(const std::optional<T>& a) { return a ? traits::hash(*a) + 1 : 0; }
  static bool equal(const std::optional<T>& a, const std::optional<T>& b) {
    return a && b ? traits::equal(*a, *b) : !a && !b;
  }
  static void print(text_writer& out, const std::optional<T>& a) {
    if (a)
      traits::print(out, *a);
    else
      out << '_';
  }
  static std::optional<T> parse(text_reader& in) {
    return in.accept("_") ? std::nullopt : std::optional<T>(traits::parse(in));
  }
  static void add_callees(const std::optional<T>& a, std::vector<std::string>& names)
    requires detail::may_name_functions<T>
  {
    if (a)
      traits::add_callees(*a, names);
  }
};

template <detail::reflectable T>
  requires(!requires { &T::print; })
struct attribute_traits<T> {
  static std::uint64_t hash(const T& a) { return detail::fields_of(a).hash(); }
  static bool equal(const T& a, const T& b) {
    return detail::fields_of(a).equal(detail::fields_of(b));
  }
  static void print(text_writer& out, const T& a) { detail::fields_of(a).print(out); }
  static T parse(text_reader& in) {
    T result{};
    detail::fields_of(result).parse(in);
    return result;
  }
  static void add_callees(const T& a, std::vector<std::string>& names) {
    detail::fields_of(a).add_callees(names);
  }
};

/// An attribute that names another function of the module, as a branch or a call does.
struct function_ref {
  std::string name;

  friend bool operator==(const function_ref&, const function_ref&) = default;
};

template <> struct attribute_traits<function_ref> {
  static std::uint64_t hash(const function_ref& a) { return hash_text(a.name); }
  static bool equal(const function_ref& a, const function_ref& b) { return a == b; }
  static void print(text_writer& out, const function_ref& a) {
    out << '@' << detail::quote_unless_word(a.name);
  }
  static function_ref parse(text_reader& in) {
    in.expect("@");
    return {in.name()};
  }
  static void add_callees(const function_ref& a, std::vector<std::string>& names) {
    names.push_back(a.name);
  }
};

/// A type or an attribute as the text form spells it.
template <class T> std::string attribute_text(const T& attribute) {
  text_writer out;
  attribute_traits<T>::print(out, attribute);
  return out.take();
}

}
