#include <graft/support/atomic_file.hpp>
#include <graft/support/mapped_file.hpp>

#include "scratch_folder.hpp"
#include <doctest/doctest.h>
#include <ostream>

namespace {

void write_whole_file(const std::filesystem::path& path, std::string_view text) {
  graft::atomic_file file(path);
  file.write(text);
  file.commit();
}

}

TEST_CASE("an uncommitted file leaves the earlier one, and no draft") {
  const scratch_folder folder;
  write_whole_file(folder.path / "out", "old");
  graft::atomic_file(folder.path / "out").write("new");
  CHECK(graft::mapped_file(folder.path / "out").text() == "old");
  CHECK(folder.entries() == 1);
}

TEST_CASE("a file may be rewritten from its own mapping") {
  const scratch_folder folder;
  write_whole_file(folder.path / "out", "abcde");
  const graft::mapped_file tail = graft::mapped_file(folder.path / "out").part(2, 3);
  graft::atomic_file file(folder.path / "out");
  file.write(tail.bytes());
  file.align(4);
  file.commit();
  tail.release();
  CHECK(tail.text() == "cde");
  CHECK(graft::mapped_file(folder.path / "out").text() == std::string_view("cde\0", 4));
  CHECK_THROWS_AS(tail.part(2, 2), graft::error);
  CHECK_THROWS_AS(file.write("more"), graft::error);
}

TEST_CASE("replacing a file keeps its permissions and the links to it") {
  using std::filesystem::perms;
  const scratch_folder folder;
  write_whole_file(folder.path / "real", "old");
  permissions(folder.path / "real", perms::owner_all);
  std::filesystem::create_symlink("real", folder.path / "link");
  write_whole_file(folder.path / "link", "new");
  CHECK(graft::mapped_file(folder.path / "real").text() == "new");
  CHECK(status(folder.path / "real").permissions() == perms::owner_all);
}

TEST_CASE("releasing bytes that are not mapped keeps them") {
  const graft::mapped_file held(std::vector<std::byte>(10'000, std::byte{7}));
  held.release();
  CHECK(held.bytes()[5'000] == std::byte{7});
}

TEST_CASE("missing files and folders are refused") {
  const scratch_folder folder;
  CHECK_THROWS_AS(graft::mapped_file(folder.path / "missing"), graft::error);
  CHECK_THROWS_AS(graft::mapped_file{folder.path}, graft::error);
  CHECK_THROWS_AS(graft::atomic_file(folder.path / "missing" / "out"), graft::error);
  CHECK_THROWS_AS(graft::atomic_file{folder.path}, graft::error);
}
