// Each folder of tests/archives: a model with its inputs, and either PyTorch's results or a pattern
// for the message that refuses it.
#include "files.hpp"

#include <graft/pt2.hpp>

#include <regex>

namespace pt2_test {

namespace fs = std::filesystem;
using graft::tensor::array;

std::vector<array> numbered(const fs::path& folder, const char* stem) {
  std::vector<array> all;
  const auto next = [&] { return folder / graft::message(stem, '_', all.size(), ".npy"); };
  while (fs::exists(next()))
    all.push_back(graft::tensor::read_npy(next()));
  return all;
}

std::string first_line(const fs::path& file) {
  const graft::mapped_file contents(file);
  return std::string(contents.text().substr(0, contents.text().find('\n')));
}

std::vector<array> run_folder(const fs::path& folder) {
  graft::pt2::options how{.check_checksums = true};
  if (fs::exists(folder / "args.txt"))
    how.method = first_line(folder / "args.txt").substr(std::string_view("--method ").size());
  const auto model = graft::pt2::read(graft::mapped_file(folder / "model.pt2"), how);
  graft::pt2::refuse_unknown_operators(model);
  return graft::tensor::interpreter(model).run(numbered(folder, "input"));
}

/// NumPy has no bfloat16, so results are compared by value.
void check_results(const std::vector<array>& got, const std::vector<array>& wanted,
                   double tolerance) {
  REQUIRE(got.size() == wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i)
    CHECK(
        difference(got[i].to(graft::dtype::float64), wanted[i].to(graft::dtype::float64), tolerance)
            .value_or("") == "");
}

TEST_CASE("every archive gives PyTorch's results, or is refused for its own reason") {
  std::size_t count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator("tests/archives")) {
    const fs::path& folder = entry.path();
    if (!fs::is_directory(folder))
      continue;
    ++count;
    const std::string name = folder.filename().string();
    CAPTURE(name);
    if (fs::exists(folder / "refusal.txt")) {
      const std::string said = refusal([&] { run_folder(folder); });
      const std::regex cause(first_line(folder / "refusal.txt"), std::regex::icase);
      CHECK_MESSAGE(std::regex_search(said, cause), said);
    } else {
      const bool is_half = name.find("float16") != std::string::npos;
      check_results(run_folder(folder), numbered(folder, "expected"), is_half ? 1e-2 : 1e-5);
    }
  }
  CHECK(count >= 60);
}

TEST_CASE("sample inputs come in the order of the signature, if they were saved") {
  const auto last_elements = [](const char* name) {
    std::vector<float> found;
    for (const array& input :
         graft::pt2::sample_inputs(fs::path("tests/archives") / name / "model.pt2"))
      found.push_back(input.to_vector<float>().back());
    return found;
  };
  // The numbers are what torch.load gives.
  CHECK(last_elements("common_torch_2_6") == std::vector{0.647146523F});
  CHECK(last_elements("common_torch_2_8") == std::vector{0.647146523F});
  CHECK(last_elements("keyword_and_dict_inputs") == std::vector{1.07289875F, -1.29509938F,
                                                                1.93304849F, -0.931373775F,
                                                                1.78075874F, 0.730506063F});
  CHECK(last_elements("scalar_arguments_and_outputs") == std::vector{1.07905233F, -0.122298367F});
  CHECK(last_elements("dataclass_input").size() == 2);
  CHECK(last_elements("saved_to_buffer_without_samples").empty());
}

} // namespace pt2_test
