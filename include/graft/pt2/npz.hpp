// Reads what `numpy.savez` wrote, which is a zip file as an archive is.
#pragma once
#include <graft/pt2/container/zip.hpp>
#include <graft/tensor/npy.hpp>

namespace graft::inline v0::pt2 {

/// The arrays by their names, which are `arr_0`, `arr_1`, ... if they were given none. Fails,
/// naming the path, if the file is no `.npz` or is damaged.
inline std::map<std::string, tensor::array> read_npz(const std::filesystem::path& path) {
  constexpr std::string_view ending = ".npy";
  const mapped_file bytes(path);
  std::map<std::string, tensor::array> arrays;
  try {
    if (!detail::zip_file::starts_like_one(bytes.text()))
      fail("this is not a .npz file, as numpy.savez writes");
    detail::zip_file zip(bytes);
    zip.check_checksums();
    for (const auto& [name, entry] : zip.entries()) {
      if (!name.ends_with(ending))
        fail("it holds ", name, ", which is no array");
      arrays.emplace(name.substr(0, name.size() - ending.size()),
                     tensor::parse_npy(zip.open(name)));
    }
  } catch (const error& cause) {
    fail(path.string(), ": ", cause.what());
  }
  return arrays;
}

}
