// torchvision's own operators.
#pragma once
#include <graft/pt2/aten/deformable.hpp>
#include <graft/pt2/aten/suppression.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline void add_detection(spelling_table& t) {
  t.add("torchvision::nms", suppress);
  t.add("torchvision::roi_align", roi_align);
  t.add("torchvision::roi_pool", roi_pool);
  t.add("torchvision::ps_roi_align", position_sensitive_roi_align);
  t.add("torchvision::ps_roi_pool", position_sensitive_roi_pool);
  t.add("torchvision::deform_conv2d", deformable_convolution);
}

}
