// An output file that appears whole or not at all.
#pragma once
#include <graft/support/bytes.hpp>
#include <graft/support/error.hpp>
#include <graft/support/mapped_file.hpp>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string_view>

#if defined(__linux__) && !defined(GRAFT_NO_SYSTEM_CALLS)
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace graft::inline v0 {

/// Streams bytes to a draft beside the target, which takes the target's place on `commit`. Until
/// then an earlier file is untouched, and a `mapped_file` of it stays valid afterwards too.
/// The new file takes over its permissions, less setuid and setgid, and its owner if that is
/// allowed. A symbolic link is followed. A device or a pipe cannot be replaced, and is written
/// directly. The constructor, `write` and `commit` throw an `error` that names the path if the
/// system refuses. After a failed `write` or any `commit`, the last two always throw.
class atomic_file {
public:
  explicit atomic_file(const std::filesystem::path& path)
      : name_(path.string()), target_(follow_links(path)) {
    std::error_code ignored;
    const auto status = std::filesystem::status(path, ignored);
    direct_ = exists(status) && !is_regular_file(status);
    if (direct_)
      file_ = detail::open_to_write(path);
    else if (!open_nameless_draft())
      name_draft([&](const std::filesystem::path& name) {
        file_ = detail::create_new(name);
        return file_ != nullptr;
      });
    if (!file_)
      refuse();
  }

  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;

  ~atomic_file() {
    file_.reset();
    if (std::error_code ignored; !draft_.empty())
      std::filesystem::remove(draft_, ignored);
  }

  void write(std::span<const std::byte> bytes) {
    expect_open();
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size())
      refuse();
    size_ += bytes.size();
  }
  void write(std::string_view text) { write(bytes_of(text)); }

  /// How many bytes have been written.
  std::uint64_t size() const { return size_; }

  /// Puts the file in its place. Without this, the draft is removed.
  void commit() {
    expect_open();
    if (std::fflush(file_.get()) != 0)
      refuse();
    if (!direct_ && draft_.empty())
      link_nameless_draft();
    if (!direct_)
      inherit_access();
    if (std::fclose(file_.release()) != 0)
      refuse();
    if (direct_)
      return;
    std::error_code problem;
    std::filesystem::rename(draft_, target_, problem);
    if (problem)
      fail("cannot write ", name_, ": ", problem.message());
    draft_.clear();
  }

private:
  /// Closes the draft as well, so that one with a gap can never be committed.
  [[noreturn]] void refuse() {
    const std::string cause = detail::last_system_error();
    file_.reset();
    fail("cannot write ", name_, ": ", cause);
  }

  /// Setuid and setgid vouch for the old contents, so they do not pass to the new.
  void inherit_access() const {
    namespace fs = std::filesystem;
    std::error_code ignored;
    if (const auto earlier = fs::status(target_, ignored); exists(earlier))
      fs::permissions(draft_, earlier.permissions() & fs::perms::all, ignored);
#if defined(__linux__) && !defined(GRAFT_NO_SYSTEM_CALLS)
    // Only root may give a file away, but anyone may give it to a group of theirs.
    if (struct stat earlier = {}; ::stat(target_.c_str(), &earlier) == 0)
      for (const uid_t owner : {earlier.st_uid, static_cast<uid_t>(-1)})
        if (::fchown(::fileno(file_.get()), owner, earlier.st_gid) == 0)
          break;
#endif
  }

  void expect_open() const {
    if (!file_)
      fail("cannot write ", name_, ": it is closed");
  }

  std::filesystem::path follow_links(std::filesystem::path path) const {
    constexpr int most_links = 40;
    std::error_code ignored;
    for (int links = 0; is_symlink(path, ignored); ++links) {
      if (links == most_links)
        fail("cannot write ", name_, ": too many levels of symbolic links");
      path = path.parent_path() / read_symlink(path, ignored);
    }
    return path;
  }

  /// Offers names to `claim` until it takes one. It fails with EEXIST on another writer's draft.
  template <class Claim> void name_draft(Claim claim) {
    for (std::uint64_t attempt = 0;; ++attempt) {
      std::filesystem::path name = target_.parent_path() / message(".graft-draft-", attempt);
      if (claim(name)) {
        draft_ = std::move(name);
        return;
      }
      if (errno != EEXIST)
        refuse();
    }
  }

  /// A draft without a name leaves nothing behind even if the process is killed.
  bool open_nameless_draft() {
#if defined(__linux__) && defined(O_TMPFILE) && !defined(GRAFT_NO_SYSTEM_CALLS)
    if (::access("/proc/self/fd", X_OK) != 0)
      return false;
    const auto folder = target_.has_parent_path() ? target_.parent_path() : ".";
    const int descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
      return false;
    file_.reset(::fdopen(descriptor, "wb"));
    if (!file_)
      ::close(descriptor);
#endif
    return file_ != nullptr;
  }

  void link_nameless_draft() {
#if defined(__linux__) && defined(O_TMPFILE) && !defined(GRAFT_NO_SYSTEM_CALLS)
    const std::string source = message("/proc/self/fd/", ::fileno(file_.get()));
    name_draft([&](const std::filesystem::path& name) {
      return ::linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    });
#endif
  }

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  detail::open_file file_;
  std::uint64_t size_ = 0;
  bool direct_ = false;
};

}
