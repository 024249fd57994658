// Passes on calls, for any domain whose operators are `call_like`.
#pragma once
#include <graft/calls/drop_unused_arguments.hpp>
#include <graft/calls/drop_unused_functions.hpp>
#include <graft/calls/hoist_invariants.hpp>
#include <graft/calls/inline_calls.hpp>
