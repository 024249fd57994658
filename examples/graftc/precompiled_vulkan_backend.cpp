#include <graft/vulkan/backend.hpp>

namespace graft::inline v0 {

template struct vulkan::backend<>;

}
