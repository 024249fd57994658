#include <graft/vulkan/backend.hpp>
#include <graft/vulkan/pipeline.hpp>

namespace graft::inline v0 {
namespace detail {

extern const auto compiled_vulkan_operators = operator_instances(vulkan::detail::all_operators{});
extern const auto compiled_vulkan_passes =
    pass_instances(passes_beyond<shared_passes, vulkan::lowering>{});

} // namespace detail

template const vulkan::kernel_table& vulkan::detail::table_of<vulkan::standard_kernels>();
template struct vulkan::backend<>;

}
