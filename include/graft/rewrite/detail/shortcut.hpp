// The results of rules that need no new node: a capture, or the root's operator on captures.
#pragma once
#include <graft/ir/detail/inference_cache.hpp>
#include <graft/match/op.hpp>

namespace graft::inline v0::detail {

/// Such a result as data, by the names of its captures. The driver applies it without an edit where
/// that is plainly right, and otherwise runs the action.
struct shortcut {
  static constexpr std::size_t most_values = inference_cache::most_operands;

  /// 0 if the result is the one value.
  std::uint64_t op = 0;
  /// 0 if the rule has no shortcut.
  std::size_t count = 0;
  std::uint64_t values[most_values] = {};
};

template <class Name, class Bindings>
concept holds_one_value = is_capture<Name> && binds<Name, Bindings> &&
                          std::is_same_v<typename lookup<Name, Bindings>::entry::kind, one_value>;

template <class Action, class Bindings> inline constexpr shortcut shortcut_of{};

template <class Name, class Bindings>
  requires holds_one_value<Name, Bindings>
inline constexpr shortcut shortcut_of<Name, Bindings>{0, 1, {Name::id}};

template <class Op, fixed_string Model, class... Names, class Bindings>
  requires(sizeof...(Names) <= shortcut::most_values && (holds_one_value<Names, Bindings> && ...))
inline constexpr shortcut shortcut_of<op_pattern<Op, capture<Model>, Names...>, Bindings>{
    capture<Model>::id, sizeof...(Names), {Names::id...}};

}
