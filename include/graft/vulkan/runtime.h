// Loading and running .gvk files from C99, or from any language that can call C. Link the shared
// library libgraft_vulkan, which is the CMake target graft::vulkan_c.
//
// Errors. A function that can fail returns null on success, and otherwise an error that the caller
// frees. It then has set its result to null, and has changed nothing else unless it says so. No
// pointer may be null unless that is stated, and one that is gives an error.
//
// Ownership. A result that is not const is the caller's to free, except for a method. A const
// result belongs to the object that it came from. The library keeps no pointer that it is given.
//
// Threads. One thread at a time may use a model and its methods. Any number of threads may share a
// device, each with a model of its own. The library has no global state.
//
// Compatibility. Later versions add functions, constants, and fields at the end of a structure, and
// change nothing else. For that reason only the library makes structures, and lists hold pointers.
#ifndef GRAFT_VULKAN_RUNTIME_H
#define GRAFT_VULKAN_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#if !defined(GRAFT_VK_EXPORTS)
#define GRAFT_VK_API
#elif defined(_WIN32)
#define GRAFT_VK_API __declspec(dllexport)
#else
#define GRAFT_VK_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// It rises whenever something is added to this header.
#define GRAFT_VK_API_VERSION 1

/// The `GRAFT_VK_API_VERSION` of the library. It serves programs that need this one or a lower one.
GRAFT_VK_API uint32_t graft_vk_api_version(void);

// Errors

/// The kinds of error.
enum {
  /// A null pointer, a negative size, an unknown dtype, or a wrong number of bytes.
  GRAFT_VK_ERROR_ARGUMENT = 1,
  /// No method, input, output or state has that name or position.
  GRAFT_VK_ERROR_NOT_FOUND = 2,
  /// There is no Vulkan driver or no such device, or the device failed outside a load or a run.
  GRAFT_VK_ERROR_DEVICE = 3,
  /// The file is missing, damaged or too new, or the device lacks a feature or the memory for it.
  GRAFT_VK_ERROR_LOAD = 4,
  /// An input has a dtype or a shape that the method does not take.
  GRAFT_VK_ERROR_INPUT = 5,
  /// A run came before all inputs were set, or an output was read without a successful run.
  GRAFT_VK_ERROR_ORDER = 6,
  /// The run failed, as when an index is out of range, or the device is out of memory or lost.
  GRAFT_VK_ERROR_RUN = 7,
  /// The library could not allocate host memory.
  GRAFT_VK_ERROR_MEMORY = 8
};

/// Why a call failed.
typedef struct graft_vk_error {
  int32_t code;        ///< One of the `GRAFT_VK_ERROR_` constants.
  const char* message; ///< The cause in words, which may change between versions.
} graft_vk_error;

/// Frees an error with its message. Like every function that frees, it ignores null.
GRAFT_VK_API void graft_vk_error_free(graft_vk_error* error);

// Devices

/// The kinds of device, numbered as `VkPhysicalDeviceType` is.
enum {
  GRAFT_VK_DEVICE_OTHER = 0,
  GRAFT_VK_DEVICE_INTEGRATED_GPU = 1,
  GRAFT_VK_DEVICE_DISCRETE_GPU = 2,
  GRAFT_VK_DEVICE_VIRTUAL_GPU = 3,
  GRAFT_VK_DEVICE_CPU = 4
};

/// What a device is.
typedef struct graft_vk_device_info {
  const char* name;  ///< As its driver gives it.
  int32_t kind;      ///< One of the `GRAFT_VK_DEVICE_` constants.
  int32_t is_usable; ///< 1 if it has Vulkan 1.1 and a compute queue, and otherwise 0.
} graft_vk_device_info;

/// The devices of this machine, in the order of `graftc devices`.
typedef struct graft_vk_device_list {
  size_t count;
  const graft_vk_device_info* const* devices;
} graft_vk_device_list;

/// An open device.
typedef struct graft_vk_device graft_vk_device;

/// Lists the devices. Fails if Vulkan does not start.
GRAFT_VK_API graft_vk_error* graft_vk_list_devices(graft_vk_device_list** list);

/// Frees a list and all that it points to.
GRAFT_VK_API void graft_vk_device_list_free(graft_vk_device_list* list);

/// Opens a device. `name` is part of its name in any case, or its position in the list, as in "0".
/// Null or "" chooses the best device: a discrete GPU, then an integrated one, and last a CPU.
GRAFT_VK_API graft_vk_error* graft_vk_device_open(const char* name, graft_vk_device** device);

/// Says which device this is.
GRAFT_VK_API graft_vk_error* graft_vk_device_describe(const graft_vk_device* device,
                                                      const graft_vk_device_info** info);

/// Frees the handle. Models that were loaded on the device keep it open, and stay usable.
GRAFT_VK_API void graft_vk_device_free(graft_vk_device* device);

// Tensors and signatures

/// The element types. A bool is one byte that holds 0 or 1.
enum {
  GRAFT_VK_BOOL = 0,
  GRAFT_VK_UINT8 = 1,
  GRAFT_VK_INT8 = 2,
  GRAFT_VK_UINT16 = 3,
  GRAFT_VK_INT16 = 4,
  GRAFT_VK_UINT32 = 5,
  GRAFT_VK_INT32 = 6,
  GRAFT_VK_INT64 = 7,
  GRAFT_VK_FLOAT16 = 8,
  GRAFT_VK_BFLOAT16 = 9,
  GRAFT_VK_FLOAT32 = 10,
  GRAFT_VK_FLOAT64 = 11
};

/// A dtype's name, such as "float32", or null if the number is no dtype. It is never freed.
GRAFT_VK_API const char* graft_vk_dtype_name(int32_t dtype);

/// The bytes in one element, or 0 if the number is no dtype.
GRAFT_VK_API size_t graft_vk_dtype_size(int32_t dtype);

/// Stands in a port's shape for a size that may differ from run to run.
#define GRAFT_VK_DYNAMIC (-1)

/// An input or an output, as its method declares it. Each array has one entry for each axis.
typedef struct graft_vk_port {
  const char* name; ///< It is "" if the model gave it none.
  int32_t dtype;
  size_t rank;
  const int64_t* shape;          ///< The sizes, with `GRAFT_VK_DYNAMIC` for each dynamic one.
  const char* const* shape_text; ///< Each size as text, such as "3", "batch" or "2*n".
  const int64_t* min_shape;      ///< No size is less than this.
  const int64_t* max_shape;      ///< No size is greater. INT64_MAX stands for no bound.
} graft_vk_port;

/// What a method takes and gives.
typedef struct graft_vk_signature {
  const char* name;
  const char* alias; ///< A second name for the method, or "".
  size_t input_count;
  const graft_vk_port* const* inputs;
  size_t output_count;
  const graft_vk_port* const* outputs;
} graft_vk_signature;

/// An output of a run.
typedef struct graft_vk_tensor {
  const char* name;
  int32_t dtype;
  size_t rank;
  const int64_t* shape;
  const void* data; ///< Dense, row-major and aligned for the dtype. It may be null if it is empty.
  size_t bytes;
} graft_vk_tensor;

// Models

/// A buffer that the model keeps between runs, such as a key-value cache.
typedef struct graft_vk_state_info {
  const char* name;
  size_t bytes;
} graft_vk_state_info;

/// What a model holds.
typedef struct graft_vk_model_info {
  size_t method_count;
  const graft_vk_signature* const* methods;
  size_t state_count;
  const graft_vk_state_info* const* states;
} graft_vk_model_info;

/// A .gvk file on a device, with the weights and the state that its methods share.
typedef struct graft_vk_model graft_vk_model;

/// Loads a file, whose path is as `fopen` takes it. It holds shaders, so trust it as a program.
GRAFT_VK_API graft_vk_error* graft_vk_model_load(const graft_vk_device* device, const char* path,
                                                 graft_vk_model** model);

/// Loads a file's contents, which need no alignment and are not needed afterwards.
GRAFT_VK_API graft_vk_error* graft_vk_model_load_memory(const graft_vk_device* device,
                                                        const void* data, size_t bytes,
                                                        graft_vk_model** model);

/// Lists the methods and the state.
GRAFT_VK_API graft_vk_error* graft_vk_model_describe(const graft_vk_model* model,
                                                     const graft_vk_model_info** info);

/// Frees a model, and with it its description, its methods and their outputs.
GRAFT_VK_API void graft_vk_model_free(graft_vk_model* model);

// Running

/// One of a model's methods, with the inputs that were set and the outputs of its last run.
typedef struct graft_vk_method graft_vk_method;

/// Finds a method by its name or alias. Null or "" means `forward`, or the only method. It belongs
/// to the model, which gives the same handle each time.
GRAFT_VK_API graft_vk_error* graft_vk_model_method(graft_vk_model* model, const char* name,
                                                   graft_vk_method** method);

/// Lists the inputs and the outputs.
GRAFT_VK_API graft_vk_error* graft_vk_method_describe(const graft_vk_method* method,
                                                      const graft_vk_signature** signature);

/// Copies a dense, row-major tensor into an input, which keeps it until it is set again. `shape`
/// may be null if `rank` is 0, and `data` if `bytes` is. Dynamic sizes are checked by the run.
GRAFT_VK_API graft_vk_error* graft_vk_method_set_input(graft_vk_method* method, const char* name,
                                                       int32_t dtype, size_t rank,
                                                       const int64_t* shape, const void* data,
                                                       size_t bytes);

/// The same, by a position that counts from 0. It also reaches an input without a name of its own.
GRAFT_VK_API graft_vk_error* graft_vk_method_set_input_at(graft_vk_method* method, size_t position,
                                                          int32_t dtype, size_t rank,
                                                          const int64_t* shape, const void* data,
                                                          size_t bytes);

/// Runs the method and waits for it. It first frees the outputs of the method's last run. If it
/// fails there are no outputs, and the state is as it was unless the device itself has failed.
GRAFT_VK_API graft_vk_error* graft_vk_method_run(graft_vk_method* method);

/// Gives an output of the last run. It is valid until this method runs again or its model is freed.
GRAFT_VK_API graft_vk_error* graft_vk_method_output(const graft_vk_method* method, const char* name,
                                                    const graft_vk_tensor** output);

/// The same, by a position that counts from 0. It also reaches an output without a name of its own.
GRAFT_VK_API graft_vk_error* graft_vk_method_output_at(const graft_vk_method* method,
                                                       size_t position,
                                                       const graft_vk_tensor** output);

// State

/// Gives all state the values that it had when the model was loaded.
GRAFT_VK_API graft_vk_error* graft_vk_model_reset_state(graft_vk_model* model);

/// Copies a state into `data`. `bytes` must be its exact size, and `data` may be null if that is 0.
GRAFT_VK_API graft_vk_error* graft_vk_model_read_state(const graft_vk_model* model,
                                                       const char* name, void* data, size_t bytes);

/// Replaces a state by bytes that were read from a model of the same file, on any device.
GRAFT_VK_API graft_vk_error* graft_vk_model_write_state(graft_vk_model* model, const char* name,
                                                        const void* data, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
