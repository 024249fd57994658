// Reads what `torch.export.save` wrote.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/pt2/aten/spellings.hpp>
#include <graft/pt2/program/method_reader.hpp>

namespace graft::inline v0::pt2 {

struct options {
  /// The method that becomes the function `forward`. An archive of one method needs none.
  std::string method{};
  /// Further methods to read, which keep their names. Names that are no method are passed over,
  /// since `freeze` takes the same list for its parameters.
  std::vector<std::string> preserved{};
  /// Reads the whole file once, to compare each entry with its checksum.
  bool check_checksums = false;
  /// Your own operators. They come before ours, so they can also replace one.
  spelling_table spellings{};
  /// Pads each output whose size depends on data with zeros, up to its bound, and adds its size as
  /// a further output. Otherwise such an output is opaque.
  bool pad_outputs = false;
  /// New names for dynamic sizes, such as {"s77", "batch"}: an archive keeps only torch's symbols.
  /// Reading fails if one of them is in no method, or if two sizes of a method would share a name.
  std::map<std::string, std::string, std::less<>> size_names{};
};

/// An archive of one method, and what that is to be called.
struct named_archive {
  std::string method;
  mapped_file bytes;
};

namespace detail {

inline std::string chosen_method(const archive& file, const std::string& wanted) {
  const std::vector<std::string>& methods = file.methods();
  if (methods.size() == 1 && (wanted.empty() || wanted == "forward"))
    return methods.front();
  for (const std::string& method : methods)
    if (wanted.empty() ? method == "forward" : method == wanted)
      return method;
  fail(wanted.empty() ? "the archive has several methods, and none was chosen"
                      : "the archive has no method " + wanted,
       "; its methods are ", tensor::list_text(methods),
       ", and --method, or method in pt2::options, picks one");
}

/// Runs `action` on the bytes of a file, and names the file in its errors.
template <class Action> auto with_file(const std::filesystem::path& path, const Action& action) {
  const mapped_file bytes(path);
  try {
    return action(bytes);
  } catch (const error& cause) {
    fail(path.string(), ": ", cause.what());
  }
}

/// Gathers methods that share their weights.
class module_reader {
public:
  explicit module_reader(const options& settings)
      : settings_(settings), names_(settings.size_names) {}

  void add(archive& file, const std::string& method, const std::string& name) {
    if (module_.functions.contains(name))
      fail("the method ", method, " cannot be preserved: another has the name ", name);
    const std::vector<const spelling_table*> spellings{&settings_.spellings, &aten_spellings()};
    const tensor_module before = module_;
    lifted_states lifted = method_reader(file, method, name, module_, spellings, states_, names_)
                               .read(settings_.pad_outputs);
    if (lifted.empty())
      return;
    module_ = before;
    method_reader(file, method, name, module_, spellings, states_, names_, std::move(lifted))
        .read(settings_.pad_outputs);
  }

  /// `chosen` is the name that `forward` had, if the caller knows it by one.
  tensor_module finish(const std::string& chosen) && {
    names_.refuse_unused();
    if (!chosen.empty() && chosen != "forward")
      module_.function().attributes[tensor::alias_attribute] = chosen;
    return std::move(module_);
  }

private:
  const options& settings_;
  tensor_module module_;
  state_table states_;
  size_names names_;
};

// These are templates so that graft::compiled can hold them.

template <class = void>
tensor_module read_methods(const mapped_file& bytes, const options& settings) {
  archive file(bytes);
  if (settings.check_checksums)
    file.check_checksums();
  module_reader reader(settings);
  const std::string chosen = chosen_method(file, settings.method);
  reader.add(file, chosen, "forward");
  for (const std::string& method : file.methods())
    if (method != chosen &&
        std::count(settings.preserved.begin(), settings.preserved.end(), method) > 0)
      reader.add(file, method, method);
  return std::move(reader).finish(settings.method);
}

template <class = void>
tensor_module read_archives(std::span<const named_archive> archives, const options& settings) {
  if (archives.empty())
    fail("there is no archive to read");
  module_reader reader(settings);
  for (const named_archive& each : archives)
    try {
      archive file(each.bytes);
      if (settings.check_checksums)
        file.check_checksums();
      const bool is_first = &each == archives.data();
      if (!is_first && each.method == archives.front().method)
        fail("the first archive has the same name");
      reader.add(file, chosen_method(file, ""), is_first ? "forward" : each.method);
    } catch (const error& cause) {
      fail("the archive of the method ", each.method, ": ", cause.what());
    }
  return std::move(reader).finish(archives.front().method);
}

template <class = void>
std::vector<tensor::array> read_samples(const mapped_file& bytes, const options& settings) {
  archive file(bytes);
  std::vector<tensor::array> inputs;
  for (const auto& stored : file.sample_inputs(chosen_method(file, settings.method)))
    inputs.push_back(array_of(stored));
  return inputs;
}

} // namespace detail

/// The module's weights are views of `bytes`. Operators that no spelling covers are opaque: see
/// `refuse_unknown_operators`. Fails if the archive is damaged, or lacks the chosen method.
inline tensor_module read(const mapped_file& bytes, const options& settings = {}) {
  return detail::read_methods(bytes, settings);
}

inline tensor_module read(const std::filesystem::path& path, const options& settings = {}) {
  return detail::with_file(path, [&](const mapped_file& bytes) { return read(bytes, settings); });
}

/// Reads each archive as a method of one module, in which they share the weights and buffers that
/// have one name and the same contents. The first becomes `forward`. Of the settings, `method` and
/// `preserved` are not read.
inline tensor_module read(std::span<const named_archive> archives, const options& settings = {}) {
  return detail::read_archives(archives, settings);
}

/// The tensors that the chosen method was exported with, or none if they were not saved.
inline std::vector<tensor::array> sample_inputs(const mapped_file& bytes,
                                                const options& settings = {}) {
  return detail::read_samples(bytes, settings);
}

inline std::vector<tensor::array> sample_inputs(const std::filesystem::path& path,
                                                const options& settings = {}) {
  return detail::with_file(
      path, [&](const mapped_file& bytes) { return sample_inputs(bytes, settings); });
}

}
