// The reader of PyTorch's .pt2 archives.
#pragma once
#include <graft/pt2/npz.hpp>
#include <graft/pt2/read.hpp>
#include <graft/tensor.hpp>

#ifdef GRAFT_COMPILED
#include <graft/compiled/pt2.hpp>
#endif
