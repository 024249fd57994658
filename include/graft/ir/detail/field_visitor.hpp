// Finds the attributes of one type, at any depth.
#pragma once
#include <graft/support/type_key.hpp>

#include <array>
#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>
#include <optional>
#include <vector>

namespace graft::inline v0::detail {

template <class T> inline constexpr bool is_optional = false;
template <class T> inline constexpr bool is_optional<std::optional<T>> = true;

template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<std::vector<T>> = true;

template <class T> inline constexpr bool is_array = false;
template <class T, std::size_t N> inline constexpr bool is_array<std::array<T, N>> = true;

class field_visitor {
public:
  /// `visit` must outlive the visitor.
  template <class Wanted, class Visit> static field_visitor of(Visit& visit) {
    return {&key_of<Wanted>, &visit, [](void* erased, void* field) {
              (*static_cast<Visit*>(erased))(*static_cast<Wanted*>(field));
            }};
  }

  template <class T> void operator()(T& field) const {
    if (may_be_same(key_of<T>, *wanted_)) {
      call_(visit_, &field);
    } else if constexpr (is_optional<T>) {
      if (field)
        (*this)(*field);
    } else if constexpr (std::is_same_v<T, std::vector<bool>>) {
      for (auto&& bit : field) {
        const bool before = bit;
        bool flag = before;
        if ((*this)(flag); flag != before)
          bit = flag;
      }
    } else if constexpr (is_vector<T> || is_array<T>) {
      for (auto& item : field)
        (*this)(item);
    } else if constexpr (boost::hana::Struct<T>::value) {
      boost::hana::unpack(boost::hana::accessors<T>(), [&](const auto&... member) {
        ((*this)(boost::hana::second(member)(field)), ...);
      });
    }
  }

private:
  field_visitor(const type_key* wanted, void* visit, void (*call)(void*, void*))
      : wanted_(wanted), visit_(visit), call_(call) {}

  const type_key* wanted_;
  void* visit_;
  void (*call_)(void*, void*);
};

}
