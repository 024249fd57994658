// A tensor as an archive keeps it: a window on a storage that other tensors may share.
#pragma once
#include <graft/support/checked.hpp>
#include <graft/support/dtype.hpp>
#include <graft/support/mapped_file.hpp>
#include <graft/tensor/shape.hpp>

#include <algorithm>
#include <vector>

namespace graft::inline v0::pt2::detail {

/// One element type, as the program's JSON and as pickles call it.
struct torch_dtype {
  std::int64_t code;
  std::string_view name;
  std::string_view storage;
  /// For a complex type, that of its parts.
  std::optional<dtype> ours;

  bool is_complex() const { return name.starts_with("complex"); }

  dtype supported() const {
    if (!ours)
      fail(name, " tensors are not supported");
    return *ours;
  }
};

inline constexpr auto torch_dtypes = std::to_array<torch_dtype>({
    {1, "uint8", "ByteStorage", dtype::uint8},
    {2, "int8", "CharStorage", dtype::int8},
    {3, "int16", "ShortStorage", dtype::int16},
    {4, "int32", "IntStorage", dtype::int32},
    {5, "int64", "LongStorage", dtype::int64},
    {6, "float16", "HalfStorage", dtype::float16},
    {7, "float32", "FloatStorage", dtype::float32},
    {8, "float64", "DoubleStorage", dtype::float64},
    {9, "complex32", {}, {}},
    {10, "complex64", "ComplexFloatStorage", dtype::float32},
    {11, "complex128", "ComplexDoubleStorage", dtype::float64},
    {12, "bool", "BoolStorage", dtype::boolean},
    {13, "bfloat16", "BFloat16Storage", dtype::bfloat16},
    {28, "uint16", {}, dtype::uint16},
    {29, "float8_e4m3fn", {}, {}},
    {30, "float8_e5m2", {}, {}},
    {31, "float8_e4m3fnuz", {}, {}},
    {32, "float8_e5m2fnuz", {}, {}},
    {33, "float8_e8m0fnu", {}, {}},
    {34, "uint32", {}, dtype::uint32},
    {35, "uint64", {}, {}},
});

inline const torch_dtype& dtype_of_code(std::int64_t code) {
  for (const torch_dtype& known : torch_dtypes)
    if (known.code == code)
      return known;
  fail("the dtype with the number ", code, " is not supported");
}

/// From the name of a dtype or of a storage class.
inline const torch_dtype& dtype_of_global(std::string_view name) {
  for (const torch_dtype& known : torch_dtypes)
    if (!name.empty() && (known.name == name || known.storage == name))
      return known;
  fail("torch.", name, " tensors are not supported");
}

/// Where elements lie in their storage, counted in elements.
struct strided_layout {
  std::vector<std::int64_t> sizes, strides;
  std::int64_t offset = 0;

  bool operator==(const strided_layout&) const = default;
  bool empty() const { return std::find(sizes.begin(), sizes.end(), 0) != sizes.end(); }

  void validate() const {
    tensor::detail::check_rank_limit(sizes.size());
    if (sizes.size() != strides.size())
      fail("a tensor has ", sizes.size(), " sizes but ", strides.size(), " strides");
    bool negative = offset < 0;
    std::int64_t bytes = sizeof(double);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      negative = negative || sizes[axis] < 0 || strides[axis] < 0;
      bytes = checked_multiply(bytes, std::max<std::int64_t>(sizes[axis], 1));
    }
    if (negative)
      fail("a tensor has a negative size, stride or offset");
  }

  /// One past the last element, of a layout that is not empty.
  std::int64_t end() const {
    std::int64_t end = checked_add(offset, 1);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis)
      end = checked_add(end, checked_multiply(sizes[axis] - 1, strides[axis]));
    return end;
  }

  /// The same addresses in the same order, with as few axes as can be.
  strided_layout coalesced() const {
    strided_layout result{{}, {}, offset};
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      if (sizes[axis] == 1)
        continue;
      if (result.sizes.empty() ||
          result.strides.back() != checked_multiply(sizes[axis], strides[axis])) {
        result.sizes.push_back(1);
        result.strides.push_back(0);
      }
      result.sizes.back() *= sizes[axis];
      result.strides.back() = strides[axis];
    }
    return result;
  }
};

struct stored_tensor {
  mapped_file storage;
  dtype type = dtype::float32;
  strided_layout layout;

  /// `layout` counts whole elements. The parts of complex ones get a last axis.
  static stored_tensor of(mapped_file storage, const torch_dtype& type, strided_layout layout) {
    if (type.is_complex()) {
      for (std::int64_t& stride : layout.strides)
        stride = checked_multiply(stride, 2);
      layout.offset = checked_multiply(layout.offset, 2);
      layout.sizes.push_back(2);
      layout.strides.push_back(1);
    }
    return {std::move(storage), type.supported(), std::move(layout)};
  }

  [[noreturn]] static void refuse_missing_data() {
    fail("it has no data: the model was exported with meta or fake tensors; load its weights "
         "before the export");
  }

  /// The bytes from the first element to the last. Fails unless they lie in the storage.
  mapped_file window() const {
    layout.validate();
    if (layout.empty())
      return {};
    if (storage.size() == 0)
      refuse_missing_data();
    const auto first = static_cast<std::uint64_t>(layout.offset);
    const auto end = static_cast<std::uint64_t>(layout.end());
    if (end > storage.size() / size_of(type))
      fail("it lies outside its storage: it needs ", end, " elements of ", type, ", but there are ",
           storage.size(), " bytes");
    return storage.part(first * size_of(type), (end - first) * size_of(type));
  }
};

}
