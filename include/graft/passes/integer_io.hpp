// Lets a quantized model take and return its integers, as an NPU does.
#pragma once
#include <graft/passes/detail/ports.hpp>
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
    for (std::size_t i = 0; const value input : g.inputs())
      if (const std::optional<port> found = input_port(g, input, g.input_name(i++)))
        all.push_back(*found);
    for (std::size_t i = 0; const value result : g.outputs())
      if (const std::optional<port> found = output_port(g, result, g.output_name(i++)))
        all.push_back(*found);
    return all;
  }

  /// Each end gets the inverse of its conversion, which a backend cancels with that.
  static bool run(tensor_module& m) {
    return detail::convert_ports(m, {take_integers, give_integers});
  }

private:
  /// The pattern has captured the scale as `y` and the zero point as `z`.
  static std::optional<port> parameters(const auto& m, value integers, const std::string& name) {
    const auto scale = scalar_of(m.graph(), m[captures::y]);
    const auto zero_point = scalar_of(m.graph(), m[captures::z]);
    if (!scale || !zero_point)
      return std::nullopt;
    return port{name, m.type(integers).element, float(*scale), std::int64_t(*zero_point)};
  }

  static std::optional<port> output_port(const tensor_graph& g, value result,
                                         const std::string& name) {
    using captures::x, captures::y, captures::z;
    const auto m =
        match_at(g, rules::look_through(g, result, any_op<view_like>(x)), dequantize(x, y, z));
    return m ? parameters(*m, (*m)[x], name) : std::nullopt;
  }

  static std::optional<port> input_port(const tensor_graph& g, value input,
                                        const std::string& name) {
    std::optional<port> agreed;
    for (values open{input}; !open.empty();) {
      const value next = open.back();
      open.pop_back();
      for (const node_id user : g.users(next)) {
        if (g.op(user).has<view_like>()) {
          open.push_back({user, 0});
          continue;
        }
        const auto m = match_at(g, {user, 0}, quantize(any, captures::y, captures::z));
        const auto found = m ? parameters(*m, m->root(), name) : std::nullopt;
        if (!found || (agreed && agreed != found))
          return std::nullopt;
        agreed = found;
      }
    }
    return agreed;
  }

  static expr converted(const expr& x, const auto& op, const port& by) {
    const expr step = make_scalar(x.graph(), dtype::float32, double(by.scale));
    return x.apply(op, step, make_scalar(x.graph(), dtype::int32, by.zero_point));
  }

  static expr take_integers(const detail::port_site& site) {
    const std::optional<port> found = input_port(site.from, site.old, site.name);
    if (!found)
      return {};
    return converted(site.input(site.type().with(found->element)),
                     dequantize_op{site.type().element, {}}, *found);
  }

  static expr give_integers(const detail::port_site& site, const expr& result) {
    const std::optional<port> found = output_port(site.from, site.old, site.name);
    if (!found)
      return {};
    const dtype to = found->element;
    return converted(result, quantize_op{to, lowest_integer(to), highest_integer(to), {}}, *found);
  }
};

}
