#include <graft/vulkan/backend.hpp>

template struct graft::vulkan::backend<>;
