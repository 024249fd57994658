// A path of release 0.1.0.
#pragma once
#include <graft/pt2/program/size_fraction.hpp>
