// The versions that LiteRT's converter gives, by `op_version.cc` of August 2026.
#include "lowering.hpp"

namespace {

using namespace circle_checks;
using circle::builtin;

int version_with(builtin code, const std::vector<tensor_type>& operands, const tensor_type& result,
                 circle::option_list options = {}, std::vector<circle::grid> grids = {}) {
  tensor_graph g;
  values inputs;
  for (const tensor_type& type : operands)
    inputs.push_back(g.input(message("x", inputs.size()), type));
  const circle::builtin_op op{code, std::move(options), std::move(grids), {result}};
  return circle::detail::version_of(g, g.add(op, inputs));
}

tensor_type cube_of(dtype element, std::size_t rank = 4) { return {element, dimensions(rank, 2)}; }

/// With as few operands as the operator can have, all like its result.
int version_on(builtin code, const tensor_type& type, circle::option_list options = {}) {
  return version_with(code, std::vector(circle::detail::record_of(code)->least_operands, type),
                      type, std::move(options));
}

} // namespace

TEST_CASE("each type of each of LiteRT's kernels has its version") {
  std::string raised;
  for (const circle::kernel& entry : circle::litert::table.kernels) {
    // These need grids or a second result.
    constexpr std::array apart{builtin::quantize, builtin::dequantize, builtin::topk_v2,
                               builtin::if_then_else};
    if (std::ranges::count(apart, entry.code) > 0)
      continue;
    for (std::size_t i = 0; i < dtype_count; ++i) {
      const auto element = static_cast<dtype>(i);
      if (!(entry.types | entry.quantized).has(element))
        continue;
      if (const int version = version_on(entry.code, cube_of(element)); version > 1)
        raised += message(entry.code, ' ', element, ' ', version, ", ");
    }
  }
  CHECK(raised ==
        "ABS int32 5, SIGN int32 2, CAST int8 3, CAST float16 5, CAST float64 5, ADD int8 2, "
        "ADD int64 4, SUB int8 2, SUB int64 4, MUL int8 2, MUL int64 5, TRANSPOSE bool 3, "
        "TRANSPOSE int8 2, TRANSPOSE int16 5, CONCATENATION int8 2, SLICE int8 2, STRIDED_SLICE "
        "bool 3, "
        "STRIDED_SLICE int8 2, PAD bool 5, PAD int8 2, PADV2 bool 5, PADV2 int8 2, "
        "REVERSE_V2 bool 2, BROADCAST_TO bool 2, BROADCAST_TO int32 2, BROADCAST_TO int64 2, "
        "BROADCAST_TO float32 2, GATHER bool 3, GATHER int8 2, MEAN int8 2, "
        "FULLY_CONNECTED int8 4, FULLY_CONNECTED int16 7, CONV_2D int8 3, CONV_2D int16 4, "
        "DEPTHWISE_CONV_2D int8 3, DEPTHWISE_CONV_2D int16 5, TRANSPOSE_CONV int8 2, "
        "MAX_POOL_2D int8 2, AVERAGE_POOL_2D int8 2, ");
}

TEST_CASE("the type that a CAST writes counts for its version") {
  for (const auto& [to, version] : std::map<dtype, int>{
           {dtype::int8, 3}, {dtype::int16, 1}, {dtype::float16, 5}, {dtype::float64, 5}})
    CHECK(version_with(builtin::cast, {cube_of(dtype::float32)}, cube_of(to)) == version);
}

TEST_CASE("many axes raise a version") {
  const tensor_type five = cube_of(dtype::int32, 5);
  for (const auto& [code, version] : std::map<builtin, int>{{builtin::pad, 4},
                                                            {builtin::padv2, 4},
                                                            {builtin::slice, 5},
                                                            {builtin::strided_slice, 4},
                                                            {builtin::transpose, 4},
                                                            {builtin::concatenation, 1}})
    CHECK(version_on(code, five) == version);
  CHECK(version_on(builtin::transpose, cube_of(dtype::int32, 6)) == 6);
  CHECK(version_on(builtin::pad, cube_of(dtype::boolean, 5)) == 5);

  const tensor_type row = cube_of(dtype::int32, 1);
  for (const auto& [code, version] : std::map<builtin, int>{{builtin::sub, 3},
                                                            {builtin::div, 2},
                                                            {builtin::maximum, 3},
                                                            {builtin::minimum, 3},
                                                            {builtin::add, 1},
                                                            {builtin::mul, 1}}) {
    CHECK(version_with(code, {row, five}, five) == version);
    CHECK(version_on(code, five) == 1);
    CHECK(version_with(code, {row, cube_of(dtype::int32)}, cube_of(dtype::int32)) == 1);
  }
}

TEST_CASE("options and operands raise a version") {
  const tensor_type x = cube_of(dtype::float32);
  CHECK(version_on(builtin::fully_connected, x, {{"keep_num_dims", 1}}) == 5);
  CHECK(version_on(builtin::depthwise_conv_2d, x, {{"dilation_w_factor", 2}}) == 2);
  CHECK(version_on(builtin::resize_bilinear, x, {{"half_pixel_centers", 1}}) == 3);
  CHECK(version_on(builtin::resize_bilinear, x, {{"align_corners", 1}}) == 1);
  CHECK(version_on(builtin::resize_nearest_neighbor, x, {{"align_corners", 1}}) == 3);
  CHECK(version_with(builtin::conv_2d, {x, x.with(dimensions{2, 2, 2, 1})}, x) == 6);
  CHECK(version_with(builtin::transpose_conv, {x, x, x, x}, x) == 3);
}

TEST_CASE("grids raise the version of DEQUANTIZE and MUL, but not that of a layer") {
  const tensor_type x = cube_of(dtype::int8, 2);
  const tensor_type real = x.with(dtype::float32);
  const circle::grid half{{0.5}, {0}, 0};
  const circle::grid quarter{{0.25}, {0}, 0};
  const circle::grid by_channel{{0.5, 0.25}, {0, 0}, 0};
  CHECK(version_with(builtin::quantize, {real}, x, {}, {{}, half}) == 1);
  CHECK(version_with(builtin::dequantize, {x.with(dtype::uint8)}, real, {}, {half, {}}) == 1);
  CHECK(version_with(builtin::dequantize, {x}, real, {}, {half, {}}) == 2);
  CHECK(version_with(builtin::dequantize, {x}, real, {}, {by_channel, {}}) == 5);
  CHECK(version_with(builtin::mul, {x, x}, x, {}, {half, half, half}) == 2);
  CHECK(version_with(builtin::mul, {x, x}, x, {}, {half, half, quarter}) == 3);
  CHECK(version_with(builtin::fully_connected, {x, x}, x, {}, {half, by_channel, half}) == 4);
  CHECK(version_with(builtin::fully_connected, {x, x}, x, {{"keep_num_dims", 1}},
                     {half, by_channel, half}) == 5);
}
