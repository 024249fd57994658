// An operator's traits, and the functions of its interfaces, with their types erased.
#pragma once
#include <graft/ir/operator.hpp>
#include <graft/support/type_key.hpp>

namespace graft::inline v0::detail {

template <class Trait>
concept interface_type = requires { typename Trait::interface_function; };

struct implementation {
  std::uint64_t trait;
  /// These two are null for a trait that has no function.
  const type_key* interface_key = nullptr;
  /// Points to a pointer to the function, which takes the operator first.
  const void* function = nullptr;
};

/// Calls the operator's own `implement`.
template <class Interface> struct own_method {
  template <class Op, class... Arguments>
  decltype(auto) operator()(const Op& op, Arguments&&... arguments) const {
    static_assert(
        requires { op.implement(Interface{}, std::forward<Arguments>(arguments)...); },
        "graft: an operator that lists an interface needs implement(interface, arguments) const");
    return op.implement(Interface{}, std::forward<Arguments>(arguments)...);
  }
};

template <class Op, class Method, class Function> struct erased_method;
template <class Op, class Method, class Result, class... Arguments>
struct erased_method<Op, Method, Result(Arguments...)> {
  static Result call(const void* op, Arguments... arguments) {
    return Method{}(*static_cast<const Op*>(op), std::forward<Arguments>(arguments)...);
  }
  static constexpr auto pointer = &call;
};

template <class Trait, class Op, class Method = own_method<Trait>>
constexpr implementation implementation_of() {
  if constexpr (interface_type<Trait>)
    return {Trait::id, &key_of<Trait>,
            static_cast<const void*>(
                &erased_method<Op, Method, typename Trait::interface_function>::pointer)};
  else
    return {Trait::id};
}

template <class Op, class Traits> struct trait_table;
template <class Op, class... Traits> struct trait_table<Op, list<Traits...>> {
  static constexpr std::array<implementation, sizeof...(Traits)> all{
      implementation_of<Traits, Op>()...};
};

template <class Op> constexpr std::span<const implementation> traits_of() {
  if constexpr (requires { typename Op::traits; })
    return trait_table<Op, typename Op::traits>::all;
  else
    return {};
}

/// Null if there is none.
inline const implementation* find_trait(std::span<const implementation> traits, std::uint64_t id) {
  for (const implementation& held : traits)
    if (held.trait == id)
      return &held;
  return nullptr;
}

}
