// Reads an exported graph into one function, with the graphs within it: regions, loops and
// branches.
#pragma once
#include <graft/pt2/aten/movement.hpp>
#include <graft/pt2/program/call_reader.hpp>
#include <graft/pt2/program/offset_checks.hpp>
#include <graft/pt2/program/origins.hpp>

namespace graft::inline v0::pt2::detail {

class graph_reader : public call_reader {
public:
  /// Adds the function `name` to `m`. `depth` counts the graphs around this one.
  graph_reader(tensor_module& m, const std::string& name, target_table& targets, size_table& sizes,
               std::size_t depth = 0)
      : call_reader(m.functions[name], sizes), module_(m), name_(name), targets_(targets),
        sizes_(sizes), depth_(depth) {}

  /// The inputs of `source` must be bound in `names`.
  void read_nodes(json source, scope& names) {
    if (++depth_ > limits::regions)
      fail("branches and regions nest deeper than the limit of ", limits::regions);
    // Each repeat also declares the graph's values anew.
    check_node_count(static_cast<std::size_t>(repeats_) *
                     std::max(source["nodes"].size(), source["tensor_values"].size()));
    offset_checks passed_over;
    for (const json node : source["nodes"]) {
      const target& what = targets_[node["target"].string()];
      const origin from = origin_of_node(node);
      graph().set_origin(from);
      const std::size_t before = node_count();
      try {
        if (!passed_over.includes(node, what))
          read_node(node, what, names);
      } catch (const error& cause) {
        fail(what.title, from.empty() ? "" : " at ", from, ": ", cause.what());
      }
      nodes_elsewhere_ += node_count() == before ? 1 : 0;
      check_node_count(node_count());
    }
    graph().set_origin({});
    --depth_;
  }

private:
  using items = std::vector<item>;
  using meanings = std::vector<scope::meaning>;

  std::size_t node_count() { return nodes_elsewhere_ + graph().size(); }

  static void check_node_count(std::size_t count) {
    if (count > limits::nodes)
      fail("the graph has more than the limit of ", limits::nodes, " nodes");
  }

  void read_node(json node, const target& what, scope& names) {
    const bool is_inner_tensor = what.name == "access_subclass_inner_tensor";
    if (!what.title.starts_with("higher_order.") && !is_inner_tensor)
      return read(node, what, names);
    std::vector<items> inputs;
    for (const json input : node["inputs"])
      inputs.push_back(items_of(input["arg"]));
    const items results = items_of_all(node["outputs"]);
    if (what.name == "map_impl") // A scan that carries nothing.
      inputs.insert(inputs.begin() + (inputs.empty() ? 0 : 1), items{});

    if (is_inner_tensor)
      read_inner_tensor(aten::joined(inputs), results, names);
    else if (what.name == "wrap_with_autocast" || what.name == "wrap_with_set_grad_enabled" ||
             what.name == "wrap" || what.name == "tag_activation_checkpoint")
      read_region(aten::joined(inputs), what.name == "wrap_with_autocast", results, names);
    else if (what.name == "scan" || what.name == "map_impl")
      read_scan(inputs, results, names);
    else if (what.name == "while_loop")
      read_while_loop(inputs, results, names);
    else if (what.name == "cond")
      read_branches(aten::joined(inputs), results, names);
    else
      read(node, what, names);
  }

  static void expect_well_formed(bool sound) {
    if (!sound)
      fail("the archive is malformed: the node does not suit the graph within it");
  }

  static meanings look_up(std::span<const item> arguments, scope& names) {
    meanings found;
    for (const item& entry : arguments)
      found.push_back(names[entry]);
    return found;
  }

  static void bind_all(const items& sinks, const meanings& sources, scope& names) {
    for (std::size_t i = 0; i < sinks.size(); ++i)
      if (sinks[i].is_name()) {
        expect_well_formed(sources.size() == sinks.size());
        names.bind(sinks[i].content.string(), sources[i]);
      }
  }

  /// From (weight, attribute). torchao keeps integers and their scales in a tensor subclass.
  static void read_inner_tensor(const items& inputs, const items& results, scope& names) {
    if (inputs.size() != 2 || inputs[1].kind != "string")
      fail("the archive is malformed: it does not name an attribute");
    scope::meaning inner = names.passed_on(inputs[0]);
    if (!std::holds_alternative<scope::weight>(inner))
      fail("a tensor subclass that is no weight is not supported; pass its plain tensors instead");
    std::get<scope::weight>(inner).path.push_back(inputs[1].content.string());
    bind_all(results, {inner}, names);
  }

  /// The nodes of `body` take their place among ours.
  meanings read_inline(const item& body, const meanings& inputs) {
    const json source = body.content["graph"];
    scope names(source, sizes_);
    bind_all(items_of_all(source["inputs"]), inputs, names);
    read_nodes(source, names);
    return look_up(items_of_all(source["outputs"]), names);
  }

  /// From (settings..., graph, operands...).
  void read_region(const items& inputs, bool is_autocast, const items& results, scope& names) {
    constexpr std::size_t enabled_position = 2;
    const auto body = std::find_if(inputs.begin(), inputs.end(),
                                   [](const item& input) { return input.kind == "graph"; });
    expect_well_formed(body != inputs.end() && (!is_autocast || inputs.size() > enabled_position));
    const bool outside = in_autocast;
    in_autocast = is_autocast ? inputs[enabled_position].content.boolean() : outside;
    meanings operands;
    for (const item& entry : std::span(body + 1, inputs.end()))
      operands.push_back(names.passed_on(entry));
    bind_all(results, read_inline(*body, operands), names);
    in_autocast = outside;
  }

  /// From (graph, carried, sequences, operands), over the sequences' first axis. The graph returns
  /// what it carries on, and then rows of the results.
  void read_scan(const std::vector<items>& inputs, const items& results, scope& names) {
    expect_well_formed(inputs.size() == 4 && inputs[0].size() == 1 && !inputs[2].empty() &&
                       results.size() >= inputs[1].size());
    const size_expr length = tensor_of(names[inputs[2].front()]).size(0);
    if (tensor::detail::is_short(length) && tensor::detail::is_short(repeats_ * length))
      unroll_scan(inputs, length.fixed(), results, names);
    else
      read_for_loop(inputs, results, names);
  }

  void unroll_scan(const std::vector<items>& inputs, std::int64_t length, const items& results,
                   scope& names) {
    const std::int64_t outer_repeats = std::exchange(repeats_, repeats_ * length);
    meanings carried = look_up(inputs[1], names);
    std::vector<exprs> stacked(results.size() - carried.size());
    for (std::int64_t step = 0; step < length; ++step) {
      meanings arguments = carried;
      for (const scope::meaning& sequence : look_up(inputs[2], names))
        arguments.emplace_back(operand{tensor_of(sequence).at(0, step)});
      for (const scope::meaning& shared : look_up(inputs[3], names))
        arguments.push_back(shared);
      const meanings made = read_inline(inputs[0].front(), arguments);
      expect_well_formed(made.size() == results.size());
      std::copy_n(made.begin(), carried.size(), carried.begin());
      for (std::size_t i = 0; i < stacked.size(); ++i)
        stacked[i].push_back(tensor_of(made[carried.size() + i]));
    }
    repeats_ = outer_repeats;
    values finals;
    for (const scope::meaning& last : carried)
      finals.push_back(tensor_of(last));
    for (const exprs& elements : stacked)
      finals.push_back(aten::stack(elements, 0));
    define_all(results, finals, names);
  }

  /// What a node passes to its graphs. Sizes are no operands: a function sees those of its caller.
  struct passed {
    values operands;
    std::vector<datum> arguments{};
  };

  void pass_on(std::span<const item> entries, passed& to, scope& names) {
    for (const scope::meaning& meant : look_up(entries, names))
      if (const auto* tensor = std::get_if<operand>(&to.arguments.emplace_back(present(meant))))
        to.operands.push_back(tensor->value);
  }

  /// A number changes from round to round, so it is carried as a tensor.
  passed carried_in(const items& entries, scope& names) {
    passed carried;
    for (const scope::meaning& meant : look_up(entries, names)) {
      const expr first = tensor_of(meant);
      carried.operands.push_back(first);
      carried.arguments.emplace_back(operand{first});
    }
    return carried;
  }

  /// The types of what the body gives after the carried values.
  std::vector<tensor_type> rows_from(const function_ref& body, std::size_t carried) {
    const tensor_graph& g = module_.function(body.name);
    const values inputs = g.inputs();
    const values outputs = g.outputs();
    expect_well_formed(outputs.size() >= carried);
    std::vector<tensor_type> rows;
    for (std::size_t i = 0; i < outputs.size(); ++i)
      if (i < carried)
        check_type(g.type_of(outputs[i]), g.type_of(inputs[i]), sizes_);
      else
        rows.push_back(g.type_of(outputs[i]));
    return rows;
  }

  void read_for_loop(const std::vector<items>& inputs, const items& results, scope& names) {
    passed all = carried_in(inputs[1], names);
    for (const scope::meaning& meant : look_up(inputs[2], names)) {
      const expr sequence = tensor_of(meant);
      all.operands.push_back(sequence);
      all.arguments.emplace_back(operand{sequence.at(0, 0)});
    }
    pass_on(inputs[3], all, names);
    const function_ref body{read_function(inputs[0].front().content, all.arguments)};
    const tensor::for_loop_op loop{body, std::ssize(inputs[1]), std::ssize(inputs[2]),
                                   rows_from(body, inputs[1].size())};
    define_all(results, graph().results(graph().add(loop, all.operands)), names);
  }

  /// From (graph, graph, carried, operands).
  void read_while_loop(const std::vector<items>& inputs, const items& results, scope& names) {
    expect_well_formed(inputs.size() == 4 && inputs[0].size() == 1 && inputs[1].size() == 1);
    passed all = carried_in(inputs[2], names);
    pass_on(inputs[3], all, names);
    const function_ref test{read_function(inputs[0].front().content, all.arguments, true)};
    const function_ref body{read_function(inputs[1].front().content, all.arguments)};
    expect_well_formed(rows_from(body, inputs[2].size()).empty());
    const tensor::while_loop_op loop{test, body, std::ssize(inputs[2])};
    define_all(results, graph().results(graph().add(loop, all.operands)), names);
  }

  static expr as_test(const expr& x) { return x.reshape({}).cast(dtype::boolean); }

  void define_all(const items& results, const values& made, scope& names) {
    auto next = made.begin();
    for (const item& result : results)
      if (result.is_name()) {
        expect_well_formed(next != made.end());
        const tensor_type declared = names.type(result.content.string());
        if (has_unknown_size(declared))
          fail("a result whose size depends on data is not supported");
        check_type(graph().type_of(*next), declared, sizes_);
        define(names, result.content.string(), *next++);
      }
  }

  /// From (test, graph, graph, operands...). Each branch becomes a function.
  void read_branches(const items& inputs, const items& results, scope& names) {
    constexpr std::size_t first_operand = 3;
    expect_well_formed(inputs.size() >= first_operand);
    passed all{{as_test(tensor_of(names[inputs[0]]))}};
    pass_on(std::span(inputs).subspan(first_operand), all, names);

    tensor::cond_op choice;
    choice.on_true = {read_function(inputs[1].content, all.arguments)};
    choice.on_false = {read_function(inputs[2].content, all.arguments)};
    const tensor_graph& one = module_.function(choice.on_true.name);
    const tensor_graph& other = module_.function(choice.on_false.name);
    for (const value result : one.outputs())
      choice.results.push_back(one.type_of(result));
    define_all(results, graph().results(graph().add(choice, all.operands)), names);
    const values alternatives = other.outputs();
    expect_well_formed(alternatives.size() == choice.results.size());
    for (std::size_t i = 0; i < alternatives.size(); ++i)
      check_type(other.type_of(alternatives[i]), choice.results[i], sizes_);
  }

  /// Gives the name of a new function: a branch, or the body or the test of a loop.
  std::string read_function(json branch, const std::vector<datum>& arguments,
                            bool is_test = false) {
    std::string name = message(name_, '.', branch["name"].string());
    if (module_.functions.contains(name))
      name = message(name, '.', module_.functions.size());
    expect_well_formed(!module_.functions.contains(name));
    if (module_.functions.size() >= limits::functions)
      fail("the module has more than the limit of ", limits::functions, " functions");
    graph_reader reader(module_, name, targets_, sizes_, depth_);
    reader.graph().attributes[std::string(tensor::detail::branch_attribute)] = "true";
    reader.in_autocast = in_autocast;
    reader.repeats_ = repeats_;
    reader.nodes_elsewhere_ = node_count();
    const json source = branch["graph"];
    scope names(source, sizes_);
    const items inputs = items_of_all(source["inputs"]);
    expect_well_formed(arguments.size() == inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      if (const auto* tensor = std::get_if<operand>(&arguments[i])) {
        const std::string_view input = inputs[i].content.string();
        reader.define(names, input, reader.graph().input(std::string(input), tensor->value.type()));
      }
    reader.read_nodes(source, names);
    for (std::size_t i = 0; i < inputs.size(); ++i)
      if (std::holds_alternative<operand>(arguments[i]) && reader.was_written(names[inputs[i]]))
        fail("a branch or a loop that writes to its operand ", inputs[i].content.string(),
             " is not supported");
    std::size_t count = 0;
    const items outputs = items_of_all(source["outputs"]);
    expect_well_formed(!is_test || outputs.size() == 1);
    for (const item& output : outputs)
      if (is_test)
        reader.graph().output("test", as_test(reader.tensor_of(names[output])));
      else if (output.is_name())
        reader.graph().output(message("output_", count++), reader.tensor_of(names[output]));
    nodes_elsewhere_ = reader.node_count() - graph().size();
    finish(reader.graph());
    return name;
  }

  tensor_module& module_;
  std::string name_;
  target_table& targets_;
  size_table& sizes_;
  std::size_t depth_;
  /// How often the unrolled loops around a node make us read it.
  std::int64_t repeats_ = 1;
  /// Those of the method's other functions, and those of the archive that added none of ours.
  std::size_t nodes_elsewhere_ = 0;
};

}
