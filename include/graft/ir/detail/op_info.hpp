// All that is known of an operator once its type is erased.
#pragma once
#include <graft/ir/detail/implementation.hpp>

namespace graft::inline v0::detail {

template <class Domain> struct op_info {
  using type = typename Domain::type;
  using data = data_of<Domain>;
  using evaluator = void (*)(const void*, evaluation<Domain>&, std::span<const data* const>,
                             std::vector<data>&);

  std::uint64_t id;
  /// Tells apart two C++ types that claim one name.
  const type_key* key;
  op_signature signature;
  std::span<const implementation> traits;
  fields::reflector reflect;
  /// Copies the attributes to the heap, or value-initialises them if given null.
  void* (*clone)(const void*);
  void (*destroy)(const void*);
  void (*infer)(const void*, std::span<const type* const>, std::vector<type>&);
  /// Null if the operator has no `evaluate`.
  evaluator evaluate;
};

[[gnu::cold, gnu::noinline]] inline void compare_operators(const type_key& a, const type_key& b,
                                                           const std::string_view& name) {
  if (!may_be_same(a, b))
    fail("two different operator types are both named '", name, "'");
}

/// For two operators of one name. Neither's attributes can be read as the other's, so it fails
/// unless they are one type.
inline bool require_one_type(const type_key* a, const type_key* b, const std::string_view& name) {
  if (a != b)
    compare_operators(*a, *b, name);
  return true;
}

/// Operand `I` in the form that `infer` and `evaluate` take.
template <std::size_t I, std::size_t Required, std::size_t Optional, class T>
decltype(auto) argument(std::span<const T* const> operands) {
  if constexpr (I < Required)
    return *operands[I];
  else if constexpr (I < Required + Optional)
    return static_cast<const T*>(operands[I]);
  else
    return variadic<T>(operands.subspan(I));
}

/// `(call(), sink)` stores one result or several, and is the built-in comma if there is none.
template <class T> struct result_sink {
  std::vector<T>& results;

  template <class Result> friend void operator,(Result&& result, result_sink sink) {
    if constexpr (std::is_same_v<std::remove_cvref_t<Result>, std::vector<T>>)
      sink.results = std::forward<Result>(result);
    else
      sink.results.emplace_back(std::forward<Result>(result));
  }
};

template <class Op>
inline constexpr std::size_t argument_count =
    Op::signature.operands + Op::signature.optional + (Op::signature.variadic ? 1 : 0);

template <class Op, class Domain, class = std::make_index_sequence<argument_count<Op>>>
struct erased_op;

template <class Op, class Domain, std::size_t... I>
struct erased_op<Op, Domain, std::index_sequence<I...>> {
  static_assert(reflectable<Op>,
                "graft: declare an operator's attributes with BOOST_HANA_DEFINE_STRUCT");
  static_assert(is_word(Op::signature.name),
                "graft: an operator's name is made of letters, digits, underscores and dots");
  static_assert(!(Op::signature.pure && Op::signature.reads),
                "graft: an operator that reads memory is not pure");
  using type = typename Domain::type;
  using data = data_of<Domain>;
  static constexpr std::size_t required = Op::signature.operands;
  static constexpr std::size_t optional = Op::signature.optional;

  static void* clone(const void* from) {
    return from != nullptr ? new Op(*static_cast<const Op*>(from)) : new Op{};
  }

  static void destroy(const void* op) { delete static_cast<const Op*>(op); }

  static void infer(const void* op, [[maybe_unused]] std::span<const type* const> operands,
                    std::vector<type>& results) {
    const Op& self = *static_cast<const Op*>(op);
    static_assert(
        requires { self.infer(argument<I, required, optional>(operands)...); },
        "graft: infer must be const, and take a type for each operand of the signature");
    (void)(self.infer(argument<I, required, optional>(operands)...), result_sink<type>{results});
  }

  static void evaluate(const void* op, [[maybe_unused]] evaluation<Domain>& run,
                       [[maybe_unused]] std::span<const data* const> operands,
                       std::vector<data>& results) {
    const Op& self = *static_cast<const Op*>(op);
    const result_sink<data> sink{results};
    static_assert(takes_run || takes_operands,
                  "graft: evaluate must be const, and take data for each operand of the signature");
    if constexpr (takes_run)
      (void)(self.evaluate(run, argument<I, required, optional>(operands)...), sink);
    else
      (void)(self.evaluate(argument<I, required, optional>(operands)...), sink);
  }

  static constexpr bool takes_run =
      requires(const Op& op, evaluation<Domain>& run, std::span<const data* const> operands) {
        op.evaluate(run, argument<I, required, optional>(operands)...);
      };

  static constexpr bool takes_operands =
      requires(const Op& op, std::span<const data* const> operands) {
        op.evaluate(argument<I, required, optional>(operands)...);
      };

  /// An `evaluate` with the wrong parameters must fail the build, not go unused.
  static constexpr bool evaluates = takes_run || takes_operands || requires { &Op::evaluate; };

  static constexpr typename op_info<Domain>::evaluator evaluator() {
    if constexpr (evaluates && !std::is_same_v<data, std::monostate>)
      return evaluate;
    else
      return nullptr;
  }
};

/// A function and not inline, so that a program can compile an operator once, by `extern template`.
template <class Op, class Domain> const op_info<Domain>& info_of() {
  using erased = erased_op<Op, Domain>;
  static constexpr op_info<Domain> info{op_id<Op>,       &key_of<Op>,        Op::signature,
                                        traits_of<Op>(), reflector_of<Op>(), erased::clone,
                                        erased::destroy, erased::infer,      erased::evaluator()};
  return info;
}

}
