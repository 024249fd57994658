// Reads the nodes that call an operator, and keeps track of the tensors that they make and write.
#pragma once
#include <graft/pt2/program/apply.hpp>
#include <graft/pt2/program/autocast.hpp>
#include <graft/pt2/program/complex_calls.hpp>
#include <graft/pt2/program/scope.hpp>

namespace graft::inline v0::pt2::detail {

class call_reader {
public:
  bool in_autocast = false;

  call_reader(tensor_graph& g, size_table& sizes) : graph_(g), memory_(g, sizes), sizes_(sizes) {}

  tensor_graph& graph() { return graph_; }
  memory& tensors() { return memory_; }

  /// Gives a name a value that shares no memory.
  void define(scope& names, std::string_view name, value contents) {
    if (const auto meta = names.meta(name))
      names.bind(name, memory_.fresh(contents, *meta));
    else
      names.bind(name, operand{expr(graph_, contents), true});
  }

  /// A tensor gives its present value.
  datum present(const scope::meaning& what) {
    const auto* id = std::get_if<tensor_id>(&what);
    return id != nullptr ? operand{memory_.read(*id)} : std::get<datum>(what);
  }

  bool was_written(const scope::meaning& what) {
    const auto* id = std::get_if<tensor_id>(&what);
    return id != nullptr && memory_.was_written(*id);
  }

  /// A number becomes a tensor of rank 0.
  expr tensor_of(const scope::meaning& what) {
    return call(graph_, sizes_, "", {{"value", {present(what)}}}, {}).self();
  }

  void read(json node, const target& what, scope& names) {
    std::vector<std::string_view> results;
    bool needed = false;
    for (const item& result : items_of_all(node["outputs"]))
      if (result.is_name()) {
        results.push_back(result.content.string());
        needed = needed || !names.known_number(results.back());
      } else if (result.kind != "none") {
        return;
      }
    // Arithmetic on sizes needs no node: the archive gives each result's value or expression.
    if (needed || results.empty())
      read_call(node, complex_targets_.choose(node, what, names), results, names);
  }

private:
  /// A call's arguments, with the tensors that its results may share or overwrite.
  struct binding {
    std::vector<argument> arguments;
    std::optional<tensor_id> self, written;
    std::vector<tensor_id> tensors;
  };

  binding bind_arguments(json node, const target& what, scope& names) {
    binding bound;
    for (const json input : node["inputs"]) {
      const bool is_first = bound.arguments.empty();
      const std::vector<item> entries = items_of(input["arg"]);
      const bool is_list = entries.size() != 1 || input["arg"].choice().is(json_kind::array);
      argument parsed{input["name"].string(), {}, is_list};
      for (const item& entry : entries) {
        const scope::meaning meant = names[entry];
        parsed.items.push_back(marked_if_complex(present(meant), entry, names, graph_));
        const auto* id = std::get_if<tensor_id>(&meant);
        if (id != nullptr)
          bound.tensors.push_back(*id);
        if (id == nullptr || parsed.is_list)
          continue;
        parsed.meta = names.meta(entry.content.string());
        if (is_first)
          bound.self = *id;
        if (parsed.name == "out" || (is_first && what.in_place))
          bound.written = *id;
      }
      bound.arguments.push_back(std::move(parsed));
    }
    return bound;
  }

  void read_call(json node, const target& what, const std::vector<std::string_view>& results,
                 scope& names) {
    auto [arguments, self, written, tensors] = bind_arguments(node, what, names);
    std::vector<tensor_type> types;
    types.reserve(results.size());
    for (const std::string_view result : results) {
      // Such as the random state that attention also gives. Only a use of it is refused.
      if (!types.empty() && names.has_foreign_dtype(result))
        break;
      sizes_.forget(result, names.meta(result));
      types.push_back(names.type(result));
    }
    if (written && results.empty()) // A custom operator may write and return nothing.
      types.push_back(memory_.read(*written).type());
    const bool is_view = what.shares == sharing::always || what.shares == sharing::if_possible;
    if (in_autocast && !types.empty() && !written && !is_view)
      autocast(what.name, arguments, types.front().element);

    call c(graph_, sizes_, what.name, std::move(arguments), std::move(types),
           which_are_complex(results, names));
    const bool gives_number = !results.empty() && !names.meta(results.front());
    const exprs made = convert_call(what, c, written || gives_number);
    for (std::size_t i = 0; i < made.size(); ++i) {
      if (i < results.size())
        sizes_.learn(results[i], names.meta(results[i]), made[i].shape());
      if (written && i == 0) {
        if (!what.in_place && !results.empty() && !gives_number && is_resized(*written, made[i]))
          memory_.resize(*written, made[i], *names.meta(results[i]));
        else
          memory_.write(*written, made[i]);
        if (!results.empty())
          names.bind(results[i], *written);
      } else if (what.shares == sharing::if_rearranged && i < tensors.size() &&
                 memory_.is_rearranged(tensors[i], made[i])) {
        names.bind(results[i], memory_.view(tensors[i], made[i]));
      } else if (self && !graph_.is<unknown_op>(made[i].id()) &&
                 !memory_.is_resolved_by(what.name, *self) &&
                 shares_memory(what.shares, c, names.meta(results[i]))) {
        names.bind(results[i], memory_.view(*self, made[i]));
      } else {
        define(names, results[i], made[i]);
      }
    }
  }

  /// An `out` of another shape takes that of the result.
  bool is_resized(tensor_id out, expr result) {
    const dimensions& shape = memory_.read(out).shape();
    return !std::equal(shape.begin(), shape.end(), result.shape().begin(), result.shape().end(),
                       [&](const size_expr& a, const size_expr& b) { return sizes_.agree(a, b); });
  }

  /// Where PyTorch could share, the result visits the same addresses as the argument.
  static bool shares_memory(sharing shares, call& c, std::optional<json> result) {
    if (shares != sharing::if_possible || !result)
      return shares == sharing::always;
    const auto device = [](json meta) { return meta["device"]["type"].string(); };
    const auto element = [](json meta) { return meta["dtype"].integer(); };
    const std::optional<json> source = c.arguments().front().meta;
    return source && !c.flag("copy") && element(*source) == element(*result) &&
           device(*source) == device(*result) &&
           c.symbols().layout(*source).coalesced() == c.symbols().layout(*result).coalesced();
  }

  tensor_graph& graph_;
  memory memory_;
  size_table& sizes_;
  complex_targets complex_targets_;
};

}
