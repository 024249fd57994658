// What the source files of graftc offer each other. Each large part of the library is compiled in
// one file only.
#pragma once
#include "arguments.hpp"
#include "description.hpp"

#include <graft/tensor.hpp>

#include <nlohmann/json_fwd.hpp>

namespace graftc {

using graft::fail;
using graft::message;
using graft::tensor::array;
using graft::tensor::tensor_graph;
using graft::tensor::tensor_module;
using context = graft::context<graft::tensor::domain>;
using pass_table = graft::pass_table<graft::tensor::domain>;
using registry = graft::registry<graft::tensor::domain>;
using json = nlohmann::ordered_json;

/// A method that has been loaded.
struct runner {
  method_description method;
  std::function<std::vector<array>(const std::vector<array>&)> run;
};

class progress;

/// Runs the passes of a command.
using transformation = std::function<tensor_module(tensor_module, context)>;

/// What makes one kind of file, with the options that were given.
struct backend {
  /// Runs all passes, and fails if the result cannot be emitted.
  transformation lower;
  std::function<void(const tensor_module& lowered, const graft::byte_sink&)> emit;
};

/// A kind of file that `compile` writes. Its options are rows in arguments.cpp.
struct target {
  /// Such as ".circle".
  std::string_view extension;
  /// Called once for a command, before the model is compiled.
  backend (*backend_for)(const arguments&);
  pass_table (*passes)();
  /// Its own operators, so that a lowered module can be read back from text.
  registry (*operators)() = nullptr;
  /// For `run`, if there is a runtime.
  runner (*load)(const arguments&) = nullptr;
  /// For `inspect`, if the file is a compiled one.
  description (*describe)(const graft::mapped_file&) = nullptr;
  /// Prints what the user must know of a file that has been written.
  void (*print_notes)(const tensor_module& lowered, const arguments&) = nullptr;
};

// The commands: compile.cpp, run.cpp, inspect.cpp and targets.cpp.
void compile(const arguments& options);
void optimize(const arguments& options);
void run(const arguments& options);
void inspect(const arguments& options);
void list_passes(const arguments& options);
/// In vulkan.cpp, or else in targets.cpp.
void list_devices(const arguments& options);

// targets.cpp, and the files that it gathers them from.
const std::vector<target>& targets();
/// By the path's ending. Null if there is none.
const target* target_for(const std::string& path);
/// Fails if the path's ending belongs to a backend that this build lacks.
void refuse_missing_backend(const std::string& path);
pass_table all_passes();
target text_target();
std::vector<target> circle_targets();
std::vector<target> vulkan_targets();

// description.cpp
port port_of(std::string name, const graft::tensor::tensor_type& type);
method_description describe(const std::string& name, const tensor_graph& g);
description describe(const tensor_module& m);

// inputs.cpp
/// By its name or its position. Fails with a list of the inputs if there is none.
std::size_t find_input(std::span<const port> inputs, std::string_view name);
/// The arrays of `--input`, in the order of the inputs. Fails unless each gets one of its dtype.
std::vector<array> read_inputs(const arguments& options, std::span<const port> inputs);
std::vector<array> read_inputs(const arguments& options, const tensor_graph& g);
/// The same from the arrays of the .npz file `path`.
std::vector<array> inputs_from(const std::string& path, const std::map<std::string, array>& arrays,
                               std::span<const port> inputs);

// npz_writer.cpp
void write_npz(const std::map<std::string, array>& arrays, const std::filesystem::path& path);

// verify.cpp
/// What `verify` throws once it has named a step.
struct wrong_results {
  graft::faulty_step step;
  tensor_module source;
  std::vector<array> inputs;
  /// How long it took to find.
  double seconds;
};

/// Nothing if `result` computes what `source` does. Only otherwise does it run `transform`, which
/// made the one from the other, again. Fails if no step is to blame.
std::optional<graft::faulty_step> find_faulty_step(const std::vector<array>& inputs,
                                                   const arguments& options,
                                                   const tensor_module& source,
                                                   const tensor_module& result,
                                                   const transformation& transform);
/// Throws `wrong_results` if that finds a step, on the inputs that the options give.
void verify(const arguments& options, const tensor_module& source, const tensor_module& result,
            const transformation& transform);
/// The same on these inputs.
void verify_on(const std::vector<array>& inputs, const arguments& options,
               const tensor_module& source, const tensor_module& result,
               const transformation& transform);

// reduce.cpp
/// Prints the step. Then it fails with where it has left a small model that `transform` gets wrong
/// in the same way, or with why it has not.
[[noreturn]] void report_and_reduce(const wrong_results& fault, const arguments& options,
                                    const transformation& transform);

// weights.cpp
/// Throws a `usage_error` for options that do not go together.
void check_weight_options(const arguments& options);
/// Applies `--weights` and `--quantize-activations`, and returns lines that say what they did.
std::string change_weights(tensor_module& m, const arguments& options, context c, progress& meter);
pass_table weight_passes();

// interface.cpp
/// What `--shape` says, by the name of the input.
std::map<std::string, graft::tensor::int_list> given_shapes(const arguments& options);
/// Applies `--shape`.
void fix_shapes(tensor_module& m, const arguments& options);

/// What the caller of a file must know of its changed inputs and outputs.
struct interface_changes {
  /// The first value of each input that was a buffer, by the buffer's name.
  std::map<std::string, graft::tensor::lazy_array> initial_state;
  std::string notes;
};

/// Applies `--state-as-io`, `--channels-last-io` and `--integer-io`.
interface_changes change_interface(tensor_module& m, const arguments& options);
/// The samples of the archive, as the inputs of `g`, whose interface has been changed.
std::vector<array> changed_samples(const arguments& options, const tensor_graph& g);
/// As `NAME.npy` in the folder of `--initial-state`.
void write_initial_state(const interface_changes& changes, const arguments& options);
/// With `--skip` and `--preserve` applied, for a model as `read_model` gave it.
context context_for(const arguments& options, const tensor_module& m);
/// `transform(m, c)`. A refusal that fixed sizes cure also names `--shape`.
tensor_module transform_or_advise(tensor_module m, const transformation& transform,
                                  const arguments& options, context c);
pass_table interface_passes();

// pt2.cpp
tensor_module read_archive(const arguments& options);
bool has_several_methods(const arguments& options);
/// What the archive declares of its methods, or of the chosen one, without converting them.
description summarize_archive(const arguments& options);
/// Those that the archive holds, if any.
std::vector<array> sample_inputs(const arguments& options);
std::map<std::string, array> read_arrays(const std::filesystem::path& npz);
void refuse_unknown_operators(const tensor_module& m);

// model.cpp
/// Reads the model, an archive or text, with the chosen method as `forward`.
tensor_module read_unchanged(const arguments& options);
/// The same, and then changes its interface.
tensor_module read_model(const arguments& options);
bool is_text_file(const std::string& path);
/// By its ending or else by its first line, since a pipe has no ending.
bool has_text_model(const arguments& options);
/// `action()`, with `place` before the text of any refusal.
template <class Action> auto naming(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const graft::error& cause) {
    fail(place, ": ", cause.what());
  }
}
/// `read(bytes)` of the model, whose name is added to any refusal.
template <class Read> auto from_model(const arguments& options, const Read& read) {
  const graft::mapped_file& bytes = options.model_bytes();
  return naming(options.model(), [&] { return read(bytes); });
}
/// Fails with a suggestion unless each name is that of a pass.
void check_pass_names(std::span<const std::string> names);
/// How often each operator occurs, apart from inputs, outputs and weights.
std::map<std::string, std::size_t> count_operators(const tensor_module& m);
/// Their sum.
std::size_t operator_total(const tensor_module& m);
/// With its parents, unless it exists.
void create_folder(const std::filesystem::path& folder);
/// "3 operators"
std::string operators_text(std::size_t count);
/// "46.8 MB"
std::string size_text(std::uint64_t bytes);
std::string decimal_text(double number, int decimals);

// console.cpp
/// To standard output. Control characters, which a model's names may hold, are escaped.
void print(std::string_view text);
/// The same to standard error.
void print_error(std::string_view text);
/// From now on `print` keeps its text for `print_json`.
void withhold_text();
/// Prints the object, with the lines that were withheld as its "notes".
void print_json(json object);
json json_of(const port& described);

}
