// Tells C++ types apart without RTTI, across shared libraries and across compilers.
#pragma once
#include <graft/support/hash.hpp>
#include <graft/support/version.hpp>

namespace graft::inline v0::detail {

/// As this compiler spells it.
template <class T> constexpr std::string_view type_name() {
  const std::string_view text = __PRETTY_FUNCTION__;
  const std::size_t start = text.find("T = ") + 4;
  const std::size_t aliases = text.rfind("; std::string_view");
  return text.substr(start, (aliases != text.npos ? aliases : text.size() - 1) - start);
}

/// A hash of what all compilers spell alike: the name, less its template arguments. Some show
/// inline namespaces and some do not, so the namespaces are left out too.
constexpr std::uint64_t hash_plain_name(std::string_view name) {
  std::uint64_t hash = 0;
  int depth = 0;
  for (const char c : name)
    if (c == '<' || c == '>')
      depth += c == '<' ? 1 : -1;
    else if (depth == 0)
      hash = c == ':' ? 0 : hash_combine(hash, static_cast<unsigned char>(c));
  return hash;
}

#ifdef __clang__
inline constexpr int this_compiler = __clang_major__;
#else
inline constexpr int this_compiler = -__GNUC__;
#endif

/// A type has one key in each shared library.
struct type_key {
  std::uint64_t spelling;
  /// Of the plain name and the size.
  std::uint64_t portable;
  int compiler;
  /// Whether an unnamed namespace is involved, so that the name says nothing.
  bool is_private;

  constexpr type_key(std::string_view name, std::size_t size)
      : spelling(hash_text(name)), portable(hash_combine(hash_plain_name(name), size)),
        compiler(this_compiler), is_private(name.find("{anonymous}") != name.npos ||
                                            name.find("(anonymous namespace)") != name.npos) {}
};

template <class T> inline constexpr type_key key_of{type_name<T>(), sizeof(T)};

/// False if the types differ. True is certain only for keys from one compiler.
inline bool may_be_same(const type_key& a, const type_key& b) {
  return &a == &b || (a.portable == b.portable && !a.is_private && !b.is_private &&
                      (a.spelling == b.spelling || a.compiler != b.compiler));
}

}
