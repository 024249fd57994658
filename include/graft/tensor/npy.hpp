// NumPy's `.npy` files: versions 1 to 3, either byte order, C or Fortran order.
#pragma once
#include <graft/support/atomic_file.hpp>
#include <graft/support/bytes.hpp>
#include <graft/tensor/array.hpp>

#include <bit>
#include <charconv>

namespace graft::inline v0::tensor {

namespace detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy has no bfloat16: it saves the one of ml_dtypes as two raw bytes.
inline constexpr std::array<std::string_view, dtype_count> npy_codes{
    "b1", "u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "V2", "f4", "f8"};

/// The header is a Python dictionary. Gives the text after the colon that follows `key`.
inline std::string_view npy_entry(std::string_view header, std::string_view key) {
  const std::size_t start = header.find_first_not_of(": \t", header.find(':', header.find(key)));
  if (start == std::string_view::npos)
    fail("the header lacks '", key, "'");
  return header.substr(start);
}

inline int_list npy_shape(std::string_view text) {
  const std::size_t end = text.find(')');
  if (!text.starts_with('(') || end == std::string_view::npos)
    fail("the header's shape is no tuple");
  int_list shape;
  for (std::size_t at = 1; (at = text.find_first_not_of(", L", at)) < end;) {
    const auto [next, problem] =
        std::from_chars(text.data() + at, text.data() + end, shape.emplace_back());
    check_rank_limit(shape.size());
    if (problem != std::errc{})
      fail("the header's shape ", text.substr(0, std::min<std::size_t>(end + 1, 80)),
           " cannot be read");
    at = static_cast<std::size_t>(next - text.data());
  }
  return shape;
}

/// `code` is as in "<f4".
inline dtype npy_element(std::string_view code) {
  const bool ordered = code.find_first_of("<>|=") == 0;
  const auto found = std::find(npy_codes.begin(), npy_codes.end(), code.substr(ordered ? 1 : 0));
  if (!ordered || found == npy_codes.end())
    fail("the dtype '", code.substr(0, 20), "' is not supported; ",
         code.find('c') == 1 ? "save complex numbers as pairs, as torch.view_as_real gives them"
                             : "convert the array with astype");
  return static_cast<dtype>(found - npy_codes.begin());
}

inline array swap_bytes(const array& data) {
  array swapped = data.copy();
  const std::size_t width = size_of(data.element());
  std::byte* start = swapped.walked().start;
  for (std::size_t at = 0; at < swapped.byte_count(); at += width)
    std::reverse(start + at, start + at + width);
  return swapped;
}

/// All that comes before the elements, for version 1, C order and this machine's byte order.
inline std::string npy_header(const array& data) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t lead = 10;
  std::string shape;
  for (const std::int64_t extent : data.shape())
    shape += message(extent, ",");
  std::string header = message("{'descr': '", size_of(data.element()) == 1 ? '|' : native_order,
                               npy_codes[static_cast<std::size_t>(data.element())],
                               "', 'fortran_order': False, 'shape': (", shape, "), }");
  header.append(alignment - 1 - (lead + header.size()) % alignment, ' ').push_back('\n');
  return message(npy_magic, '\1', '\0', static_cast<char>(header.size() % 256),
                 static_cast<char>(header.size() / 256), header);
}

} // namespace detail

/// Reads the array of a `.npy` file. Shares the file's bytes where it can. Fails if it is
/// malformed, cut short or of another dtype.
inline array parse_npy(const mapped_file& file) {
  const std::string_view text = file.text();
  if (!text.starts_with(detail::npy_magic) || text.size() < 12)
    fail("this is not a .npy file");
  const int version = static_cast<unsigned char>(text[6]);
  if (version < 1 || version > 3)
    fail("this is version ", version, " of the .npy format, and graft reads 1 to 3");
  const std::size_t start = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t at = start; at-- > 8;)
    length = length << 8 | static_cast<unsigned char>(text[at]);
  if (length > text.size() - start)
    fail("the header is cut short");

  const std::string_view header = text.substr(start, length);
  const std::string_view quoted = detail::npy_entry(header, "descr");
  const std::string_view code = quoted.substr(1, quoted.find(quoted.front(), 1) - 1);
  const dtype element = detail::npy_element(code);
  int_list shape = detail::npy_shape(detail::npy_entry(header, "shape"));
  int_list axes = axis_range(0, std::ssize(shape));
  const std::string_view fortran = detail::npy_entry(header, "fortran_order");
  if (fortran.starts_with("True"))
    std::reverse(axes.begin(), axes.end());
  else if (!fortran.starts_with("False"))
    fail("the header's fortran_order is neither True nor False");
  shape = reorder(shape, axes);

  const array stored(element, shape, dense_strides(shape), 0, file.bytes().subspan(start + length),
                     file.owner());
  const bool foreign = code.front() == (detail::native_order == '<' ? '>' : '<');
  return (foreign ? detail::swap_bytes(stored) : stored).permuted(axes);
}

/// Reads a `.npy` file. It fails as `parse_npy` does or if the file cannot be read, and names the
/// path.
inline array read_npy(const std::filesystem::path& path) {
  const mapped_file file(path);
  try {
    return parse_npy(file);
  } catch (const error& cause) {
    fail(path.string(), ": ", cause.what());
  }
}

/// Gives the bytes of a `.npy` file to `out`, in pieces.
inline void write_npy(const array& data, const byte_sink& out) {
  out(bytes_of(detail::npy_header(data)));
  out(data.contiguous().bytes());
}

/// Version 1, in C order and this machine's byte order. It is written whole, or this fails.
inline void write_npy(const array& data, const std::filesystem::path& path) {
  atomic_file file(path);
  write_npy(data, [&](std::span<const std::byte> bytes) { file.write(bytes); });
  file.commit();
}

}
