// The settings of a Circle operator, under the names that the schema gives them.
#pragma once
#include <graft/circle/format/codes.hpp>
#include <graft/ir/attribute.hpp>

namespace graft::inline v0::circle {

template <class T> struct option_field;

/// Written as `{stride_h=2, stride_w=2}`. A setting that is not listed is 0.
class option_list {
public:
  struct setting {
    std::string name;
    double number;

    template <class Number>
    setting(std::string field, Number given)
        : name(std::move(field)), number(static_cast<double>(given)) {}
  };

  option_list() = default;
  option_list(std::initializer_list<setting> settings) {
    for (const setting& entry : settings)
      set(entry);
  }

  void set(const setting& entry) {
    if (entry.number == 0)
      numbers_.erase(entry.name);
    else
      numbers_[entry.name] = entry.number;
  }

  template <class T> T operator[](const option_field<T>& field) const {
    if constexpr (std::is_floating_point_v<T>)
      return real(field.name);
    else
      return static_cast<T>(whole(field.name));
  }

  double real(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? 0 : found->second;
  }
  std::int64_t whole(std::string_view name) const { return static_cast<std::int64_t>(real(name)); }
  bool flag(std::string_view name) const { return real(name) != 0; }

  auto begin() const { return numbers_.begin(); }
  auto end() const { return numbers_.end(); }

  friend bool operator==(const option_list&, const option_list&) = default;

  std::uint64_t hash() const {
    std::uint64_t all = 0;
    for (const auto& [name, number] : numbers_)
      all = hash_combine(all ^ hash_text(name), attribute_traits<double>::hash(number));
    return all;
  }

  void print(text_writer& out) const {
    const char* separator = "";
    out << '{';
    for (const auto& [name, number] : numbers_)
      out << std::exchange(separator, ", ") << name << '=' << number;
    out << '}';
  }

  static option_list parse(text_reader& in) {
    option_list parsed;
    in.expect("{");
    in.each_until("}", [&] {
      const std::string name(in.word());
      in.expect("=");
      parsed.set({name, in.number<double>()});
    });
    return parsed;
  }

private:
  std::map<std::string, double, std::less<>> numbers_;
};

/// An option with its type, so that a misspelt one fails the build: `options[option::stride_h]`
/// reads it, and `option::stride_h(2)` is a setting.
template <class T> struct option_field {
  std::string_view name;
  /// Its slot in an options table, if that is not its position among the fields that graft writes.
  std::optional<std::uint8_t> index = {};

  option_list::setting operator()(T given) const { return {std::string(name), given}; }

  constexpr option_field at(std::uint8_t slot) const { return {name, slot}; }

  constexpr option_slot in_slot(std::uint8_t position) const {
    using enum option_slot::scalar;
    const auto integer = std::is_same_v<T, bool> ? boolean : sizeof(T) == 1 ? int8 : int32;
    return {name, index.value_or(position), std::is_floating_point_v<T> ? float32 : integer};
  }
};

namespace option {

/// The fields of the schema's options tables, each with its type and its name there.
/// @{
inline constexpr option_field<activation> fused_activation{"fused_activation_function"};
inline constexpr option_field<padding_mode> padding{"padding"};
inline constexpr option_field<bool> adjoint_lhs{"adjoint_lhs"}, adjoint_rhs{"adjoint_rhs"},
    align_corners{"align_corners"}, approximate{"approximate"},
    half_pixel_centers{"half_pixel_centers"}, keep_dims{"keep_dims"},
    keep_num_dims{"keep_num_dims"};
inline constexpr option_field<std::int8_t> in_data_type{"in_data_type"},
    out_data_type{"out_data_type"}, out_type{"out_type"}, output_type{"output_type"}, mode{"mode"};
inline constexpr option_field<std::int64_t> axis{"axis"}, depth_multiplier{"depth_multiplier"},
    dilation_h{"dilation_h_factor"}, dilation_w{"dilation_w_factor"},
    filter_height{"filter_height"}, filter_width{"filter_width"}, stride_h{"stride_h"},
    stride_w{"stride_w"}, then_subgraph_index{"then_subgraph_index"},
    else_subgraph_index{"else_subgraph_index"};
inline constexpr option_field<std::int64_t> cond_subgraph_index{"cond_subgraph_index"},
    body_subgraph_index{"body_subgraph_index"};
inline constexpr option_field<double> alpha{"alpha"}, beta{"beta"}, epsilon{"epsilon"};
/// @}

} // namespace option
}
