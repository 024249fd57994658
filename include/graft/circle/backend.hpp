// The backend that writes Circle and TFLite files.
#pragma once
#include <graft/circle/format/writer.hpp>
#include <graft/circle/profiles/full.hpp>
#include <graft/circle/profiles/litert_gpu.hpp>
#include <graft/circle/properties.hpp>
#include <graft/circle/refusals.hpp>
#include <graft/circle/target.hpp>

namespace graft::inline v0::circle {

/// An operator of the consumer's, for which the runtime has been given a kernel. It says how it is
/// written, and the backend fills in its tensors:
///
///     circle::operator_entry encode() const { return {.custom_code = "Swizzle"}; }
template <class Op>
concept custom_operator = operator_type<Op> && requires(const Op& op) {
  { op.encode() } -> std::same_as<operator_entry>;
};

/// Writes a lowered module as a Circle or TFLite file. `Profile` is `onert`, `full`, `litert`,
/// `litert_gpu`, or a table of your own.
template <profile Profile = onert, custom_operator... Custom> struct backend {
  using domain = tensor::domain;
  using needs = list<layers_decomposed, grids_prepared, flaws_repaired, lowered, runtime_suited,
                     outputs_isolated>;

  static void configure(context<domain>& c) { c.options.set(target{&Profile::table}); }

  /// Fails with all that `emit` would refuse, and computes no weight.
  static void check(const tensor::tensor_module& m) {
    detail::check_size(lay_out(m), Profile::table.format);
  }

  static void emit(const tensor::tensor_module& m, const byte_sink& out) {
    detail::write_model(lay_out(m), Profile::table.format, out);
  }

private:
  static detail::model lay_out(const tensor::tensor_module& m) {
    detail::refuse_unless_runnable(m, Profile::table, encode_custom);
    return detail::lay_out(m, Profile::table, encode_custom);
  }

  static std::optional<operator_entry>
  encode_custom([[maybe_unused]] const tensor::tensor_operation& op) {
    std::optional<operator_entry> entry;
    [[maybe_unused]] const auto encode = [&](const auto* own) {
      entry = own != nullptr ? own->encode() : entry;
    };
    (encode(op.get_if<Custom>()), ...);
    return entry;
  }
};

}
