// What the shapes of one enumeration share.
#pragma once
#include <graft/proofs/detail/pattern_tree.hpp>
#include <graft/proofs/detail/shape.hpp>

namespace graft::inline v0::detail::proving {

/// How shapes depart from the plain ones, whose captures are distinct inputs.
struct variation {
  std::string_view name = {};
  bool reorders = false;
  bool shares = false;
  bool adds_uses = false;
  /// How many captures may be a constant or an operation, and how many users may follow a root.
  std::size_t operands = 0;
  std::size_t users = 0;

  bool is_plain() const { return name.empty(); }
};

template <class Domain> struct shape_source {
  theory<Domain>& meanings;
  const rule_outline<Domain>& rule;
  constant_pool<Domain>& constants;
  variation varies;
  bool allows_variables;
  attribute_lists attributes = {};
  coverage record = {};
  /// Why some way of matching cannot be built, although it may occur in a program.
  std::string lack = {};

  [[noreturn]] void lacks(const std::string& what) { fail(lack = what); }
};

constexpr bool may_write(const op_signature& signature) {
  return !signature.pure && !signature.reads;
}

}
