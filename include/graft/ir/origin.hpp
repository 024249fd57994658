// Where a node came from.
#pragma once
#include <graft/support/error.hpp>
#include <graft/support/escape.hpp>

#include <string>

namespace graft::inline v0 {

/// It follows a node through rewrites, and into error messages.
struct origin {
  std::string module_path = {}; ///< Such as `layer1.0.conv1`.
  std::string source = {};      ///< Such as `resnet.py:94`.

  bool empty() const { return module_path.empty() && source.empty(); }
  friend bool operator==(const origin&, const origin&) = default;
};

/// One line of text, whatever the names hold.
inline std::string to_string(const origin& from) {
  if (from.module_path.empty() || from.source.empty())
    return escaped(from.module_path + from.source);
  return escaped(message(from.module_path, " (", from.source, ")"));
}

}
