// Merges pure nodes, and reads of one memory, that apply equal operations to the same values.
#pragma once
#include <graft/pipeline/pass.hpp>

namespace graft::inline v0 {

namespace detail {

/// Knows each distinct computation by the first node that makes it.
class value_numbering {
public:
  explicit value_numbering(const topology& links) : links_(links) {}

  /// An earlier node that computes the same and `may_stand_in`, or else `n`. The first `commuting`
  /// operands count in any order.
  node_id first_like(node_id n, std::size_t commuting, const auto& may_stand_in) {
    list_operands(n, commuting, operands_);
    std::uint64_t hash = links_[n].op;
    for (const value v : operands_)
      hash = hash_combine(hash, std::uint64_t{v.index} << 32 | index_of(v));
    const std::uint32_t found = table_.find(hash, [&](std::uint32_t number) {
      list_operands(firsts_[number], commuting, others_);
      return links_[firsts_[number]].op == links_[n].op && others_ == operands_ &&
             may_stand_in(firsts_[number]);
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
    if (links_[n].is_ordered())
      out.push_back({links_.memory_before(n), token});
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
      const op_signature& signature = g.op(n).signature();
      if (!signature.pure && !signature.reads)
        continue;
      // A rule that applies once must not take a place for done where it has not been.
      const auto has_same_marks = [&](node_id other) {
        return !g.topology().has_marks ||
               g.provenance_of(other).applied_once == g.provenance_of(n).applied_once;
      };
      const node_id first =
          numbering.first_like(n, signature.commutative ? signature.operands : 0, has_same_marks);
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
