// The shaders of a program. Which dispatches can share one is known only once all are written.
#pragma once
#include <graft/vulkan/glsl/shader.hpp>

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace graft::inline v0::vulkan::detail {

class shader_set {
public:
  /// A ticket, which stands in `dispatch::shader` until `resolve`.
  std::uint32_t add(std::string_view family, std::pair<glsl::shader_template, glsl::numbers> source,
                    const std::vector<glsl::binding>& bindings) {
    const auto [entry, is_new] = positions_.try_emplace(source.first, groups_.size());
    if (is_new) {
      groups_.push_back({std::move(source.first), {std::string(family), {}, {}}});
      for (const glsl::binding& bound : bindings)
        groups_.back().blank.bindings.push_back(bound.kind);
    }
    const auto [use, is_other] =
        groups_[entry->second].tickets.try_emplace(std::move(source.second), tickets_);
    tickets_ += is_other ? 1 : 0;
    return use->second;
  }

  /// Gives the program its shaders, and each dispatch its shader and sizes. Returns their GLSL.
  std::vector<std::string> resolve(gvk::program& program) const {
    std::vector<std::string> sources;
    std::vector<resolved_use> resolved(tickets_);
    const auto share = [&](const group& alike, const std::vector<glsl::numbers>& uses) {
      auto shared = glsl::shared_by(alike.form, uses);
      if (!shared)
        return false;
      for (std::size_t i = 0; i < uses.size(); ++i) {
        resolved_use& use = resolved[alike.tickets.at(uses[i])];
        use.shader = static_cast<std::uint32_t>(sources.size());
        for (const glsl::numbers& values : shared->pushed)
          use.pushed.push_back(values[i]);
      }
      program.shaders.push_back(alike.blank);
      program.shaders.back().name += message('_', sources.size());
      sources.push_back(std::move(shared->text));
      return true;
    };
    for (const group& alike : groups_) {
      std::vector<glsl::numbers> uses;
      for (const auto& [sizes, ticket] : alike.tickets)
        uses.push_back(sizes);
      if (!share(alike, uses))
        for (const glsl::numbers& alone : uses)
          share(alike, {alone});
    }
    for (gvk::method& method : program.methods)
      for (gvk::dispatch& dispatch : method.dispatches) {
        const resolved_use& use = resolved[dispatch.shader];
        dispatch.shader = use.shader;
        dispatch.parameters.insert(dispatch.parameters.end(), use.pushed.begin(), use.pushed.end());
      }
    return sources;
  }

private:
  /// The uses of one template.
  struct group {
    glsl::shader_template form;
    gvk::shader blank;
    std::map<glsl::numbers, std::uint32_t> tickets{};
  };

  struct resolved_use {
    std::uint32_t shader = 0;
    glsl::numbers pushed;
  };

  /// In the order of their first uses.
  std::vector<group> groups_;
  std::map<glsl::shader_template, std::size_t> positions_;
  std::uint32_t tickets_ = 0;
};

}
