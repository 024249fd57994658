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
  std::uint32_t add(std::string_view family, glsl::source source,
                    const std::vector<glsl::binding>& bindings) {
    const auto [entry, is_new] = groups_.try_emplace(std::move(source.form));
    group& alike = entry->second;
    if (is_new) {
      alike.blank.name = family;
      for (const glsl::binding& bound : bindings)
        alike.blank.bindings.push_back(bound.kind);
      in_order_.push_back(&*entry);
    }
    const auto [use, is_other] = alike.tickets.try_emplace(std::move(source.gaps), tickets_);
    tickets_ += is_other ? 1 : 0;
    return use->second;
  }

  /// Gives the program its shaders, and each dispatch its shader and sizes. Returns their GLSL.
  std::vector<std::string> resolve(gvk::program& program) const {
    std::vector<std::string> sources;
    std::vector<gvk::dispatch> resolved(tickets_);
    for (const auto* entry : in_order_) {
      const auto& [form, alike] = *entry;
      const auto share = [&form = form, &alike = alike, &sources, &resolved,
                          &program](const std::vector<glsl::numbers>& uses) {
        auto shared = glsl::shared_by(form, uses);
        if (!shared)
          return false;
        for (std::size_t i = 0; i < uses.size(); ++i) {
          gvk::dispatch& use = resolved[alike.tickets.at(uses[i])];
          use.shader = static_cast<std::uint32_t>(sources.size());
          for (const glsl::numbers& values : shared->pushed)
            use.parameters.emplace_back(values[i]);
        }
        program.shaders.push_back(alike.blank);
        program.shaders.back().name += message('_', sources.size());
        sources.push_back(std::move(shared->text));
        return true;
      };
      std::vector<glsl::numbers> uses;
      for (const auto& [gaps, ticket] : alike.tickets)
        uses.push_back(gaps);
      if (!share(uses))
        for (const glsl::numbers& alone : uses)
          share({alone});
    }
    for (gvk::method& method : program.methods)
      for (gvk::dispatch& dispatch : method.dispatches) {
        const gvk::dispatch& use = resolved[dispatch.shader];
        dispatch.shader = use.shader;
        dispatch.parameters.insert(dispatch.parameters.end(), use.parameters.begin(),
                                   use.parameters.end());
      }
    return sources;
  }

private:
  /// The uses of one outline.
  struct group {
    gvk::shader blank;
    std::map<glsl::numbers, std::uint32_t> tickets;
  };

  std::map<glsl::outline, group> groups_;
  std::vector<const std::pair<const glsl::outline, group>*> in_order_;
  std::uint32_t tickets_ = 0;
};

}
