// The single header after the macros that windows.h and Qt define. They must outlive it.
#include <version>

// NOLINTBEGIN
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define near
#define far
#define small char
#define interface struct
#define pascal __stdcall
#define hyper long long
#define emit
#define signals public
#define slots
#define foreach Q_FOREACH
#define forever for (;;)
// NOLINTEND

#include "graft.hpp"

interface widget {
  small letter;
signals:
  void changed();
};

static_assert(max(1, 2) == 2);
