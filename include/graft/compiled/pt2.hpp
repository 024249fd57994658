// The reader that graft::compiled holds.
#pragma once
#include <graft/pt2/read.hpp>

namespace graft::inline v0::pt2::detail {

extern template const spelling_table& aten_spellings();
extern template const spelling_table& complex_spellings();
extern template tensor_module read_methods(const mapped_file&, const options&);
extern template tensor_module read_archives(std::span<const named_archive>, const options&);
extern template std::vector<tensor::array> read_samples(const mapped_file&, const options&);

}
