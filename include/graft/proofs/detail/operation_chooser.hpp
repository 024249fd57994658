// Chooses the operator and the attributes of each operation in a sketch.
#pragma once
#include <graft/proofs/detail/shape_source.hpp>
#include <graft/proofs/detail/sketch.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> class operation_chooser {
public:
  using entry = sketched_value<Domain>;
  using tree = pattern_tree<Domain>;

  attribute_maker<Domain> attributes;

  operation_chooser(shape_source<Domain>& source, const sketch<Domain>& drawn, choices& choose)
      : attributes(source.meanings.settings, source.attributes, choose, source.record),
        source_(source), sketch_(drawn), choose_(choose) {}

  operation<Domain> choose(const entry& at) {
    if (const auto earlier = named_.find(at.operation_name); earlier != named_.end())
      return earlier->second;
    std::vector<fixed_attribute> fixed = at.fixed;
    for (std::size_t i = 0; at.operation_name != 0 && i < sketch_.size(); ++i)
      if (const entry& other = sketch_[i];
          other.operation_name == at.operation_name && other.pattern->info == at.pattern->info)
        fixed.insert(fixed.end(), other.fixed.begin(), other.fixed.end());
    std::vector<std::string_view> names;
    for (const fixed_attribute& attribute : fixed)
      names.push_back(attribute.name);

    const operation<Domain> model =
        at.pattern->make != nullptr ? make_up(*at.pattern, names) : take_example(*at.pattern);
    const operation<Domain> copy(model.info(), model.attributes());
    for (const fixed_attribute& attribute : fixed)
      attribute.set(const_cast<void*>(copy.attributes()));
    if (at.operation_name != 0)
      named_.emplace(at.operation_name, copy);
    return copy;
  }

  /// Those of all the operators that it may be.
  std::vector<op_signature> signatures_of(const entry& at) const {
    std::vector<op_signature> all;
    if (at.kind == entry::operation && at.pattern->info != nullptr)
      all.push_back(at.pattern->info->signature);
    else if (at.kind == entry::operation)
      for (const operation<Domain>& op : examples_of(*at.pattern))
        all.push_back(op.signature());
    return all;
  }

private:
  std::vector<operation<Domain>> examples_of(const tree& pattern) const {
    const proof_settings<Domain>& settings = source_.meanings.settings;
    const attached_traits* attached = settings.options.template find<attached_traits>();
    const auto suits = [&](const op_info<Domain>& op) {
      if (pattern.info != nullptr)
        return op.id == pattern.info->id &&
               require_one_type(op.key, pattern.info->key, op.signature.name);
      return pattern.trait.id == 0 || find_trait(op, attached, pattern.trait.id) != nullptr;
    };
    std::vector<operation<Domain>> all;
    for (const operation<Domain>& op : settings.operations)
      if (suits(op.info()))
        all.push_back(op);
    return all;
  }

  /// Examples add something only where there are numbers, and come in beside the first of those.
  operation<Domain> make_up(const tree& pattern, std::span<const std::string_view> fixed) {
    const double spread = attributes.spread;
    const std::size_t later_numbers = attributes.later_numbers;
    const operation<Domain> made = pattern.make(attributes, fixed);
    if (attributes.spread == spread || attributes.later_numbers != later_numbers)
      return made;
    std::vector<operation<Domain>> all = examples_of(pattern);
    all.insert(all.begin(), made);
    return choose_.one_of(all);
  }

  operation<Domain> take_example(const tree& pattern) {
    const std::vector<operation<Domain>> examples = examples_of(pattern);
    const std::string word = pattern.info != nullptr ? message(pattern.info->signature.name)
                             : pattern.trait.id != 0 ? message("any_op<", pattern.trait.text, ">")
                                                     : "any_op";
    if (examples.empty())
      source_.lacks("the settings' operations need an example of " + word);
    if (pattern.info != nullptr)
      source_.record.count_values("attributes of " + word, examples.size(), false);
    else
      source_.record.say(word, names_of_all(examples, [](const auto& op) { return op.name(); }));
    return choose_.one_of(examples);
  }

  shape_source<Domain>& source_;
  const sketch<Domain>& sketch_;
  choices& choose_;
  std::map<std::uint64_t, operation<Domain>> named_;
};

}
