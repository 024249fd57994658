// The rules in `graft::tensor::decompositions`, from which a backend builds what it lacks.
#pragma once
#include <graft/passes/decompose/attention.hpp>
#include <graft/passes/decompose/functions.hpp>
#include <graft/passes/decompose/indexing.hpp>
#include <graft/passes/decompose/integers.hpp>
#include <graft/passes/decompose/norms.hpp>
#include <graft/passes/decompose/recurrent.hpp>
#include <graft/passes/decompose/reductions.hpp>
#include <graft/passes/decompose/resize.hpp>
#include <graft/passes/decompose/rounding.hpp>
#include <graft/passes/decompose/windows.hpp>
