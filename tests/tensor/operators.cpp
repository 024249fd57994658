#include "literals.hpp"

namespace graft::tensor::test {
namespace {

struct operator_case {
  /// The name, and the attributes if there are any.
  std::string_view op;
  /// "_" is an absent one.
  std::vector<std::string_view> operands;
  std::vector<std::string_view> results;
};

// The results are those of PyTorch 2.13, to five digits.
// clang-format off
const std::vector<operator_case> operator_cases{
    {"abs", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [2.5,0,1.5]"}},
    {"neg", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [2.5,-0,-1.5]"}},
    {"sign", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-1,0,1]"}},
    {"floor", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-3,0,1]"}},
    {"ceil", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-2,0,2]"}},
    {"round", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-2,0,2]"}},
    {"trunc", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-2,0,1]"}},
    {"exp", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [0.082085,1,4.4817]"}},
    {"expm1", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.91791,0,3.4817]"}},
    {"sin", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.59847,0,0.99749]"}},
    {"cos", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.80114,1,0.070737]"}},
    {"tanh", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.98661,0,0.90515]"}},
    {"erf", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.99959,0,0.96611]"}},
    {"sigmoid", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [0.075858,0.5,0.81757]"}},
    {"sqrt", {"float32[2] [0.25,2]"}, {"float32[2] [0.5,1.4142]"}},
    {"rsqrt", {"float32[2] [0.25,2]"}, {"float32[2] [2,0.70711]"}},
    {"log", {"float32[2] [0.25,2]"}, {"float32[2] [-1.3863,0.69315]"}},
    {"log1p", {"float32[2] [0.25,2]"}, {"float32[2] [0.22314,1.0986]"}},
    {"silu", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.18965,0,1.2264]"}},
    {"gelu", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.015524,0,1.3998]"}},
    {"hardswish", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.20833,0,1.125]"}},
    {"gelu_tanh", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-0.015084,0,1.3996]"}},
    {"logical_not", {"bool[2] [true,false]"}, {"bool[2] [false,true]"}},
    {"abs", {"int8[2] [-128,-3]"}, {"int8[2] [-128,3]"}},
    {"add", {"float32[2,1] [0,1]", "float32[2] [-4,1]"}, {"float32[2,2] [-4,1,-3,2]"}},
    {"add", {"uint8[1] [200]", "uint8[] 100"}, {"uint8[1] [44]"}},
    {"add", {"float16[2] [2048,1]", "float16[] 1"}, {"float16[2] [2048,2]"}},
    {"sub", {"float32[0,2] []", "float32[2] [3,-3]"}, {"float32[0,2] []"}},
    {"mul", {"int64[1] [36028797018963969]", "int64[] 3"}, {"int64[1] [108086391056891907]"}},
    {"div", {"float32[3] [1,0,-3]", "float32[3] [0,0,2]"}, {"float32[3] [inf,nan,-1.5]"}},
    {"floor_divide", {"int64[3] [7,-7,7]", "int64[3] [2,2,-2]"}, {"int64[3] [3,-4,-4]"}},
    {"floor_divide", {"float32[2] [1,-7]", "float32[2] [0.1,2]"}, {"float32[2] [9,-4]"}},
    {"remainder", {"int64[3] [7,-7,7]", "int64[3] [2,2,-2]"}, {"int64[3] [1,1,-1]"}},
    {"remainder", {"float32[2] [1,-7]", "float32[2] [0.1,2]"}, {"float32[2] [0.1,1]"}},
    {"fmod", {"int64[3] [7,-7,7]", "int64[3] [2,2,-2]"}, {"int64[3] [1,-1,1]"}},
    {"fmod", {"float32[2] [1,-7]", "float32[2] [0.1,2]"}, {"float32[2] [0.1,-1]"}},
    {"pow", {"float32[3] [-2,0,4]", "float32[3] [3,0,0.5]"}, {"float32[3] [-8,1,2]"}},
    {"pow", {"int64[2] [-2,3]", "int64[] 3"}, {"int64[2] [-8,27]"}},
    {"maximum", {"float32[3] [nan,1,3]", "float32[3] [0,nan,2]"}, {"float32[3] [nan,nan,3]"}},
    {"minimum", {"float32[3] [nan,1,3]", "float32[3] [0,nan,2]"}, {"float32[3] [nan,nan,2]"}},
    {"atan2", {"float32[2] [1,-1]", "float32[] -2"}, {"float32[2] [2.6779,-2.6779]"}},
    {"bit_and", {"int64[2] [12,-1]", "int64[] 10"}, {"int64[2] [8,10]"}},
    {"bit_or", {"int64[2] [12,-1]", "int64[] 10"}, {"int64[2] [14,-1]"}},
    {"bit_xor", {"int64[2] [12,-1]", "int64[] 10"}, {"int64[2] [6,-11]"}},
    {"equal", {"float32[3] [0,1,nan]", "float32[] 1"}, {"bool[3] [false,true,false]"}},
    {"not_equal", {"float32[3] [0,1,nan]", "float32[] 1"}, {"bool[3] [true,false,true]"}},
    {"less", {"float32[3] [0,1,nan]", "float32[] 1"}, {"bool[3] [true,false,false]"}},
    {"less_equal", {"float32[3] [0,1,nan]", "float32[] 1"}, {"bool[3] [true,true,false]"}},
    {"clamp {low=2, high=1}", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [1,1,1]"}},
    {"clamp {low=0, high=inf}",
     {"int64[2] [-1,4611686018427387905]"},
     {"int64[2] [0,4611686018427387905]"}},
    {"choose",
     {"bool[2,1] [true,false]", "float32[2] [-2,1]", "float32[] 9"},
     {"float32[2,2] [-2,1,9,9]"}},
    {"cast {to=int32}", {"float32[3] [-2.5,0,1.5]"}, {"int32[3] [-2,0,1]"}},
    {"cast {to=bool}", {"float32[3] [0,0.5,nan]"}, {"bool[3] [false,true,true]"}},
    {"cast {to=bfloat16}", {"float32[2] [257,259]"}, {"bfloat16[2] [256,260]"}},
    {"reshape {shape=[3,2]}", {"int64[2,3] [0,1,2,3,4,5]"}, {"int64[3,2] [0,1,2,3,4,5]"}},
    {"permute {axes=[1,0]}", {"int64[2,3] [0,1,2,3,4,5]"}, {"int64[3,2] [0,3,1,4,2,5]"}},
    {"expand {shape=[2,2]}", {"int64[2,1] [1,2]"}, {"int64[2,2] [1,1,2,2]"}},
    {"slice {axis=1, start=2, length=2, step=-2}",
     {"int64[2,3] [0,1,2,3,4,5]"},
     {"int64[2,2] [2,0,5,3]"}},
    {"update_slice {axis=1, start=0, step=2}",
     {"int64[2,3] [0,1,2,3,4,5]", "int64[2,2] [6,7,8,9]"},
     {"int64[2,3] [6,1,7,8,4,9]"}},
    {"concat {axis=1}",
     {"int64[2,3] [0,1,2,3,4,5]", "int64[2,0] []", "int64[2,1] [0,3]"},
     {"int64[2,4] [0,1,2,0,3,4,5,3]"}},
    {"pad {before=[0,2], after=[0,1], mode=constant, fill=7}",
     {"float32[1,3] [1,2,3]"},
     {"float32[1,6] [7,7,1,2,3,7]"}},
    {"pad {before=[0,2], after=[0,1], mode=reflect, fill=7}",
     {"float32[1,3] [1,2,3]"},
     {"float32[1,6] [3,2,1,2,3,2]"}},
    {"pad {before=[0,2], after=[0,1], mode=replicate, fill=7}",
     {"float32[1,3] [1,2,3]"},
     {"float32[1,6] [1,1,1,2,3,3]"}},
    {"bitcast {to=int16}", {"float32[1] [1]"}, {"int16[2] [0,16256]"}},
    {"take {axis=1}", {"int64[2,3] [0,1,2,3,4,5]", "int64[2,1] [2,0]"}, {"int64[2,2,1] [2,0,5,3]"}},
    {"gather {axis=0}", {"int64[2,3] [0,1,2,3,4,5]", "int64[1,3] [1,0,1]"}, {"int64[1,3] [3,1,5]"}},
    {"scatter {axis=1}",
     {"int64[2,3] [0,1,2,3,4,5]", "int64[2,1] [2,0]", "int64[2,1] [8,9]"},
     {"int64[2,3] [0,1,8,9,4,5]"}},
    {"scatter {axis=0, combine=sum}",
     {"float32[3] [4,-4,-2]", "int64[2] [1,1]", "float32[2] [-1,-3]"},
     {"float32[3] [4,-8,-2]"}},
    {"reduce {kind=sum, axes=[0,2]}",
     {"float32[2,2,2] [4,0,-4,-1,2,-2,3,2]"},
     {"float32[2] [4,0]"}},
    {"reduce {kind=mean, axes=[1], keep_dims=true}",
     {"float32[2,3] [2,4,3,2,-4,3]"},
     {"float32[2,1] [3,0.33333]"}},
    {"reduce {kind=prod, axes=[0]}", {"float32[0,2] []"}, {"float32[2] [1,1]"}},
    {"reduce {kind=max, axes=[1]}", {"float32[2,2] [1,nan,-3,-2]"}, {"float32[2] [nan,-2]"}},
    {"reduce {kind=min, axes=[0]}", {"bool[2,2] [true,true,false,true]"}, {"bool[2] [false,true]"}},
    {"scan {kind=sum, axis=0}", {"int64[2,3] [0,1,2,3,4,5]"}, {"int64[2,3] [0,1,2,3,5,7]"}},
    {"argmax {axis=1}", {"float32[2,3] [1,3,3,0,nan,5]"}, {"int64[2] [1,1]"}},
    {"argmax {axis=0, smallest=true}", {"float32[3] [1,nan,0]"}, {"int64[] 1"}},
    {"top_k {axis=0, k=2}", {"float32[4] [1,4,-2,3]"}, {"float32[2] [4,3]", "int64[2] [1,3]"}},
    {"top_k {axis=0, k=4, smallest=true}",
     {"float32[4] [nan,2,1,2]"},
     {"float32[4] [1,2,2,nan]", "int64[4] [2,1,3,0]"}},
    {"softmax {axis=0}",
     {"float32[2,2] [500,-inf,501,-inf]"},
     {"float32[2,2] [0.26894,nan,0.73106,nan]"}},
    {"softmax {axis=0, safe=true}",
     {"float32[2,2] [500,-inf,501,-inf]"},
     {"float32[2,2] [0.26894,0,0.73106,0]"}},
    {"log_softmax {axis=0}",
     {"float32[3] [-2.5,0,1.5]"},
     {"float32[3] [-4.2163,-1.7163,-0.21628]"}},
    {"matmul",
     {"float32[2,1,3] [4,4,0,1,-2,2]", "float32[3,2] [2,3,2,4,2,-2]"},
     {"float32[2,1,2] [16,28,2,-9]"}},
    {"matmul {transpose_a=true, transpose_b=true}",
     {"int64[2,3] [0,1,2,3,4,5]", "int64[1,2] [1,2]"},
     {"int64[3,1] [6,9,12]"}},
    {"matmul", {"float32[2,0] []", "float32[0,1] []"}, {"float32[2,1] [0,0]"}},
    {"linear",
     {"float32[3] [-2,2,1]", "float32[2,3] [1,1,-4,2,-4,2]", "float32[2] [-2,0]"},
     {"float32[2] [-6,-10]"}},
    {"attention {scale=0.5, causal=true}",
     {"float32[4,2,1] [-0.25,-0.25,0,0.5,-1,0.75,0.25,1]", "float32[2,2,1] [-0.25,-0.25,0,0.75]",
      "float32[2,2,1] [-1,1,-1,-1]"},
     {"float32[4,2,1] [-1,0,-1,0,-1,-1,-1,-1]"}},
    {"attention {scale=1}",
     {"float32[2,2] [0.75,0.25,-0.75,0.75]", "float32[3,2] [0,-0.5,-0.5,1,0.75,-0.25]",
      "float32[3,1] [-2,-1,4]", "bool[2,3] [true,false,true,false,false,false]"},
     {"float32[2,1] [1.9081,0]"}},
    {"batch_norm {epsilon=0.5}",
     {"float32[1,2,2] [3,-1,-4,4]", "float32[2] [-4,-3]", "float32[2] [0.25,2]", "_",
      "float32[2] [2,3]"},
     {"float32[1,2,2] [10.083,5.4641,2.3675,7.4272]"}},
    {"layer_norm {epsilon=0.5}",
     {"float32[1,3] [0,3,2]", "float32[3] [1,0,-3]", "float32[3] [2,-4,-4]"},
     {"float32[1,3] [0.83752,-4,-4.6975]"}},
    {"rms_norm {epsilon=0.5}",
     {"float32[3] [-4,-2,-2]", "float32[3] [3,1,1]"},
     {"float32[3] [-4.116,-0.68599,-0.68599]"}},
    {"conv {stride=[2], pad_before=[2], pad_after=[1], dilation=[2], groups=2}",
     {"float32[1,2,5] [2,3,0,2,-3,1,2,3,-3,0]", "float32[4,1,2] [4,2,-3,4,2,-3,1,-1]",
      "float32[4] [0,3,-2,-2]"},
     {"float32[1,4,3] [4,8,-6,11,-3,-9,-5,-9,4,-3,-4,1]"}},
    {"conv {stride=[1,2], pad_before=[0,1], pad_after=[0,1], dilation=[1,1], groups=1}",
     {"float32[1,2,3,3] [-2,-2,3,1,-3,-1,2,4,-1,-1,-3,1,-1,-4,2,-4,2,0]",
      "float32[1,2,2,2] [1,1,-4,4,-4,-2,-1,3]"},
     {"float32[1,1,2,2] [1,29,-1,-14]"}},
    {"conv_transpose {stride=[3], pad_before=[1], pad_after=[-1], dilation=[2], groups=2}",
     {"float32[1,2,2] [-4,4,2,2]", "float32[2,1,2] [0,-4,3,-4]", "float32[2] [3,-3]"},
     {"float32[1,2,6] [3,19,3,3,-13,3,-3,-11,3,-3,-11,-3]"}},
    {"max_pool {kernel=[2,2], stride=[2,1], pad_before=[1,0], pad_after=[1,0], dilation=[1,1]}",
     {"float32[1,1,3,3] [-2,-6,-8,-7,-9,-1,-4,-3,-5]"},
     {"float32[1,1,2,2] [-2,-6,-3,-1]"}},
    {"max_pool_indices {kernel=[2,2],stride=[2,1],pad_before=[1,0],pad_after=[1,0],dilation=[1,1]}",
     {"float32[1,1,3,3] [-2,-6,-8,-7,-9,-1,-4,-3,-5]"},
     {"int64[1,1,2,2] [0,1,7,5]"}},
    {"max_pool_indices {kernel=[2], stride=[1], pad_before=[1], pad_after=[1], dilation=[2]}",
     {"float32[1,1,3] -inf"}, {"int64[1,1,3] [1,0,1]"}},
    {"max_pool_indices {kernel=[3], stride=[3], pad_before=[0], pad_after=[0], dilation=[1]}",
     {"float32[1,1,6] [nan,nan,7,2,2,1]"}, {"int64[1,1,2] [1,3]"}},
    {"avg_pool {kernel=[3], stride=[2], pad_before=[1], pad_after=[1]}",
     {"float32[1,1,5] [0,2,-3,4,1]"},
     {"float32[1,1,3] [1,1,2.5]"}},
    {"resize {sizes=[1,7], mode=nearest, scales=[]}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,7] [1,1,4,-2,-2,8,3]"}},
    {"resize {sizes=[1,3], mode=nearest_exact, scales=[]}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,3] [1,-2,3]"}},
    {"resize {sizes=[1,6], mode=linear, scales=[]}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,6] [1,3.25,0.5,2.1667,6.75,3]"}},
    {"resize {sizes=[1,4], mode=linear, scales=[], align_corners=true}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,4] [1,2,4.6667,3]"}},
    {"resize {sizes=[1,6], mode=cubic, scales=[]}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,6] [0.84245,3.9531,-0.39627,1.8071,7.9219,2.7374]"}},
    {"resize {sizes=[1,2], mode=linear, scales=[], antialias=true}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,2] [1.8636,3.9545]"}},
    {"resize {sizes=[1,3], mode=cubic, scales=[], antialias=true}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,3] [2.1231,1.6465,5.2]"}},
    {"resize {sizes=[1,3], mode=area, scales=[]}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,3] [2.5,3.3333,5.5]"}},
    {"resize {sizes=[1,3], mode=linear, scales=[1,0.7]}",
     {"float32[1,1,1,5] [1,4,-2,8,3]"},
     {"float32[1,1,1,3] [1.6429,0.14286,7.6429]"}},
    {"rnn",
     {"float32[2,1,1] [0.25,-0.25]", "float32[1,2] [0,-0.25]", "float32[2,1] [-1,1]",
      "float32[2,2] [-0.25,0.75,0.25,-0.25]"},
     {"float32[2,1,2] [-0.41157,0.30271,0.52261,-0.40413]", "float32[1,2] [0.52261,-0.40413]"}},
    {"gru {reverse=true}",
     {"float32[2,1,2] [-0.25,-0.75,-1,-1]", "float32[1,1] [0.75]",
      "float32[3,2] [0.25,-1,1,0.25,0.5,0.25]", "float32[3,1] [0.25,0.5,-0.25]",
      "float32[3] [-0.5,1,-1]", "float32[3] [-0.75,-0.5,-0.25]"},
     {"float32[2,1,1] [-0.5822,-0.26294]", "float32[1,1] [-0.5822]"}},
    {"lstm",
     {"float32[2,1,1] [1,-0.75]", "float32[1,1] [0.5]", "float32[1,2] [0.75,0.5]",
      "float32[8,1] [0.5,-0.5,-0.75,0.25,-0.5,-0.5,-1,0.25]",
      "float32[8,1] [0.25,-1,0,-1,-0.5,-0.25,-1,-0.25]",
      "float32[8] [-0.25,0.5,-1,-0.5,0.5,-0.5,-0.5,0]",
      "float32[8] [0.75,0.5,0,0.25,-0.75,0.75,-0.5,-0.25]", "float32[1,2] [1,-2]"},
     {"float32[2,1,1] [-0.041859,-0.38413]", "float32[1,1] [-0.38413]",
      "float32[1,2] [-0.10541,0.45602]"}},
    {"quantize {to=int8, low=-8, high=7}",
     {"float32[4] [-9,0.25,0.75,9]", "float32[] 0.5", "int32[] 1"},
     {"int8[4] [-8,1,3,7]"}},
    {"dequantize {to=float32, axis=0}",
     {"uint8[2,2] [0,255,1,2]", "float32[2] [0.25,2]", "int32[2] [128,0]"},
     {"float32[2,2] [-32,31.75,2,4]"}},
    {"dequantize_blocks {block=[2,2]}",
     {"int8[3,3] [1,2,3,4,5,6,7,8,9]", "float32[2,2] [1,10,-1,0.5]", "int32[2,2] [0,1,2,3]"},
     {"float32[3,3] [1,2,20,4,5,50,-5,-6,3]"}},
    {"copy",
     {"int64[2,3] [0,1,2,3,4,5]", "float32[3] [1.5,-1.5,0]"},
     {"int64[2,3] [1,-1,0,1,-1,0]"}},
    {"dropout {rate=0.5}", {"float32[3] [-2.5,0,1.5]"}, {"float32[3] [-2.5,0,1.5]"}},
    {"iota {length=3}", {}, {"int64[3] [0,1,2]"}},
    {"sym_size {size=3}", {}, {"int64[] 3"}},
};

/// The one result is a part of the message.
const std::vector<operator_case> refused_cases{
    {"add", {"float32[2] 0", "int64[2] 0"}, {"one dtype, but are float32 and int64"}},
    {"add", {"float32[2] 0", "float32[3] 0"}, {"[2] and [3] do not broadcast"}},
    {"exp", {"int32[] 0"}, {"exp is not defined on int32"}},
    {"floor_divide", {"int32[] 1", "int32[] 0"}, {"division by zero"}},
    {"reshape {shape=[5]}", {"float32[2,3] 0"}, {"cannot reshape float32[2,3] to [5]"}},
    {"permute {axes=[0,0]}", {"float32[2,3] 0"}, {"no permutation"}},
    {"slice {axis=0, start=1, length=2, step=2}", {"float32[3] 0"}, {"do not lie in axis 0"}},
    {"concat {axis=0}", {"float32[1,2] 0", "float32[1,3] 0"}, {"must be float32[1,2]"}},
    {"pad {before=[3], after=[0], mode=reflect, fill=0}", {"float32[3] 0"}, {"padded by 3"}},
    {"take {axis=0}", {"float32[3] 0", "int64[] 3"}, {"index 3 is out of range"}},
    {"gather {axis=0}", {"float32[3] 0", "int64[1] [-1]"}, {"index -1 is out of range"}},
    {"scatter {axis=0}", {"float32[3] 0", "int64[1] [3]", "float32[1] 0"}, {"out of range"}},
    {"reduce {kind=sum, axes=[1,0]}", {"float32[2,3] 0"}, {"do not ascend"}},
    {"argmax {axis=0}", {"float32[0] []"}, {"cannot pick 1 of 0"}},
    {"matmul", {"float32[2,3] 0", "float32[2,3] 0"}, {"inner sizes differ: 3 and 2"}},
    {"attention {scale=1}", {"float32[3,1,1] 0", "float32[2,1,1] 0", "float32[2,1,1] 0"},
     {"the key must be"}},
    {"conv {stride=[1], pad_before=[0], pad_after=[0], dilation=[2], groups=1}",
     {"float32[1,1,4] 0", "float32[1,1,3] 0"}, {"a window of 5"}},
    {"avg_pool {kernel=[2], stride=[0], pad_before=[0], pad_after=[0]}", {"float32[1,1,4] 0"},
     {"must be positive"}},
    {"dropout {rate=0.5, training=true}", {"float32[] 0"}, {"call eval()"}},
    {"load", {"float32[] 0"}, {"no view of a variable"}},
};
// clang-format on

tensor_module module_for(const operator_case& row) {
  std::string text;
  std::string operands;
  for (std::size_t i = 0; i < row.operands.size(); ++i) {
    const bool absent = row.operands[i] == "_";
    text += absent ? "" : message("%x", i, " = constant() {data=", row.operands[i], "}\n");
    operands += message(i == 0 ? "" : ", ", absent ? "_" : message("%x", i));
  }
  std::string outputs;
  for (std::size_t i = 0; i < row.results.size(); ++i) {
    text += message(i == 0 ? "%y" : ", %y", i);
    outputs += message("output %y", i, "\n");
  }
  const std::string_view name = row.op.substr(0, row.op.find(' '));
  return parse_module(
      message(text, " = ", name, "(", operands, ")", row.op.substr(name.size()), "\n", outputs));
}

} // namespace

TEST_CASE("each operator gives PyTorch's results, also after a trip through text") {
  for (const operator_case& row : operator_cases) {
    CAPTURE(row.op);
    const std::string text = to_text(module_for(row));
    CHECK(to_text(parse_module(text)) == text);
    const std::vector<array> results = interpreter(parse_module(text)).run({});
    for (std::size_t i = 0; i < results.size(); ++i)
      CHECK(mismatch(results[i], row.results[i]) == "");
  }
}

TEST_CASE("operands that do not suit an operator are refused") {
  for (const operator_case& row : refused_cases)
    check_refused([&] { interpreter(module_for(row)).run({}); }, row.results.front());
}

TEST_CASE("every operator has a case") {
  // These need a whole program, and are in interpreter.cpp.
  std::set<std::string_view> covered{"constant", "state", "set_state", "variable",   "load",
                                     "store",    "cond",  "assertion", "while_loop", "for_loop"};
  for (const operator_case& row : operator_cases)
    covered.insert(row.op.substr(0, row.op.find(' ')));
  for (const std::string_view name : tensor_registry().names())
    CHECK_MESSAGE(covered.contains(name), name);
}

TEST_CASE("the manual names every operator") {
  const mapped_file manual("docs/tensors.md");
  for (const std::string_view name : tensor_registry().names())
    CHECK_MESSAGE(manual.text().find(message("`", name, "`")) != std::string_view::npos, name);
}

TEST_CASE("a product is right across the edges of its tiles and blocks") {
  const auto numbers = [](const int_list& shape, int period) {
    return compute(binary::remainder, array::iota(shape), array::scalar(dtype::int64, period))
        .to(dtype::float32);
  };
  const array a = numbers({5, 300}, 7);
  const array b = numbers({259, 300}, 11);
  const array wanted =
      detail::reduce_axes(a.reshaped({5, 1, 300}) * b, reduction::sum, {2}).at(2, 0);
  CHECK(same_contents(linear_op::evaluate(a, b, nullptr), wanted));
}

}
