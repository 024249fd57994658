// All that graft knows of one of Circle's built-in operators.
#pragma once
#include <graft/circle/dtype_set.hpp>
#include <graft/circle/format/grid.hpp>
#include <graft/circle/option_list.hpp>
#include <graft/passes/decompose/formula.hpp>

#include <variant>

namespace graft::inline v0::circle {

struct builtin_op;

namespace detail {

using namespace tensor;
using namespace tensor::decompose;

/// An operator as the evaluator meets it: its operands are all constants.
struct invocation {
  const option_list& options;
  dtype result;
  std::vector<expr> operands;

  const expr& operator[](std::size_t i) const { return operands.at(i); }
  expr maybe(std::size_t i) const { return i < operands.size() ? operands[i] : expr(); }
  std::int64_t last_axis() const { return operands.at(0).rank() - 1; }

  array data(std::size_t i) const { return folded((*this)[i].graph(), (*this)[i]).value().get(); }
  int_list numbers(std::size_t i) const { return data(i).to_vector<std::int64_t>(); }
  std::int64_t number(std::size_t i) const { return data(i).item<std::int64_t>(); }
  dimensions sizes(std::size_t i) const { return to_dimensions(numbers(i)); }
  /// A column of an operand with one row for each axis.
  dimensions column(std::size_t i, int which) const {
    return to_dimensions(data(i).at(1, which).to_vector<std::int64_t>());
  }
};

/// What an operator computes, in tensor operators, so that the evaluator can check a lowering
/// without the runtime. A function gives the first result, and any other is of the same node.
using semantics =
    std::variant<expr (*)(const invocation&), unary, binary, comparison, reduction, activation>;

/// A member of the schema's `BuiltinOptions` union, with its fields in order. Tag 0 is none.
class options_table {
public:
  std::uint8_t tag = 0;

  constexpr options_table() = default;
  template <class... T>
  constexpr options_table(std::uint8_t union_tag, option_field<T>... fields) : tag(union_tag) {
    ((slots_[count_] = fields.in_slot(count_), ++count_), ...);
  }
  constexpr std::span<const option_slot> slots() const { return {slots_.data(), count_}; }

private:
  std::array<option_slot, 7> slots_{};
  std::uint8_t count_ = 0;
};

/// TFLite wants each operator to name the version that it needs. A lower one lets an older runtime
/// misread the file, and a higher one makes it refuse what it could run.
struct type_version {
  std::int32_t version = 1;
  dtype_set types = {};
};
using version_rule = std::int32_t (*)(const builtin_op&, std::span<const tensor_type> operands);

struct builtin_record {
  builtin code;
  std::string_view name;
  std::size_t least_operands;
  options_table options;
  semantics meaning;
  /// They cover the types that LiteRT's profile has.
  std::array<type_version, 3> type_versions{};
  /// The version that its options, operands and rank call for.
  version_rule form_version = nullptr;
  /// The operand whose type chooses the kernel.
  std::size_t data_operand = 0;
  /// Whether every element of the result is one of the first operand, or zero.
  bool copies = false;
  /// Whether `meaning` is that function only on booleans.
  bool is_logical = false;
};

/// Defined in circle/operators.hpp, after the records. It is a template so that it may be used
/// before that.
template <class = void> std::span<const builtin_record* const> all_records();

/// Null for a code that graft does not write.
inline const builtin_record* record_of(builtin code) {
  for (const builtin_record* record : all_records())
    if (record->code == code)
      return record;
  return nullptr;
}

constexpr clamp_op clamp_of(activation function) {
  constexpr std::array<clamp_op, 4> all{{{-infinity, infinity}, {0, infinity}, {-1, 1}, {0, 6}}};
  return all.at(static_cast<std::size_t>(function));
}

inline expr compute(const semantics& meaning, const invocation& call) {
  return std::visit(
      [&]<class Kind>(Kind function) {
        if constexpr (std::is_same_v<Kind, unary>)
          return call[0].apply(function);
        else if constexpr (std::is_same_v<Kind, reduction>)
          return call[0].reduce(function, call.numbers(1), call.options[option::keep_dims]);
        else if constexpr (std::is_same_v<Kind, activation>)
          return call[0].apply(clamp_of(function));
        else if constexpr (std::is_enum_v<Kind>)
          return call[0].apply(function, call[1]);
        else
          return function(call);
      },
      meaning);
}

/// Quantises `x` or dequantises it, whichever gives the dtype `to`.
inline expr convert_by(const grid& quantization, const expr& x, dtype to) {
  const bool per_channel = quantization.per_channel();
  const int_list shape = per_channel ? int_list{std::ssize(quantization.scales)} : int_list{};
  const auto axis = per_channel ? std::optional<std::int64_t>(quantization.axis) : std::nullopt;
  const expr scale = make_constant(x.graph(), array::of(shape, quantization.scales));
  const expr zero_point =
      make_constant(x.graph(), array::of(shape, quantization.zero_points).to(dtype::int32));
  if (is_floating(to))
    return x.apply(dequantize_op{to, axis}, scale, zero_point);
  return x.apply(quantize_op{to, lowest_integer(to), highest_integer(to), axis}, scale, zero_point);
}

} // namespace detail
}
