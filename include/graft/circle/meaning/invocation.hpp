// A Circle operator as the evaluator meets it.
#pragma once
#include <graft/circle/counterparts.hpp>
#include <graft/circle/option_list.hpp>
#include <graft/tensor/expr.hpp>
#include <graft/tensor/fold.hpp>

namespace graft::inline v0::circle::detail {

/// One operator with operands that are all constants.
struct invocation {
  builtin code;
  const option_list& options;
  dtype result;
  std::vector<expr> operands;

  const expr& operator[](std::size_t i) const {
    if (i >= operands.size())
      fail(code, " lacks operand ", i);
    return operands[i];
  }
  expr maybe(std::size_t i) const { return i < operands.size() ? operands[i] : expr(); }
  array data(std::size_t i) const { return folded((*this)[i].graph(), (*this)[i]).value().get(); }
  int_list numbers(std::size_t i) const { return data(i).to_vector<std::int64_t>(); }
  std::int64_t number(std::size_t i) const { return data(i).item<std::int64_t>(); }
  dimensions sizes(std::size_t i) const { return to_dimensions(numbers(i)); }
  /// A column of an operand with one row for each axis.
  dimensions column(std::size_t i, int which) const {
    return to_dimensions(data(i).at(1, which).to_vector<std::int64_t>());
  }
};

}
