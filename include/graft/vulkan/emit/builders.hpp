// Collects what a .gvk file will hold. Equal weights are kept once.
#pragma once
#include <graft/vulkan/emit/kernel_table.hpp>
#include <graft/vulkan/emit/shader_set.hpp>
#include <graft/vulkan/runtime/file.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// A program whose shaders are still GLSL, and whose weights are still lazy.
struct draft_program {
  gvk::program program;
  /// One for each of the program's shaders.
  std::vector<std::string> sources;
  /// One for each of its stored tensors.
  std::vector<tensor::lazy_array> contents;
};

class program_builder {
public:
  draft_program draft;
  shader_set shaders;

  /// `state` is empty for weights.
  std::uint32_t stored(const tensor::lazy_array& data, const std::string& state) {
    std::vector<gvk::stored_tensor>& all = draft.program.stored;
    const std::uint64_t key = state.empty() ? data.hash() : hash_text(state);
    for (auto [known, last] = stored_.equal_range(key); known != last; ++known)
      if (all[known->second].state == state &&
          (!state.empty() || draft.contents[known->second] == data))
        return known->second;
    const std::uint64_t end = all.empty() ? 0 : all.back().offset + all.back().extent();
    const std::uint64_t bytes = tensor::product(data.shape()) * size_of(data.element());
    all.push_back({round_up(end, stored_alignment), bytes, state, !state.empty() && is_zero(data)});
    draft.contents.push_back(data);
    return stored_.emplace(key, all.size() - 1)->second;
  }

  void require(std::string_view feature) {
    std::vector<std::string>& features = draft.program.features;
    if (std::find(features.begin(), features.end(), feature) == features.end())
      features.emplace_back(feature);
  }

private:
  static bool is_zero(const tensor::lazy_array& data) {
    const array all = data.get().contiguous();
    return std::ranges::all_of(all.bytes(), [](std::byte each) { return each == std::byte{}; });
  }

  std::multimap<std::uint64_t, std::uint32_t> stored_;
};

class method_builder {
public:
  method_builder(program_builder& program, std::string name) : program_(program) {
    method_.name = std::move(name);
  }

  program_builder& program() const { return program_; }
  bool may_fail() const { return status_.has_value(); }

  glsl::place scratch(const glsl::place& form) { return allocate(gvk::buffer_role::scratch, form); }

  glsl::place port(gvk::buffer_role role, std::string name, const tensor_type& type) {
    const glsl::place made = allocate(role, {0, type.element, type.count(), true});
    auto& ports = role == gvk::buffer_role::input ? method_.inputs : method_.outputs;
    ports.push_back({std::move(name), type.element, type.shape, made.buffer});
    return made;
  }

  glsl::place stored(const tensor::lazy_array& data, const std::string& state = {}) {
    const std::uint32_t position = program_.stored(data, state);
    glsl::place made{0, data.element(), tensor::product(data.shape()), true};
    const auto [known, is_new] = stored_.try_emplace(position, method_.buffers.size());
    if (is_new) {
      allocate(gvk::buffer_role::stored, made);
      method_.buffers.back().stored = position;
    }
    made.buffer = known->second;
    return made;
  }

  glsl::place status() {
    if (!status_)
      status_ = allocate(gvk::buffer_role::status, {0, dtype::int32, 4});
    return *status_;
  }

  void add(gvk::dispatch dispatch) { method_.dispatches.push_back(std::move(dispatch)); }
  std::uint32_t next_dispatch() const {
    return static_cast<std::uint32_t>(method_.dispatches.size());
  }

  /// The dispatches from `first` on run only if the others have failed.
  void roll_back_from(std::uint32_t first) {
    for (gvk::dispatch& dispatch : std::span(method_.dispatches).subspan(first))
      dispatch.rolls_back = true;
  }

  /// The dispatches from `first` on have workgroups only at sizes that meet the condition.
  void restrict_from(std::uint32_t first, const size_condition& holds) {
    for (gvk::dispatch& dispatch : std::span(method_.dispatches).subspan(first))
      dispatch.groups[2] *= indicator(holds);
  }

  /// The dispatches from `first` on run `count` times, or as a `gvk::loop` that is conditional.
  void repeat_from(std::uint32_t first, const size_expr& count, bool is_conditional = false) {
    const auto inner = std::ranges::lower_bound(method_.loops, first, {}, &gvk::loop::first);
    if (first < next_dispatch())
      method_.loops.insert(inner, {first, next_dispatch() - 1, count, is_conditional});
  }

  gvk::method finish(std::vector<size_condition> guards) && {
    method_.guards = std::move(guards);
    set_lifetimes();
    return std::move(method_);
  }

private:
  glsl::place allocate(gvk::buffer_role role, glsl::place tensor) {
    tensor.buffer = static_cast<std::uint32_t>(method_.buffers.size());
    method_.buffers.push_back({role, tensor.bytes()});
    return tensor;
  }

  /// What a loop uses lives through all of it. The host comes before and after every dispatch.
  void set_lifetimes() {
    using enum gvk::buffer_role;
    const std::uint32_t end = std::max(next_dispatch(), 1U) - 1;
    for (gvk::buffer& buffer : method_.buffers) {
      buffer.first = buffer.role == input || buffer.role == status ? 0 : end;
      buffer.last = buffer.role == output || buffer.role == status ? end : 0;
    }
    const auto use = [&](std::uint32_t position, std::uint32_t first, std::uint32_t last) {
      const gvk::dispatch& dispatch = method_.dispatches[position];
      for (const auto& used : {dispatch.buffers, dispatch.indirect})
        for (const std::uint32_t each : used) {
          method_.buffers[each].first = std::min(method_.buffers[each].first, first);
          method_.buffers[each].last = std::max(method_.buffers[each].last, last);
        }
    };
    for (std::uint32_t position = 0; position < next_dispatch(); ++position)
      use(position, position, position);
    for (const gvk::loop& loop : method_.loops)
      for (std::uint32_t position = loop.first; position <= loop.last; ++position)
        use(position, loop.first, loop.last);
    for (gvk::buffer& buffer : method_.buffers)
      buffer.first = std::min(buffer.first, buffer.last);
  }

  program_builder& program_;
  gvk::method method_;
  std::map<std::uint32_t, std::uint32_t> stored_;
  std::optional<glsl::place> status_;
};

}
