// Which runtime the passes lower for.
#pragma once
#include <graft/circle/profiles/onert.hpp>

namespace graft::inline v0::circle {

/// An option of the context. A backend sets it.
struct target {
  const capabilities* table = &onert::table;

  const capabilities* operator->() const { return table; }
};

}
