// Whether someone is watching.
#pragma once

#if __has_include(<unistd.h>) && !defined(GRAFT_NO_SYSTEM_CALLS)
#include <unistd.h>
#endif

namespace graft::inline v0 {

/// False where the system cannot tell.
inline bool stderr_is_terminal() {
#if __has_include(<unistd.h>) && !defined(GRAFT_NO_SYSTEM_CALLS)
  return ::isatty(STDERR_FILENO) != 0;
#else
  return false;
#endif
}

}
