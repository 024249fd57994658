// Which runtime the passes lower for.
#pragma once
#include <graft/circle/profiles/onert.hpp>

namespace graft::inline v0::circle {

/// An option of the context. A backend sets it.
struct target {
  const capabilities* table = &onert::table;

  const capabilities* operator->() const { return table; }
};

/// An option of the context: what the user knows of the model's data.
struct promises {
  /// No value is NaN, and none is infinite but the masks of attention and of softmaxes.
  bool finite_values = false;
};

}
