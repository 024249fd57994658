// Elementwise operators on several operands, each of which may be a tensor or a number.
#pragma once
#include <graft/pt2/aten/special_functions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// On booleans, a sum is an `or` and a product an `and`.
inline binary on_booleans(binary function) {
  if (function == binary::add || function == binary::maximum)
    return binary::bit_or;
  return function == binary::mul || function == binary::minimum ? binary::bit_and : function;
}

/// Beside half floats, PyTorch keeps the precision of a single factor or divisor on the right.
inline bool keeps_precision(binary function, const operand& right, dtype element) {
  const bool scales =
      function == binary::mul || function == binary::div || function == binary::floor_divide;
  if (!scales || opmath_type(element) == element || right.value.element() == element ||
      right.value.type().count() != 1)
    return false;
  return !right.literal() || right.literal() != operand{right.as(element), true}.literal();
}

/// An operand as `element` holds it, in the precision in which that is computed.
inline expr round_through(const operand& x, dtype element) {
  return operand{x.as(element), x.is_number}.as(opmath_type(element));
}

inline expr combine(binary function, const operand& a, const operand& b, dtype element) {
  if (keeps_precision(function, b, element))
    return round_through(a, element).apply(function, b.as(opmath_type(element))).cast(element);
  function = element == dtype::boolean ? on_booleans(function) : function;
  const expr left = a.as(element);
  return left.apply(function, b.as(element));
}

inline expr combine(call& c, binary function) {
  const operand a = c.any(0);
  const operand b = c.any(1);
  return combine(function, a, b, promoted_type(c, {a, b}));
}

inline converter arithmetic(binary function) {
  return {[function](call& c) { return exprs{combine(c, function)}; }};
}

/// Whether the argument `k` is a factor that changes anything.
inline bool has_factor(call& c, call::key k) { return c.has(k) && c.any(k).literal() != 1; }

/// `x`, times the number in the argument `k` if there is one.
inline operand apply_factor(call& c, const operand& x, call::key k, dtype element) {
  return has_factor(c, k) ? operand{combine(binary::mul, x, c.any(k), opmath_type(element))} : x;
}

/// a ± alpha * b, rounded once.
inline expr sum(call& c, binary function, const operand& a, const operand& b) {
  const dtype element = promoted_type(c, {a, b});
  if (!has_factor(c, "alpha"))
    return combine(function, a, b, element);
  const operand term = apply_factor(c, {round_through(b, element)}, "alpha", element);
  return combine(function, {round_through(a, element)}, term, opmath_type(element)).cast(element);
}

inline expr truncated_quotient(call& c) {
  const operand a = c.any(0);
  const operand b = c.any(1);
  const dtype element = promoted_type(c, {a, b});
  if (!is_floating(element)) {
    const expr rest = combine(binary::fmod, a, b, element);
    return (a.as(element) - rest).apply(binary::floor_divide, b.as(element));
  }
  if (b.value.type().count() != 1)
    return combine(binary::div, a, b, element).apply(unary::trunc);
  const expr dividend = round_through(a, element);
  return (dividend / b.as(opmath_type(element))).apply(unary::trunc).cast(element);
}

inline expr divide(call& c) {
  const std::string_view rounding = c.mode("rounding_mode", {"", "floor", "trunc"});
  if (rounding == "trunc")
    return truncated_quotient(c);
  return combine(c, rounding == "floor" ? binary::floor_divide : binary::div);
}

/// A power of two that is negative or too large is 0, as the shift then is.
inline expr shift_left(call& c) {
  const expr x = c.any(0).as(promoted_type(c, {c.any(0), c.any(1)}));
  return x * x.scalar(2).apply(binary::pow, c.any(1).as(x.element()));
}

/// A count that is negative, or reaches the sign bit, leaves only the sign.
inline expr shift_right(call& c) {
  const expr x = c.any(0).as(promoted_type(c, {c.any(0), c.any(1)}));
  const expr count = c.any(1).as(x.element());
  const std::size_t digits = 8 * size_of(x.element()) - (is_signed(x.element()) ? 1 : 0);
  const expr bounded = count.clamp(0, static_cast<double>(digits - 1));
  const expr shifted = x.apply(binary::floor_divide, x.scalar(2).apply(binary::pow, bounded));
  return equals(count, bounded).choose(shifted, (x < 0).choose(x.scalar(-1), 0));
}

/// Compares the argument at `left`, 0 or 1, with the other.
inline converter comparing(comparison relation, int left = 0) {
  return {[=](call& c) {
    const operand a = c.any(left);
    const operand b = c.any(1 - left);
    const dtype element = result_type({a, b});
    return exprs{a.as(element).apply(relation, b.as(element))};
  }};
}

inline converter logical(binary function) {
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
    const std::optional<double> limit = c.has(k) ? c.any(k).literal() : open;
    const bool exact = limit && !std::isnan(*limit) &&
                       (is_floating(x.element()) || !c.has(k) || std::abs(*limit) < exact_below);
    return exact && x.element() != dtype::boolean ? limit : std::nullopt;
  };
  if (const auto low = bound("min", -infinity), high = bound("max", infinity); low && high)
    return x.clamp(*low, *high);
  for (const auto& [k, function] : {std::pair{"min", binary::maximum}, {"max", binary::minimum}})
    if (c.has(k))
      x = combine(function, {x}, c.any(k), x.element());
  return x;
}

/// Takes the other operand where one is NaN.
inline converter ignoring_nan(binary function) {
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

/// PyTorch forms the power of two first, unless it scales floats by integers.
inline expr scale_by_exponent(call& c, expr x) {
  if (is_floating(c.self().element()) && !is_floating(c.tensor(1).element()))
    return times_power_of_two(x, c.tensor(1));
  return x * x.scalar(2).apply(binary::pow, wide(c, 1));
}

/// self + value * a * b, or / b, from left to right.
inline converter adding(binary function) {
  return {[function](call& c) {
    const expr x = wide(c, 0);
    const expr a = apply_factor(c, {wide(c, 1)}, "value", x.element()).value;
    return exprs{(x + a.apply(function, wide(c, 2))).cast(c.result().element)};
  }};
}

inline expr is_negative(expr x) { return is_floating(x.element()) ? (x < 0) | (1 / x < 0) : x < 0; }

inline expr is_close(call& c) {
  const bool is_exact = c.real("atol", 1e-8) == 0 && c.real("rtol", 1e-5) == 0;
  if (is_exact && !c.flag("equal_nan"))
    return equals(c.self(), c.any(1).as(c.self().element()));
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
  t.add("float_power", composite([](call& c, expr x) { return x.apply(binary::pow, wide(c, 1)); }));
  t.add("maximum max.other python::sym_max", arithmetic(binary::maximum));
  t.add("minimum min.other python::sym_min", arithmetic(binary::minimum));
  t.add("fmax", ignoring_nan(binary::maximum));
  t.add("fmin", ignoring_nan(binary::minimum));
  t.add("atan2 arctan2", arithmetic(binary::atan2));
  t.add("clamp clip clamp_min clamp_max", clamp);

  t.add("addcmul", adding(binary::mul));
  t.add("addcdiv", adding(binary::div));
  t.add("lerp", composite([](call& c, expr x) {
          const expr end = wide(c, 1);
          return interpolate(x, end, wide(c, 2));
        }));
  t.add("hypot", composite([](call& c, expr x) { return hypotenuse(x, wide(c, 1)); }));
  t.add("ldexp", composite(scale_by_exponent));
  t.add("logaddexp", composite([](call& c, expr x) { return log_add_exp(x, wide(c, 1)); }));
  t.add("logaddexp2",
        composite([](call& c, expr x) { return log_add_exp(x, wide(c, 1), std::numbers::ln2); }));
  t.add("xlogy special_xlogy", composite([](call& c, expr x) {
          return product_from_zero(x, wide(c, 1).apply(unary::log), wide(c, 1));
        }));
  t.add("special_xlog1py", composite([](call& c, expr x) {
          return product_from_zero(x, wide(c, 1).apply(unary::log1p), wide(c, 1));
        }));
  t.add("copysign", composite([](call& c, expr x) {
          return is_negative(wide(c, 1)).choose(-magnitude(x), magnitude(x));
        }));
  t.add("heaviside", composite([](call& c, expr x) {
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
  t.add("bitwise_left_shift __lshift__ python::lshift", shift_left);
  t.add("bitwise_right_shift __rshift__ python::rshift", shift_right);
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
