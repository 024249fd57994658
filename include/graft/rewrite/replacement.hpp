// What a rule's action returns.
#pragma once
#include <graft/ir/value.hpp>
#include <graft/support/error.hpp>

#include <span>

namespace graft::inline v0 {

class replacement;

namespace detail {

struct decline_tag {
  /// `decline("the shift is ", by)` gives a reason, which the explainer shows.
  template <class... Parts> replacement operator()(const Parts&... reason) const;
};

struct erased_tag {};
template <class Domain> class rule_applier;
template <class Domain> class term_rewriter;

} // namespace detail

/// The rule does not apply after all. Nodes that it made are discarded.
/// `decline("the shift is ", by)` also gives a reason, which the explainer shows.
inline constexpr detail::decline_tag decline;

/// The root goes, and nothing takes its place. None of its results may be in use.
inline constexpr detail::erased_tag erased;

/// What takes the root's place: a value, several, `decline` or `erased`. The rule fails unless its
/// values suit the root, as those of `edit::commit` must.
class replacement {
public:
  replacement(detail::decline_tag) : form_(form::declined) {}
  replacement(detail::erased_tag) : form_(form::nothing) {}

  /// For a root with several results, it stands for all the results of its node.
  replacement(value one) : form_(form::one), one_(one) {}

  /// One for each result of the root; `none` will do for one that is unused.
  replacement(values several) : form_(form::several), several_(std::move(several)) {}

  bool declined() const { return form_ == form::declined; }

private:
  friend struct detail::decline_tag;
  template <class Domain> friend class detail::rule_applier;
  template <class Domain> friend class detail::term_rewriter;

  /// The values for a root with `count` results. They last as long as this does.
  std::span<const value> values_for(std::size_t count) {
    if (form_ == form::one && count == 1)
      return {&one_, 1};
    if (form_ != form::several) {
      several_.assign(count, none);
      for (std::uint32_t i = 0; one_ && i < count; ++i)
        several_[i] = {one_.node, one_.index + i, one_.stamp};
    }
    return several_;
  }

  enum class form : std::uint8_t { declined, nothing, one, several };

  form form_;
  value one_;
  values several_;
  std::string reason_;
};

template <class... Parts>
replacement detail::decline_tag::operator()(const Parts&... reason) const {
  replacement declined(*this);
  declined.reason_ = message(reason...);
  return declined;
}

}
