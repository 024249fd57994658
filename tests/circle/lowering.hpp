// Runs the Circle passes for a profile that is named at run time.
#pragma once
#include <graft/circle.hpp>
#include <passes/checks.hpp>

namespace circle_checks {

using namespace pass_checks;

inline const std::map<std::string, const circle::capabilities*> profiles{
    {"onert", &circle::onert::table},
    {"litert", &circle::litert::table},
    {"gpu", &circle::litert_gpu::table},
    {"full", &circle::full::table}};

inline context<domain> context_for(const std::string& profile) {
  context<domain> c;
  c.verify = true;
  c.options.set(circle::target{profiles.at(profile)});
  return c;
}

inline tensor_module parse_lowered(const std::string& text) {
  return parse_module(text, tensor_registry() + registry<domain>::of(circle::operators{}));
}

inline tensor_module lower(tensor_module m, const std::string& profile) {
  context<domain> c = context_for(profile);
  run<circle::default_pipeline>(m, c);
  return m;
}

/// The names of the operators in their order, such as "TRANSPOSE CONV_2D".
inline std::string operators_of(const tensor_module& m) {
  const tensor_graph& g = m.function();
  std::string names;
  for (const node_id n : g.schedule())
    if (g.operand_count(n) > 0 && !g.is<output_op>(n)) {
      const auto* op = g.get_if<circle::builtin_op>(n);
      names +=
          message(names.empty() ? "" : " ", op != nullptr ? to_string(op->code) : g.op(n).name());
    }
  return names;
}

} // namespace circle_checks
