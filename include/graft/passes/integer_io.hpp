// Lets a quantized model take and return its integers, as an NPU does.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

/// A float input that is only quantized, and an output that is dequantized, become those integers.
/// Views may lie between. It must follow `simplify`, which makes constants of the parameters.
struct integer_io : pass<"integer-io"> {
  static constexpr std::string_view summary = "Makes quantized inputs and outputs integers";
  using needs = list<functional>;

  /// real = scale * (integer - zero point)
  struct port {
    std::string name;
    dtype element;
    float scale;
    std::int64_t zero_point;

    bool operator==(const port&) const = default;
  };

  /// The ports that `run` changes.
  static std::vector<port> ports_of(const tensor_graph& g) {
    std::vector<port> all;
    for (const node_id n : g.schedule())
      if (const std::optional<port> found = port_at(g, n))
        all.push_back(*found);
    return all;
  }

  static bool run(tensor_module& m) { return detail::convert_methods(m, step); }

private:
  /// Of the quantize or dequantize `n`, whose integers are `integers`.
  static std::optional<port> parameters(const tensor_graph& g, node_id n, value integers,
                                        const std::string& name) {
    const auto scale = scalar_of(g, g.operand(n, 1)), zero_point = scalar_of(g, g.operand(n, 2));
    if (!scale || !zero_point)
      return std::nullopt;
    return port{name, g.type_of(integers).element, float(*scale), std::int64_t(*zero_point)};
  }

  static std::optional<port> port_at(const tensor_graph& g, node_id n) {
    if (const auto* output = g.get_if<output_op>(n)) {
      const value source = rules::look_through(g, g.operand(n, 0), any_op<view_like>(captures::x));
      return g.is<dequantize_op>(source) ? parameters(g, source, g.operand(source, 0), output->name)
                                         : std::nullopt;
    }
    const auto* input = g.get_if<input_op<domain>>(n);
    std::optional<port> agreed;
    for (values open(input != nullptr ? 1 : 0, value{n, 0}); !open.empty();) {
      const value next = open.back();
      open.pop_back();
      for (const node_id user : g.users(next)) {
        if (g.op(user).has<view_like>()) {
          open.push_back({user, 0});
          continue;
        }
        const auto found =
            g.is<quantize_op>(user) ? parameters(g, user, {user, 0}, input->name) : std::nullopt;
        if (!found || (agreed && agreed != found))
          return std::nullopt;
        agreed = found;
      }
    }
    return agreed;
  }

  /// Each end gets the inverse of its conversion, which a backend cancels with that.
  static bool step(conversion<domain>& c, node_id n) {
    const std::optional<port> found = port_at(c.from, n);
    if (!found)
      return c.copy(n), false;
    const auto& [name, element, scale, zero_point] = *found;
    const expr step = make_scalar(c.to, dtype::float32, double(scale));
    const expr zero = make_scalar(c.to, dtype::int32, zero_point);
    if (const auto* input = c.from.get_if<input_op<domain>>(n)) {
      const expr integers(c.to, c.to.input(name, input->type.with(element)));
      c.map(n, integers.apply(dequantize_op{input->type.element, {}}, step, zero).id());
    } else {
      const quantize_op rounding{element, lowest_integer(element), highest_integer(element), {}};
      c.to.output(name, expr(c.to, c.operands(n)[0]).apply(rounding, step, zero));
    }
    return true;
  }
};

}
