// Reads the nodes of an exported graph into one function, with its regions and branches.
#pragma once
#include <graft/pt2/program/apply.hpp>
#include <graft/pt2/program/autocast.hpp>
#include <graft/pt2/program/origins.hpp>
#include <graft/pt2/program/scope.hpp>

namespace graft::inline v0::pt2::detail {

class graph_reader {
public:
  /// Adds the function `name` to `m`. `depth` counts the branches and regions around it.
  graph_reader(tensor_module& m, std::string name, target_table& targets, size_table& sizes,
               std::size_t depth = 0)
      : module_(m), name_(std::move(name)), graph_(m.functions[name_]), memory_(graph_),
        targets_(targets), sizes_(sizes), depth_(depth) {}

  tensor_graph& function() { return graph_; }
  memory& tensors() { return memory_; }

  /// The graph's inputs must be bound in `names`.
  void read_nodes(json graph, scope& names) {
    if (++depth_ > limits::regions)
      fail("branches and regions nest deeper than the limit of ", limits::regions);
    for (const json node : graph["nodes"]) {
      const target& what = targets_[node["target"].string()];
      const origin from = origin_of_node(node);
      graph_.set_origin(from);
      try {
        read_node(node, what, names);
      } catch (const error& cause) {
        fail(what.title, from.empty() ? "" : " at ", from, ": ", cause.what());
      }
      aten::expect_room(graph_);
    }
    graph_.set_origin({});
    --depth_;
  }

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

private:
  static std::vector<item> items_of_inputs(json node) {
    std::vector<item> items;
    for (const json input : node["inputs"])
      append_items(input["arg"], items);
    return items;
  }

  void read_node(json node, const target& what, scope& names) {
    std::vector<item> results = items_of_all(node["outputs"]);
    if (what.title.starts_with("higher_order.wrap") ||
        what.title == "higher_order.tag_activation_checkpoint")
      return read_region(items_of_inputs(node), what.name == "wrap_with_autocast", results, names);
    if (what.title == "higher_order.cond")
      return read_branches(node, results, names);
    std::erase_if(results, [](const item& result) { return result.kind == "none"; });
    const auto is_known = [&](const item& result) {
      return !result.is_name() || names.known_number(result.content.string());
    };
    // Arithmetic on sizes needs no node: the archive gives each result's formula.
    if (results.empty() || !std::all_of(results.begin(), results.end(), is_known))
      read_call(node, what, results, names);
  }

  argument read_argument(json input, scope& names, std::optional<tensor_id>& tensor) {
    argument given{input["name"].string(), {}, input["arg"].choice().is(json_kind::array)};
    std::vector<item> items;
    append_items(input["arg"], items);
    for (const item& entry : items) {
      const scope::meaning meant = names[entry];
      given.items.push_back(present(meant));
      if (!given.is_list && std::holds_alternative<tensor_id>(meant)) {
        tensor = std::get<tensor_id>(meant);
        given.meta = names.meta(entry.content.string());
      }
    }
    return given;
  }

  void read_call(json node, const target& what, const std::vector<item>& results, scope& names) {
    std::vector<argument> arguments;
    std::optional<tensor_id> self;
    std::optional<tensor_id> written;
    for (const json input : node["inputs"]) {
      std::optional<tensor_id> tensor;
      arguments.push_back(read_argument(input, names, tensor));
      self = arguments.size() == 1 ? tensor : self;
      if (arguments.back().name == "out" || (what.in_place && arguments.size() == 1))
        written = tensor;
    }
    std::vector<tensor_type> types;
    types.reserve(results.size());
    for (const item& result : results)
      types.push_back(names.type(result.content.string()));
    if (in_autocast_ && !types.empty() && !written && what.shares == sharing::never)
      autocast(what.name, arguments, types.front().element);

    call c(graph_, sizes_, what.name, std::move(arguments), std::move(types));

    const exprs made =
        spell(what, c, written || (!results.empty() && !names.meta(results[0].content.string())));
    for (std::size_t i = 0; i < made.size(); ++i) {
      const std::string_view name = results[i].content.string();
      if (written && i == 0) {
        memory_.write(*written, made[i]);
        names.bind(name, *written);
      } else if (self && !graph_.is<unknown_op>(made[i].id()) &&
                 shares_memory(what.shares, c, names.meta(name))) {
        names.bind(name, memory_.view(*self, made[i]));
      } else {
        define(names, name, made[i]);
      }
    }
  }

  /// Where PyTorch could share, the result visits the same addresses as the argument.
  static bool shares_memory(sharing shares, call& c, std::optional<json> result) {
    if (shares != sharing::if_possible || !result)
      return shares == sharing::always;
    const std::optional<json> source = c.arguments().front().meta;
    return source && !c.flag("copy") && c.self().element() == c.result().element &&
           !has_unknown_size(c.result()) &&
           sample_layout(*source).coalesced() == sample_layout(*result).coalesced();
  }

  /// From (settings..., graph, operands...). Its nodes take their place among ours.
  void read_region(const std::vector<item>& inputs, bool is_autocast,
                   const std::vector<item>& results, scope& names) {
    constexpr std::size_t enabled_position = 2;
    const auto body = std::find_if(inputs.begin(), inputs.end(),
                                   [](const item& input) { return input.kind == "graph"; });
    if (body == inputs.end() || (is_autocast && inputs.size() <= enabled_position))
      fail("the archive is malformed: a region lacks its graph or its settings");
    const json graph = body->content["graph"];
    scope inner(graph, sizes_);
    connect({body + 1, inputs.end()}, names, items_of_all(graph["inputs"]), inner);
    const bool outside = in_autocast_;
    in_autocast_ = is_autocast ? inputs[enabled_position].content.boolean() : outside;
    read_nodes(graph, inner);
    in_autocast_ = outside;
    connect(items_of_all(graph["outputs"]), inner, results, names);
  }

  static void expect_count(std::size_t given, std::size_t needed) {
    if (given != needed)
      fail("the archive is malformed: ", given, " values cross where ", needed, " are needed");
  }

  static void connect(const std::vector<item>& sources, scope& from, const std::vector<item>& sinks,
                      scope& to) {
    for (std::size_t i = 0; i < sinks.size(); ++i)
      if (sinks[i].is_name()) {
        expect_count(sources.size(), sinks.size());
        to.bind(sinks[i].content.string(), from[sources[i]]);
      }
  }

  /// From (test, graph, graph, operands...). Each branch becomes a function.
  void read_branches(json node, const std::vector<item>& results, scope& names) {
    constexpr std::size_t first_operand = 3;
    const std::vector<item> inputs = items_of_inputs(node);
    expect_count(std::min(inputs.size(), first_operand), first_operand);
    call test(graph_, sizes_, "cond", {{"pred", {present(names[inputs[0]])}}}, {});
    values operands{test.self().reshape({}).cast(dtype::boolean)};
    std::vector<datum> given;
    for (std::size_t i = first_operand; i < inputs.size(); ++i)
      if (const auto* tensor = std::get_if<operand>(&given.emplace_back(present(names[inputs[i]]))))
        operands.push_back(tensor->value);

    tensor::cond_op choice;
    choice.on_true = {read_branch(inputs[1].content, given)};
    choice.on_false = {read_branch(inputs[2].content, given)};
    const tensor_graph& taken = module_.function(choice.on_true.name);
    for (const value result : taken.outputs())
      choice.results.push_back(taken.type_of(result));
    const value first = graph_.add(choice, operands);
    std::uint32_t count = 0;
    for (const item& result : results)
      if (result.is_name()) {
        expect_count(std::min<std::size_t>(choice.results.size(), count + 1), count + 1);
        const tensor_type declared = names.type(result.content.string());
        if (has_unknown_size(declared))
          fail("branches whose results differ in size are not supported");
        check_type(choice.results[count], declared, sizes_);
        define(names, result.content.string(), {first.node, count++});
      }
  }

  std::string read_branch(json branch, const std::vector<datum>& given) {
    std::string name = message(name_, '.', branch["name"].string());
    while (module_.functions.contains(name))
      name += '_';
    graph_reader reader(module_, name, targets_, sizes_, depth_);
    reader.in_autocast_ = in_autocast_;
    const json graph = branch["graph"];
    scope names(graph, sizes_);
    const std::vector<item> inputs = items_of_all(graph["inputs"]);
    expect_count(given.size(), inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      if (const auto* tensor = std::get_if<operand>(&given[i])) {
        const std::string_view input = inputs[i].content.string();
        reader.define(names, input, reader.graph_.input(std::string(input), tensor->value.type()));
      }
    reader.read_nodes(graph, names);
    std::size_t count = 0;
    for (const item& output : items_of_all(graph["outputs"]))
      if (const datum result = reader.present(names[output]);
          std::holds_alternative<operand>(result))
        reader.graph_.output(message("output_", count++), std::get<operand>(result).value);
    finish(reader.graph_);
    return name;
  }

  tensor_module& module_;
  std::string name_;
  tensor_graph& graph_;
  memory memory_;
  target_table& targets_;
  size_table& sizes_;
  std::size_t depth_;
  bool in_autocast_ = false;
};

}
