// The elementwise functions on arrays.
#pragma once
#include <graft/tensor/array.hpp>
#include <graft/tensor/kernels/formulas.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline void check_operands(const scalar_function& function, dtype a, dtype b) {
  if (a != b)
    fail("the operands must have one dtype, but are ", a, " and ", b);
  const bool has_formula = is_floating(a) ? function.real != nullptr : function.integer != nullptr;
  if (!admits(function.kinds, a) || !has_formula)
    fail(function.name, " is not defined on ", a);
}

template <class Wide>
void combine_rows(Wide (*function)(Wide, Wide), row a, row b, std::int64_t length) {
  for (std::int64_t i = 0; i < length; ++i)
    a.set(i, function(a.get<Wide>(i), b.get<Wide>(i)));
}

/// Scaling and shifting weights is most of the arithmetic in a conversion.
inline void float_rows(bool multiplies, row a, row b, row out, std::int64_t length) {
  if (multiplies)
    for (std::int64_t i = 0; i < length; ++i)
      out.set(i, a.get<float>(i) * b.get<float>(i));
  else
    for (std::int64_t i = 0; i < length; ++i)
      out.set(i, a.get<float>(i) + b.get<float>(i));
}

/// A vector laid along one axis of `x`, in its dtype.
inline array along(const array& vector, const array& x, std::int64_t axis) {
  return vector.to(x.element()).reshaped(replaced(int_list(x.rank(), 1), axis, x.size(axis)));
}

/// Computes in the wide type and rounds once, which gives IEEE's result for + - * / and sqrt.
inline array map_elements(const scalar_function& function, const array& a, const array& b,
                          dtype result) {
  check_operands(function, a.element(), b.element());
  array out(result,
            fixed_shape(broadcast_shapes(to_dimensions(a.shape()), to_dimensions(b.shape()))));
  const array left = a.expanded(out.shape());
  const array right = b.expanded(out.shape());
  const bool multiplies = function.name == "mul";
  const bool direct = result == dtype::float32 && (multiplies || function.name == "add");
  wide_row x;
  wide_row y;
  for (row_walk rows(out.shape(), {left.walked(), right.walked(), out.walked()}); !rows.done();
       rows.advance()) {
    const std::int64_t length = rows.length();
    if (direct) {
      float_rows(multiplies, rows[0], rows[1], rows[2], length);
      continue;
    }
    codec_of(a.element()).widen(rows[0], x.get(), length);
    codec_of(a.element()).widen(rows[1], y.get(), length);
    if (is_floating(a.element())) {
      combine_rows(function.real, x.get(), y.get(), length);
      codec_of(result).from_float(x.get(), rows[2], length);
    } else {
      combine_rows(function.integer, x.get(), y.get(), length);
      codec_of(result).from_integer(x.get(), rows[2], length);
    }
  }
  return out;
}

} // namespace detail

/// Applies an elementwise function to arrays. These fail unless the operands broadcast, and have
/// one dtype on which the function is defined.
inline array compute(unary function, const array& x) {
  return detail::map_elements(detail::function_of(function), x, x, x.element());
}
inline array compute(binary function, const array& a, const array& b) {
  return detail::map_elements(detail::function_of(function), a, b, a.element());
}
inline array compute(comparison function, const array& a, const array& b) {
  return detail::map_elements(detail::function_of(function), a, b, dtype::boolean);
}

/// Shorthand for `compute`. A number takes the array's dtype.
/// @{
inline array operator+(const array& a, const array& b) { return compute(binary::add, a, b); }
inline array operator-(const array& a, const array& b) { return compute(binary::sub, a, b); }
inline array operator*(const array& a, const array& b) { return compute(binary::mul, a, b); }
inline array operator/(const array& a, const array& b) { return compute(binary::div, a, b); }
inline array operator+(const array& a, double b) { return a + array::scalar(a.element(), b); }
inline array operator*(const array& a, double b) { return a * array::scalar(a.element(), b); }
inline array operator/(const array& a, double b) { return a / array::scalar(a.element(), b); }
/// @}

/// `yes` where the boolean `test` holds, else `no`. Fails unless both broadcast to `no`.
inline array chosen(const array& test, const array& yes, const array& no) {
  array out = no.copy();
  const array tests = test.to(dtype::boolean).expanded(out.shape());
  const array source = yes.to(no.element()).expanded(out.shape());
  const std::size_t width = size_of(out.element());
  for (detail::row_walk rows(out.shape(), {tests.walked(), source.walked(), out.walked()});
       !rows.done(); rows.advance())
    for (std::int64_t i = 0; i < rows.length(); ++i)
      if (rows[0].get<std::uint8_t>(i) != 0)
        std::memcpy(rows[2].start + i * rows[2].step, rows[1].start + i * rows[1].step, width);
  return out;
}

/// min(max(x, low), high). A bound beyond an integer type's range does nothing.
inline array clamped(array x, double low, double high) {
  const dtype element = x.element();
  if (is_floating(element) || low > static_cast<double>(lowest_integer(element)))
    x = compute(binary::maximum, x, array::scalar(element, low));
  if (is_floating(element) || high < static_cast<double>(highest_integer(element)))
    x = compute(binary::minimum, x, array::scalar(element, high));
  return x;
}

/// The type in which sums and products of many `element`s are formed.
constexpr dtype accumulator_of(dtype element) {
  return is_floating(element) ? promote(element, dtype::float32) : dtype::int64;
}

}
