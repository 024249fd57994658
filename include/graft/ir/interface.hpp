// Asking an operator through an interface, and attaching one to another's operator.
#pragma once
#include <graft/ir/detail/record_array.hpp>
#include <graft/ir/operation.hpp>
#include <graft/support/options.hpp>

namespace graft::inline v0 {

namespace detail {

/// The traits that operators have got from outside.
class attached_traits {
public:
  void add(std::uint64_t op, const type_key* op_type, implementation entry) {
    all_.push_back({op, op_type, entry});
  }

  /// The one that was attached last, or null.
  const implementation* find(std::uint64_t op, const type_key* op_type, std::string_view name,
                             std::uint64_t trait) const {
    for (std::size_t i = all_.size(); i-- > 0;)
      if (all_[i].op == op && all_[i].entry.trait == trait &&
          require_one_type(all_[i].op_type, op_type, name))
        return &all_[i].entry;
    return nullptr;
  }

private:
  struct attachment {
    std::uint64_t op;
    const type_key* op_type;
    implementation entry;
  };

  record_array<attachment> all_;
};

template <class Domain>
const implementation* find_trait(const op_info<Domain>& op, const attached_traits* attached,
                                 std::uint64_t trait) {
  const implementation* found =
      attached != nullptr ? attached->find(op.id, op.key, op.signature.name, trait) : nullptr;
  return found != nullptr ? found : find_trait(op.traits, trait);
}

template <class Trait, class Op, class Method> void add_attachment(option_set& options) {
  static_assert(!std::is_same_v<Trait, constant_like>,
                "graft: only an operator's own traits can make it constant_like");
  attached_traits all = options.get<attached_traits>();
  all.add(op_id<Op>, &key_of<Op>, implementation_of<Trait, Op, Method>());
  options.set(std::move(all));
}

template <class Function> struct interface_call;
template <class Result, class... Parameters> struct interface_call<Result(Parameters...)> {
  static auto make(const implementation* found, const void* op, Parameters... arguments) {
    using pointer = Result (*)(const void*, Parameters...);
    const auto call = [&] {
      return (*static_cast<const pointer*>(found->function))(
          op, std::forward<Parameters>(arguments)...);
    };
    if constexpr (std::is_void_v<Result>)
      return found != nullptr && (call(), true);
    else
      return found != nullptr ? std::optional<Result>(call()) : std::nullopt;
  }
};

} // namespace detail

/// Gives operators a trait that has no function, in every run that has these options.
template <class Trait, operator_type... Ops> void attach(option_set& options) {
  static_assert(!detail::interface_type<Trait>, "graft: attach an interface with its function");
  (detail::add_attachment<Trait, Ops, void>(options), ...);
}

/// Gives operators an interface. `Method` takes the operator, and then the interface's arguments.
/// It comes before an `implement` of the operator's own.
template <detail::interface_type Interface, operator_type... Ops, class Method>
void attach(option_set& options, Method) {
  static_assert(std::is_empty_v<Method>, "graft: attach takes a lambda that captures nothing");
  (detail::add_attachment<Interface, Ops, Method>(options), ...);
}

/// Whether the operator lists the trait, or has it attached.
template <class Trait, class Domain>
bool implements(const operation<Domain>& op, const option_set& options) {
  return find_trait(op.info(), options.find<detail::attached_traits>(), Trait::id) != nullptr;
}

/// Calls the operator's `implement` for `Interface`, or the function that `options` attach to it.
/// The operator's answer, or nothing if it lacks the interface. For a function that returns
/// nothing, whether it was called. Fails if two traits or two operator types share a name.
template <detail::interface_type Interface, class Domain, class... Arguments>
auto ask(const operation<Domain>& op, const option_set& options, Arguments&&... arguments) {
  const detail::implementation* found =
      find_trait(op.info(), options.find<detail::attached_traits>(), Interface::id);
  if (found != nullptr && (found->interface_key == nullptr ||
                           !may_be_same(*found->interface_key, detail::key_of<Interface>)))
    fail("two different traits are both named '", Interface::name, "'");
  return detail::interface_call<typename Interface::interface_function>::make(
      found, op.attributes(), std::forward<Arguments>(arguments)...);
}

}
