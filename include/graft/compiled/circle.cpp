#include <graft/circle/backend.hpp>
#include <graft/circle/pipeline.hpp>

namespace graft::inline v0 {
namespace detail {

extern const auto compiled_circle_operators = operator_instances(circle::operators{});
extern const auto compiled_circle_passes =
    pass_instances(passes_beyond<shared_passes, circle::lowering>{});

} // namespace detail

template std::span<const circle::detail::builtin_record* const> circle::detail::all_records();
template struct circle::backend<circle::onert>;
template struct circle::backend<circle::full>;
template struct circle::backend<circle::litert>;
template struct circle::backend<circle::litert_gpu>;

}
