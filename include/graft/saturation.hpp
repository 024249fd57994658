// The engine, with equality saturation.
#pragma once
#include <graft/engine.hpp>
#include <graft/saturation/saturate.hpp>
