// Matrix products and attention.
#pragma once
#include <graft/pt2/aten/arithmetic.hpp>
#include <graft/pt2/aten/einsum.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// A vector counts as a row on the left and as a column on the right, and then loses that axis.
inline expr matrix_product(expr a, expr b) {
  expr both = with_rank(a, 2).matmul(b.rank() == 1 ? b.unsqueeze(1) : b);
  both = a.rank() == 1 ? both.squeeze(both.rank() - 2) : both;
  return b.rank() == 1 ? both.squeeze(both.rank() - 1) : both;
}

inline expr outer_product(expr a, expr b) { return a.unsqueeze(1) * b; }

/// An argument in the result's dtype.
inline expr factor(call& c, int position) { return c.any(position).as(c.result().element); }

/// A factor of a product that `alpha` scales. A half product may overflow before it is scaled down.
inline expr scaled_factor(call& c, int position) {
  return has_factor(c, "alpha") ? wide(c, position) : factor(c, position);
}

/// beta * self + alpha * `term`. With a beta of 0, even NaN in self is left out.
inline expr added_to_self(call& c, expr term) {
  const dtype element = term.element();
  term = apply_factor(c, {term}, "alpha", element).as(element);
  const expr rest = apply_factor(c, c.any(0), "beta", element).as(element);
  return (c.any("beta", 1).literal() == 0 ? term : term + rest).cast(c.result().element);
}

inline expr linear(call& c) {
  const expr x = c.self();
  const expr weight = c.tensor("weight");
  const expr bias = c.maybe("bias");
  if (weight.rank() == 2 && (!bias.is_present() || bias.shape() == dimensions{weight.size(0)}))
    return x.apply(linear_op{}, weight, bias);
  const expr plain = weight.rank() == 2 ? x.apply(linear_op{}, weight) : matrix_product(x, weight);
  return bias.is_present() ? plain + bias : plain;
}

inline expr bilinear(call& c) {
  const std::string batch = unnamed_labels(c.self().rank() - 1);
  const expr plain =
      contract({{c.self(), batch + 'i'}, {c.tensor("weight"), "oij"}, {c.tensor(1), batch + 'j'}},
               batch + 'o');
  return c.has("bias") ? plain + c.tensor("bias") : plain;
}

inline expr chained_product(call& c) {
  expr total;
  for (const expr next : c.tensors(0))
    total = total.is_present() ? matrix_product(total, next) : next;
  return total;
}

inline expr cross_product(call& c) {
  const dimensions shape = c.result().shape;
  const dimensions own = c.self().shape();
  const std::int64_t first_of_three = std::find(own.begin(), own.end(), 3) - own.begin();
  const expr a = c.self().expand(shape);
  const expr b = c.tensor(1).expand(shape);
  const std::int64_t axis = axis_of(c, a, c.name() == "cross" ? first_of_three : -1);
  const auto turn = [axis](expr x) {
    return make_concat({x.slice(axis, 1, 2), x.slice(axis, 0, 1)}, axis);
  };
  return turn(a * turn(b) - turn(a) * b);
}

inline expr kronecker_product(call& c) {
  const std::int64_t rank = c.result().rank();
  expr a = with_rank(factor(c, 0), rank);
  expr b = with_rank(factor(c, 1), rank);
  for (std::int64_t axis = rank; axis-- > 0;) {
    a = a.unsqueeze(axis + 1);
    b = b.unsqueeze(axis);
  }
  return (a * b).reshape(c.result().shape);
}

/// Leading axes broadcast. Keys and values keep their own number of heads, which may be fewer.
inline expr attention(call& c) {
  c.ignore({"enable_gqa", "compute_log_sumexp", "return_debug_mask"});
  if (c.real("dropout_p", 0) > 0)
    refuse_training();

  const auto add_batch = [&](expr x, std::int64_t own_axes) {
    x = with_rank(x, c.result().rank());
    dimensions shape = x.shape();
    for (std::int64_t axis = 0; axis < x.rank() - own_axes; ++axis)
      shape[axis] = shape[axis] == 1 ? c.result().size(axis) : shape[axis];
    return x.expand(shape);
  };
  expr query = add_batch(c.self(), 2);
  const std::int64_t own_axes = c.tensor("key").rank() > 2 && c.tensor("value").rank() > 2 &&
                                        size(c.tensor("key"), -3) == size(c.tensor("value"), -3)
                                    ? 3
                                    : 2;
  expr mask = c.maybe(c.has("attn_bias") ? "attn_bias" : "attn_mask");
  if (mask.is_present() && mask.element() != dtype::boolean && mask.element() != query.element())
    mask = mask.cast(opmath_type(query.element()));

  double scale = 1;
  if (c.holds<operand>("scale"))
    query = query * c.any("scale").as(query.element());
  else if (c.has("scale") || size(query, -1).is_static())
    scale = c.has("scale") ? c.real("scale") : 1 / std::sqrt(size(query, -1).fixed());
  else
    query = query * number(c.graph(), size(query, -1), query.element()).apply(unary::rsqrt);
  return query.apply(attention_op{scale, c.flag("is_causal")}, add_batch(c.tensor("key"), own_axes),
                     add_batch(c.tensor("value"), own_axes), mask);
}

inline void add_products(spelling_table& t) {
  t.add("matmul linalg_matmul mm bmm mv dot vdot _int_mm",
        [](call& c) { return matrix_product(factor(c, 0), factor(c, 1)); });
  t.add("addmm addmv baddbmm", [](call& c) {
    const expr a = scaled_factor(c, 1);
    return added_to_self(c, matrix_product(a, scaled_factor(c, 2)));
  });
  t.add("addbmm", [](call& c) {
    const expr a = scaled_factor(c, 1);
    return added_to_self(c, tensor_dot(a, scaled_factor(c, 2), {0, 2}, {0, 1}));
  });
  t.add("outer ger", [](call& c) { return outer_product(factor(c, 0), factor(c, 1)); });
  t.add("addr", [](call& c) {
    const expr a = scaled_factor(c, 1);
    return added_to_self(c, outer_product(a, scaled_factor(c, 2)));
  });
  t.add("linalg_multi_dot chain_matmul", chained_product);
  t.add("linear", linear);
  t.add("bilinear", bilinear);
  t.add("einsum", einsum, sharing::if_rearranged);
  t.add("tensordot",
        [](call& c) { return tensor_dot(c.self(), c.tensor(1), c.integers(2), c.integers(3)); });
  t.add("inner", [](call& c) {
    const expr a = factor(c, 0);
    const expr b = factor(c, 1);
    return a.rank() == 0 || b.rank() == 0 ? a * b : tensor_dot(a, b, {-1}, {-1});
  });
  t.add("linalg_vecdot", [](call& c) {
    const expr both = factor(c, 0) * factor(c, 1);
    return both.reduce(reduction::sum, {axis_of(c, both, -1)});
  });
  t.add("cross linalg_cross", cross_product);
  t.add("kron", kronecker_product);
  t.add("scaled_dot_product_attention _scaled_dot_product_flash_attention_for_cpu "
        "_scaled_dot_product_flash_attention _scaled_dot_product_efficient_attention "
        "_scaled_dot_product_cudnn_attention",
        attention);
}

}
