// The engine, with proofs of rules by an SMT solver. The solver is a program, so nothing is linked.
#pragma once
#include <graft/engine.hpp>
#include <graft/proofs/check_encodings.hpp>
#include <graft/proofs/prove_rule.hpp>
#include <graft/proofs/sorts.hpp>
