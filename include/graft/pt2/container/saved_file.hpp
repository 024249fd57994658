// What `torch.save` writes: a zip of one pickle and of the storages that it refers to.
#pragma once
#include <graft/pt2/container/pickle.hpp>
#include <graft/pt2/container/stored_tensor.hpp>
#include <graft/pt2/container/zip.hpp>

#include <map>
#include <vector>

namespace graft::inline v0::pt2::detail {

/// The folder, with its slash, that holds a file of this name and lies at most one level down.
inline std::optional<std::string> folder_of(const zip_file& zip, std::string_view file) {
  for (const auto& [name, entry] : zip.entries())
    if (const std::size_t start = name.find('/') + 1; name.substr(start) == file)
      return std::string(name.substr(0, start));
  return std::nullopt;
}

inline void expect_little_endian(zip_file& zip, const std::string& folder) {
  if (zip.contains(folder + "byteorder") && zip.open(folder + "byteorder").text() == "big")
    fail("the archive was saved on a big-endian machine, which is not supported");
}

/// The attributes that lead from a tensor subclass to a plain tensor within it. Empty for a tensor
/// that is plain itself.
using inner_path = std::vector<std::string_view>;

class saved_file {
public:
  explicit saved_file(mapped_file file, const zip_file* outer = nullptr)
      : zip_(std::move(file), outer), folder_(folder_of(zip_, "data.pkl").value_or("")),
        bytes_(zip_.open(folder_ + "data.pkl")), pickle_(bytes_.text()) {
    expect_little_endian(zip_, folder_);
    const auto& items = pickle_.root().items;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2)
      named_[items[i]->text] = items[i + 1];
  }

  /// For a saved tensor.
  stored_tensor tensor(const inner_path& path = {}) { return rebuild(inner(pickle_.root(), path)); }

  /// For a saved dictionary.
  std::optional<stored_tensor> tensor(std::string_view name, const inner_path& path = {}) {
    const auto found = named_.find(name);
    return found == named_.end() ? std::nullopt
                                 : std::optional(rebuild(inner(*found->second, path)));
  }

  /// If the saved tensor is torchao's `Int8Tensor` and leaves activations alone, the attributes
  /// that hold its codes, its scales and any zero points. Otherwise nothing.
  inner_path int8_parts() const {
    const pickled& root = pickle_.root();
    if (function_of(root) != "_rebuild_from_type_v2" ||
        item(*root.arguments, 1, kind::global).text != "Int8Tensor")
      return {};
    const auto holds = [&](std::string_view name) {
      const pickled* found = attribute_of(root, name);
      return found != nullptr && found->is != kind::other;
    };
    if (holds("act_quant_kwargs") || holds("act_pre_scale"))
      return {};
    return holds("zero_point") ? inner_path{"qdata", "scale", "zero_point"}
                               : inner_path{"qdata", "scale"};
  }

  /// For anything else: the tensors in its lists, dictionaries and objects, in order.
  std::vector<stored_tensor> all_tensors() {
    std::vector<stored_tensor> found;
    std::vector<const pickled*> pending{&pickle_.root()};
    for (std::size_t met = 1; !pending.empty();) {
      const pickled& object = *pending.back();
      pending.pop_back();
      if (function_of(object).starts_with("_rebuild_")) {
        if (found.size() == limits::sample_inputs)
          fail("there are more sample inputs than the limit of ", limits::sample_inputs);
        found.push_back(rebuild(object));
        continue;
      }
      // Each mention takes a byte of the pickle, unless containers are shared or hold themselves.
      met += object.items.size() + 1;
      if (met > 4 * std::min(bytes_.size(), limits::pickle_objects))
        fail("the sample inputs repeat themselves without end");
      if (object.state != nullptr)
        pending.push_back(object.state);
      pending.insert(pending.end(), object.items.rbegin(), object.items.rend());
      if (object.arguments != nullptr)
        pending.push_back(object.arguments);
    }
    return found;
  }

private:
  using kind = pickled::kind;

  static std::string_view function_of(const pickled& object) {
    const bool ours = object.is == kind::call && object.callee->scope.starts_with("torch.");
    return ours ? object.callee->text : "";
  }

  static const pickled& item(const pickled& tuple, std::size_t index, kind expected) {
    if (index >= tuple.items.size() || tuple.items[index]->is != expected)
      fail("its pickle does not describe a plain tensor");
    return *tuple.items[index];
  }

  static std::vector<std::int64_t> integers(const pickled& tuple) {
    graft::tensor::detail::check_rank_limit(tuple.items.size());
    std::vector<std::int64_t> numbers(tuple.items.size());
    for (std::size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = item(tuple, i, kind::integer).number;
    return numbers;
  }

  /// A subclass is rebuilt from (function, class, arguments, attributes). Null if it has no such.
  static const pickled* attribute_of(const pickled& subclass, std::string_view name) {
    const auto& entries = item(*subclass.arguments, 3, kind::dictionary).items;
    for (std::size_t i = 0; i + 1 < entries.size(); i += 2)
      if (entries[i]->text == name)
        return entries[i + 1];
    return nullptr;
  }

  static const pickled& inner(const pickled& outermost, const inner_path& path) {
    const pickled* object = &outermost;
    for (const std::string_view attribute : path) {
      if (function_of(*object).starts_with("_rebuild_parameter"))
        object = &item(*object->arguments, 0, kind::call);
      object = function_of(*object) == "_rebuild_from_type_v2" ? attribute_of(*object, attribute)
                                                               : nullptr;
      if (object == nullptr)
        fail("it is no tensor subclass with the attribute ", attribute);
    }
    return *object;
  }

  /// Looks through what wraps a parameter, or a tensor that has Python attributes.
  stored_tensor rebuild(const pickled& object) {
    constexpr int most_wrappers = 4;
    const pickled *function = object.callee, *arguments = object.arguments;
    for (int depth = 0; function != nullptr && depth <= most_wrappers; ++depth) {
      const std::string_view name = function->text;
      if (name == "_rebuild_tensor_v2" || name == "_rebuild_tensor_v3")
        return rebuild_plain(*arguments, name.ends_with('3'));
      if (name == "_rebuild_meta_tensor_no_storage" || name == "_reconstruct_fake_tensor")
        stored_tensor::refuse_missing_data();
      if (name == "_rebuild_from_type_v2") {
        const pickled& type = item(*arguments, 1, kind::global);
        if (!type.scope.starts_with("torch") || (type.text != "Tensor" && type.text != "Parameter"))
          fail("it is a ", type.scope, '.', type.text, ", and tensor subclasses are not supported",
               " as operands; export it after torchao.utils.unwrap_tensor_subclass");
        function = &item(*arguments, 0, kind::global);
        arguments = &item(*arguments, 2, kind::sequence);
      } else if (name.starts_with("_rebuild_parameter")) {
        const pickled& inner = item(*arguments, 0, kind::call);
        function = inner.callee;
        arguments = inner.arguments;
      } else {
        fail("it is made by ", function->scope, '.', name, ", and is not a plain dense tensor");
      }
    }
    fail("it is not a tensor");
  }

  /// From (storage, offset, sizes, strides, requires_grad, hooks, [dtype], [flags]).
  stored_tensor rebuild_plain(const pickled& arguments, bool has_dtype) {
    constexpr std::size_t dtype_position = 6;
    const pickled& storage = *item(arguments, 0, kind::persistent).arguments;
    const pickled& type =
        has_dtype ? item(arguments, dtype_position, kind::global) : item(storage, 1, kind::global);
    const std::size_t flags = dtype_position + (has_dtype ? 1 : 0);
    if (flags < arguments.items.size() && !arguments.items[flags]->items.empty())
      fail("it is a lazily negated or conjugated view, which is not supported");
    mapped_file bytes = zip_.open(message(folder_, "data/", item(storage, 2, kind::string).text));
    const torch_dtype& element = dtype_of_global(type.text);
    return stored_tensor::of(std::move(bytes), element,
                             {integers(item(arguments, 2, kind::sequence)),
                              integers(item(arguments, 3, kind::sequence)),
                              item(arguments, 1, kind::integer).number});
  }

  zip_file zip_;
  std::string folder_;
  mapped_file bytes_;
  pickle pickle_;
  std::map<std::string_view, const pickled*> named_;
};

}
