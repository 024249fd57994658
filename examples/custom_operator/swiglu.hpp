// An operator of our own, for a runtime that has been given a kernel for it.
#pragma once
#include <graft/circle.hpp>

namespace acme {
using namespace graft;
using namespace graft::captures;
using namespace graft::tensor::words;
using tensor::array, tensor::functional, tensor::tensor_type;

/// silu(gate) * up, the gate of a transformer's feed-forward layer.
struct swiglu_op {
  static constexpr op_signature signature{.name = "acme.swiglu", .operands = 2, .pure = true};

  tensor_type infer(const tensor_type& gate, const tensor_type& up) const {
    if (gate != up || gate.element != dtype::float32)
      fail("it takes two float32 tensors of one shape, not ", gate, " and ", up);
    return gate;
  }

  array evaluate(const array& gate, const array& up) const {
    std::vector<float> result = up.to_vector<float>();
    const std::vector<float> gates = gate.to_vector<float>();
    for (std::size_t i = 0; i < result.size(); ++i)
      result[i] *= gates[i] / (1 + std::exp(-gates[i]));
    return array::of(up.shape(), std::move(result));
  }

  circle::operator_entry encode() const { return {.custom_code = "AcmeSwiGLU"}; }
};

inline constexpr op<swiglu_op> swiglu;

inline constexpr auto kernel_takes_them = guard<"both are float32, and nothing is broadcast">(
    [](auto m) { return m.type(x) == m.type(y) && m.type(x).element == dtype::float32; });

// silu(x) * y → swiglu(x, y)
inline constexpr rule fuse_gate{"fuse-gate", where(mul(only_use(silu(x)), y), kernel_takes_them),
                                swiglu(x, y)};

struct fuse_swiglu : rewrite_pass<"fuse-swiglu", fuse_gate> {
  using needs = list<functional>;
};

/// The fusion must come before silu is lowered to what Circle has.
using passes = circle::default_pipeline::before<circle::lowering, fuse_swiglu>;
using acme_compiler = compiler<passes, circle::backend<circle::onert, swiglu_op>>;

} // namespace acme
