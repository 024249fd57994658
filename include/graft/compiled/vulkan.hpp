// What graft::compiled holds for Vulkan.
#pragma once
#include <graft/compiled/passes.hpp>
#include <graft/vulkan/backend.hpp>
#include <graft/vulkan/pipeline.hpp>

namespace graft::inline v0 {
namespace detail {

using vulkan_passes = passes_beyond<shared_passes, vulkan::lowering>;
GRAFT_EXTERN_EACH(GRAFT_EXTERN_OPERATOR, vulkan::detail::all_operators)
GRAFT_EXTERN_EACH(GRAFT_EXTERN_PASS, vulkan_passes)

} // namespace detail

extern template const vulkan::kernel_table& vulkan::detail::table_of<vulkan::standard_kernels>();
extern template struct vulkan::backend<>;

}
