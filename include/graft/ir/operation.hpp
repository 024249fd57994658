// An operator of any type, with its attributes.
#pragma once
#include <graft/ir/detail/op_info.hpp>

namespace graft::inline v0 {

/// An operator of any type, together with its attributes: what a node applies, as `graph::op` gives
/// it. Every operator struct converts to one. It is immutable, and cheap to copy.
template <class Domain> class operation {
public:
  using type = typename Domain::type;
  using data = data_of<Domain>;

  template <operator_type Op>
  operation(const Op& op) : operation(detail::info_of<Op, Domain>(), &op) {}

  /// For the engine's own use. It copies `attributes`, which point to the operator that `info`
  /// describes.
  operation(const detail::op_info<Domain>& info, const void* attributes)
      : info_(&info), attributes_(static_cast<const void*>(info.clone(attributes)), info.destroy) {}

  /// The `op_id` of the operator's type.
  std::uint64_t id() const { return info_->id; }
  std::string_view name() const { return info_->signature.name; }
  const op_signature& signature() const { return info_->signature; }

  /// Whether the operator is an `Op`. Fails if the operator is another type of the same name, as
  /// `get_if` and `==` do.
  template <operator_type Op> bool is() const {
    return id() == op_id<Op> &&
           detail::require_one_type(info_->key, &detail::key_of<std::remove_cv_t<Op>>,
                                    info_->signature.name);
  }

  /// The attributes if the operator is an `Op`, or else null.
  template <operator_type Op> const Op* get_if() const {
    return is<Op>() ? static_cast<const Op*>(attributes()) : nullptr;
  }

  /// Whether the operator lists the trait. `implements` also sees those that are attached.
  template <class Trait> bool has() const { return has(Trait::id); }

  bool has(std::uint64_t trait) const { return find_trait(info_->traits, trait) != nullptr; }

  /// Whether the operator has an `evaluate`.
  bool evaluates() const { return info_->evaluate != nullptr; }

  /// Computes the results from the operands' data. Takes null for each absent optional operand.
  /// Fails unless it `evaluates`, or if that fails.
  std::vector<data> evaluate(evaluation<Domain>& run, std::span<const data* const> operands) const {
    if (!evaluates())
      fail("the operator cannot be evaluated");
    std::vector<data> results;
    info_->evaluate(attributes(), run, operands, results);
    if (results.size() != run.result_count())
      run.undefined("evaluation gave ", results.size(), " results, but inference ",
                    run.result_count());
    return results;
  }

  /// The functions that its attributes name.
  std::vector<std::string> callees() const {
    std::vector<std::string> names;
    fields().add_callees(names);
    return names;
  }

  /// Calls `visit(const T&)` for each attribute of that type, also in lists, optionals and structs.
  template <class T, class Visit> void for_each(Visit visit) const {
    auto on_field = [&](const T& field) { visit(field); };
    fields().visit(detail::field_visitor::of<T>(on_field));
  }

  /// A copy, in which each attribute that `for_each<T>` visits is `change(const T&)`.
  template <class T, class Change> operation transformed(Change change) const {
    const operation copy(*info_, attributes());
    auto on_field = [&](T& field) { field = change(std::as_const(field)); };
    copy.fields().visit(detail::field_visitor::of<T>(on_field));
    return copy;
  }

  /// Whether the operators are of one type, and their attributes are equal.
  friend bool operator==(const operation& a, const operation& b) {
    return a.id() == b.id() && detail::require_one_type(a.info_->key, b.info_->key, a.name()) &&
           a.fields().equal(b.fields());
  }

  const detail::op_info<Domain>& info() const { return *info_; }
  const void* attributes() const { return attributes_.get(); }
  detail::fields fields() const { return {info_->reflect, attributes()}; }

private:
  const detail::op_info<Domain>* info_;
  std::shared_ptr<const void> attributes_;
};

}
