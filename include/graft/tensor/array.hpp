// A concrete tensor: a strided view of shared memory.
#pragma once
#include <graft/tensor/kernels/codecs.hpp>
#include <graft/tensor/kernels/strides.hpp>

#include <memory>
#include <span>

namespace graft::inline v0::tensor {

/// A tensor with its data: a strided view of shared memory. Copies and views share their elements,
/// which are immutable once the array has been handed on: only its maker may call `assign` or
/// `writable`. Making an array or a view fails for a negative or overflowing size, an axis that it
/// lacks, or an element outside its storage.
class array {
public:
  /// An array without elements.
  array() = default;

  /// A fresh row-major array, for the caller to fill.
  array(dtype element, int_list shape) : element_(element), shape_(std::move(shape)) {
    check_extents();
    strides_ = dense_strides(shape_);
    const std::shared_ptr<std::byte[]> memory(new std::byte[byte_count()]);
    data_ = memory.get();
    owner_ = memory;
  }

  /// A view of `storage`, which `owner` keeps alive. Strides and offset count elements.
  array(dtype element, int_list shape, int_list strides, std::int64_t offset,
        std::span<const std::byte> storage, std::shared_ptr<const void> owner)
      : element_(element), shape_(std::move(shape)), strides_(std::move(strides)),
        owner_(std::move(owner)) {
    check_extents();
    if (strides_.size() != shape_.size())
      fail("the strides ", list_text(strides_), " do not suit the shape ", list_text(shape_));
    if (size() == 0) {
      strides_.assign(shape_.size(), 0);
      return;
    }
    size_range reach{offset, offset};
    for (std::size_t i = 0; i < shape_.size(); ++i) {
      strides_[i] = shape_[i] == 1 ? 0 : strides_[i];
      std::int64_t& end = strides_[i] < 0 ? reach.low : reach.high;
      end = checked_add(end, checked_multiply(strides_[i], shape_[i] - 1));
    }
    if (reach.low < 0 || reach.high >= std::ssize(storage) / width())
      fail("a ", element, " tensor of shape ", list_text(shape_), " at offset ", offset,
           " lies outside its storage of ", storage.size(), " bytes");
    data_ = const_cast<std::byte*>(storage.data()) + offset * width();
  }

  /// Adopts row-major `elements`. Fails unless they fill the shape.
  template <class Element> static array of(int_list shape, std::vector<Element> elements) {
    if (product(shape) != std::ssize(elements))
      fail(elements.size(), " elements do not make the shape ", list_text(shape));
    const auto held = std::make_shared<const std::vector<Element>>(std::move(elements));
    int_list strides = dense_strides(shape);
    const auto bytes = std::as_bytes(std::span(*held));
    return {dtype_of<Element>(), std::move(shape), std::move(strides), 0, bytes, held};
  }

  /// Rank 0. The number is converted as by `to`.
  static array scalar(dtype element, double number) { return of<double>({}, {number}).to(element); }
  template <std::integral Integer> static array scalar(dtype element, Integer number) {
    return of<std::int64_t>({}, {static_cast<std::int64_t>(number)}).to(element);
  }

  /// A fresh array that holds one number throughout.
  static array full(dtype element, const int_list& shape, double number) {
    return scalar(element, number).expanded(shape).copy();
  }

  /// The int64 numbers 0, 1, 2, ... in row-major order.
  static array iota(const int_list& shape) { return of(shape, axis_range(0, product(shape))); }

  dtype element() const { return element_; }
  const int_list& shape() const { return shape_; }
  const int_list& strides() const { return strides_; }
  std::int64_t rank() const { return std::ssize(shape_); }
  /// The number of elements.
  std::int64_t size() const { return product(shape_); }
  std::int64_t size(std::int64_t axis) const { return shape_[check_axis(axis, rank())]; }
  std::size_t byte_count() const { return checked_multiply(size(), width()); }
  /// The element at index 0, 0, ...
  const std::byte* data() const { return data_; }

  /// Whether the elements lie in row-major order without gaps.
  bool is_contiguous() const {
    std::int64_t expected = 1;
    for (std::size_t i = shape_.size(); i-- > 0; expected *= shape_[i])
      if (shape_[i] != 1 && strides_[i] != expected)
        return size() == 0;
    return true;
  }

  /// Fails unless the array is contiguous.
  std::span<const std::byte> bytes() const {
    if (!is_contiguous())
      fail("the bytes of a strided array were asked for; call contiguous() first");
    return {data_, byte_count()};
  }

  /// These fail unless `Element` has the dtype, and the array is as `contiguous()` or `to()` leaves
  /// it. The elements live as long as the array.
  template <class Element> std::span<const Element> values() const& { return writable<Element>(); }
  template <class Element> void values() const&& = delete;

  template <class Element> std::span<Element> writable() const {
    if (element_ != dtype_of<Element>() || !is_dense())
      fail("an array of ", element_, " was read as contiguous ", dtype_of<Element>());
    return {reinterpret_cast<Element*>(data_), static_cast<std::size_t>(size())};
  }

  /// The elements in row-major order, converted.
  template <class Element> std::vector<Element> to_vector() const {
    std::vector<Element> elements(size());
    array(dtype_of<Element>(), shape_, dense_strides(shape_), 0, std::as_bytes(std::span(elements)),
          nullptr)
        .assign(*this);
    return elements;
  }

  /// The only element, converted. Fails unless there is just one.
  template <class Element> Element item() const {
    return reshaped({}).to_vector<Element>().front();
  }

  // Views. `permuted` also fails for no permutation, and `expanded` unless the shape broadcasts.

  array permuted(const int_list& axes) const {
    check_permutation(axes, rank());
    return view_as(reorder(shape_, axes), reorder(strides_, axes));
  }

  /// With axis `from` moved to position `to`, and the others in their order.
  array moved(std::int64_t from, std::int64_t to) const {
    check_axis(from, rank());
    check_axis(to, rank());
    return permuted(moving_axis(rank(), from, to));
  }

  /// `length` positions from `start`. The step may be negative or zero.
  array sliced(std::int64_t axis, std::int64_t start, std::int64_t length,
               std::int64_t step = 1) const {
    const size_range valid{0, size(axis) - 1};
    if (length < 0 ||
        (length > 0 && !(valid.contains(start) &&
                         valid.contains(checked_add(start, checked_multiply(length - 1, step))))))
      fail(length, " elements from position ", start, " in steps of ", step,
           " do not lie in an axis of size ", size(axis));
    array part = *this;
    part.shape_[axis] = length;
    part.strides_[axis] *= length > 1 ? step : 0;
    if (part.size() > 0)
      part.data_ += start * strides_[axis] * width();
    return part;
  }

  /// One position of an axis, without that axis.
  array at(std::int64_t axis, std::int64_t position) const {
    array part = sliced(axis, position, 1);
    part.shape_.erase(part.shape_.begin() + axis);
    part.strides_.erase(part.strides_.begin() + axis);
    return part;
  }

  /// Broadcast to `shape`.
  array expanded(const int_list& shape) const {
    if (shape == shape_)
      return *this;
    check_expandable(to_dimensions(shape_), to_dimensions(shape));
    int_list strides(shape.size(), 0);
    for (std::int64_t i = 0; i < rank(); ++i)
      strides.rbegin()[i] = shape_.rbegin()[i] == 1 ? 0 : strides_.rbegin()[i];
    return view_as(shape, std::move(strides));
  }

  /// Sliding windows along `axis`, which then counts them. A new last axis runs within a window.
  array windows(std::int64_t axis, std::int64_t length, std::int64_t step,
                std::int64_t dilation) const {
    const array first = sliced(axis, 0, length, dilation);
    const std::int64_t count = floor_quotient(size(axis) - (length - 1) * dilation - 1, step) + 1;
    array all = sliced(axis, 0, count, step);
    all.shape_.push_back(length);
    all.strides_.push_back(first.strides_[axis]);
    return all;
  }

  /// A view if the strides allow one, else a copy. Fails unless the element count stays.
  array reshaped(const int_list& shape) const {
    if (auto strides = strides_for(shape))
      return view_as(shape, std::move(*strides));
    return copy().view_as(shape, dense_strides(shape));
  }

  /// Whether `reshaped` would give a view.
  bool reshapes_in_place(const int_list& shape) const { return strides_for(shape).has_value(); }

  /// The same bytes as other elements in another shape.
  array reinterpreted(dtype element, const int_list& shape) const {
    const array source = contiguous();
    return {element, shape, dense_strides(shape), 0, source.bytes(), source.owner_};
  }

  // Copies.

  /// Row-major and aligned, and copied only if need be.
  array contiguous() const { return to(element_); }

  /// Contiguous, and converted as PyTorch's `to` does: floats truncate and integers wrap.
  array to(dtype element) const {
    return element == element_ && is_dense() ? *this : copy(element);
  }

  /// A fresh row-major array, converted if a dtype is given.
  array copy(std::optional<dtype> element = std::nullopt) const {
    array fresh(element.value_or(element_), shape_);
    fresh.assign(*this);
    return fresh;
  }

  /// A copy that the program may write to, as may its views.
  array variable() const {
    array fresh = copy();
    fresh.is_variable_ = true;
    return fresh;
  }

  bool is_variable() const { return is_variable_; }

  /// Writes `source`, converted, through this view, which it must broadcast to and not overlap.
  void assign(const array& source) const {
    const array from = source.expanded(shape_);
    const detail::row_codec& codec = detail::codec_of(element_);
    const auto narrow = is_floating(from.element_) ? codec.from_float : codec.from_integer;
    detail::wide_row wide;
    for (detail::row_walk rows(shape_, {from.walked(), walked()}); !rows.done(); rows.advance()) {
      if (from.element_ == element_) {
        codec.copy(rows[0], rows[1], rows.length());
      } else {
        detail::codec_of(from.element_).widen(rows[0], wide.get(), rows.length());
        narrow(wide.get(), rows[1], rows.length());
      }
    }
  }

  /// For kernels.
  detail::strided walked() const { return {data_, strides_, element_}; }

private:
  std::int64_t width() const { return static_cast<std::int64_t>(size_of(element_)); }
  bool is_dense() const {
    return is_contiguous() && reinterpret_cast<std::uintptr_t>(data_) % size_of(element_) == 0;
  }

  /// No product of extents may overflow, even beside an extent of 0.
  void check_extents() const {
    std::int64_t bytes = width();
    for (const std::int64_t extent : shape_) {
      if (extent < 0)
        fail("the shape ", list_text(shape_), " has a negative size");
      bytes = checked_multiply(bytes, std::max<std::int64_t>(extent, 1));
    }
  }

  array view_as(int_list shape, int_list strides) const {
    array view = *this;
    view.shape_ = std::move(shape);
    view.strides_ = std::move(strides);
    view.check_extents();
    return view;
  }

  std::optional<int_list> strides_for(const int_list& shape) const {
    if (product(shape) != size())
      fail("cannot reshape ", list_text(shape_), " to ", list_text(shape));
    return size() == 0 ? dense_strides(shape) : detail::reshaped_strides(shape_, strides_, shape);
  }

  dtype element_ = dtype::float32;
  bool is_variable_ = false;
  int_list shape_{0};
  int_list strides_{1};
  std::byte* data_ = nullptr;
  std::shared_ptr<const void> owner_;
};

/// Whether dtype, shape and every bit agree.
inline bool same_contents(const array& a, const array& b) {
  if (a.element() != b.element() || a.shape() != b.shape())
    return false;
  if (a.size() == 0 || (a.data() == b.data() && a.strides() == b.strides()))
    return true;
  array x = a;
  array y = b;
  // What both repeat along an axis is compared once.
  for (std::int64_t axis = 0; axis < a.rank(); ++axis)
    if (a.strides()[axis] == 0 && b.strides()[axis] == 0) {
      x = x.sliced(axis, 0, 1);
      y = y.sliced(axis, 0, 1);
    }
  return std::memcmp(x.contiguous().data(), y.contiguous().data(), x.byte_count()) == 0;
}

}
