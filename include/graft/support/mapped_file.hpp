// A file's bytes, read on demand.
#pragma once
#include <graft/support/bytes.hpp>
#include <graft/support/error.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <system_error>
#include <vector>

#if __has_include(<sys/mman.h>) && !defined(GRAFT_NO_SYSTEM_CALLS)
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#endif

namespace graft::inline v0 {
namespace detail {

struct file_closer {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using open_file = std::unique_ptr<std::FILE, file_closer>;

/// These return null and set `errno` if they fail. `create_new` fails if the file exists.
#ifdef _WIN32
// There `fopen` takes only the names of the local code page, and may not know the mode "x".
inline open_file open_to_read(const std::filesystem::path& path) {
  return open_file(::_wfopen(path.c_str(), L"rb"));
}
inline open_file open_to_write(const std::filesystem::path& path) {
  return open_file(::_wfopen(path.c_str(), L"wb"));
}
inline open_file create_new(const std::filesystem::path& path) {
  const int descriptor =
      ::_wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  return open_file(descriptor < 0 ? nullptr : ::_fdopen(descriptor, "wb"));
}
#else
inline open_file open_to_read(const std::filesystem::path& path) {
  return open_file(std::fopen(path.c_str(), "rb"));
}
inline open_file open_to_write(const std::filesystem::path& path) {
  return open_file(std::fopen(path.c_str(), "wb"));
}
inline open_file create_new(const std::filesystem::path& path) {
  return open_file(std::fopen(path.c_str(), "wbx"));
}
#endif

inline std::string last_system_error() { return std::generic_category().message(errno); }

}

/// Immutable bytes with shared ownership: copies and parts are cheap and keep the whole alive.
/// A regular file is mapped where the system can; a pipe, say, is read into memory. The file may
/// be replaced or removed meanwhile, but must not be cut short.
class mapped_file {
public:
  mapped_file() = default;

  /// Throws an `error` that names the path if it cannot be opened or read.
  explicit mapped_file(const std::filesystem::path& path) {
    const detail::open_file file = detail::open_to_read(path);
    if (!file)
      fail("cannot open ", path.string(), ": ", detail::last_system_error());
    if (!map(file.get()))
      *this = mapped_file(read_all(file.get(), path));
  }

  /// Adopts bytes that are already in memory.
  explicit mapped_file(std::vector<std::byte> contents) {
    auto held = std::make_shared<const std::vector<std::byte>>(std::move(contents));
    bytes_ = *held;
    owner_ = std::move(held);
  }

  std::span<const std::byte> bytes() const { return bytes_; }
  std::size_t size() const { return bytes_.size(); }
  std::string_view text() const { return text_of(bytes_); }

  /// Keeps `bytes()` valid.
  const std::shared_ptr<const void>& owner() const { return owner_; }

  /// Throws an `error` unless the part lies within these bytes.
  mapped_file part(std::uint64_t offset, std::uint64_t length) const {
    if (offset > size() || length > size() - offset)
      fail(length, " bytes at offset ", offset, " lie beyond the end, at ", size());
    mapped_file result = *this;
    result.bytes_ = bytes_.subspan(offset, length);
    return result;
  }

  /// Gives back the memory under bytes that have been consumed. They stay readable, and are then
  /// fetched from the file again. Bytes that are not ours, or not mapped, are left alone.
  void release([[maybe_unused]] std::span<const std::byte> consumed) const {
#if __has_include(<sys/mman.h>) && !defined(GRAFT_NO_SYSTEM_CALLS)
    const std::less<const std::byte*> before;
    if (!mapped_ || consumed.empty() || before(consumed.data(), bytes_.data()) ||
        before(bytes_.data() + size(), consumed.data() + consumed.size()))
      return;
    const auto page = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(consumed.data()) % page;
    ::madvise(const_cast<std::byte*>(consumed.data() - lead), consumed.size() + lead,
              MADV_DONTNEED);
#endif
  }
  void release() const { release(bytes_); }

private:
  bool map([[maybe_unused]] std::FILE* file) {
#if __has_include(<sys/mman.h>) && !defined(GRAFT_NO_SYSTEM_CALLS)
    struct stat status = {};
    if (::fstat(::fileno(file), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
      return false;
    const auto length = static_cast<std::size_t>(status.st_size);
    void* start = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, ::fileno(file), 0);
    if (start == MAP_FAILED)
      return false;
    owner_ = std::shared_ptr<void>(start, [length](void* mapping) { ::munmap(mapping, length); });
    bytes_ = {static_cast<const std::byte*>(start), length};
    mapped_ = true;
#endif
    return mapped_;
  }

  static std::vector<std::byte> read_all(std::FILE* file, const std::filesystem::path& path) {
    constexpr std::size_t chunk = std::size_t{1} << 16;
    std::vector<std::byte> contents;
    std::error_code has_no_size;
    if (const std::uintmax_t length = file_size(path, has_no_size); !has_no_size)
      contents.reserve(length + chunk);
    for (std::size_t got = chunk; got == chunk;) {
      const std::size_t had = contents.size();
      contents.resize(had + chunk);
      got = std::fread(contents.data() + had, 1, chunk, file);
      contents.resize(had + got);
    }
    if (std::ferror(file) != 0)
      fail("cannot read ", path.string(), ": ", detail::last_system_error());
    return contents;
  }

  std::shared_ptr<const void> owner_;
  std::span<const std::byte> bytes_;
  bool mapped_ = false;
};

}
