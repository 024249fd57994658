// Reads what `torch.export.save` wrote.
#pragma once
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
       "; its methods are ", tensor::list_text(methods));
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

// These two are templates so that graft::compiled can hold them.

template <class = void>
tensor_module read_methods(const mapped_file& bytes, const options& settings) {
  archive file(bytes);
  if (settings.check_checksums)
    file.check_checksums();
  tensor_module m;
  state_table states;
  const auto read_method = [&](const std::string& method, const std::string& name) {
    if (m.functions.contains(name))
      fail("the method ", method, " cannot be preserved: the chosen one has its name");
    method_reader(file, method, name, m, {&settings.spellings, &aten_spellings()}, states).read();
  };
  const std::string chosen = chosen_method(file, settings.method);
  read_method(chosen, "forward");
  for (const std::string& method : file.methods())
    if (method != chosen &&
        std::count(settings.preserved.begin(), settings.preserved.end(), method) > 0)
      read_method(method, method);
  return m;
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
