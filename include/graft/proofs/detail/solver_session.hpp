// A conversation with one solver process.
#pragma once
#include <graft/proofs/detail/script.hpp>
#include <graft/proofs/settings.hpp>
#include <graft/support/child_process.hpp>

namespace graft::inline v0::detail::proving {

struct answer {
  enum kind { undecided, unsatisfiable, satisfiable };

  kind found = undecided;
  /// Why it is undecided.
  std::string reason = {};
  /// The values of the script's `wanted` names.
  std::map<std::string, std::string> model = {};

  const std::string& operator[](const std::string& name) const { return model.at(name); }
};

/// Anything in a reply but the expected words makes the answer undecided.
class solver_session {
public:
  /// Fails unless the solver starts, and gets two plain questions right.
  explicit solver_session(const smt::solver& settings) : settings_(settings) {
    if (settings.resource_limit == 0)
      fail("the solver's resource_limit must not be 0");
    const process_reply reply =
        exchange(opening(quick_limit) + "(push 1)(assert false)(check-sat)(pop 1)(check-sat)",
                 std::max<std::chrono::milliseconds>(settings.time_limit, time_to_start));
    if (reply.end != process_reply::complete || !reply.text.starts_with("unsat\nsat\n"))
      fail("the solver '", command_text(),
           "' must answer SMT-LIB commands on its input, as 'z3 -in'",
           " does, and accept the preamble; it said: '", excerpt(reply.text), "'");
  }

  /// Asks many in one exchange, with little effort for each. That settles most, at a hundredth of
  /// what `ask` costs. With `wants_models`, each must be satisfiable.
  std::vector<answer> ask_quickly(const std::vector<const script*>& queries,
                                  bool wants_models = false) {
    std::vector<answer> answers(queries.size());
    if (queries.empty())
      return answers;
    std::string input = is_ready_for_batch_ ? "" : opening(quick_limit);
    for (const script* query : queries)
      input += "(push 1)" + query->text() + "(check-sat)" +
               (wants_models ? model_request(*query) : "") + "(pop 1)" + echo(separator);
    const process_reply reply = exchange(input, settings_.time_limit);
    is_ready_for_batch_ = reply.end == process_reply::complete;
    std::string_view rest = reply.text;
    for (std::size_t i = 0; i < queries.size() && rest.find(separator) != rest.npos; ++i) {
      const std::string_view part = take_until(separator, rest);
      answers[i] = read_answer(part, wants_models ? queries[i] : nullptr);
      if (answers[i].found == answer::undecided && part != "unknown") {
        is_ready_for_batch_ = false; // After an error, earlier assertions may still stand.
        break;
      }
    }
    return answers;
  }

  /// Asks one, with a share of the resource limit. z3 is much stronger when nothing was pushed.
  answer ask(const script& query, std::uint32_t parts = 1) {
    is_ready_for_batch_ = false;
    const std::uint32_t limit = std::max(settings_.resource_limit / parts, 1U);
    const answer first = ask_for(opening(limit) + query.text() + "(check-sat)", "", nullptr);
    if (first.found != answer::satisfiable || query.wanted.empty())
      return first;
    return ask_for(model_request(query), "sat\n", &query);
  }

private:
  static constexpr std::uint32_t quick_limit = 100'000;
  static constexpr std::chrono::seconds time_to_start{30};
  static constexpr std::string_view separator = "graft-next";
  static constexpr std::string_view last_word = "graft-done";

  static std::string echo(std::string_view word) { return message("(echo \"", word, "\")\n"); }

  static std::string model_request(const script& query) {
    return query.wanted.empty() ? "" : "(get-value (" + spaced(query.wanted) + "))";
  }

  static std::string_view excerpt(std::string_view text) {
    return text.substr(0, std::min<std::size_t>(text.find('\n'), 300));
  }

  /// The lines before the one that holds `word`. They and it are taken from `text`.
  static std::string_view take_until(std::string_view word, std::string_view& text) {
    const std::size_t at = text.find(word);
    const std::size_t end = text.rfind('\n', at);
    const std::string_view before = text.substr(0, end == text.npos ? 0 : end);
    text.remove_prefix(std::min(text.find('\n', at), text.size() - 1) + 1);
    return before;
  }

  static answer read_answer(std::string_view text, const script* modelled) {
    if (text == "unsat" || text == "unknown")
      return {text == "unsat" ? answer::unsatisfiable : answer::undecided,
              "the solver reached its resource limit, or gave up"};
    answer result{answer::satisfiable};
    const auto read_model = [&] {
      const auto parts = expressions_in(text);
      const std::size_t count = modelled != nullptr ? modelled->wanted.size() : 0;
      if (parts.size() != (count > 0 ? 2 : 1) || parts[0] != "sat")
        fail("it is no answer");
      const auto pairs = items_of(parts.back());
      for (std::size_t i = 0; i < count; ++i) {
        if (pairs.size() != count || items_of(pairs[i]).size() != 2)
          fail("it is no model");
        result.model[modelled->wanted[i]] = items_of(pairs[i])[1];
      }
    };
    if (!failure_of(read_model))
      return result;
    const std::size_t complaint = text.find("(error");
    return {
        answer::undecided,
        message("the solver said ", excerpt(text.substr(complaint == text.npos ? 0 : complaint)))};
  }

  answer ask_for(const std::string& input, const char* said_before, const script* modelled) {
    const process_reply reply = exchange(input, settings_.time_limit);
    if (reply.end == process_reply::timed_out)
      return {answer::undecided, message("the solver reached its time limit of ",
                                         settings_.time_limit.count(), " ms")};
    if (reply.end == process_reply::program_ended)
      return {answer::undecided, message("the solver ended, saying '", excerpt(reply.text), "'")};
    std::string_view rest = reply.text;
    return read_answer(message(said_before, take_until(last_word, rest)), modelled);
  }

  std::string opening(std::uint32_t limit) const {
    return message(
        "(reset)(set-option :produce-models true)", "(set-option :reproducible-resource-limit ",
        std::min(limit, settings_.resource_limit), ")(set-logic ALL)", settings_.preamble, "\n");
  }

  std::string command_text() const {
    return settings_.command.empty() ? "" : spaced(settings_.command).substr(1);
  }

  /// A solver that has ended or fallen silent is replaced at the next exchange.
  process_reply exchange(const std::string& input, std::chrono::milliseconds patience) {
    if (!process_)
      on_error([&] { process_.emplace(settings_.command); },
               [&](const error& cause) {
                 fail("the solver '", command_text(), "' cannot be started: ", cause.what(),
                      "; install z3, as by 'apt install z3', or set solver.command");
               });
    process_reply reply = process_->exchange(input + echo(last_word), last_word, patience);
    if (reply.end != process_reply::complete)
      process_.reset();
    return reply;
  }

  const smt::solver& settings_;
  std::optional<child_process> process_;
  bool is_ready_for_batch_ = false;
};

}
