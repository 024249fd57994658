// What an operator is: a Hana struct of attributes with a `signature`, an `infer` and, optionally,
// `traits` and an `evaluate`.
//
// `infer` takes the operands' types: a reference for each required operand, a pointer for each
// optional one, then a `variadic`. It returns a type, a vector of types or nothing, and fails if
// the operands do not suit. `evaluate` does the same with data, and may take an `evaluation` first.
#pragma once
#include <graft/ir/attribute.hpp>

#include <boost/iterator/indirect_iterator.hpp>
#include <variant>

namespace graft::inline v0 {

/// An operator's name, how many operands it takes, and what effects it has. Each operator has one,
/// as its `static constexpr op_signature signature`.
struct op_signature {
  /// Unique in its domain, so qualify your own: `acme.swizzle`.
  std::string_view name;
  /// How many are required.
  std::size_t operands = 0;
  /// How many more may follow, each of which may be `none`.
  std::size_t optional = 0;
  /// Whether any number follow those.
  bool variadic = false;
  /// Only a pure operator is merged, folded or dropped. The others keep their order.
  bool pure = false;
  /// Whether the required operands may come in any order.
  bool commutative = false;
  /// For an operator that is not pure: its only effect is to read what the others write. It may
  /// then be dropped, and merged with its like unless a write lies between.
  bool reads = false;
};

/// A mark that operators share, and that a pattern can ask for: `using traits = list<...>`.
template <fixed_string Name> struct trait {
  static constexpr std::string_view name = Name.view();
  static constexpr std::uint64_t id = hash_text(name);
};

/// A trait with a function. An operator that lists it has `implement(Interface, arguments...)
/// const`.
template <fixed_string Name, class Function> struct op_interface : trait<Name> {
  using interface_function = Function;
};

/// The operator has no operands, and its value is known at compile time.
struct constant_like : trait<"constant"> {};

/// A struct that can be the operator of a node.
template <class Op>
concept operator_type = requires {
  { Op::signature } -> std::convertible_to<op_signature>;
};

/// The hash of an operator's name, by which the engine knows it in every shared library.
template <operator_type Op> inline constexpr std::uint64_t op_id = hash_text(Op::signature.name);

/// The types or the data of an operator's trailing operands. Positions are not checked.
template <class T> class variadic {
public:
  explicit variadic(std::span<const T* const> items) : items_(items) {}

  std::size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  const T& operator[](std::size_t i) const { return *items_[i]; }
  const T& front() const { return *items_.front(); }
  const T& back() const { return *items_.back(); }
  auto begin() const { return boost::make_indirect_iterator(items_.data()); }
  auto end() const { return boost::make_indirect_iterator(items_.data() + size()); }

private:
  std::span<const T* const> items_;
};

namespace detail {

template <class Domain> struct domain_data : std::type_identity<std::monostate> {};
template <class Domain>
  requires requires { typename Domain::data; }
struct domain_data<Domain> : std::type_identity<typename Domain::data> {};

template <class Domain> struct domain_state : std::type_identity<std::monostate> {};
template <class Domain>
  requires requires { typename Domain::state; }
struct domain_state<Domain> : std::type_identity<typename Domain::state> {};

/// Stands for whatever an `evaluate` returns.
struct no_result {
  template <class Result> operator Result() const { return Result{}; }
};

} // namespace detail

/// What the values of a domain hold in a run. A domain is a struct that names the `type` of its
/// values. One that evaluates also names their `data`.
template <class Domain> using data_of = typename detail::domain_data<Domain>::type;
/// What lasts through a run, such as a memory: the domain's `state`, or an empty struct if it names
/// none.
template <class Domain> using state_of = typename detail::domain_state<Domain>::type;

/// What an operator's `evaluate` may ask about the run. It gets one if its first parameter is an
/// `evaluation<Domain>&`.
template <class Domain> class evaluation {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;
  using caller = std::function<std::vector<data>(const function_ref&, std::vector<data>)>;

  /// The evaluator makes one for each node. `results` and `state` must outlive it.
  evaluation(std::span<const type* const> results, state_of<Domain>& state, caller call = {},
             bool* is_undefined = nullptr)
      : results_(results), state_(state), call_(std::move(call)), is_undefined_(is_undefined) {}

  /// How many results the node has.
  std::size_t result_count() const { return results_.size(); }
  /// The type that inference gave a result. The position is not checked.
  const type& result_type(std::size_t i = 0) const { return *results_[i]; }
  /// What all the operators of the run share, and may change.
  state_of<Domain>& state() const { return state_; }

  /// Runs another function of the module, with the same state, and returns its outputs. Fails in a
  /// run without a module.
  std::vector<data> call(const function_ref& function, std::vector<data> arguments) const {
    if (!call_)
      fail("@", function.name, " cannot be called without its module");
    return call_(function, std::move(arguments));
  }

  /// For `return run.undefined("division by zero")`. A run fails with that message. Folding passes
  /// `is_undefined` to be set instead, and leaves the node, also in a build without exceptions.
  template <class... Parts> detail::no_result undefined(const Parts&... parts) const {
    if (is_undefined_ == nullptr)
      fail(parts...);
    *is_undefined_ = true;
    return {};
  }

private:
  std::span<const type* const> results_;
  state_of<Domain>& state_;
  caller call_;
  bool* is_undefined_;
};

}
