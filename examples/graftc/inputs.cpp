// `--input`: which array goes to which input of a model.
#include "graftc.hpp"

namespace graftc {
namespace {

/// "ids: int64[1,n], mask: bool[1,n]"
std::string listing(std::span<const port> inputs) {
  std::string text;
  for (const port& input : inputs)
    text += message(text.empty() ? "" : ", ", input.name, ": ", type_text(input));
  return text.empty() ? "none" : text;
}

/// Gives arrays to inputs: first those that have a name, and then the others in their order.
class input_binder {
public:
  explicit input_binder(std::span<const port> inputs) : inputs_(inputs), bound_(inputs.size()) {}

  /// `source` is what messages call the array.
  void bind(std::string_view name, const std::string& source, array data) {
    naming(source, [&] { place(find_input(inputs_, name), std::move(data)); });
  }

  void bind_next(const std::string& source, array data) {
    const auto position =
        std::ranges::find_if(bound_, [](const auto& held) { return !held; }) - bound_.begin();
    if (position == std::ssize(bound_))
      fail(source, ": no input is left for it; the model's inputs are ", listing(inputs_));
    naming(source, [&] { place(static_cast<std::size_t>(position), std::move(data)); });
  }

  /// Fails, with `cure`, unless each input has its array.
  std::vector<array> finish(std::string_view cure) const {
    std::vector<array> arrays;
    std::vector<port> missing;
    for (std::size_t i = 0; i < bound_.size(); ++i)
      if (bound_[i])
        arrays.push_back(*bound_[i]);
      else
        missing.push_back(inputs_[i]);
    if (!missing.empty())
      fail("the model takes ", inputs_.size(), inputs_.size() == 1 ? " input" : " inputs", " (",
           listing(inputs_), "), but got ", arrays.size(), "; give ", missing.front().name,
           missing.size() > 1 ? message(" and ", missing.size() - 1, " more ") : " ", cure);
    return arrays;
  }

private:
  void place(std::size_t position, array data) {
    const port& input = inputs_[position];
    if (bound_[position])
      fail("the input ", input.name, " is given twice; leave one out");
    if (message(data.element()) != input.element)
      fail("it is ", graft::tensor::type_of(data), ", but the model expects ", type_text(input),
           " for its input ", input.name, "; convert the array with .astype(\"", input.element,
           "\") before saving it");
    bound_[position] = std::move(data);
  }

  std::span<const port> inputs_;
  std::vector<std::optional<array>> bound_;
};

void bind_archive(input_binder& binder, const std::string& path,
                  const std::map<std::string, array>& arrays) {
  for (const auto& [name, data] : arrays)
    binder.bind(name, message(path, ", array ", name), data);
}

} // namespace

std::size_t find_input(std::span<const port> inputs, std::string_view name) {
  if (const auto named = std::ranges::find(inputs, name, &port::name); named != inputs.end())
    return static_cast<std::size_t>(named - inputs.begin());
  // numpy.savez calls the arrays that it was given without a name arr_0, arr_1, ...
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (name == message(i) || name == message("arr_", i))
      return i;
  fail("the model has no input '", name, "'; its inputs are ", listing(inputs));
}

std::vector<array> inputs_from(const std::string& path, const std::map<std::string, array>& arrays,
                               std::span<const port> inputs) {
  input_binder binder(inputs);
  bind_archive(binder, path, arrays);
  return binder.finish(message("in ", path));
}

std::vector<array> read_inputs(const arguments& options, std::span<const port> inputs) {
  input_binder binder(inputs);
  std::vector<std::string> unnamed;
  for (const std::string& word : options.all("--input")) {
    std::error_code ignored;
    const std::size_t equals = word.find('=');
    if (equals != std::string::npos && !std::filesystem::exists(path_of(word), ignored)) {
      const std::string path = word.substr(equals + 1);
      if (ending_of(path) == ".npz")
        throw usage_error(message("a .npz file names its own arrays, so write --input ", path));
      binder.bind(word.substr(0, equals), path, graft::tensor::read_npy(path_of(path)));
    } else if (ending_of(word) == ".npz") {
      bind_archive(binder, word, read_arrays(path_of(word)));
    } else {
      unnamed.push_back(word);
    }
  }
  for (const std::string& path : unnamed)
    binder.bind_next(path, graft::tensor::read_npy(path_of(path)));
  return binder.finish("with --input NAME=FILE.npy");
}

std::vector<array> read_inputs(const arguments& options, const tensor_graph& g) {
  return read_inputs(options, describe("forward", g).inputs);
}

}
