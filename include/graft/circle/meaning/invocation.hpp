// A path of release 0.1.0.
#pragma once
#include <graft/circle/operators.hpp>
