// Loads and stores of elements. Those that provably share 16 bytes become one access.
#pragma once
#include <graft/vulkan/glsl/block.hpp>

#include <span>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

/// From row-major order to the order in memory.
inline index stored_position(block& code, const place& tensor, const index& at) {
  const size_expr& stride = tensor.interleave;
  return code.follow(at, walk().then(tensor.count, 4 * stride).then(4, 1).then(stride, 4));
}

/// From the order in memory to row-major order.
inline index logical_position(block& code, const place& tensor, const index& at) {
  const size_expr& stride = tensor.interleave;
  return code.follow(at, walk().then(tensor.count, 4 * stride).then(stride, 1).then(4, stride));
}

inline std::string load_word(block& code, const place& tensor, const index& at) {
  const std::size_t number = code.owner().bind(tensor, false);
  const auto [quad, part] = code.divide(at, 4);
  std::string which = code.name(quad);
  if (code.clamps_loads) {
    const size_expr last = max_size(ceil_div(tensor.bytes(), tensor.halved ? 8 : 16) - 1, 0);
    which = code.let("int", message("clamp(", which, ", 0, ", code.owner().spell(last), ')'));
  }
  // Other invocations may be writing the rest of the quad.
  const bool is_written = code.owner().bindings()[number].kind == gvk::binding_kind::write;
  if (!part.known() || is_written)
    return message("word", number, '(', which, ", ", code.name(part), ')');
  return message(
      code.let(tensor.halved ? "vec4" : "uvec4", message("quad", number, '(', which, ')')), '.',
      "xyzw"[*part.known()]);
}

/// A shader that also stores to the tensor must bind it for writing first.
inline std::string load(block& code, const place& tensor, const index& logical) {
  const index at = stored_position(code, tensor, logical);
  const auto width = static_cast<std::int64_t>(size_of(tensor.element));
  if (tensor.halved)
    return code.let(tensor.element, message("float(", load_word(code, tensor, at), ')'));
  std::string bits;
  if (tensor.shares_words()) {
    const auto [word, part] = code.divide(at, 4 / width);
    const std::string whole = load_word(code, tensor, word);
    bits = message("bitfieldExtract(", whole, ", ", code.name(part * (8 * width)), ", ", 8 * width,
                   ')');
  } else if (width == 8) {
    const std::string low = load_word(code, tensor, at * 2);
    bits = message("uvec2(", low, ", ", load_word(code, tensor, at * 2 + 1), ')');
  } else {
    bits = load_word(code, tensor, at);
  }
  return code.let(tensor.element, from_bits(tensor.stored_element(), bits));
}

struct assignment {
  index at;
  std::string value;
  /// If not empty, the store happens only where this holds.
  std::string condition{};
};

/// From elements, at their positions in memory, to words at theirs.
inline std::vector<assignment> as_words(block& code, const place& tensor,
                                        std::span<const assignment> elements) {
  const auto width = static_cast<std::int64_t>(size_of(tensor.element));
  std::vector<assignment> words;
  for (const auto& [at, value, condition] : elements) {
    const std::string bits =
        tensor.halved ? message("float16_t(", value, ')') : to_bits(tensor.stored_element(), value);
    if (tensor.shares_words()) {
      const auto [word, part] = code.divide(at, 4 / width);
      if (part.known() == 0)
        words.push_back({word, bits});
      else
        words.back().value += message(" | ", bits, " << ", part.known().value() * 8 * width);
    } else if (width == 8) {
      words.push_back({at * 2, bits + ".x", condition});
      words.push_back({at * 2 + 1, bits + ".y", condition});
    } else {
      words.push_back({at, bits, condition});
    }
  }
  return words;
}

/// Other invocations may be writing the rest of the element's word.
inline void store_within_word(block& code, const place& tensor, const assignment& element) {
  const auto width = static_cast<std::int64_t>(size_of(tensor.element));
  const auto [word, within] = code.divide(element.at, 4 / width);
  const auto [quad, part] = code.divide(word, 4);
  const std::vector<std::string> parts{message(code.owner().bind(tensor, true)),
                                       code.name(quad),
                                       code.name(part),
                                       code.name(within * (8 * width)),
                                       message((1U << 8 * width) - 1),
                                       to_bits(tensor.element, element.value)};
  code.statement(fill_in("atomicAnd(tensor$0[$1][$2], ~($4u << $3))", parts));
  code.statement(fill_in("atomicOr(tensor$0[$1][$2], $5 << $3)", parts));
}

/// Positions count in the order of memory. Of elements that share a word, give one alone, or else
/// all of them in order.
inline void store(block& code, const place& tensor, std::span<const assignment> elements) {
  if (tensor.shares_words() && elements.size() == 1)
    return store_within_word(code, tensor, elements[0]);
  const std::size_t number = code.owner().bind(tensor, true);
  const std::vector<assignment> words = as_words(code, tensor, elements);
  std::vector<std::string> quads;
  std::vector<std::string> parts;
  for (const assignment& word : words) {
    const auto [quad, part] = code.divide(word.at, 4);
    quads.push_back(message("tensor", number, '[', code.name(quad), ']'));
    parts.push_back(code.name(part));
  }
  for (std::size_t i = 0; i < words.size();) {
    std::string values;
    std::size_t run = 0;
    for (; i + run < words.size() && quads[i + run] == quads[i] && parts[i + run] == message(run) &&
           words[i + run].condition.empty();
         ++run)
      values += message(run == 0 ? "" : ", ", words[i + run].value);
    const std::string guard = words[i].condition.empty() ? "" : "if (" + words[i].condition + ") ";
    code.statement(run == 4
                       ? message(quads[i], tensor.halved ? " = f16vec4(" : " = uvec4(", values, ')')
                       : message(guard, quads[i], '[', parts[i], "] = ", words[i].value));
    i += run == 4 ? 4 : 1;
  }
}

}
