// A write to part of a tensor, in a form that a state can take in its own memory.
#pragma once
#include <graft/vulkan/ops/names.hpp>

#include <optional>

namespace graft::inline v0::vulkan::detail {

/// `x`, with `source` in the box that has these `starts` and `sizes`. With `indices`, `source` is
/// scattered into the box along `axis` instead.
struct write_box_op {
  static constexpr op_signature signature{
      .name = "vulkan.write_box", .operands = 2, .optional = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(write_box_op, (dimensions, starts), (dimensions, sizes),
                           (std::int64_t, axis), (std::optional<tensor::reduction>, combine));

  tensor_type infer(const tensor_type& x, const tensor_type& source,
                    const tensor_type* indices) const {
    if (std::ssize(starts) != x.rank() || std::ssize(sizes) != x.rank())
      fail("the box needs a start and a size for each axis of ", x);
    tensor_type box = x;
    for (std::int64_t i = 0; i < x.rank(); ++i)
      box = tensor::slice_op{i, starts[i], sizes[i], 1}.infer(box);
    if (indices != nullptr)
      tensor::scatter_op{axis, combine}.infer(box, *indices, source);
    else if (combine)
      fail("only a write with indices combines");
    else
      tensor::check_type(&source, box, "the source");
    return x;
  }

  array evaluate(tensor::tensor_evaluation& run, const array& x, const array& source,
                 const array* indices) const {
    array out = x.copy();
    array box = out;
    for (std::int64_t i = 0; i < x.rank(); ++i)
      box = box.sliced(i, tensor::actual(run, starts[i]), tensor::actual(run, sizes[i]));
    box.assign(indices != nullptr
                   ? tensor::scatter_op{axis, combine}.evaluate(box, *indices, source)
                   : source);
    return out;
  }
};

inline constexpr op<write_box_op> write_box;

}
