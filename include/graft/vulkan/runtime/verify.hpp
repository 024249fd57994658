// Checks that a program's parts refer to each other rightly, so that the runtime need not.
// What depends on the inputs' sizes is checked where it is evaluated, by `count_of` and
// `expect_within`. Shaders are beyond this check: a .gvk file is trusted as a program is.
#pragma once
#include <graft/support/error.hpp>
#include <graft/support/limits.hpp>
#include <graft/vulkan/runtime/memory_plan.hpp>
#include <graft/vulkan/runtime/program.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail {

inline void require(bool sound, std::string_view fault) {
  if (!sound)
    fail("the file is damaged: ", fault);
}

inline void verify_shader(const gvk::shader& shader) {
  constexpr std::uint32_t spirv_magic = 0x07230203;
  require(shader.spirv.size() > 5 && shader.spirv[0] == spirv_magic, "a shader is not SPIR-V");
  for (const gvk::binding_kind kind : shader.bindings)
    require(kind <= gvk::binding_kind::halves, "a binding is of no known kind");
  // Without a write there is no barrier, and a loop's accesses would pile up.
  require(std::ranges::count(shader.bindings, gvk::binding_kind::write) != 0,
          "a shader writes nothing");
}

/// The host writes before the first dispatch and reads after the last, so nothing may share that
/// memory in between.
inline void verify_life(const gvk::method& method, const gvk::buffer& buffer) {
  using enum gvk::buffer_role;
  const std::size_t end = std::max<std::size_t>(method.dispatches.size(), 1) - 1;
  require(buffer.first <= buffer.last && buffer.last <= end,
          "a buffer's life is not within its method");
  const bool is_filled = buffer.role == input || buffer.role == status;
  const bool is_fetched = buffer.role == output || buffer.role == status;
  require((!is_filled || buffer.first == 0) && (!is_fetched || buffer.last == end),
          "a buffer is not alive when the host uses it");
}

inline void verify_buffers(const gvk::program& program, const gvk::method& method) {
  std::size_t ports = 0;
  std::size_t statuses = 0;
  for (const gvk::buffer& buffer : method.buffers) {
    require(buffer.role <= gvk::buffer_role::status, "a buffer has no known role");
    verify_life(method, buffer);
    if (buffer.role == gvk::buffer_role::stored)
      require(buffer.stored < program.stored.size() &&
                  buffer.bytes == size_expr(program.stored[buffer.stored].bytes),
              "a buffer does not match its stored tensor");
    if (buffer.role == gvk::buffer_role::status)
      require(++statuses == 1 && buffer.bytes == size_expr(16), "the status buffer is malformed");
    if (buffer.role == gvk::buffer_role::input || buffer.role == gvk::buffer_role::output)
      ++ports;
  }
  require(ports == method.inputs.size() + method.outputs.size(), "a buffer belongs to no port");
}

inline void verify_ports(const gvk::method& method, const std::vector<gvk::port>& ports,
                         gvk::buffer_role role) {
  std::vector<bool> taken(method.buffers.size());
  for (const gvk::port& port : ports) {
    require(static_cast<std::size_t>(port.element) < dtype_count, "a port has no known dtype");
    require(port.shape.size() <= limits::rank, "a port has too many axes");
    require(port.buffer < method.buffers.size() && !taken[port.buffer] &&
                method.buffers[port.buffer].role == role &&
                method.buffers[port.buffer].bytes == dense_bytes(port.element, port.shape),
            "a port does not match its buffer");
    taken[port.buffer] = true;
  }
}

inline void verify_dispatch(const gvk::program& program, const gvk::method& method,
                            std::size_t position) {
  const gvk::dispatch& dispatch = method.dispatches[position];
  require(dispatch.shader < program.shaders.size(), "a dispatch has no shader");
  const auto& bindings = program.shaders[dispatch.shader].bindings;
  require(dispatch.buffers.size() == bindings.size() && dispatch.groups.size() == 3 &&
              dispatch.parameters.size() <= most_parameters && dispatch.indirect.size() <= 1,
          "a dispatch is malformed");

  const auto alive = [&](std::uint32_t index) -> const gvk::buffer& {
    require(index < method.buffers.size() && method.buffers[index].first <= position &&
                position <= method.buffers[index].last,
            "a dispatch uses a buffer that is not alive");
    return method.buffers[index];
  };
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const gvk::buffer& buffer = alive(dispatch.buffers[i]);
    const bool constant =
        buffer.role == gvk::buffer_role::input ||
        (buffer.role == gvk::buffer_role::stored && program.stored[buffer.stored].state.empty());
    require(!constant || bindings[i] != gvk::binding_kind::write,
            "a dispatch writes to an input or to weights");
  }
  for (const std::uint32_t index : dispatch.indirect)
    require(alive(index).role == gvk::buffer_role::scratch, "workgroup counts are not scratch");
}

inline void verify_loops(const gvk::method& method) {
  const bool has_status =
      std::ranges::count(method.buffers, gvk::buffer_role::status, &gvk::buffer::role) != 0;
  std::size_t earliest = 0;
  // The end of the method, and of each loop that is open.
  std::vector<std::size_t> ends{method.dispatches.size()};
  for (const gvk::loop& loop : method.loops) {
    while (ends.size() > 1 && ends.back() <= loop.first)
      ends.pop_back();
    require(earliest <= loop.first && loop.first <= loop.last && loop.last < ends.back(),
            "a loop is out of order");
    require(ends.size() <= limits::regions, "loops are nested too deeply");
    require(has_status || !loop.is_conditional, "a conditional loop has no status buffer");
    earliest = loop.first;
    ends.push_back(std::size_t{loop.last} + 1);
  }
}

/// `stored_bytes` is how much of the file follows its tables.
inline void verify(const gvk::program& program, std::uint64_t stored_bytes) {
  for (const gvk::shader& shader : program.shaders)
    verify_shader(shader);

  std::uint64_t end = 0;
  for (const gvk::stored_tensor& stored : program.stored) {
    require(stored.offset >= end && stored.bytes <= block_bytes, "stored tensors overlap");
    if (stored.offset > stored_bytes || stored.extent() > stored_bytes - stored.offset)
      fail("the file is cut short: it ends within its weights");
    end = stored.offset + stored.extent();
  }

  for (const gvk::method& method : program.methods) {
    verify_buffers(program, method);
    verify_ports(method, method.inputs, gvk::buffer_role::input);
    verify_ports(method, method.outputs, gvk::buffer_role::output);
    for (std::size_t position = 0; position < method.dispatches.size(); ++position)
      verify_dispatch(program, method, position);
    verify_loops(method);
  }
}

}
