// `.graft` files: a module in the text form, with its weights.
#pragma once
#include <graft/ir/parse.hpp>
#include <graft/support/atomic_file.hpp>
#include <graft/tensor/branches.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor {

/// All the tensor operators, for a parser. Add to it to read operators of your own.
inline registry<domain> tensor_registry() { return registry<domain>::of(all_operators{}); }

/// Reads a module from the text form, and fails as `parse` does. `owner` keeps `text` alive, which
/// spares copying its weights.
inline tensor_module parse_module(std::string_view text,
                                  const registry<domain>& known = tensor_registry(),
                                  std::shared_ptr<const void> owner = {}) {
  tensor_module m = graft::parse(text, known, std::move(owner));
  detail::check_branches(m);
  return m;
}

/// Reads a `.graft` file, or fails with its path. Weights stay encoded in the mapped file until
/// they are used.
inline tensor_module read_module(const std::filesystem::path& path,
                                 const registry<domain>& known = tensor_registry()) {
  const mapped_file file(path);
  try {
    return parse_module(file.text(), known, file.owner());
  } catch (const error& cause) {
    fail(path.string(), ": ", cause.what());
  }
}

/// Writes a `.graft` file, which appears whole or not at all.
inline void write_module(const tensor_module& m, const std::filesystem::path& path) {
  atomic_file file(path);
  write_text(m, [&](std::span<const std::byte> bytes) { file.write(bytes); });
  file.commit();
}

}
