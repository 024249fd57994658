#include "files.hpp"

#include <graft/passes/pin_shapes.hpp>
#include <graft/pt2.hpp>

#include <random>

namespace pt2_test {

using namespace graft;
using tensor::array;

mapped_file archive_named(const char* name) {
  return mapped_file(message("tests/archives/", name, "/model.pt2"));
}

/// An archive whose JSON files have been through `change`.
mapped_file rewritten(const char* name, const std::function<void(std::string&)>& change) {
  pt2::detail::zip_file zip(archive_named(name));
  entries files;
  for (const auto& entry : zip.entries()) {
    files.emplace_back(entry.first, zip.open(entry.first).text());
    if (entry.first.ends_with(".json"))
      change(files.back().second);
  }
  return file_of(zip_of(files));
}

mapped_file edited(const char* name, const entries& replacements) {
  return rewritten(name, [&](std::string& text) {
    for (const auto& [from, to] : replacements)
      for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
  });
}

void read_and_list(const mapped_file& file) { pt2::refuse_unknown_operators(pt2::read(file)); }

std::vector<float> first_result(tensor::interpreter& machine, const array& input) {
  return machine.run({input}).front().to_vector<float>();
}

TEST_CASE("weights are views of the archive") {
  const mapped_file file = archive_named("common_torch_2_16");
  const pt2::tensor_module model = pt2::read(file);
  std::size_t weights = 0;
  for (const node_id n : model.function().schedule())
    if (const auto* state = model.function().get_if<tensor::state_op>(n)) {
      const std::ptrdiff_t offset = state->initial.get().data() - file.bytes().data();
      CHECK((offset > 0 && offset < std::ssize(file.bytes())));
      ++weights;
    }
  CHECK(weights == 9);
}

TEST_CASE("inputs and results are named after their places") {
  const auto model = pt2::read(archive_named("keyword_and_dict_inputs"));
  CHECK(model.function().input_name(2) == "batch_left_0");
  CHECK(model.function().output_name(0) == "output_z");
  CHECK(model.function().output_name(2) == "output_a_1_0");
}

TEST_CASE("further methods are read on request, and their weights stay apart") {
  const mapped_file file = archive_named("two_methods");
  CHECK(pt2::read(file, {.method = "decode"}).functions.size() == 1);
  const auto both = pt2::read(file, {.method = "decode", .preserved = {"encode", "0.weight"}});
  CHECK(both.functions.size() == 2);
  const array x = tensor::read_npy("tests/archives/two_methods/input_0.npy");
  tensor::interpreter machine(both);
  tensor::interpreter encoder(pt2::read(file, {.method = "encode"}));
  const array sample =
      pt2::sample_inputs("tests/archives/two_methods/model.pt2", {.method = "encode"}).front();
  CHECK_FALSE(difference(machine.run({x}).front(),
                         tensor::read_npy("tests/archives/two_methods/expected_0.npy")));
  CHECK(machine.run({sample}, "encode").front().to_vector<float>() ==
        first_result(encoder, sample));
  check_refusal("no method train; its methods are [decode, encode]",
                [&] { pt2::read(file, {.method = "train"}); });
}

TEST_CASE("a buffer that the graph returns as mutated is state") {
  const array x = tensor::read_npy("tests/archives/buffer_mutation_output/input_0.npy");
  tensor::interpreter machine(pt2::read(archive_named("buffer_mutation_output")));
  const std::vector<float> first = first_result(machine, x);
  const std::vector<float> second = first_result(machine, x);
  CHECK(second[1] - first[1] == doctest::Approx(2 * x.to_vector<float>()[1]));
}

TEST_CASE("an input that is written to comes back after the results") {
  const auto model = pt2::read(edited("guard_holds", {{"aten.add.Tensor", "aten.add_.Tensor"}}));
  const array x = array::full(dtype::float32, {2, 3}, 5);
  const std::vector<array> results = tensor::interpreter(model).run({x});
  REQUIRE(results.size() == 2);
  CHECK(model.function().output_name(1) == "x_after");
  CHECK(results[1].to_vector<float>() == std::vector<float>(6, 6));
  CHECK(x.to_vector<float>() == std::vector<float>(6, 5));
}

TEST_CASE("all unknown operators are listed, with module path and source line") {
  const mapped_file file =
      edited("common_torch_2_16", {{"aten.conv2d", "acme.fold"}, {"aten.linear", "acme.spindle"}});
  check_refusal("acme.fold.default at conv (net.py:82)\n  acme.spindle.default at fc (net.py:",
                [&] { read_and_list(file); });
}

TEST_CASE("an unknown operator keeps its arguments, also in the text form") {
  const std::string text = to_text(pt2::read(archive_named("refuse_custom_operator")));
  CHECK(text.find("{amount=2}") != std::string::npos);
  CHECK(to_text(tensor::parse_module(text)) == text);
}

TEST_CASE("a consumer spells a custom operator, and gets its in-place twin too") {
  pt2::options how;
  how.spellings.add("acme::swizzle",
                    [](pt2::call& c) { return c.tensor("x").flip(0) * c.real("amount", 1); });
  const array x = tensor::read_npy("tests/archives/refuse_custom_operator/input_0.npy");
  const float last = x.at(0, x.size(0) - 1).to_vector<float>().front();
  for (const char* name : {"acme.swizzle.", "acme.swizzle_."}) {
    tensor::interpreter machine(
        pt2::read(edited("refuse_custom_operator", {{"acme.swizzle.", name}}), how));
    CHECK(first_result(machine, array::full(dtype::float32, x.shape(), 3)).front() == 6);
    CHECK(first_result(machine, x).front() == 2 * std::max(last, 0.0F));
  }
}

TEST_CASE("a custom operator may write in place and return nothing") {
  const auto returning_nothing = [](const char* name) {
    return edited("refuse_custom_operator",
                  {{"acme.swizzle.", name},
                   {R"("kind": 1}], "outputs": [{"as_tensor": {"name": "swizzle"}}])",
                    R"("kind": 1}], "outputs": [{"as_none": true}])"},
                   {R"({"name": "swizzle"})", R"({"name": "relu"})"}});
  };
  const array x = array::full(dtype::float32, {2, 3}, 3);
  for (const char* name : {"acme::swizzle", "acme::swizzle_"}) {
    pt2::options how;
    how.spellings.add(name,
                      [shift = 10](pt2::call& c) { return c.self() * c.real("amount") + shift; });
    tensor::interpreter machine(pt2::read(returning_nothing("acme.swizzle_."), how));
    CHECK(first_result(machine, x).front() == 16);
  }
  pt2::options how;
  how.spellings.add("acme::swizzle", [](pt2::call& c) { return c.self() * c.real("amount"); });
  check_refusal("would be lost", [&] {
    pt2::refuse_unknown_operators(pt2::read(returning_nothing("acme.swizzle."), how));
  });
}

TEST_CASE("a write to a custom view shows in its argument") {
  const auto mirrored = [](pt2::call& c) {
    c.ignore({"amount"});
    return c.self().flip(1);
  };
  pt2::options how;
  how.spellings.add("acme::swizzle", mirrored, pt2::sharing::always);
  const mapped_file file =
      edited("refuse_custom_operator",
             {{R"("name": "swizzle"}], "tensor_values")",
               R"("name": "swizzle"}, {"target": "torch.ops.aten.neg_.default", "outputs": [],
           "inputs": [{"name": "self", "arg": {"as_tensor": {"name": "swizzle"}}}]}],
           "tensor_values")"},
              {R"({"user_output": {"arg": {"as_tensor": {"name": "swizzle")",
               R"({"user_output": {"arg": {"as_tensor": {"name": "relu")"}});
  tensor::interpreter machine(pt2::read(file, how));
  CHECK(first_result(machine, array::full(dtype::float32, {2, 3}, 3)).front() == -3);
}

TEST_CASE("a custom operator's argument is not inert for its name alone") {
  pt2::options how;
  how.spellings.add("acme::swizzle", [](pt2::call& c) { return c.self(); });
  check_refusal("the argument layout is not understood", [&] {
    pt2::refuse_unknown_operators(
        pt2::read(edited("refuse_custom_operator", {{"amount", "layout"}}), how));
  });
}

TEST_CASE("what a spelling did not foresee is refused, not misread") {
  const auto refused_for = [](const char* cause, const entries& replacements) {
    check_refusal(cause, [&] { read_and_list(edited("common_torch_2_16", replacements)); });
  };
  refused_for("the argument gusto is not understood", {{"momentum", "gusto"}});
  refused_for("but the archive says float32[", {{"aten.relu.", "aten.isnan."}});
  refused_for("call eval()", {{R"({"as_bool": false})", R"({"as_bool": true})"}});
  refused_for("it is random", {{"aten.relu.", "aten.poisson."}});
  refused_for("complex32", {{R"("dtype": 7)", R"("dtype": 9)"}});
  refused_for("sparse", {{R"("layout": 7)", R"("layout": 1)"}});
  refused_for("outside its storage",
              {{R"("storage_offset": {"as_int": 0})", R"("storage_offset": {"as_int": 99})"}});
  refused_for("inference only", {{"user_output", "loss_output"}});
  // A cycle.
  refused_for("no earlier operator", {{R"("arg": {"as_tensor": {"name": "conv2d"}})",
                                       R"("arg": {"as_tensor": {"name": "relu"}})"}});
}

/// `{"name": "n", "arg": {"as_int": 1}}`, after a comma.
std::string given(const char* name, const char* kind, const std::string& content) {
  return message(R"(, {"name": ")", name, R"(", "arg": {"as_)", kind, "\": ", content, "}}");
}

TEST_CASE("a spelling trusts neither ranks, counts nor modes") {
  const auto refused_for = [](const char* cause, const char* target, const std::string& arguments) {
    const std::string other = R"(, {"name": "other", "arg": {"as_int": 1}, "kind": 1})";
    check_refusal(cause, [&] {
      read_and_list(edited("guard_holds", {{"add.Tensor", target}, {other, arguments}}));
    });
  };
  refused_for("a loop of 1000000 steps", "diff", given("n", "int", "1000000"));
  refused_for("no axis 2", "_upsample_inter_area2d", given("scale_factors", "floats", "[2.0]"));
  refused_for("a single value", "diff", given("n", "sym_int", R"({"as_ints": []})"));
  refused_for("the mode \"fast\"", "gelu", given("approximate", "string", "\"fast\""));
  refused_for("the reduction 3", "l1_loss",
              given("target", "int", "1") + given("reduction", "int", "3"));
  refused_for("must be positive", "slice", given("step", "int", "-1"));
  refused_for("must not be negative", "avg_pool1d", given("padding", "ints", "[-1]"));
  refused_for("is negative", "as_strided",
              given("size", "ints", "[2]") + given("stride", "ints", "[-1]"));
  refused_for("do not pair up", "tensordot",
              given("other", "float", "1") + given("a", "ints", "[0]") + given("b", "ints", "[0]"));
}

TEST_CASE("the indices of a triangle are those of its mask") {
  const pt2::detail::json_document empty(R"({"graph_module": {"graph": {"tensor_values": {}}}})",
                                         "a program");
  pt2::detail::size_names names;
  pt2::detail::size_table sizes(empty.root(), {}, names);
  for (const bool lower : {true, false})
    for (int trial = 0; trial < 4 * 4 * 11; ++trial) {
      const int rows = trial % 4, columns = trial / 4 % 4, offset = trial / 16 - 5;
      tensor::int_list wanted;
      for (int i = 0; i < rows; ++i)
        for (int j = 0; j < columns; ++j)
          if (lower ? j - i <= offset : j - i >= offset)
            wanted.insert(wanted.end(), {i, j});
      tensor::tensor_graph g;
      pt2::call c(g, sizes, lower ? "tril_indices" : "triu_indices",
                  {{"row", {size_expr(rows)}},
                   {"col", {size_expr(columns)}},
                   {"offset", {size_expr(offset)}}},
                  {{dtype::int64, {}}});
      const array pairs = constant_of(g, pt2::detail::aten::triangle_indices(c))->get();
      CHECK(pairs.moved(0, 1).to_vector<std::int64_t>() == wanted);
    }
}

TEST_CASE("each of several indices is checked against its own axis") {
  tensor::tensor_graph g;
  const pt2::expr x(g, g.input("x", {dtype::int64, {2, 3}}));
  const pt2::expr j(g, g.input("j", {dtype::int64, {}}));
  const pt2::detail::aten::merged_index merged(x, {j.scalar(0), j});
  g.output("y", merged.merge(x).take(0, merged.positions));
  tensor::interpreter machine{tensor::tensor_module(g)};
  const auto element_at = [&](std::int64_t column) {
    return machine.run({array::iota({2, 3}), array::scalar(dtype::int64, column)})[0]
        .item<std::int64_t>();
  };
  CHECK(element_at(-1) == 2);
  check_refusal("out of range", [&] { element_at(3); });
  check_refusal("out of range", [&] { element_at(-4); });
}

TEST_CASE("a squeeze keeps a dynamic axis under a guard, until the size is pinned") {
  tensor::tensor_module model = pt2::read(
      edited("guard_holds", {{"add.Tensor", "squeeze.default"},
                             {R"(, {"name": "other", "arg": {"as_int": 1}, "kind": 1})", ""},
                             {"guards_code", "no_guards_code"}}));
  model = tensor::parse_module(to_text(model));
  const auto rows = [](std::int64_t count) { return array::full(dtype::float32, {count, 3}, 1); };
  CHECK(tensor::interpreter(model).run({rows(4)})[0].shape() == tensor::int_list{4, 3});
  check_refusal("!= 1", [&] { tensor::interpreter(model).run({rows(1)}); });
  check_refusal("squeeze(dim)",
                [&] { tensor::detail::refuse_kept_axes(model.function(), "onert"); });
  context<tensor::domain> pins;
  pins.options.set(tensor::pin_shapes::options{{{"x", {4, 3}}}});
  tensor::pin_shapes::run(model, pins);
  CHECK(tensor::detail::kept_axes_of(model.function()).empty());
}

TEST_CASE("a guard may name anything") {
  check_refusal("no input is called",
                [] { pt2::read(edited("guard_holds", {{"L['x'].size()[0]", "Symbol('')"}})); });
}

/// A graph from `x` to `y`, which have one type.
std::string graph_with(const std::string& nodes, const std::string& sizes) {
  const std::string meta = message(R"({"dtype": 7, "sizes": [)", sizes, "]}");
  return message(R"({"inputs": [{"as_tensor": {"name": "x"}}], "nodes": [)", nodes,
                 R"(], "outputs": [{"as_tensor": {"name": "y"}}], "tensor_values": {"x": )", meta,
                 R"(, "y": )", meta, "}}");
}

/// A node that gives `y`.
std::string node_of(const char* target, const std::string& arguments) {
  return message(R"({"target": "torch.ops.)", target, R"(", "inputs": [)", arguments.substr(1),
                 R"(], "outputs": [{"as_tensor": {"name": "y"}}]})");
}

std::string given_graph(const std::string& nodes, const std::string& sizes) {
  return given("", "graph", message(R"({"name": "g", "graph": )", graph_with(nodes, sizes), '}'));
}

std::string given_x() { return given("self", "tensor", R"({"name": "x"})"); }

mapped_file archive_of(const std::string& graph) {
  const std::string program = message(
      R"({"schema_version": 8, "graph_module": {"graph": )", graph,
      R"(, "signature": {"input_specs": [{"user_input": {"arg": {"as_tensor": {"name": "x"}}}}],
                         "output_specs": []}}})");
  return file_of(zip_of({{"serialized_exported_program.json", program}}));
}

TEST_CASE("the body of a long loop is read once, and that of a short one for each step") {
  const auto calls_for = [](std::int64_t steps) {
    std::size_t calls = 0;
    pt2::options how;
    how.spellings.add("acme::counted", [&](pt2::call& c) { return ++calls, -c.self(); });
    const std::string body = given_graph(node_of("acme.counted", given_x()), "");
    const std::string loop =
        node_of("higher_order.map_impl", body + given_x() + given("", "tensors", "[]"));
    pt2::read(archive_of(graph_with(loop, message(R"({"as_int": )", steps, '}'))), how);
    return calls;
  };
  CHECK(calls_for(8) == 8);
  CHECK(calls_for(1'000'000) == 1);
}

TEST_CASE("a branch may not write to its operand") {
  const auto read_branches_with = [](const char* target) {
    const std::string branch = given_graph(node_of(target, given_x()), "");
    const std::string arguments = given("", "bool", "true") + branch + branch + given_x();
    read_and_list(archive_of(graph_with(node_of("higher_order.cond", arguments), "")));
  };
  read_branches_with("aten.neg");
  check_refusal("writes to its operand x", [&] { read_branches_with("aten.neg_"); });
}

TEST_CASE("a program with any value changed is read or refused, and nothing worse") {
  constexpr std::array numbers{
      "0",     "-1",   "1", "2", "5", "64", "9223372036854775807", "-9223372036854775808",
      "1e400", "null", "[]"};
  std::mt19937 random(1);
  std::size_t refused = 0;
  const auto change_a_number = [&](std::string& text) {
    const std::size_t at = text.find_first_of("0123456789", random() % text.size());
    if (at != std::string::npos)
      text.replace(at, 1, numbers[random() % numbers.size()]);
  };
  for (int round = 0; round < 40; ++round)
    for (const char* name : {"decomposed", "derived_dynamic_size", "in_place_through_view",
                             "no_grad_region_torch_2_6"})
      refused += refusal([&] { read_and_list(rewritten(name, change_a_number)); }) != "no error";
  CHECK(refused > 40);
  CHECK(refused < 160);
}

TEST_CASE("docs/operators.md lists the operators that are read") {
  std::set<std::string> listed;
  const mapped_file page("docs/operators.md");
  std::string_view rest = page.text().substr(page.text().find("\n## By family"));
  for (std::size_t start = 0; (start = rest.find('`')) != rest.npos;) {
    const std::string_view name = rest.substr(start + 1, rest.find('`', start + 1) - start - 1);
    listed.insert(message(name.find("::") == name.npos ? "aten::" : "", name));
    rest.remove_prefix(start + name.size() + 2);
  }
  for (const std::string& name : pt2::detail::aten_spellings().names())
    CHECK_MESSAGE(listed.erase(name) == 1, name, " is missing from the page");
  for (const std::string& name : listed)
    FAIL_CHECK(name, " is on the page, but is not read");
}

} // namespace pt2_test
