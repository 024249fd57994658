// A backend that turns a multilayer perceptron into one C function, for a microcontroller.
#pragma once
#include <graft/passes.hpp>

namespace tiny {
using namespace graft;
using namespace graft::captures;
using namespace graft::tensor;

/// The target's one instruction: x·wᵀ + bias, and then a ReLU if asked for.
struct dense_op {
  static constexpr op_signature signature{
      .name = "tiny.dense", .operands = 2, .optional = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(dense_op, (bool, relu));

  tensor_type infer(const tensor_type& x, const tensor_type& w, const tensor_type* bias) const {
    return linear_op{}.infer(x, w, bias);
  }
};

inline constexpr op<dense_op> dense;
inline constexpr capture<"bias"> bias;

inline constexpr rule lower_linear{"lower-linear", linear(x, w, maybe(bias)),
                                   [](auto m) { return m.make(dense_op{false}, x, w, bias); }};

inline constexpr auto is_relu = guard<"the clamp is a ReLU">(
    [](auto m) { return m[outer].low == 0 && m[outer].high == INFINITY; });

// relu(dense(x)) → dense(x), with its ReLU on
inline constexpr rule fuse_relu{"fuse-relu",
                                where(clamp[outer](only_use(dense(x, w, maybe(bias)))), is_relu),
                                [](auto m) { return m.make(dense_op{true}, x, w, bias); }};

struct only_dense : property<"only-dense"> {};

struct lower_to_dense : rewrite_pass<"lower-to-dense", lower_linear, fuse_relu> {
  using needs = list<functional>;
  using gives = list<only_dense>;

  static void postcondition(const tensor_graph& g) {
    require_legal(g, [&](const tensor_graph&, node_id n) {
      return (g.is<dense_op>(n) || g.is<reshape_op>(n) || g.is<constant_op>(n));
    });
  }
};

using default_pipeline = pipeline<shared_pipeline, lower_to_dense>;

struct c_backend {
  using domain = tensor::domain;
  using needs = list<only_dense>;

  void emit(const tensor_module& m, const byte_sink& out) const {
    const tensor_graph& g = m.function();
    std::string parameters;
    std::string body;
    for (const node_id n : g.schedule()) {
      if (g.is_input_or_output(n))
        parameters += message(parameters.empty() ? "" : ", ", g.is<output_op>(n) ? "" : "const ",
                              "float* ", name(n));
      if (!g.is<input_op<domain>>(n))
        body += "  " + statement(g, n) + "\n";
    }
    out(bytes_of(message(runtime, "void forward(", parameters, ") {\n", body, "}\n")));
  }

private:
  static std::string name(node_id n) { return n == no_node ? "0" : message("v", index_of(n)); }

  static std::int64_t count(const tensor_graph& g, value v) {
    if (g.type_of(v).element != dtype::float32 || !g.type_of(v).is_static())
      fail(g.where(v), " is ", g.type_of(v), ", but only float32 of a fixed size will do");
    return value_of(g.type_of(v).count(), {});
  }

  static std::string statement(const tensor_graph& g, node_id n) {
    if (const lazy_array* weights = constant_of(g, {n, 0})) {
      std::string numbers;
      for (const double number : weights->get().to_vector<double>())
        numbers += message(number, ",");
      return message("static const float ", name(n), "[", count(g, {n, 0}), "] = {", numbers, "};");
    }
    const value from = g.operand(n, 0);
    if (g.is<output_op>(n))
      return message("memcpy(", name(n), ", ", name(from), ", ", 4 * count(g, from), ");");
    if (g.is<reshape_op>(n))
      return message("const float* ", name(n), " = ", name(from), ";");
    const tensor_type& weights = g.type_of(g.operand(n, 1));
    return message("float ", name(n), "[", count(g, {n, 0}), "]; dense(", name(n), ", ", name(from),
                   ", ", name(g.operand(n, 1)), ", ", name(g.operand(n, 2)), ", ", count(g, {n, 0}),
                   ", ", weights.size(0), ", ", weights.size(1), ", ",
                   int{g.get_if<dense_op>(n)->relu}, ");");
  }

  static constexpr std::string_view runtime = R"(#include <string.h>
static void dense(float* y, const float* x, const float* w, const float* b, int n, int out, int in, int relu) {
  for (int i = 0; i < n; ++i) {
    y[i] = b ? b[i % out] : 0;
    for (int k = 0; k < in; ++k) y[i] += x[i / out * in + k] * w[i % out * in + k];
    if (relu && y[i] < 0) y[i] = 0;
  }
}
)";
};

} // namespace tiny
