// Builds and loads the C interface's library. It needs no Vulkan driver.
#include <graft/vulkan/runtime.h>

int main(void) { return graft_vk_api_version() == GRAFT_VK_API_VERSION ? 0 : 1; }
