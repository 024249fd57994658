// Has the runtime move each method's inputs to the device, and its outputs back.
#pragma once
#include <graft/passes/detail/ports.hpp>
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {

struct insert_transfers : pass<"insert-transfers"> {
  static constexpr std::string_view summary = "Uploads each used input and downloads each output";
  using needs = list<functional>;

  static bool run(tensor_module& m) {
    if (!requires_backend_transfers(m))
      return false;
    tensor::detail::convert_ports(m, {uploaded, downloaded});
    m.attributes[std::string(detail::transfers_attribute)] = "false";
    return true;
  }

private:
  static tensor::expr uploaded(const tensor::detail::port_site& port) {
    return port.input(port.type()).apply(upload_op{});
  }

  static tensor::expr downloaded(const tensor::detail::port_site&, const tensor::expr& result) {
    return result.apply(download_op{});
  }
};

}
