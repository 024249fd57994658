// The distinct types of a graph, and the inference that gives them.
#pragma once
#include <graft/ir/detail/inference_cache.hpp>
#include <graft/ir/detail/pools.hpp>
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

template <class Domain> class type_table {
public:
  using type = typename Domain::type;

  const type& operator[](std::uint32_t number) const { return types_[number]; }

  /// Appends a result record to `links` for each type that the operation gives these operands.
  /// `number` is the operation's, in its pool.
  void add_results(const operation<Domain>& op, std::uint32_t number,
                   std::span<const value> operands, topology& links) {
    using cache = inference_cache;
    cache::key asked{number, cache::missing, cache::missing, cache::missing};
    bool cacheable = operands.size() <= cache::most_operands;
    for (std::size_t i = 0; cacheable && i < operands.size(); ++i)
      if (links.holds(operands[i]))
        asked[1 + i] = links.result(operands[i]).type;
      else
        cacheable = false;
    if (const std::uint32_t known = inferred_.find(asked); cacheable && known != cache::missing)
      links.results.push_back({known});
    else if (infer(op, operands, links) == 1 && cacheable)
      inferred_.store(asked, links.results.back().type);
  }

  /// The one type that operation `number` gives these operands, if that is remembered.
  std::uint32_t recall(std::uint32_t number, std::span<const stored_value> operands,
                       const topology& links) const {
    using cache = inference_cache;
    cache::key asked{number, cache::missing, cache::missing, cache::missing};
    for (std::size_t i = 0; i < operands.size(); ++i)
      asked[1 + i] = links.result(operands[i]).type;
    return inferred_.find(asked);
  }

  /// The operations have been numbered anew.
  void forget_operations() { inferred_.clear(); }

private:
  /// Returns the number of results.
  [[gnu::noinline]] std::size_t infer(const operation<Domain>& op, std::span<const value> operands,
                                      topology& links) {
    const op_signature& signature = op.signature();
    const std::size_t fixed = signature.operands + signature.optional;
    if (operands.size() < signature.operands || (operands.size() > fixed && !signature.variadic))
      fail("it takes ", signature.operands, signature.variadic ? " or more" : "",
           !signature.variadic && fixed > signature.operands ? message(" to ", fixed) : "",
           " operands, not ", operands.size());
    std::vector<const type*> types(std::max(fixed, operands.size()));
    for (std::size_t i = 0; i < operands.size(); ++i)
      if (links.holds(operands[i]))
        types[i] = &types_[links.result(operands[i]).type];
      else if (operands[i] != none || i < signature.operands || i >= fixed)
        links.refuse(message("operand ", i, " "), operands[i]);
    std::vector<type> results;
    op.info().infer(op.attributes(), types, results);
    if constexpr (requires(const type& result) { Domain::validate(result); })
      for (const type& result : results)
        Domain::validate(result);
    for (type& result : results)
      links.results.push_back({intern_type(types_, std::move(result))});
    return results.size();
  }

  pool<type> types_;
  inference_cache inferred_;
};

}
