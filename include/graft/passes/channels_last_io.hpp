// Changes the layout of the images that a module takes and returns.
#pragma once
#include <graft/passes/detail/ports.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

/// A backend that works in this layout cancels the permutes that it adds.
struct channels_last_io : pass<"channels-last-io"> {
  static constexpr std::string_view summary = "Makes every input and output of four axes NHWC";
  using needs = list<functional>;

  static bool run(tensor_module& m) { return detail::convert_ports(m, {take_image, give_image}); }

private:
  static expr take_image(const detail::port_site& port) {
    const tensor_type& type = port.type();
    return type.rank() == 4
               ? port.input(type.with(reorder(type.shape, {0, 2, 3, 1}))).move_axis(3, 1)
               : expr();
  }

  static expr give_image(const detail::port_site&, const expr& result) {
    return result.rank() == 4 ? result.move_axis(1, 3) : expr();
  }
};

}
