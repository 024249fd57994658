#include <graft/support/atomic_file.hpp>
#include <graft/support/mapped_file.hpp>

#include "scratch_folder.hpp"
#include <csignal>
#include <doctest/doctest.h>
#include <ostream>

#ifndef _WIN32
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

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
  file.commit();
  tail.release();
  CHECK(tail.text() == "cde");
  CHECK(graft::mapped_file(folder.path / "out").text() == "cde");
  CHECK_THROWS_AS(tail.part(2, 2), graft::error);
  CHECK_THROWS_AS(file.write("more"), graft::error);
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

TEST_CASE("any name and any bytes are kept, and two drafts do not meet") {
  const scratch_folder folder;
  const std::filesystem::path path = folder.path / u8"名前-é";
  const std::string_view text = "a\nb\r\n\x1a.";
  graft::atomic_file first(path);
  first.write(text);
  write_whole_file(path, "second");
  first.commit();
  CHECK(graft::mapped_file(path).text() == text);
  CHECK(file_size(path) == text.size());
  CHECK(folder.entries() == 1);
}

// The rest needs processes, owners and symbolic links as POSIX has them.
#ifndef _WIN32

namespace {

/// Runs `action` in a process of its own, and says how that ended.
std::string fate_of(const std::function<void()>& action) {
  constexpr int refused = 3;
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    try {
      action();
    } catch (const graft::error&) {
      _exit(refused);
    }
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status))
    return WTERMSIG(status) == SIGKILL ? "killed" : "crashed";
  return WEXITSTATUS(status) == refused ? "refused" : "done";
}

}

TEST_CASE("a full disk leaves the earlier file, whether a write or the commit finds it") {
  const scratch_folder folder;
  write_whole_file(folder.path / "out", "old");
  const auto with_room_for_100 = [&](std::size_t bytes) {
    return fate_of([&] {
      const rlimit room{100, 100};
      if (std::signal(SIGXFSZ, SIG_IGN) != SIG_ERR && setrlimit(RLIMIT_FSIZE, &room) == 0)
        write_whole_file(folder.path / "out", std::string(bytes, 'x'));
    });
  };
  CHECK(with_room_for_100(101) == "refused");
  CHECK(with_room_for_100(1'000'000) == "refused");
  CHECK(graft::mapped_file(folder.path / "out").text() == "old");
  CHECK(folder.entries() == 1);
  CHECK(with_room_for_100(100) == "done");
  CHECK(graft::mapped_file(folder.path / "out").size() == 100);
}

TEST_CASE("a read-only folder is refused, and its file stays") {
  using std::filesystem::perms;
  const scratch_folder folder;
  write_whole_file(folder.path / "out", "old");
  permissions(folder.path / "out", perms::all);
  permissions(folder.path,
              perms::all & ~(perms::owner_write | perms::group_write | perms::others_write));
  const std::string fate = fate_of([&] {
    constexpr uid_t nobody = 65534;
    if (geteuid() != 0 || setuid(nobody) == 0) // Permissions do not bind root.
      write_whole_file(folder.path / "out", "new");
  });
  permissions(folder.path, perms::owner_all);
  CHECK(fate == "refused");
  CHECK(graft::mapped_file(folder.path / "out").text() == "old");
  CHECK(folder.entries() == 1);
}

TEST_CASE("a kill in the middle of a write leaves the earlier file, and hinders no later write") {
  const scratch_folder folder;
  write_whole_file(folder.path / "out", "old");
  const std::string fate = fate_of([&] {
    graft::atomic_file file(folder.path / "out");
    file.write(std::string(1'000'000, 'x'));
    static_cast<void>(std::raise(SIGKILL));
  });
  CHECK(fate == "killed");
  CHECK(graft::mapped_file(folder.path / "out").text() == "old");
  write_whole_file(folder.path / "out", "new");
  CHECK(graft::mapped_file(folder.path / "out").text() == "new");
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

TEST_CASE("replacing a file keeps its owner, and does not hand on setuid and setgid") {
  using std::filesystem::perms;
  const scratch_folder folder;
  const std::filesystem::path path = folder.path / "out";
  write_whole_file(path, "old");
  const uid_t owner = geteuid() == 0 ? 65534 : geteuid(); // Only root can give a file away.
  const gid_t group = geteuid() == 0 ? 65534 : getegid();
  REQUIRE(chown(path.c_str(), owner, group) == 0);
  permissions(path, perms::owner_all | perms::group_exec | perms::set_uid | perms::set_gid);
  write_whole_file(path, "new");
  CHECK(status(path).permissions() == (perms::owner_all | perms::group_exec));
#if defined(__linux__) && !defined(GRAFT_NO_SYSTEM_CALLS)
  struct stat now = {};
  REQUIRE(stat(path.c_str(), &now) == 0);
  CHECK(now.st_uid == owner);
  CHECK(now.st_gid == group);
#endif
}

TEST_CASE("a loop of links is refused") {
  const scratch_folder folder;
  std::filesystem::create_symlink("loop", folder.path / "loop");
  CHECK_THROWS_AS(graft::atomic_file(folder.path / "loop"), graft::error);
}

#endif
