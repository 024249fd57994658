// Whether a module does the same before and after a rewrite.
#pragma once
#include <graft/ir/print.hpp>
#include <graft/rewrite/detail/trial_run.hpp>
#include <graft/rewrite/rule_check.hpp>
#include <graft/rewrite/rule_report.hpp>

namespace graft::inline v0::detail {

template <class Domain> class comparison {
public:
  using data = data_of<Domain>;

  /// Inputs that were drawn may keep a loop going for ever.
  static constexpr std::size_t calls_for_drawn_inputs = 1000;
  static constexpr std::size_t calls_for_given_inputs = std::numeric_limits<std::size_t>::max();

  /// The modules differ in the function `rewritten`.
  comparison(const graph_module<Domain>& before, const graph_module<Domain>& after,
             std::string_view rewritten, const rule_check<Domain>& check, rule_report& report)
      : before_(before), after_(after), rewritten_(rewritten), check_(check), report_(report) {}

  bool has_failed() const { return symptom_.has_value(); }

  /// A rule owes nothing where the original fails, and a run that does not reach it shows nothing.
  void run(std::string_view function, const std::vector<data>& inputs, std::size_t most_calls) {
    trial_run<Domain> original(before_, most_calls);
    std::vector<data> expected;
    std::optional<std::string> obstacle =
        failure_of([&] { expected = original.run(function, inputs); });
    if (!obstacle && !original.entered.contains(&before_.function(rewritten_)))
      obstacle = message("no run calls @", rewritten_);
    if (obstacle) {
      report_.obstacle = std::move(*obstacle);
      return;
    }

    trial_run<Domain> changed(after_, 100 * original.calls + calls_for_drawn_inputs, &original);
    std::vector<data> found;
    const auto failure = failure_of([&] { found = changed.run(function, inputs); });
    if (changed.has_strayed)
      return;
    ++runs_;
    const graph<Domain>& g = before_.function(function);
    const auto occasion = [&] {
      return message(function == "forward" ? "" : message(" of @", function), text_of(g, inputs));
    };
    if (failure)
      symptom_ = message("the run", occasion(), " now fails: ", *failure);
    for (std::size_t i = 0; !symptom_ && i < found.size(); ++i)
      if (const auto how = mismatch(g, i, expected[i], found[i]))
        symptom_ = message("output ", i, occasion(), ": ", *how);
    if (!symptom_ && !is_same(original.state, changed.state) &&
        is_same(original.state, original.state))
      symptom_ = "the effects differ" + occasion();
    if (symptom_ && !original.changed.empty())
      *symptom_ += message("\nunknown_write stands for any write that changes what ",
                           original.changed, " gives; to try real ones, list them in operations");
  }

  /// Adds what the runs have shown to the report.
  void conclude(std::size_t firings, std::string place = {}) {
    report_.runs += runs_;
    report_.unchecked_firings += runs_ == 0 ? firings : 0;
    if (const graph<Domain>& g = before_.function(rewritten_); symptom_)
      keep_smallest(report_, {*symptom_, std::move(place), to_text(g),
                              to_text(after_.function(rewritten_)), live_nodes(g.topology())});
  }

private:
  /// A result that differs from itself, as NaN may, can be compared with nothing.
  static std::optional<std::string> mismatch(const graph<Domain>& g, std::size_t output,
                                             const data& expected, const data& found) {
    std::optional<std::string> how = difference<Domain>(expected, found);
    if (!how || (difference<Domain>(expected, expected) && difference<Domain>(found, found)))
      return {};
    if constexpr (!requires { Domain::differs(expected, found); }) {
      const auto& type = g.type_of(g.outputs()[output]);
      const std::string was = short_text<Domain>(type, expected);
      if (const std::string is = short_text<Domain>(type, found);
          !was.empty() && !is.empty() && was != is)
        how = message(is, ", not ", was);
    }
    return how;
  }

  bool is_same(const state_of<Domain>& a, const state_of<Domain>& b) const {
    if (check_.same_state)
      return check_.same_state(a, b);
    if constexpr (requires { Domain::same_state(a, b); })
      return Domain::same_state(a, b);
    else if constexpr (std::equality_comparable<state_of<Domain>>)
      return a == b;
    else
      return true;
  }

  static std::string text_of(const graph<Domain>& g, const std::vector<data>& inputs) {
    const values declared = g.inputs();
    std::string text;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::string shown = short_text<Domain>(g.type_of(declared[i]), inputs[i]);
      if (shown.empty())
        return "";
      text += message(i == 0 ? " for the inputs " : ", ", shown);
    }
    return text;
  }

  const graph_module<Domain>& before_;
  const graph_module<Domain>& after_;
  std::string_view rewritten_;
  const rule_check<Domain>& check_;
  rule_report& report_;
  std::size_t runs_ = 0;
  std::optional<std::string> symptom_;
};

}
