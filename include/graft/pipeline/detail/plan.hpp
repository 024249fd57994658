// A pipeline as it will run: without the skipped passes, and with its order checked.
#pragma once
#include <graft/pipeline/detail/ledger.hpp>

namespace graft::inline v0::detail {

/// One pass, rule passes that share a worklist, or else a fixpoint.
template <class Domain> struct plan_step {
  std::vector<const pass_info<Domain>*> passes;
  std::vector<plan_step> repeated;
};

template <class Domain> using plan = std::vector<plan_step<Domain>>;

template <class Domain> void record_settled(const plan<Domain>& steps, ledger<Domain>& properties) {
  for (const plan_step<Domain>& step : steps) {
    for (const pass_info<Domain>* pass : step.passes)
      properties.record_settled(*pass);
    record_settled(step.repeated, properties);
  }
}

template <class Domain> class planner {
public:
  plan<Domain> steps;

  planner(property_set held, const context<Domain>& c) : held_(std::move(held)), context_(c) {}

  void add(const pass_info<Domain>& pass) { add(pass, steps, false); }

  /// Fails unless the properties will hold after the passes added so far.
  [[gnu::cold]] void require(std::string_view who, property_names needs) const {
    for (const std::string_view needed : needs)
      if (!ledger_.holds(needed))
        fail(who, " needs the property '", needed, "', which ", why_missing(needed));
  }

private:
  std::string why_missing(std::string_view property) const {
    if (const auto* known = ledger_.find(property); known != nullptr && !known->breaker.empty())
      return message("the pass ", known->breaker, " undoes");
    for (std::size_t i = skipped_.size(); i-- > 0;)
      if (is_among(property, skipped_[i]->gives))
        return message("the skipped pass ", skipped_[i]->name, " gives");
    return "no pass before it gives";
  }

  [[gnu::cold]] void add(const pass_info<Domain>& pass, plan<Domain>& to, bool repeating) {
    if (pass.is_pipeline() && pass.repeats) {
      plan<Domain> body;
      for (int round = 0; round < 2; ++round) { // The second finds what the first one broke.
        body.clear();
        for (const auto member : pass.passes)
          add(member(), body, true);
      }
      record_settled(body, ledger_);
      to.push_back({{}, std::move(body)});
    } else if (pass.is_pipeline()) {
      for (const auto member : pass.passes)
        add(member(), to, repeating);
    } else if (context_.skip.contains(pass.name)) {
      skipped_.push_back(&pass);
    } else {
      require(message("the pass ", pass.name), pass.needs);
      ledger_.record(pass, false);
      if (!repeating || to.empty() || !can_join(pass, to.back()))
        to.emplace_back();
      to.back().passes.push_back(&pass);
    }
  }

  /// A pass waits for one that gives what it needs, since that holds only once the other is done.
  static bool can_join(const pass_info<Domain>& pass, const plan_step<Domain>& step) {
    const auto is_independent = [&](const pass_info<Domain>* other) {
      return other->run == nullptr &&
             std::find_first_of(pass.needs.begin(), pass.needs.end(), other->gives.begin(),
                                other->gives.end()) == pass.needs.end();
    };
    return pass.run == nullptr && pass.breaks.empty() && !step.passes.empty() &&
           std::all_of(step.passes.begin(), step.passes.end(), is_independent);
  }

  property_set held_;
  ledger<Domain> ledger_{held_};
  const context<Domain>& context_;
  std::vector<const pass_info<Domain>*> skipped_;
};

}
