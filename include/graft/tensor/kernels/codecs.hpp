// Copying rows of elements, and converting them between dtypes.
#pragma once
#include <graft/support/float16.hpp>
#include <graft/tensor/kernels/rows.hpp>

namespace graft::inline v0::tensor {

/// The dtype whose elements are `Element`s.
template <class Element> consteval dtype dtype_of() {
  constexpr std::array<bool, dtype_count> matches{
      std::same_as<Element, bool>,         std::same_as<Element, std::uint8_t>,
      std::same_as<Element, std::int8_t>,  std::same_as<Element, std::uint16_t>,
      std::same_as<Element, std::int16_t>, std::same_as<Element, std::uint32_t>,
      std::same_as<Element, std::int32_t>, std::same_as<Element, std::int64_t>,
      std::same_as<Element, float16>,      std::same_as<Element, bfloat16>,
      std::same_as<Element, float>,        std::same_as<Element, double>};
  constexpr auto position = std::find(matches.begin(), matches.end(), true) - matches.begin();
  static_assert(position < dtype_count, "no dtype has elements of this type");
  return static_cast<dtype>(position);
}

namespace detail {

template <class Word> void copy_row(row from, row to, std::int64_t length) {
  if (from.step == sizeof(Word) && to.step == sizeof(Word))
    std::memcpy(to.start, from.start, length * sizeof(Word));
  else
    for (std::int64_t i = 0; i < length; ++i)
      to.set(i, from.get<Word>(i));
}

/// C++'s conversion, made total: a float beyond int64 becomes its least value, as on x86.
template <class To, class From> To convert_element(From from) {
  if constexpr (std::is_class_v<From>)
    return static_cast<To>(static_cast<float>(from));
  else if constexpr (std::is_class_v<To>)
    return To(static_cast<float>(from));
  else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> &&
                     !std::same_as<To, bool>)
    return static_cast<To>(from > -0x1p63 && from < 0x1p63 ? static_cast<std::int64_t>(from)
                                                           : graft::detail::int64_min);
  else
    return static_cast<To>(from);
}

template <class From, class To> void convert_row(row from, row to, std::int64_t length) {
  for (std::int64_t i = 0; i < length; ++i)
    if constexpr (std::same_as<From, bool>) // A file may hold any byte for true.
      to.set(i, static_cast<To>(from.get<std::uint8_t>(i) != 0));
    else
      to.set(i, convert_element<To>(from.get<From>(i)));
}

/// All arithmetic is done in two wide types, `double` and `std::int64_t`, so that a kernel is
/// compiled twice and not once for each dtype. These move rows to and from them.
struct row_codec {
  using function = void (*)(row from, row to, std::int64_t length);
  function copy;
  function widen;
  function from_float;
  function from_integer;
};

template <class Element, class Word, class Wide>
inline constexpr row_codec codec_for{copy_row<Word>, convert_row<Element, Wide>,
                                     convert_row<double, Element>,
                                     convert_row<std::int64_t, Element>};

inline const row_codec& codec_of(dtype element) {
  static constexpr std::array<row_codec, dtype_count> codecs{
      codec_for<bool, std::uint8_t, std::int64_t>,
      codec_for<std::uint8_t, std::uint8_t, std::int64_t>,
      codec_for<std::int8_t, std::uint8_t, std::int64_t>,
      codec_for<std::uint16_t, std::uint16_t, std::int64_t>,
      codec_for<std::int16_t, std::uint16_t, std::int64_t>,
      codec_for<std::uint32_t, std::uint32_t, std::int64_t>,
      codec_for<std::int32_t, std::uint32_t, std::int64_t>,
      codec_for<std::int64_t, std::uint64_t, std::int64_t>,
      codec_for<float16, std::uint16_t, double>,
      codec_for<bfloat16, std::uint16_t, double>,
      codec_for<float, std::uint32_t, double>,
      codec_for<double, std::uint64_t, double>,
  };
  return codecs[static_cast<std::size_t>(element)];
}

class wide_row {
public:
  row get() { return {bytes_.data(), sizeof(double)}; }

private:
  alignas(double) std::array<std::byte, row_walk::longest * sizeof(double)> bytes_;
};

} // namespace detail

}
