#include "files.hpp"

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

TEST_CASE("what a spelling did not foresee is refused, not misread") {
  const auto refused_for = [](const char* cause, const entries& replacements) {
    check_refusal(cause, [&] { read_and_list(edited("common_torch_2_16", replacements)); });
  };
  refused_for("the argument gusto is not understood", {{"momentum", "gusto"}});
  refused_for("but the archive says float32[", {{"aten.relu.", "aten.isnan."}});
  refused_for("call eval()", {{R"({"as_bool": false})", R"({"as_bool": true})"}});
  refused_for("it is random", {{"aten.relu.", "aten.poisson."}});
  refused_for("complex64", {{R"("dtype": 7)", R"("dtype": 10)"}});
  refused_for("sparse", {{R"("layout": 7)", R"("layout": 1)"}});
  refused_for("outside its storage",
              {{R"("storage_offset": {"as_int": 0})", R"("storage_offset": {"as_int": 99})"}});
  refused_for("inference only", {{"user_output", "loss_output"}});
  // A cycle.
  refused_for("no earlier operator", {{R"("arg": {"as_tensor": {"name": "conv2d"}})",
                                       R"("arg": {"as_tensor": {"name": "relu"}})"}});
}

TEST_CASE("a spelling trusts neither ranks nor counts") {
  const auto calling = [](const char* target, const char* arguments) {
    return edited("guard_holds",
                  {{"aten.add.Tensor", target},
                   {R"({"name": "other", "arg": {"as_int": 1}, "kind": 1})", arguments}});
  };
  check_refusal("a loop of 1000000 steps", [&] {
    read_and_list(calling("aten.diff.default", R"({"name": "n", "arg": {"as_int": 1000000}})"));
  });
  check_refusal("no axis 2", [&] {
    read_and_list(calling("aten._upsample_inter_area2d.vec",
                          R"({"name": "scale_factors", "arg": {"as_floats": [2.0]}})"));
  });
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
