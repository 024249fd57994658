// What an operator means, in SMT-LIB.
#pragma once
#include <graft/ir/graph.hpp>
#include <graft/proofs/term.hpp>

namespace graft::inline v0 {

namespace detail::proving {
template <class Domain> class graph_encoder;
} // namespace detail::proving

namespace smt {

/// The node that is being encoded. In every term that it takes, and in those that the encoding
/// returns, `$0`, `$1` and so on stand for its operands.
template <class Domain> class node {
public:
  using type = typename Domain::type;

  /// Every optional operand counts, present or not.
  std::size_t size() const { return operands_.size(); }
  /// Whether the operand is present.
  bool has(std::size_t i) const { return i < size() && !operands_[i].empty(); }

  /// An operand's term, and its type. Both fail for an operand that is absent.
  const std::string& operator[](std::size_t i) const { return operands_[present(i)]; }
  const type& operand_type(std::size_t i) const {
    return graph_.type_of(graph_.operand(id_, present(i)));
  }

  /// Those that are present, from position `first` on.
  std::vector<std::string> operands(std::size_t first = 0) const {
    std::vector<std::string> all;
    for (std::size_t i = first; i < size(); ++i)
      if (has(i))
        all.push_back(operands_[i]);
    return all;
  }

  const type& result_type(std::uint32_t i = 0) const { return graph_.type_of({id_, i}); }

  /// The term for a constant of that type.
  std::string literal(const type& of, const data_of<Domain>& data) const {
    return encoder_.sort_of(of).write(data);
  }

  /// Says where `evaluate` fails, or returns `run.undefined`.
  void undefined_if(const std::string& condition) { encoder_.undefined_if(bound(condition)); }

  /// These fail unless the settings have a `memory`, and the operator's signature allows them.
  std::string load(const std::string& address) {
    if (graph_.is_pure(id_))
      fail("it is pure, so it cannot load");
    return encoder_.load(bound(address));
  }

  void store(const std::string& address, const std::string& word) {
    if (!writes())
      fail("its signature says that it does not write, so it cannot store");
    const std::string at = bound(address);
    encoder_.store(at, bound(word));
  }

  /// Runs a function if the condition holds, and gives its outputs. One that is not in a module of
  /// the settings stands for any function that gives the node's result types.
  std::vector<std::string> call(const function_ref& function, std::vector<std::string> arguments,
                                const std::string& condition = "true") {
    for (std::string& argument : arguments)
      argument = bound(argument);
    return encoder_.call(graph_, id_, function, arguments, bound(condition));
  }

private:
  friend class detail::proving::graph_encoder<Domain>;

  node(detail::proving::graph_encoder<Domain>& encoder, const graph<Domain>& g, node_id id,
       std::vector<std::string> terms_of_operands)
      : encoder_(encoder), graph_(g), id_(id), operands_(std::move(terms_of_operands)) {}

  bool writes() const { return !graph_.is_pure(id_) && !graph_.op(id_).signature().reads; }

  std::size_t present(std::size_t i) const {
    if (!has(i))
      fail("it has no operand ", i);
    return i;
  }

  std::string bound(const std::string& term) const { return encoder_.bind(term, operands_); }

  detail::proving::graph_encoder<Domain>& encoder_;
  const graph<Domain>& graph_;
  node_id id_;
  /// Empty for one that is absent.
  std::vector<std::string> operands_;
};

/// The interface that gives the terms of a node's results. A pure operator without operands, such
/// as a constant, needs none: it is evaluated.
template <class Domain> struct encoding : op_interface<"smt.encoding", terms(node<Domain>&)> {};

/// For `attach`: an encoding that is one term, such as `formula<"(bvadd $0 $1)">`.
template <fixed_string Term>
inline constexpr auto formula = [](const auto&, const auto&) { return std::string(Term.view()); };

} // namespace smt
}
