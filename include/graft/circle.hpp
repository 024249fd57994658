// Compiling tensor modules to Circle and TFLite files:
//
//     compiler<circle::default_pipeline, circle::backend<>>{}.compile(module, "model.circle");
#pragma once
#include <graft/circle/backend.hpp>
#include <graft/circle/pipeline.hpp>

#ifdef GRAFT_COMPILED
#include <graft/compiled/circle.hpp>
#endif
