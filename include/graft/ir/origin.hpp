// Where a node came from.
#pragma once
#include <graft/support/error.hpp>
#include <graft/support/escape.hpp>

#include <string>

namespace graft::inline v0 {

/// Where in the user's model a node came from. `graph::set_origin` gives it to new nodes, and
/// `graph::origin_of` reads it. It follows a node through rewrites, and into error messages.
struct origin {
  std::string module_path = {}; ///< Such as `layer1.0.conv1`.
  std::string source = {};      ///< Such as `resnet.py:94`.

  bool empty() const { return module_path.empty() && source.empty(); }
  friend bool operator==(const origin&, const origin&) = default;
};

/// Such as "layer1.0.conv1 (resnet.py:94)". It is one line of text, whatever the names hold.
inline std::string to_string(const origin& from) {
  if (from.module_path.empty() || from.source.empty())
    return escaped(from.module_path + from.source);
  return escaped(message(from.module_path, " (", from.source, ")"));
}

}
