// What the backend writes, read back by the schema's field numbers, and what it refuses.
#include "lowering.hpp"

namespace {

using namespace circle_checks;

struct table_view {
  const flatbuffers::Table* table;

  static flatbuffers::voffset_t field(int slot) { return flatbuffers::FieldIndexToOffset(slot); }
  template <class T> T scalar(int slot) const { return table->GetField<T>(field(slot), 0); }
  std::string text(int slot) const {
    return table->GetPointer<const flatbuffers::String*>(field(slot))->str();
  }

  template <class T> std::vector<T> numbers(int slot) const {
    const auto* list = table->GetPointer<const flatbuffers::Vector<T>*>(field(slot));
    return list != nullptr ? std::vector<T>(list->begin(), list->end()) : std::vector<T>{};
  }

  std::vector<table_view> children(int slot) const {
    std::vector<table_view> all;
    for (const auto* child :
         *table->GetPointer<const flatbuffers::Vector<flatbuffers::Offset<flatbuffers::Table>>*>(
             field(slot)))
      all.push_back({child});
    return all;
  }
};

struct written_file {
  std::vector<std::byte> bytes;

  table_view root() const { return {flatbuffers::GetRoot<flatbuffers::Table>(bytes.data())}; }
  std::vector<table_view> tensors() const { return root().children(2).at(0).children(0); }

  table_view tensor(const std::string& name) const {
    for (const table_view& each : tensors())
      if (each.text(3) == name)
        return each;
    fail("no tensor is named ", name);
  }
};

template <class Backend = circle::backend<>> written_file compiled(tensor_module m) {
  written_file file;
  compiler<circle::default_pipeline, Backend>{}.compile(
      std::move(m), [&](std::span<const std::byte> piece) {
        file.bytes.insert(file.bytes.end(), piece.begin(), piece.end());
      });
  return file;
}

tensor_module layer_module() {
  return parse_module(R"(
    let n = 1..8
    function forward {
      %x = input : float32[n,64]
      %w = constant() {data=float32[4,64] 0.5}
      %y = linear(%x, %w) at "head.fc" "model.py:3"
      %z = tanh(%y)
      output scores = %z
    })");
}

/// LiteRT's table with a limit that a small file passes.
template <bool HasOutsideBuffers> struct tiny_limit {
  static constexpr circle::capabilities table = [] {
    circle::capabilities copy = circle::litert::table;
    copy.format.most_flat_bytes = 1000;
    copy.format.has_outside_buffers = HasOutsideBuffers;
    return copy;
  }();
};

struct swizzle_op {
  static constexpr op_signature signature{.name = "acme.swizzle", .operands = 1, .pure = true};
  static tensor_type infer(const tensor_type& x) { return x; }
  static circle::operator_entry encode() {
    return {.custom_code = "Swizzle", .custom_options = {7}};
  }
};

} // namespace

TEST_CASE("a file has its identifier, names, signature and size conditions") {
  const written_file file = compiled(layer_module());
  CHECK(flatbuffers::BufferHasIdentifier(file.bytes.data(), "CIR0"));
  CHECK(file.tensor("head.fc/FULLY_CONNECTED/operand1").numbers<int>(0) == std::vector{4, 64});
  const table_view signature = file.root().children(7).at(0);
  CHECK(signature.text(2) == "forward");
  CHECK(signature.children(0).at(0).text(0) == "x");
  CHECK(signature.children(1).at(0).text(0) == "scores");

  const table_view sizes = file.root().children(6).at(0);
  const auto text = file.root().children(4).at(sizes.scalar<std::uint32_t>(1)).numbers<char>(0);
  CHECK(sizes.text(0) == "graft.sizes");
  CHECK(std::string(text.begin(), text.end()) == "x: float32[n,64]\nn in 1..8\n");
  CHECK(compiled(layer_module()).bytes == file.bytes);
}

TEST_CASE("onert gets shape signatures on inputs alone, and LiteRT on every dynamic tensor") {
  const written_file for_onert = compiled(layer_module());
  const written_file for_litert = compiled<circle::backend<circle::litert>>(layer_module());
  CHECK(flatbuffers::BufferHasIdentifier(for_litert.bytes.data(), "TFL3"));
  CHECK(for_onert.tensor("x").numbers<int>(7) == std::vector{-1, 64});
  CHECK(for_onert.tensor("scores").numbers<int>(7).empty());
  CHECK(for_litert.tensor("scores").numbers<int>(7) == std::vector{-1, 4});
}

TEST_CASE("a file declares sizes that meet its guards and suit its operators") {
  const tensor_module m = parse_module(R"(
    let n = 1..
    let k = 1..
    function forward {
      attribute guards = "n[1..] % 7 == 0; n[1..] < k[1..]"
      %x = input : float32[1,1,n]
      %z = input : float32[k]
      %y = avg_pool(%x) {kernel=[20], stride=[1], pad_before=[0], pad_after=[0]}
      output pooled = %y
      output %z
    })");
  const written_file file = compiled<circle::backend<circle::litert>>(m);
  CHECK(file.tensor("x").numbers<int>(0) == std::vector{1, 1, 21});
  CHECK(file.tensor("z").numbers<int>(0) == std::vector{22});
  CHECK(file.tensor("pooled").numbers<int>(0) == std::vector{1, 1, 2});
}

TEST_CASE("a tensor of 2^31 bytes is refused, and one that may grow so large is named") {
  const auto all_pairs = [](const char* range) {
    return parse_module(message("let n = ", range, R"(
      %x = input : float32[n,1]
      %z = input : float32[n]
      %y = add(%x, %z)
      output %y)"));
  };
  CHECK_THROWS_WITH_AS(compiled(all_pairs("23171..")),
                       doctest::Contains("ADD: onert takes no tensor of 2^31 bytes"), error);
  CHECK_NOTHROW(compiled(all_pairs("23170..")));
  const auto named = circle::unbounded_tensor_of(all_pairs("1..23171"));
  CHECK((named ? message(*named) : "") == "float32[n,n]");
  CHECK_FALSE(circle::unbounded_tensor_of(all_pairs("1..23170")));
}

TEST_CASE("what is past a kernel's own limit takes another kernel, or is refused") {
  CHECK(operators_of(lower(parse_module(R"(
    %x = input : float32[16777220]
    %y = slice(%x) {axis=0, start=1, length=16777219, step=1}
    output %y)"),
                           "onert")) == "SLICE");
  CHECK_THROWS_WITH_AS(compiled(parse_module(R"(
    %x = input : float32[1,2,1,1]
    %w = input : float32[65536,1,1,1]
    %y = conv(%x, %w) {stride=[1,1], pad_before=[0,0], pad_after=[0,0], dilation=[1,1], groups=2}
    output %y)")),
                       doctest::Contains("takes no depth_multiplier over 32767"), error);
}

TEST_CASE("a tensor that may be empty is not handed to an operator of the consumer's") {
  tensor_graph g;
  const size_expr n = size_expr::symbol("n", {1, 8});
  const expr x(g, g.input("x", {dtype::float32, {n}}));
  g.output("y", x.slice(0, 1, n - 1).apply(swizzle_op{}));
  CHECK_THROWS_WITH_AS((compiled<circle::backend<circle::onert, swizzle_op>>(tensor_module(g))),
                       doctest::Contains("misreads a tensor without elements"), error);
}

TEST_CASE("weights lie outside a FlatBuffer that would be too large, or the file is refused") {
  const written_file file = compiled<circle::backend<tiny_limit<true>>>(layer_module());
  const table_view buffer = file.root().children(4).at(
      file.tensor("head.fc/FULLY_CONNECTED/operand1").scalar<std::uint32_t>(2));
  const auto offset = buffer.scalar<std::uint64_t>(1);
  REQUIRE(buffer.scalar<std::uint64_t>(2) == 1024);
  REQUIRE(offset + 1024 <= file.bytes.size());
  CHECK(offset % 16 == 0);
  CHECK(flatbuffers::ReadScalar<float>(&file.bytes[offset + 1020]) == 0.5F);
  CHECK_THROWS_WITH_AS(compiled<circle::backend<tiny_limit<false>>>(layer_module()),
                       doctest::Contains("cannot load more than 1000"), error);
}

TEST_CASE("a consumer's operator is written by a backend that lists it, and refused by others") {
  tensor_graph g;
  g.output("y", g.add(swizzle_op{}, g.input("x", {dtype::float32, {2}})));
  const written_file file = compiled<circle::backend<circle::onert, swizzle_op>>(tensor_module(g));
  CHECK(file.root().children(1).at(0).text(1) == "Swizzle");
  CHECK(file.root().children(2).at(0).children(3).at(0).numbers<std::uint8_t>(5) ==
        std::vector<std::uint8_t>{7});
  CHECK_THROWS_WITH_AS(compiled(tensor_module(g)), doctest::Contains("cannot compute acme.swizzle"),
                       error);
}

TEST_CASE("every refusal is listed, with its origin") {
  const tensor_module m = parse_module(R"(
    %x = input : float32[2]
    %bits = bitcast(%x) {to=int32} at "hash" "model.py:5"
    set_state(%x) {name="cache"}
    output %bits)");
  CHECK_THROWS_WITH_AS(compiled(m), doctest::Contains("bitcast at hash (model.py:5): onert cannot"),
                       error);
  CHECK_THROWS_WITH_AS(compiled(m), doctest::Contains("cannot keep the buffer 'cache'"), error);
}

TEST_CASE("a pass without which the file could be wrong cannot be skipped") {
  for (const char* name : {"decompose-layers", "prepare-quantization", "repair-flaws",
                           "lower-operators", "work-around-runtime", "isolate-outputs"}) {
    context<domain> c;
    c.skip.emplace(name);
    const compiler<circle::default_pipeline, circle::backend<>> to_circle{};
    CHECK_THROWS_WITH_AS(to_circle.lower(layer_module(), c), doctest::Contains(name), error);
  }
}

TEST_CASE("each profile takes the most direct operators that it has") {
  const tensor_module m = parse_module(R"(
    %x = input : float32[1,2,3,3]
    %w = constant() {data=float32[2,2,2,2] 0.5}
    %y = conv_transpose(%x, %w) {stride=[1,1], pad_before=[0,0], pad_after=[0,0], dilation=[1,1], groups=1}
    %z = ceil(%y)
    output %z)");
  CHECK(operators_of(lower(m, "full")) == "TRANSPOSE TRANSPOSE_CONV CEIL TRANSPOSE");
  CHECK(operators_of(lower(m, "onert")) == "TRANSPOSE PAD CONV_2D NEG FLOOR NEG TRANSPOSE");
}

TEST_CASE("a declared type that the operator does not give fails in the evaluator") {
  interpreter machine(parse_lowered(R"(
    %x = input : float32[2]
    %y = circle(%x) {code=TANH, options={}, grids=[], results=[float32[3]]}
    output %y)"));
  CHECK_THROWS_WITH_AS(machine.run({array::full(dtype::float32, {2}, 1)}),
                       doctest::Contains("expected float32[3]"), error);
}
