// The engine, with the tools that explain, trace, time, bisect and check rules.
#pragma once
#include <graft/engine.hpp>
#include <graft/pipeline/audit_passes.hpp>
#include <graft/pipeline/bisect.hpp>
#include <graft/pipeline/explainer.hpp>
#include <graft/pipeline/statistics.hpp>
#include <graft/pipeline/tracer.hpp>
#include <graft/rewrite/check_rule.hpp>
