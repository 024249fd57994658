// What the target graft::compiled holds is derived from lists of types. The preprocessor cannot
// read such a list, so it names a fixed number of its positions.
#pragma once
#include <graft/pipeline/detail/pass_info.hpp>
#include <graft/tensor/domain.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/preprocessor/repetition/repeat.hpp>

namespace graft::inline v0::detail {

inline constexpr std::size_t compiled_positions = 96;

/// Stands at the positions beyond the end of a list.
template <class List, std::size_t Position> struct nothing_compiled;

template <class List, std::size_t Position>
  requires(List::size <= compiled_positions)
using compiled_at =
    boost::mp11::mp_eval_if_c<(Position >= List::size), nothing_compiled<List, Position>,
                              boost::mp11::mp_at, List, boost::mp11::mp_size_t<Position>>;

template <class Pass> struct passes_within : std::type_identity<list<Pass>> {};
template <class... Passes>
struct passes_within<list<Passes...>>
    : std::type_identity<join<typename passes_within<Passes>::type...>> {};
template <composed Pipeline>
struct passes_within<Pipeline> : passes_within<typename Pipeline::passes> {};

/// The passes in `Pipelines`, at any depth, apart from those in the list `Known`.
template <class Known, class... Pipelines>
using passes_beyond = boost::mp11::mp_set_difference<
    boost::mp11::mp_unique<typename passes_within<list<Pipelines...>>::type>, Known>;

// A source of the library keeps one of these, and so holds the functions that they point to.
template <class... Ops> constexpr auto operator_instances(list<Ops...>) {
  return std::array{&info_of<Ops, tensor::domain>...};
}
template <class... Passes> constexpr auto pass_instances(list<Passes...>) {
  return std::array{&info_of_pass<Passes, tensor::domain>...};
}

}

#define GRAFT_EXTERN_OPERATOR(unused, position, all)                                               \
  extern template const op_info<tensor::domain>&                                                   \
  info_of<compiled_at<all, position>, tensor::domain>();
#define GRAFT_EXTERN_PASS(unused, position, all)                                                   \
  extern template const pass_info<tensor::domain>&                                                 \
  info_of_pass<compiled_at<all, position>, tensor::domain>();
#define GRAFT_EXTERN_EACH(declare, all) BOOST_PP_REPEAT(96, declare, all)
