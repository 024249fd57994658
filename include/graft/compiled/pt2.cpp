#include <graft/compiled/tensor.hpp>
#include <graft/pt2/read.hpp>

namespace graft::inline v0::pt2::detail {

template const spelling_table& aten_spellings();
template const spelling_table& complex_spellings();
template tensor_module read_methods(const mapped_file&, const options&);
template tensor_module read_archives(std::span<const named_archive>, const options&);
template std::vector<tensor::array> read_samples(const mapped_file&, const options&);

}
