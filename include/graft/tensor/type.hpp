// The type of a tensor, and how it and its sizes are written.
#pragma once
#include <graft/ir/attribute.hpp>
#include <graft/support/size_parse.hpp>
#include <graft/tensor/array.hpp>

namespace graft::inline v0 {

/// A size is written as a formula. The range of each symbol is a `let` above the graph.
template <> struct attribute_traits<size_expr> {
  static std::uint64_t hash(const size_expr& size) { return size.hash(); }
  static bool equal(const size_expr& a, const size_expr& b) { return a == b; }

  static void print(text_writer& out, const size_expr& size) {
    std::vector<const size_atom*> symbols;
    collect_symbols(size, symbols);
    for (const size_atom* symbol : symbols)
      out.define(symbol->name, to_string(symbol->range));
    out << size;
  }

  static size_expr parse(text_reader& in) {
    const std::string_view line = in.rest_of_line();
    std::size_t length = 0;
    for (int depth = 0; length < line.size(); ++length) {
      const char next = line[length];
      if (depth == 0 && (next == ',' || next == ']' || next == '}'))
        break;
      depth += (next == '(' || next == '[' ? 1 : 0) - (next == ')' || next == ']' ? 1 : 0);
    }
    try {
      size_expr size = parse_size(line.substr(0, length), [&](std::string_view name) {
        return size_expr::symbol(std::string(name), detail::parse_range(in.definition(name)));
      });
      in.advance(length);
      return size;
    } catch (const detail::syntax_error& cause) {
      in.fail_at(in.offset_of(cause.where), message("expected ", cause.wanted, " in this size"));
    }
  }
};

namespace tensor {

/// A dtype and a shape, whose sizes may be symbolic. Written as `float32[2,n]`. `size` fails for a
/// missing axis, and `parse` as `check_shape` does.
struct tensor_type {
  dtype element = dtype::float32;
  dimensions shape;

  std::int64_t rank() const { return std::ssize(shape); }
  const size_expr& size(std::int64_t axis) const { return shape[check_axis(axis, rank())]; }
  /// The number of elements.
  size_expr count() const { return product(shape); }
  bool is_static() const { return tensor::is_static(shape); }

  /// The same type with another dtype, or with another shape.
  tensor_type with(dtype other) const { return {other, shape}; }
  tensor_type with(dimensions other) const { return {element, std::move(other)}; }

  friend bool operator==(const tensor_type&, const tensor_type&) = default;

  std::uint64_t hash() const {
    return hash_combine(static_cast<std::uint64_t>(element),
                        attribute_traits<dimensions>::hash(shape));
  }

  void print(text_writer& out) const { attribute_traits<dimensions>::print(out << element, shape); }

  static tensor_type parse(text_reader& in) {
    tensor_type type{attribute_traits<dtype>::parse(in), attribute_traits<dimensions>::parse(in)};
    check_shape(type.shape);
    return type;
  }
};

/// Such as `float32[2,n]`.
inline std::string to_string(const tensor_type& type) { return attribute_text(type); }

/// The dtype and shape of an array, whose sizes are all static.
inline tensor_type type_of(const array& data) {
  return {data.element(), to_dimensions(data.shape())};
}

// Checks for type inference, which fail unless they hold. `what` names the operand in the error.

/// Each requires of `x` what its name says: a floating-point dtype, the given dtype, the given
/// rank, or at least that rank.
/// @{
inline void check_floating(const tensor_type& x, std::string_view what = "the input") {
  if (!is_floating(x.element))
    fail(what, " must be floating-point, but is ", x);
}

inline void check_element(const tensor_type& x, dtype wanted, std::string_view what) {
  if (x.element != wanted)
    fail(what, " must be ", wanted, ", but is ", x);
}

inline void check_rank(const tensor_type& x, std::int64_t rank, std::string_view what) {
  if (x.rank() != rank)
    fail(what, " must have rank ", rank, ", but is ", x);
}

inline void check_least_rank(const tensor_type& x, std::int64_t rank,
                             std::string_view what = "the input") {
  if (x.rank() < rank)
    fail(what, " must have a rank of at least ", rank, ", but is ", x);
}
/// @}

/// `x` must have the dtype of `wanted`, and a shape that `may_be_equal`. An absent operand passes.
inline void check_type(const tensor_type* x, const tensor_type& wanted, std::string_view what) {
  if (x != nullptr && (x->element != wanted.element || !may_be_equal(x->shape, wanted.shape)))
    fail(what, " must be ", wanted, ", but is ", *x);
}

} // namespace tensor

}
