// Hana structs with their types erased: a struct costs one small function, and all share the rest.
#pragma once
#include <graft/ir/detail/field_visitor.hpp>
#include <graft/ir/text_reader.hpp>
#include <graft/ir/text_writer.hpp>
#include <graft/support/hash.hpp>

#include <boost/hana/define_struct.hpp>
#include <boost/hana/first.hpp>

namespace graft::inline v0 {

template <class T> struct attribute_traits;

namespace detail {

/// Whether it may hold a `function_ref`. Unlike `field_visitor`, this sees a user's own traits.
template <class T>
concept may_name_functions = requires(const T& attribute, std::vector<std::string>& names) {
  attribute_traits<T>::add_callees(attribute, names);
};

struct field_type {
  std::uint64_t (*hash)(const void*);
  bool (*equal)(const void*, const void*);
  void (*print)(text_writer&, const void*);
  void (*parse)(text_reader&, void*);
  void (*visit)(const field_visitor&, void*);
  /// These two are for flags and optionals, which the text leaves out when they are false or empty.
  bool (*is_unset)(const void*) = nullptr;
  void (*unset)(void*) = nullptr;
  void (*add_callees)(const void*, std::vector<std::string>&) = nullptr;
};

template <class T> struct erased_traits {
  using traits = attribute_traits<T>;
  static const T& as(const void* object) { return *static_cast<const T*>(object); }

  static std::uint64_t hash(const void* a) { return traits::hash(as(a)); }
  static bool equal(const void* a, const void* b) { return traits::equal(as(a), as(b)); }
  static void print(text_writer& out, const void* a) { traits::print(out, as(a)); }
  static void parse(text_reader& in, void* a) { *static_cast<T*>(a) = traits::parse(in); }
  static void visit(const field_visitor& visitor, void* a) { visitor(*static_cast<T*>(a)); }

  static constexpr field_type describe() {
    field_type result{hash, equal, print, parse, visit};
    if constexpr (std::is_same_v<T, bool> || is_optional<T>) {
      result.is_unset = [](const void* a) { return !as(a); };
      result.unset = [](void* a) { *static_cast<T*>(a) = T(); };
    }
    if constexpr (may_name_functions<T>)
      result.add_callees = [](const void* a, std::vector<std::string>& names) {
        traits::add_callees(as(a), names);
      };
    return result;
  }
};

template <class T> inline constexpr field_type field_type_of = erased_traits<T>::describe();

struct field {
  const char* name;
  const field_type* type;
  const void* address;

  bool is_unset() const { return type->is_unset != nullptr && type->is_unset(address); }
};

/// The members of one object.
class fields {
public:
  static constexpr std::size_t capacity = 40;
  using reflector = std::size_t (*)(const void* object, field* out);

  fields(reflector reflect, const void* object) : size_(reflect(object, fields_)) {}

  const field* begin() const { return fields_; }
  const field* end() const { return fields_ + size_; }

  std::uint64_t hash() const {
    std::uint64_t result = 0;
    for (const field& member : *this)
      result = hash_combine(result, member.type->hash(member.address));
    return result;
  }

  /// Both objects have the same type.
  bool equal(const fields& other) const {
    return std::equal(begin(), end(), other.begin(), [](const field& a, const field& b) {
      return a.type->equal(a.address, b.address);
    });
  }

  bool all_unset() const {
    return std::all_of(begin(), end(), [](const field& member) { return member.is_unset(); });
  }

  void add_callees(std::vector<std::string>& names) const {
    for (const field& member : *this)
      if (member.type->add_callees != nullptr)
        member.type->add_callees(member.address, names);
  }

  /// The object must not be const if the visitor changes it.
  void visit(const field_visitor& visitor) const {
    for (const field& member : *this)
      member.type->visit(visitor, const_cast<void*>(member.address));
  }

  /// `{name=value, ...}`
  void print(text_writer& out) const {
    const char* separator = "";
    out << '{';
    for (const field& member : *this)
      if (!member.is_unset()) {
        out << std::exchange(separator, ", ") << member.name << '=';
        member.type->print(out, member.address);
      }
    out << '}';
  }

  /// Fills in the object, which must not be const. The braces may be left out if they are empty.
  void parse(text_reader& in) const {
    std::array<bool, capacity> is_set{};
    if (in.accept("{"))
      in.each_until("}", [&] {
        const std::size_t start = in.offset();
        const field& member = parse_name(in);
        if (std::exchange(is_set[static_cast<std::size_t>(&member - begin())], true))
          in.fail_at(start, message("'", member.name, "' is given twice"));
        in.expect("=");
        member.type->parse(in, const_cast<void*>(member.address));
      });
    for (std::size_t i = 0; i < size_; ++i) {
      if (is_set[i])
        continue;
      if (fields_[i].type->unset == nullptr)
        in.fail("the attribute '", fields_[i].name, "' is missing");
      fields_[i].type->unset(const_cast<void*>(fields_[i].address)); // Whatever its default is.
    }
  }

private:
  const field& parse_name(text_reader& in) const {
    const std::size_t start = in.offset();
    const std::string_view name = in.word();
    std::string known;
    for (const field& member : *this) {
      if (member.name == name)
        return member;
      known += message(known.empty() ? "; there are " : ", ", member.name);
    }
    in.fail_at(start, message("there is no attribute '", name, "'", known));
  }

  field fields_[capacity];
  std::size_t size_;
};

template <class T>
concept reflectable = boost::hana::Struct<T>::value || std::is_empty_v<T>;

inline std::size_t reflect_nothing(const void*, field*) { return 0; }

template <class T> field field_of(const char* name, const T& member) {
  return {name, &field_type_of<T>, &member};
}

/// The most that a struct of these members can take, in whatever order they stand.
template <class Struct> struct room_for {
  constexpr std::size_t operator()(const auto&... member) const {
    constexpr std::size_t unit = alignof(Struct);
    constexpr auto rounded = [](std::size_t bytes) { return (bytes + unit - 1) / unit * unit; };
    return std::max(
        unit, (0 + ... + rounded(sizeof(boost::hana::second(member)(std::declval<Struct&>())))));
  }
};

template <class Struct> std::size_t reflect_members(const void* object, field* out) {
  namespace hana = boost::hana;
  return hana::unpack(hana::accessors<Struct>(), [&](const auto&... member) {
    static_assert(sizeof...(member) <= fields::capacity, "graft: too many attributes");
    const Struct& whole = *static_cast<const Struct*>(object);
    ((*out++ = field_of(hana::first(member).c_str(), hana::second(member)(whole))), ...);
    return sizeof...(member);
  });
}

template <class Struct> constexpr fields::reflector reflector_of() {
  if constexpr (std::is_empty_v<Struct>) {
    return reflect_nothing;
  } else {
    constexpr auto room = boost::hana::unpack(boost::hana::accessors<Struct>(), room_for<Struct>{});
    static_assert(sizeof(Struct) <= room,
                  "graft: a member outside BOOST_HANA_DEFINE_STRUCT would be lost");
    return reflect_members<Struct>;
  }
}

template <class Struct> fields fields_of(const Struct& object) {
  return {reflector_of<Struct>(), &object};
}

} // namespace detail
}
