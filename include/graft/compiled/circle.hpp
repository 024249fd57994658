// What graft::compiled holds for Circle.
#pragma once
#include <graft/circle/backend.hpp>
#include <graft/circle/pipeline.hpp>
#include <graft/compiled/passes.hpp>

namespace graft::inline v0 {
namespace detail {

using circle_passes = passes_beyond<shared_passes, circle::lowering>;
GRAFT_EXTERN_EACH(GRAFT_EXTERN_OPERATOR, circle::operators)
GRAFT_EXTERN_EACH(GRAFT_EXTERN_PASS, circle_passes)

} // namespace detail

extern template std::span<const circle::detail::builtin_record* const>
circle::detail::all_records();
extern template struct circle::backend<circle::onert>;
extern template struct circle::backend<circle::full>;
extern template struct circle::backend<circle::litert>;
extern template struct circle::backend<circle::litert_gpu>;

}
