// Has the runtime move each method's inputs to the device, and its outputs back.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {

struct insert_transfers : pass<"insert-transfers"> {
  static constexpr std::string_view summary = "Uploads each used input and downloads each output";
  using needs = list<functional>;

  static bool run(tensor_module& m) {
    if (!requires_backend_transfers(m))
      return false;
    for (const std::string& name : tensor::methods_of(m))
      m.function(name) = convert(m.function(name), add_transfer);
    m.attributes[std::string(detail::transfers_attribute)] = "false";
    return true;
  }

private:
  static void add_transfer(conversion<tensor::domain>& c, node_id n) {
    if (const auto* output = c.from.get_if<output_op>(n))
      c.to.output(output->name, c.to.add(download_op{}, c[c.from.operand(n, 0)]));
    else if (const value copied = c.copy(n); c.from.is<input_op<tensor::domain>>(n))
      c.map(n, c.to.add(upload_op{}, copied));
  }
};

}
