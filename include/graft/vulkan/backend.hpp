// Writes a lowered module as a .gvk file.
#pragma once
#include <graft/vulkan/emit/emitter.hpp>
#include <graft/vulkan/emit/run_limits.hpp>
#include <graft/vulkan/glslang.hpp>
#include <graft/vulkan/passes/choose_tiles.hpp>
#include <graft/vulkan/passes/fuse_kernels.hpp>
#include <graft/vulkan/passes/mark_optimized.hpp>
#include <graft/vulkan/passes/split_kernels.hpp>
#include <graft/vulkan/runtime/parallel.hpp>

#include <array>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan {
namespace detail {

inline void
compile_shaders(draft_program& draft,
                const std::function<std::vector<std::uint32_t>(const std::string&)>& compile) {
  for_each_shader(draft.sources.size(), [&](std::size_t i) {
    try {
      draft.program.shaders[i].spirv = compile(draft.sources[i]);
    } catch (const error& cause) {
      fail("the shader ", draft.program.shaders[i].name, " does not compile:\n", cause.what());
    }
  });
}

/// One weight at a time is in memory.
inline void write_program(const draft_program& draft, const byte_sink& out) {
  try {
    verify(draft.program, std::numeric_limits<std::uint64_t>::max());
  } catch (const error& cause) {
    fail("the runtime would refuse what was compiled: ", cause.what());
  }
  out(encode(draft.program));
  const std::array<std::byte, stored_alignment> zeros{};
  std::uint64_t end = 0;
  for (std::size_t i = 0; i < draft.contents.size(); ++i) {
    const gvk::stored_tensor& stored = draft.program.stored[i];
    const array data = stored.is_zero ? array() : draft.contents[i].get().contiguous();
    out(std::span(zeros).first(stored.offset - end));
    out(data.bytes());
    end = stored.offset + stored.extent();
  }
}

}

/// Writes a lowered module as a `.gvk` file. `Kernels` has `static void add_to(kernel_table&)`. To
/// add operators of your own, pass `kernel_set<standard_kernels, your_kernels>`.
template <shader_compiler Compiler = glslang_compiler, class Kernels = standard_kernels>
struct backend {
  using domain = tensor::domain;
  using needs = list<optimized_for_vulkan>;

  profile target{};
  Compiler compiler{};
  /// If set, it is given each shader's name and GLSL before any is compiled.
  std::function<void(const std::string& name, const std::string& glsl)> on_shader{};
  /// If set, it is told of each limit that a dynamic model may pass within its exported range.
  std::function<void(const std::string& sentence)> on_warning{};

  /// The passes take the profile and the kernels as options.
  void configure(context<domain>& c) const {
    c.options.set(target);
    c.options.set(detail::table_of<Kernels>());
  }

  /// Fails if the module has what no kernel takes. It compiles no shader.
  void check(const tensor_module& m) const { draft(m); }
  /// Fails as `check` does, before the first byte, and if a shader does not compile.
  void emit(const tensor_module& m, const byte_sink& out) const;

  /// What `emit` would write, before the shaders are compiled.
  detail::draft_program draft(const tensor_module& m) const;
};

template <shader_compiler Compiler, class Kernels>
detail::draft_program backend<Compiler, Kernels>::draft(const tensor_module& m) const {
  if (!m.has<optimized_for_vulkan>())
    fail("the module is not optimized_for_vulkan: run the Vulkan pipeline first");
  detail::check_profile(target);
  detail::refuse_missing_kernels(m, detail::table_of<Kernels>());
  // A pipeline may end in mark-optimized, or change the module after its kernels were planned.
  tensor_module planned = m;
  context<domain> c;
  configure(c);
  if (run<split_kernels>(planned, c))
    run<pipeline<fuse_kernels, choose_layouts>>(planned, c);
  run<choose_tiles>(planned, c);
  return detail::emit_program(planned, detail::table_of<Kernels>(), target);
}

template <shader_compiler Compiler, class Kernels>
void backend<Compiler, Kernels>::emit(const tensor_module& m, const byte_sink& out) const {
  detail::draft_program made = draft(m);
  for (std::size_t i = 0; on_shader && i < made.sources.size(); ++i)
    on_shader(made.program.shaders[i].name, made.sources[i]);
  for (std::size_t i = 0; on_warning && i < made.program.methods.size(); ++i)
    std::ranges::for_each(detail::limits_within_reach(made.program.methods[i], target), on_warning);
  detail::compile_shaders(made, [&](const std::string& glsl) { return compiler.compile(glsl); });
  detail::write_program(made, out);
}

}
