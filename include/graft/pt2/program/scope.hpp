// The names of one exported graph: what the archive declares for each, and what it stands for.
#pragma once
#include <graft/pt2/call.hpp>
#include <graft/pt2/container/saved_file.hpp>
#include <graft/pt2/program/memory.hpp>

namespace graft::inline v0::pt2::detail {

/// One item of an argument or of a list of results.
struct item {
  /// "name", or the kind of a literal: "int", "none", "scalar_type", "graph", ...
  std::string_view kind;
  json content;

  bool is_name() const { return kind == "name"; }
};

/// Appends the one item of `{"as_int": 1}`, or the several of `{"as_ints": [1, 2]}`.
inline void append_items(json argument, std::vector<item>& items) {
  const json choice = argument.choice();
  std::string_view kind = choice.key().substr(choice.key().find('_') + 1);
  const auto append = [&](json content) {
    if (kind == "tensor")
      items.push_back({"name", content["name"]});
    else if (kind == "optional_tensor" || kind.starts_with("sym_"))
      append_items(content, items);
    else
      items.push_back({kind, content});
  };
  if (!choice.is(json_kind::array) || !kind.ends_with('s'))
    return append(choice);
  kind.remove_suffix(1);
  for (const json content : choice)
    append(content);
}

inline std::vector<item> items_of(json argument) {
  std::vector<item> items;
  append_items(argument, items);
  return items;
}

inline std::vector<item> items_of_all(json arguments) {
  std::vector<item> items;
  for (const json argument : arguments)
    append_items(argument, items);
  return items;
}

class scope {
public:
  /// A weight is opened only if it is used.
  struct weight {
    /// It is given what the graph declares for the tensor.
    std::function<tensor_id(const inner_path&, const tensor_type&, std::optional<json> meta)> open;
    inner_path path{};
  };
  using meaning = std::variant<tensor_id, datum, weight>;

  scope(json graph, size_table& sizes) : sizes_(sizes) {
    for (const json meta : graph["tensor_values"]) {
      entries_.emplace(meta.key(), entry{meta});
      float_type_ = declared_dtype(meta).ours == dtype::float64 ? dtype::float64 : float_type_;
    }
    for (const auto& [table, element] : {std::pair{"sym_int_values", dtype::int64},
                                         {"sym_bool_values", dtype::boolean},
                                         {"sym_float_values", float_type_}})
      if (const auto numbers = graph.find(table))
        for (const json number : *numbers)
          entries_.emplace(number.key(), entry{number, element});
  }

  void bind(std::string_view name, meaning what) { at(name).bound = std::move(what); }

  /// The description of a tensor; nothing for a Python number.
  std::optional<json> meta(std::string_view name) {
    return at(name).number ? std::nullopt : std::optional(at(name).declared);
  }

  bool has_foreign_dtype(std::string_view name) {
    const std::optional<json> described = meta(name);
    return described && !declared_dtype(*described).ours;
  }

  bool is_complex(std::string_view name) {
    const std::optional<json> described = meta(name);
    return described && declared_dtype(*described).is_complex();
  }

  /// That of a complex tensor has a last axis for the two parts.
  tensor_type type(std::string_view name) {
    const entry& named = at(name);
    if (named.number)
      return {*named.number, {}};
    dimensions shape;
    for (const json size : named.declared["sizes"])
      shape.push_back(sizes_.size_or_unknown(size));
    if (is_complex(name))
      shape.emplace_back(2);
    tensor::check_shape(shape);
    return {dense_dtype(named.declared).supported(), std::move(shape)};
  }

  /// The value of an integer or a truth value that follows from the inputs' sizes alone.
  std::optional<datum> known_number(std::string_view name) {
    const entry& named = at(name);
    if (!named.number || is_floating(*named.number))
      return std::nullopt;
    const json encoded = named.declared.choice();
    if (encoded.key() != "as_expr")
      return literal({encoded.key().substr(encoded.key().find('_') + 1), encoded});
    const std::optional<size_fraction>& found = sizes_.find(encoded["expr_str"].string());
    if (!found)
      return std::nullopt;
    return named.number == dtype::boolean ? datum(found->truth()) : datum(found->size());
  }

  /// A tensor, or anything else that an argument can be.
  meaning operator[](const item& what) {
    if (!what.is_name())
      return literal(what);
    const std::string_view name = what.content.string();
    if (const auto number = known_number(name))
      return *number;
    std::optional<meaning>& bound = at(name).bound;
    if (!bound)
      fail("it uses ", name,
           ", which no earlier operator gave, or gave as a result that is not "
           "supported");
    if (const auto* unopened = std::get_if<weight>(&*bound))
      bound = unopened->open(unopened->path, type(name), meta(name));
    return *bound;
  }

  /// Likewise, but a weight stays closed, since it may be a tensor subclass.
  meaning passed_on(const item& what) {
    if (what.is_name())
      if (const auto& bound = at(what.content.string()).bound;
          bound && std::holds_alternative<weight>(*bound))
        return *bound;
    return (*this)[what];
  }

private:
  struct entry {
    json declared;
    /// The dtype that stands for a Python number.
    std::optional<dtype> number{};
    std::optional<meaning> bound{};
  };

  entry& at(std::string_view name) {
    const auto found = entries_.find(name);
    if (found == entries_.end())
      fail("the archive is malformed: it does not describe the value ", name);
    return found->second;
  }

  /// It is empty for a number that we do not know.
  static torch_dtype declared_dtype(json meta) {
    const auto known = std::ranges::find(torch_dtypes, meta["dtype"].integer(), &torch_dtype::code);
    return known != torch_dtypes.end() ? *known : torch_dtype{};
  }

  static datum literal(const item& what) {
    const auto& [kind, content] = what;
    if (kind == "none")
      return {};
    if (kind == "int")
      return size_expr(content.integer());
    if (kind == "float")
      return content.floating();
    if (kind == "bool")
      return content.boolean();
    if (kind == "string" || kind == "operator")
      return content.string();
    if (kind == "scalar_type" && !dtype_of_code(content.integer()).is_complex())
      return dtype_of_code(content.integer()).supported();
    return foreign_datum{};
  }

  size_table& sizes_;
  std::unordered_map<std::string_view, entry> entries_;
  /// Many devices lack float64, so Python's floats have it only among tensors that do.
  dtype float_type_ = dtype::float32;
};

}
