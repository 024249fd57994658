// The libFuzzer entry point for each of our parsers. GRAFT_FUZZ names the one to feed.
// A parser may throw `graft::error`; anything else, and any sanitizer report, is a finding.
#include <graft/circle/operators.hpp>
#include <graft/circle/summary.hpp>
#include <graft/passes.hpp>
#include <graft/pt2.hpp>
#include <graft/vulkan/runtime/file.hpp>

#include <cstdio>
#include <cstdlib>

namespace {

using namespace graft;

void read_archive(const mapped_file& input) {
  tensor::tensor_module m = pt2::read(input);
  run<tensor::shared_pipeline>(m);
}

void read_zip(const mapped_file& input) { pt2::detail::zip_file(input).check_checksums(); }

void read_pickle(const mapped_file& input) { const pt2::detail::pickle parsed(input.text()); }

/// What `torch.save` writes, as for sample inputs.
void read_saved(const mapped_file& input) {
  for (const auto& stored : pt2::detail::saved_file(input).all_tensors())
    pt2::detail::array_of(stored);
}

size_expr any_symbol(std::string_view name) {
  return size_expr::symbol(std::string(name), {1, 99});
}

void read_sympy(const mapped_file& input) { pt2::detail::parse_sympy(input.text(), any_symbol); }

void read_condition(const mapped_file& input) {
  provably(parse_condition(input.text(), any_symbol));
}

void read_text(const mapped_file& input) {
  static const auto known =
      tensor::tensor_registry() + registry<tensor::domain>::of(circle::operators{});
  const tensor::tensor_module m = tensor::parse_module(input.text(), known);
  for (const auto& function : m.functions)
    tensor::guards_of(function.second);
  to_text(m, {.blobs = false});
  to_dot(m);
  // Circle's operators declare their types, so folding one may take any amount of memory.
  tensor::tensor_module plain = tensor::parse_module(input.text());
  run<tensor::shared_pipeline>(plain);
}

void read_npy(const mapped_file& input) { tensor::parse_npy(input).copy(); }

void read_gvk(const mapped_file& input) { vulkan::gvk::decode(input.bytes()); }

void read_circle(const mapped_file& input) { circle::summarize(input); }

using parser = void (*)(const mapped_file&);

parser chosen_parser() {
  const std::map<std::string_view, parser> parsers{
      {"archive", read_archive}, {"zip", read_zip},       {"pickle", read_pickle},
      {"saved", read_saved},     {"formula", read_sympy}, {"condition", read_condition},
      {"text", read_text},       {"npy", read_npy},       {"gvk", read_gvk},
      {"circle", read_circle}};
  const char* name = std::getenv("GRAFT_FUZZ");
  const auto found = parsers.find(name != nullptr ? name : "");
  if (found == parsers.end()) {
    std::fputs("GRAFT_FUZZ must name a parser\n", stderr);
    std::exit(2);
  }
  return found->second;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const parser parse = chosen_parser();
  const auto bytes = std::as_bytes(std::span(data, size));
  try {
    parse(mapped_file(std::vector(bytes.begin(), bytes.end())));
  } catch (const error&) { // NOLINT(bugprone-empty-catch): a refusal is the right answer.
  }
  return 0;
}
