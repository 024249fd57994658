// Turns the methods of a lowered module into dispatches.
#pragma once
#include <graft/support/causes.hpp>
#include <graft/support/version.hpp>
#include <graft/vulkan/emit/pointwise.hpp>
#include <graft/vulkan/emit/state_in_place.hpp>
#include <graft/vulkan/ops/transfer.hpp>

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

class method_emitter {
public:
  method_emitter(const tensor_module& module, const kernel_table& kernels, const profile& target,
                 program_builder& program, const std::string& name)
      : module_(module), graph_(module.function(name)), kernels_(kernels), profile_(target),
        method_(program, name), guards_(tensor::guards_of(graph_)) {
    using captures::outer;
    const std::vector<std::string> methods = tensor::methods_of(module);
    for (const auto& [function, g] : module.functions) {
      const bool may_run = function == name || std::ranges::count(methods, function) == 0;
      for (const auto m : matches(g, tensor::words::state[outer]())) {
        states_[m[outer].name] = &m[outer];
        mentions_[m[outer].name] += may_run ? 1 : 0;
      }
      if (may_run)
        for (const auto m : matches(g, tensor::words::set_state[outer](any)))
          ++mentions_[m[outer].name];
    }
  }

  gvk::method emit() && {
    std::vector<glsl::place> inputs;
    for (const value v : graph_.inputs())
      inputs.push_back(method_.port(gvk::buffer_role::input, graph_.input_name(inputs.size()),
                                    graph_.type_of(v)));
    std::vector<output_binding> results;
    // Unless it is made in place, new state waits until nothing reads the old, and nothing can
    // fail.
    scope here{{graph_, kernels_, profile_}, method_, {}, {}};
    const state_planner planner(here);
    std::vector<std::pair<node_id, glsl::place>> updates;
    for (const node_id n : sinks_of(graph_)) {
      const value v = delivered_by(graph_, n);
      const tensor_type& type = graph_.type_of(v);
      if (graph_.is_input_or_output(n))
        results.emplace_back(
            v, method_.port(gvk::buffer_role::output, graph_.output_name(results.size()), type));
      else if (state_set_by(n) != nullptr && !keep_in_state(here, planner, n))
        results.emplace_back(
            v,
            updates.emplace_back(n, method_.scratch({0, type.element, type.count(), true})).second);
    }
    emit_function(here, inputs, results);
    for (const auto& [n, fresh] : updates)
      commit_state(here, n, fresh);
    const std::uint32_t end = method_.next_dispatch();
    for (auto undo = here.roll_backs.rbegin(); method_.may_fail() && undo != here.roll_backs.rend();
         ++undo)
      (*undo)();
    method_.roll_back_from(end);
    return std::move(method_).finish(std::move(guards_));
  }

private:
  /// A value that must end up in a given place.
  using output_binding = std::pair<value, glsl::place>;

  static constexpr std::size_t deepest_callee = 12;

  /// Says whether the state that `setter` sets is written in place.
  bool keep_in_state(scope& here, const state_planner& planner, node_id setter) {
    const tensor::state_op& state = *state_set_by(setter);
    const values versions = mentions_[state.name] == 2 ? planner.versions_before(setter) : values();
    for (const value v : versions) {
      here.in_state.insert(v);
      here.promised[v] = here.stored[v] = method_.stored(state.initial, state.name);
    }
    return !versions.empty();
  }

  void emit_function(scope& here, scope::places inputs, std::span<const output_binding> results) {
    const tensor_graph& g = here.graph;
    keep_positions_small(g);
    here.branch = [&](const std::string& name, scope::places from, scope::places to,
                      const branch_test& test) {
      std::vector<branch_test> tests = here.tests;
      tests.push_back(test);
      emit_callee(name, from, to, std::move(tests));
    };
    here.call = [&](const std::string& name, scope::places from, scope::places to) {
      emit_callee(name, from, to, here.tests);
    };
    for (std::size_t i = 0; i < inputs.size(); ++i)
      here.stored[g.inputs()[i]] = inputs[i];

    here.promised.insert(results.begin(), results.end());
    const auto is_alias = [&](node_id n) {
      return materialization_at(g, n) != nullptr && here.in_state.contains({n, 0});
    };
    for (const node_id n : g.schedule())
      if (here.ends_kernel(n) && !here.is_copy(n) && !is_alias(n))
        emit_kernel(here, n);
    for (auto result = results.rbegin(); result != results.rend(); ++result)
      if (here.is_copy(result->first))
        emit_kernel(here, result->first);
  }

  /// Positions are `int`s, even in a tensor that is never stored, such as a broadcast in a sum.
  void keep_positions_small(const tensor_graph& g) {
    for (const node_id n : g.schedule())
      for (const value v : g.results(n)) {
        const size_expr count = g.type_of(v).count();
        const size_condition fits = count <= highest_integer(dtype::int32);
        if (provably(!fits))
          fail(g.where(n), ": ", count, " elements are too many for a shader to count");
        if (!provably(fits) && std::ranges::count(guarded_, count) == 0)
          guards_.push_back(guarded_.emplace_back(count) <= highest_integer(dtype::int32));
      }
  }

  void emit_callee(const std::string& name, scope::places inputs, scope::places outputs,
                   std::vector<branch_test> tests) {
    if (++depth_ > deepest_callee)
      fail("loops and branches are nested more than ", deepest_callee, " deep");
    const tensor_graph& g = module_.function(name);
    std::vector<output_binding> results;
    for (const value v : g.outputs())
      results.emplace_back(v, outputs[results.size()]);
    scope within{{g, kernels_, profile_}, method_, std::move(tests), {}};
    emit_function(within, inputs, results);
    --depth_;
  }

  static void emit_kernel(scope& here, node_id end) {
    launch_context work(here, here.kernel_at(end));
    const auto launch = work.fused().anchors.empty() ? nullptr : here.entry_of(work.node()).launch;
    try {
      (launch != nullptr ? launch : launch_pointwise)(work);
    } catch (const error& cause) {
      fail(here.graph.where(work.node()), ": ", cause.what());
    }
    work.finish();
  }

  /// Null unless `n` sets a state that some function reads.
  const tensor::state_op* state_set_by(node_id n) const {
    const auto* setter = graph_.get_if<tensor::set_state_op>(n);
    const auto state = setter != nullptr ? states_.find(setter->name) : states_.end();
    return state == states_.end() ? nullptr : state->second;
  }

  void commit_state(scope& here, node_id n, const glsl::place& fresh) {
    const tensor::state_op& state = *state_set_by(n);
    const size_expr words = fresh.as_words().count;
    launch_context work(here, {.end = n, .root = {n, 0}});
    kernel k(work, "commit_state");
    const std::vector<counter> quads{in_quads(each("quad", words, 1))};
    k.reader("read_new", fresh.as_words(), quads);
    k.writer("write_state", method_.stored(state.initial, state.name).as_words(), quads);
    k.define_text("SUCCEEDED", method_.may_fail() ? "!has_failed()" : "true");
    k.shader().uses_status = method_.may_fail();
    k.dispatch(shaders::commit_state, ceil_div(words, 4));
  }

  const tensor_module& module_;
  const tensor_graph& graph_;
  const kernel_table& kernels_;
  const profile& profile_;
  method_builder method_;
  std::vector<size_condition> guards_;
  dimensions guarded_;
  std::size_t depth_ = 0;
  std::map<std::string, const tensor::state_op*> states_;
  /// How many nodes of the method, or of any branch, read or set each state.
  std::map<std::string, int> mentions_;
};

/// A formula makes one result. A launch is called only for a role that makes its node an anchor.
inline bool has_kernel(const kernel_table& kernels, const tensor_graph& g, node_id n) {
  const auto found = kernels.find(g.op(n).name());
  if (found == kernels.end())
    return false;
  const kernel_entry& entry = found->second;
  return (entry.role >= fusion::reduction && entry.launch != nullptr) ||
         (entry.formula != nullptr && g.result_count(n) == 1);
}

/// Fails with each operator that has no kernel, with its first place and a count.
inline void refuse_missing_kernels(const tensor_module& module, const kernel_table& kernels) {
  graft::detail::cause_list missing;
  for (const auto& [name, g] : module.functions)
    for (const node_id n : g.schedule())
      if (!is_source(g, n) && !is_sink(g, n) && !materialization_at(g, n) &&
          !has_kernel(kernels, g, n))
        missing.add(std::string(g.op(n).name()), g.where(n));
  if (const std::string places = missing.lines(); !places.empty())
    fail("there is no Vulkan kernel for:", places);
}

/// The module's kernels must have been planned for this table and this profile.
inline draft_program emit_program(const tensor_module& module, const kernel_table& kernels,
                                  const profile& target) {
  program_builder builder;
  for (const std::string& name : tensor::methods_of(module)) {
    gvk::method made = method_emitter(module, kernels, target, builder, name).emit();
    made.alias = tensor::alias_of(module.function(name));
    builder.draft.program.methods.push_back(std::move(made));
  }
  gvk::program& program = builder.draft.program;
  builder.draft.sources = builder.shaders.resolve(program);
  program.producer = message("graft ", version);
  program.profile = target.name;
  program.requires_backend_transfers = requires_backend_transfers(module);
  return std::move(builder.draft);
}

}
