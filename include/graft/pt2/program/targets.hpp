// From a node's target, such as `torch.ops.aten.add_.Tensor`, to its converter.
#pragma once
#include <graft/pt2/spelling.hpp>

#include <unordered_map>

namespace graft::inline v0::pt2::detail {

struct target {
  /// "aten.add_.Tensor", for messages.
  std::string_view title;
  /// "add"
  std::string name;
  /// Null for an operator that no table knows.
  const converter* reader = nullptr;
  sharing shares = sharing::never;
  bool in_place = false;
};

class target_table {
public:
  /// Earlier tables come first.
  explicit target_table(std::vector<const spelling_table*> tables) : tables_(std::move(tables)) {}

  const target& operator[](std::string_view target_name) {
    const auto [entry, fresh] = known_.try_emplace(target_name);
    if (fresh)
      entry->second = resolve(target_name);
    return entry->second;
  }

private:
  /// Whatever is not in `torch.ops` is a function of Python numbers, such as `_operator.add`.
  target resolve(std::string_view target_name) const {
    constexpr std::string_view prefix = "torch.ops.", copy_suffix = "_copy";
    if (!target_name.starts_with(prefix)) {
      const std::string name(target_name.substr(target_name.rfind('.') + 1));
      return {target_name, name, find("python", name, "")};
    }
    const std::string_view title = target_name.substr(prefix.size());
    const std::string_view space = title.substr(0, title.find('.'));
    const std::string_view rest = title.substr(std::min(space.size() + 1, title.size()));
    std::string name(rest.substr(0, rest.find('.')));
    const std::string_view overload = rest.substr(name.size());

    const std::optional<std::string> pure = pure_twin(name);
    // An operator that exists only in place is converted under that name.
    const converter* reader = pure ? find(space, name, overload) : nullptr;
    name = pure.value_or(name);
    reader = reader != nullptr ? reader : find(space, name, overload);
    const sharing shares = reader != nullptr ? reader->shares : sharing::never;
    if (reader == nullptr && name.ends_with(copy_suffix)) {
      name.resize(name.size() - copy_suffix.size());
      reader = find(space, name, overload);
    }
    // The twin of a view, such as `squeeze_`, changes a shape and no element.
    return {title, name, reader, shares, pure && shares == sharing::never};
  }

  /// `add` for `add_`, and `__and__` for `__iand__`.
  static std::optional<std::string> pure_twin(const std::string& name) {
    if (name.starts_with("__i") && name != "__invert__")
      return "__" + name.substr(3);
    if (name.ends_with('_') && !name.ends_with("__"))
      return name.substr(0, name.size() - 1);
    return std::nullopt;
  }

  const converter* find(std::string_view space, const std::string& name,
                        std::string_view overload) const {
    const std::string qualified = message(space, "::", name);
    for (const spelling_table* table : tables_)
      for (const std::string& key : {message(qualified, overload), qualified})
        if (const converter* reader = table->find(key))
          return reader;
    return nullptr;
  }

  std::vector<const spelling_table*> tables_;
  std::unordered_map<std::string_view, target> known_;
};

}
