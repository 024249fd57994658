// Merges pure nodes that apply equal operations to the same values.
#pragma once
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0 {

namespace detail {

/// Knows each distinct computation by the first node that makes it.
class value_numbering {
public:
  explicit value_numbering(const topology& links) : links_(links) {}

  /// An earlier node that computes the same, or else `n`. The first `commuting` operands count in
  /// any order.
  node_id first_like(node_id n, std::size_t commuting) {
    list_operands(n, commuting, operands_);
    std::uint64_t hash = links_[n].op;
    for (const value v : operands_)
      hash = hash_combine(hash, std::uint64_t{v.index} << 32 | index_of(v));
    const std::uint32_t found = table_.find(hash, [&](std::uint32_t number) {
      list_operands(firsts_[number], commuting, others_);
      return links_[firsts_[number]].op == links_[n].op && others_ == operands_;
    });
    if (found != intern_table::missing)
      return firsts_[found];
    table_.add(hash);
    return firsts_.emplace_back(n);
  }

private:
  void list_operands(node_id n, std::size_t commuting, values& out) const {
    out.clear();
    for (std::size_t i = 0; i < links_[n].operand_count; ++i)
      out.push_back(links_.operand(n, i));
    for (std::size_t i = 1; i < std::min(commuting, out.size()); ++i)
      for (std::size_t j = i; j > 0 && out[j] < out[j - 1]; --j)
        std::swap(out[j], out[j - 1]);
  }

  const topology& links_;
  intern_table table_;
  std::vector<node_id> firsts_;
  values operands_;
  values others_;
};

} // namespace detail

/// One sweep from operands to users, so whole chains merge.
struct cse : detail::generic_pass<"cse"> {
  static constexpr std::string_view summary = "Merges pure operators that compute the same";

  template <class Domain> static bool run(graph<Domain>& g) {
    detail::value_numbering numbering(g.topology());
    detail::splicer splice;
    values with;
    bool changed = false;
    for (const node_id n : g.schedule()) {
      if (!g.is_pure(n))
        continue;
      const op_signature& signature = g.op(n).signature();
      const node_id first = numbering.first_like(n, signature.commutative ? signature.operands : 0);
      if (first == n)
        continue;
      with.clear();
      for (std::uint32_t i = 0; i < g.result_count(n); ++i)
        with.push_back({first, i});
      edit<Domain>(g, n).commit(with, splice);
      splice.clear();
      changed = true;
    }
    return changed;
  }
};

}
