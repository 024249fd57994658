// The tensor domain: types, operators, their evaluation, and files.
#pragma once
#include <graft/debugging.hpp>
#include <graft/tensor/expr.hpp>
#include <graft/tensor/fold.hpp>
#include <graft/tensor/interpreter.hpp>
#include <graft/tensor/npy.hpp>
#include <graft/tensor/patterns.hpp>
#include <graft/tensor/reference_results.hpp>
#include <graft/tensor/text_file.hpp>
#include <graft/tensor/words.hpp>

#ifdef GRAFT_COMPILED
#include <graft/compiled/tensor.hpp>
#endif
