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

} // namespace detail

/// The module's weights are views of `bytes`. Operators that no spelling covers are opaque: see
/// `refuse_unknown_operators`.
inline tensor_module read(const mapped_file& bytes, const options& how = {}) {
  detail::archive file(bytes);
  if (how.check_checksums)
    file.check_checksums();
  tensor_module m;
  detail::state_table states;
  const auto read_method = [&](const std::string& method, const std::string& name) {
    if (m.functions.contains(name))
      fail("the method ", method, " cannot be preserved: the chosen one has its name");
    detail::method_reader(file, method, name, m, {&how.spellings, &detail::aten_spellings()},
                          states)
        .read();
  };
  const std::string chosen = detail::chosen_method(file, how.method);
  read_method(chosen, "forward");
  for (const std::string& method : file.methods())
    if (method != chosen && std::count(how.preserved.begin(), how.preserved.end(), method) > 0)
      read_method(method, method);
  return m;
}

inline tensor_module read(const std::filesystem::path& path, const options& how = {}) {
  return detail::with_file(path, [&](const mapped_file& bytes) { return read(bytes, how); });
}

/// The tensors that the chosen method was exported with, or none if they were not saved.
inline std::vector<tensor::array> sample_inputs(const mapped_file& bytes, const options& how = {}) {
  detail::archive file(bytes);
  std::vector<tensor::array> inputs;
  for (const auto& stored : file.sample_inputs(detail::chosen_method(file, how.method)))
    inputs.push_back(detail::array_of(stored));
  return inputs;
}

inline std::vector<tensor::array> sample_inputs(const std::filesystem::path& path,
                                                const options& how = {}) {
  return detail::with_file(path,
                           [&](const mapped_file& bytes) { return sample_inputs(bytes, how); });
}

}
