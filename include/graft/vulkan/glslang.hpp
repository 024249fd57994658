// The default shader compiler.
#pragma once
#include <graft/support/error.hpp>
#include <graft/vulkan/runtime/spirv.hpp>

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan {

/// Turns a GLSL compute shader into SPIR-V 1.3, or fails. Several threads may call it at once.
template <class Compiler>
concept shader_compiler = requires(const Compiler& compiler, const std::string& glsl) {
  { compiler.compile(glsl) } -> std::same_as<std::vector<std::uint32_t>>;
};

/// The default `shader_compiler`, which calls the glslang library. It fails with glslang's log.
struct glslang_compiler {
  static std::vector<std::uint32_t> compile(const std::string& glsl) {
    // glslang counts its users. We never leave, so an application's own finalising frees nothing
    // under us. Its shared tables are made under a lock, and the rest belongs to one thread.
    static const bool started = glslang_initialize_process() != 0;
    if (!started)
      fail("glslang did not start");
    glslang_input_t input{};
    input.language = GLSLANG_SOURCE_GLSL;
    input.stage = GLSLANG_STAGE_COMPUTE;
    input.client = GLSLANG_CLIENT_VULKAN;
    input.client_version = GLSLANG_TARGET_VULKAN_1_1;
    input.target_language = GLSLANG_TARGET_SPV;
    input.target_language_version = GLSLANG_TARGET_SPV_1_3;
    input.code = glsl.c_str();
    input.default_version = 450;
    input.default_profile = GLSLANG_NO_PROFILE;
    input.resource = glslang_default_resource();

    const std::unique_ptr<glslang_shader_t, decltype(&glslang_shader_delete)> shader(
        glslang_shader_create(&input), glslang_shader_delete);
    if (glslang_shader_preprocess(shader.get(), &input) == 0 ||
        glslang_shader_parse(shader.get(), &input) == 0)
      fail(glslang_shader_get_info_log(shader.get()));

    const std::unique_ptr<glslang_program_t, decltype(&glslang_program_delete)> program(
        glslang_program_create(), glslang_program_delete);
    glslang_program_add_shader(program.get(), shader.get());
    constexpr int rules = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
    if (glslang_program_link(program.get(), rules) == 0)
      fail(glslang_program_get_info_log(program.get()));

    glslang_program_SPIRV_generate(program.get(), input.stage);
    std::vector<std::uint32_t> words(glslang_program_SPIRV_get_size(program.get()));
    glslang_program_SPIRV_get(program.get(), words.data());
    return detail::spirv::without_names(words);
  }
};

}
