// Elementwise operators on several operands, each of which may be a tensor or a number.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

#include <numbers>

namespace graft::inline v0::pt2::detail::aten {

/// On booleans, a sum is an `or` and a product an `and`.
inline binary on_booleans(binary function) {
  if (function == binary::add || function == binary::maximum)
    return binary::bit_or;
  return function == binary::mul || function == binary::minimum ? binary::bit_and : function;
}

/// A number keeps its precision beside half floats.
inline expr combine(binary function, const operand& a, const operand& b, dtype element) {
  const auto loses = [&](const operand& x) {
    return x.is_number && (!x.literal() || x.literal() != operand{x.as(element), true}.literal());
  };
  const dtype exact =
      widened(element) != element && (loses(a) || loses(b)) ? widened(element) : element;
  function = element == dtype::boolean ? on_booleans(function) : function;
  return a.as(exact).apply(function, b.as(exact)).cast(element);
}

inline expr combine(call& c, binary function) {
  const operand a = c.any(0);
  const operand b = c.any(1);
  return combine(function, a, b, promoted(c, {a, b}));
}

inline spelling arithmetic(binary function) {
  return {[function](call& c) { return exprs{combine(c, function)}; }};
}

/// `x`, times the number in the argument `k` if there is one.
inline operand scaled(call& c, const operand& x, call::key k, dtype element) {
  if (!c.has(k) || c.any(k).literal() == 1)
    return x;
  return {combine(binary::mul, x, c.any(k), widened(element))};
}

/// a ± alpha * b
inline expr sum(call& c, binary function, const operand& a, const operand& b) {
  const dtype element = promoted(c, {a, b});
  return combine(function, a, scaled(c, b, "alpha", element), element);
}

inline expr divide(call& c) {
  const std::string_view rounding = c.mode("rounding_mode", {"", "floor", "trunc"});
  if (rounding != "trunc")
    return combine(c, rounding == "floor" ? binary::floor_divide : binary::div);
  if (is_floating(c.result().element))
    return combine(c, binary::div).apply(unary::trunc);
  const expr rest = combine(c, binary::fmod);
  return (c.any(0).as(rest.element()) - rest)
      .apply(binary::floor_divide, c.any(1).as(rest.element()));
}

inline spelling shift(binary function) {
  return {[function](call& c) {
    const expr x = c.any(0).as(c.result().element);
    return exprs{x.apply(function, x.scalar(2).apply(binary::pow, c.any(1).as(x.element())))};
  }};
}

/// Compares the argument at `left`, 0 or 1, with the other.
inline spelling comparing(comparison relation, int left = 0) {
  return {[=](call& c) {
    const operand a = c.any(left);
    const operand b = c.any(1 - left);
    const dtype element = result_type({a, b});
    return exprs{a.as(element).apply(relation, b.as(element))};
  }};
}

inline spelling logical(binary function) {
  return {
      [function](call& c) { return exprs{combine(function, c.any(0), c.any(1), dtype::boolean)}; }};
}

inline expr invert(call& c) {
  const expr x = c.self();
  return x.element() == dtype::boolean ? !x : x ^ x.scalar(-1);
}

/// Bounds that a double holds exactly go into one `clamp`.
inline expr clamp(call& c) {
  constexpr double exact_below = 0x1p53;
  expr x = c.any(0).as(c.result().element);
  const auto bound = [&](call::key k, double open) -> std::optional<double> {
    const std::optional<double> given = c.has(k) ? c.any(k).literal() : open;
    const bool exact = given && !std::isnan(*given) &&
                       (is_floating(x.element()) || !c.has(k) || std::abs(*given) < exact_below);
    return exact && x.element() != dtype::boolean ? given : std::nullopt;
  };
  if (const auto low = bound("min", -infinity), high = bound("max", infinity); low && high)
    return x.clamp(*low, *high);
  for (const auto& [k, function] : {std::pair{"min", binary::maximum}, {"max", binary::minimum}})
    if (c.has(k))
      x = combine(function, {x}, c.any(k), x.element());
  return x;
}

/// Takes the other operand where one is NaN.
inline spelling ignoring_nan(binary function) {
  return {[function](call& c) {
    const expr both = combine(c, function);
    const expr a = c.any(0).as(both.element());
    const expr b = c.any(1).as(both.element());
    return exprs{is_nan(a).choose(b, is_nan(b).choose(a, both))};
  }};
}

/// x * y, but 0 where x is 0 and y is not NaN.
inline expr product_from_zero(expr x, expr y, expr argument) {
  return (equals(x, 0) & !is_nan(argument)).choose(0, x * y);
}

/// Scaled by the longer side, so that no square overflows.
inline expr hypotenuse(expr a, expr b) {
  const expr longer = magnitude(a).apply(binary::maximum, magnitude(b));
  const expr shorter = magnitude(a).apply(binary::minimum, magnitude(b));
  const expr ratio = equals(shorter, longer).choose(1, shorter / longer);
  const expr endless = equals(magnitude(a), infinity) | equals(magnitude(b), infinity);
  return endless.choose(infinity, longer * (1 + ratio * ratio).apply(unary::sqrt));
}

/// log(exp(a) + exp(b)) to the base whose natural logarithm is `rate`.
inline expr log_add_exp(expr a, expr b, double rate = 1) {
  const expr gap = equals(a, b).choose(0, magnitude(a - b)); // Also of equal infinities.
  return a.apply(binary::maximum, b) +
         times((gap * -rate).apply(unary::exp).apply(unary::log1p), 1 / rate);
}

inline expr is_negative(expr x) { return is_floating(x.element()) ? (x < 0) | (1 / x < 0) : x < 0; }

inline expr is_close(call& c) {
  const dtype element = promote(c.self().element(), dtype::float32);
  const expr a = c.any(0).as(element);
  const expr b = c.any(1).as(element);
  const expr error = magnitude(a - b);
  const expr allowed = c.real("atol", 1e-8) + c.real("rtol", 1e-5) * magnitude(b);
  const expr close = equals(a, b) | ((error <= allowed) & (error < infinity));
  return c.flag("equal_nan") ? close | (is_nan(a) & is_nan(b)) : close;
}

inline void add_arithmetic(spelling_table& t) {
  t.add("add python::add", [](call& c) { return sum(c, binary::add, c.any(0), c.any(1)); });
  t.add("sub subtract python::sub",
        [](call& c) { return sum(c, binary::sub, c.any(0), c.any(1)); });
  t.add("rsub", [](call& c) { return sum(c, binary::sub, c.any(1), c.any(0)); });
  t.add("mul multiply python::mul", arithmetic(binary::mul));
  t.add("div divide true_divide python::truediv", divide);
  t.add("floor_divide python::floordiv", arithmetic(binary::floor_divide));
  t.add("remainder python::mod", arithmetic(binary::remainder));
  t.add("fmod", arithmetic(binary::fmod));
  t.add("pow python::pow", arithmetic(binary::pow));
  t.add("float_power", composed([](call& c, expr x) { return x.apply(binary::pow, wide(c, 1)); }));
  t.add("maximum max.other python::sym_max", arithmetic(binary::maximum));
  t.add("minimum min.other python::sym_min", arithmetic(binary::minimum));
  t.add("fmax", ignoring_nan(binary::maximum));
  t.add("fmin", ignoring_nan(binary::minimum));
  t.add("atan2 arctan2", arithmetic(binary::atan2));
  t.add("clamp clip clamp_min clamp_max", clamp);

  t.add("addcmul", composed([](call& c, expr x) {
          return x + scaled(c, {wide(c, 1) * wide(c, 2)}, "value", x.element()).value;
        }));
  t.add("addcdiv", composed([](call& c, expr x) {
          return x + scaled(c, {wide(c, 1) / wide(c, 2)}, "value", x.element()).value;
        }));
  t.add("lerp", composed([](call& c, expr x) { return x + wide(c, 2) * (wide(c, 1) - x); }));
  t.add("hypot", composed([](call& c, expr x) { return hypotenuse(x, wide(c, 1)); }));
  t.add("ldexp",
        composed([](call& c, expr x) { return x * x.scalar(2).apply(binary::pow, wide(c, 1)); }));
  t.add("logaddexp", composed([](call& c, expr x) { return log_add_exp(x, wide(c, 1)); }));
  t.add("logaddexp2",
        composed([](call& c, expr x) { return log_add_exp(x, wide(c, 1), std::numbers::ln2); }));
  t.add("xlogy special_xlogy", composed([](call& c, expr x) {
          return product_from_zero(x, wide(c, 1).apply(unary::log), wide(c, 1));
        }));
  t.add("special_xlog1py", composed([](call& c, expr x) {
          return product_from_zero(x, wide(c, 1).apply(unary::log1p), wide(c, 1));
        }));
  t.add("copysign", composed([](call& c, expr x) {
          return is_negative(wide(c, 1)).choose(-magnitude(x), magnitude(x));
        }));
  t.add("heaviside", composed([](call& c, expr x) {
          return equals(x, 0).choose(wide(c, 1), (x > 0).cast(x.element()));
        }));
}

inline void add_logic(spelling_table& t) {
  t.add("eq python::eq", comparing(comparison::equal));
  t.add("ne not_equal python::ne", comparing(comparison::not_equal));
  t.add("lt less python::lt", comparing(comparison::less));
  t.add("le less_equal python::le", comparing(comparison::less_equal));
  t.add("gt greater python::gt", comparing(comparison::less, 1));
  t.add("ge greater_equal python::ge", comparing(comparison::less_equal, 1));
  t.add("isclose", is_close);
  t.add("signbit", [](call& c) { return is_negative(c.self()); });

  t.add("bitwise_and __and__ python::and_", arithmetic(binary::bit_and));
  t.add("bitwise_or __or__ python::or_", arithmetic(binary::bit_or));
  t.add("bitwise_xor __xor__ python::xor", arithmetic(binary::bit_xor));
  t.add("bitwise_not", invert);
  t.add("bitwise_left_shift __lshift__ python::lshift", shift(binary::mul));
  t.add("bitwise_right_shift __rshift__ python::rshift", shift(binary::floor_divide));
  t.add("logical_and", logical(binary::bit_and));
  t.add("logical_or", logical(binary::bit_or));
  t.add("logical_xor", logical(binary::bit_xor));
  t.add("logical_not python::not_ python::sym_not",
        [](call& c) { return !c.any(0).as(dtype::boolean); });

  t.add("where python::sym_ite", [](call& c) {
    const dtype element = c.result().element;
    return c.any(0).as(dtype::boolean).choose(c.any(1).as(element), c.any(2).as(element));
  });
  t.add("masked_fill", [](call& c) {
    return c.any(1).as(dtype::boolean).choose(c.any(2).as(c.self().element()), c.self());
  });
}

}
