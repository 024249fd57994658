// Where in the user's model a node came from, by the metadata that torch leaves on it.
#pragma once
#include <graft/ir/origin.hpp>
#include <graft/pt2/container/json.hpp>

namespace graft::inline v0::pt2::detail {

inline std::string_view after_last(std::string_view text, std::string_view separators) {
  return text.substr(text.find_last_of(separators) + 1);
}

/// From `key,path,class;key,path,class`, innermost last. A strict export starts each path with the
/// name of `self`, as in `L['self'].conv`, and lists global functions too, as `G['module'].name`.
inline std::string_view innermost_module(std::string_view stack) {
  std::string_view path;
  do {
    path = after_last(stack, ";");
    stack.remove_suffix(std::min(path.size() + 1, stack.size()));
    path.remove_prefix(path.find(',') + 1);
    path = path.substr(0, path.rfind(','));
  } while (path.starts_with("G["));
  if (!path.starts_with("L["))
    return path;
  const std::size_t dot = path.find('.');
  return dot == std::string_view::npos ? "" : path.substr(dot + 1);
}

/// "net.py:82" for the innermost frame of a Python stack trace that is not torch's own.
inline std::string innermost_source(std::string_view trace) {
  constexpr std::string_view opening = "File \"", closing = "\", line ";
  std::string source;
  for (std::size_t start = 0; (start = trace.find(opening)) != std::string_view::npos;) {
    trace.remove_prefix(start + opening.size());
    const std::size_t end = trace.find(closing);
    if (end == std::string_view::npos)
      break;
    const std::string_view file = trace.substr(0, end);
    trace.remove_prefix(end + closing.size());
    const bool internal = file.starts_with("torch/") || file.starts_with('<') ||
                          file.find("-packages/torch/") != std::string_view::npos ||
                          file.find("-packages\\torch\\") != std::string_view::npos;
    if (!internal || source.empty())
      source = message(after_last(file, "/\\"), ':',
                       trace.substr(0, trace.find_first_not_of("0123456789")));
  }
  return source;
}

inline origin origin_of_node(json node) {
  origin from;
  const auto metadata = node.find("metadata");
  if (const auto stack = metadata ? metadata->find("nn_module_stack") : std::nullopt)
    from.module_path = innermost_module(stack->string());
  if (const auto trace = metadata ? metadata->find("stack_trace") : std::nullopt)
    from.source = innermost_source(trace->string());
  return from;
}

}
