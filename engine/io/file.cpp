#include "engine/io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <filesystem>
#include <utility>

#include "distributary/error.h"
#include "engine/base/environment.h"
#include "engine/base/profiler.h"

namespace distributary {
namespace {

// Runs a read or write until it moves some bytes or meets the end. Whoever opened a pipe may have made it non-blocking.
template <class Transfer>
size_t transfer(const File& file, short readiness, const Transfer& call) {
  const Activity activity(readiness == POLLIN ? "system: read" : "system: write");
  for (;;) {
    if (const ssize_t count = call(); count >= 0) return static_cast<size_t>(count);
    if (errno == EAGAIN) {
      pollfd wait{file.descriptor(), readiness, 0};
      poll(&wait, 1, -1);
    } else if (errno != EINTR) {
      throw Error::io(readiness == POLLIN ? "read" : "write to", file.name());
    }
  }
}

}  // namespace

File::File(const std::string& path, int flags, mode_t mode, const std::string& name)
    : File(-1, name.empty() ? path : name) {
  descriptor_ = open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor_ < 0) throw Error::io((flags & O_CREAT) != 0 ? "create" : "open", name_);
}

File File::borrow(int descriptor, std::string name) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (copy < 0) throw Error::io("open", name);
  return {copy, std::move(name)};
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

struct stat File::status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) throw Error::io("examine", name_);
  return status;
}

bool File::readable_by(std::chrono::steady_clock::time_point deadline) const {
  const Activity activity("wait for input");
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd wait{descriptor_, POLLIN, 0};
  return poll(&wait, 1, std::max(0, static_cast<int>(left.count()))) > 0;
}

size_t File::read(char* into, size_t count) const {
  return transfer(*this, POLLIN, [&] { return ::read(descriptor_, into, count); });
}

size_t File::read_at(uint64_t offset, char* into, size_t count) const {
  size_t done = 0;
  while (done < count) {
    const size_t more = transfer(*this, POLLIN, [&] {
      return pread(descriptor_, into + done, count - done, static_cast<off_t>(offset + done));
    });
    if (more == 0) break;
    done += more;
  }
  return done;
}

std::string File::read_all(size_t max_bytes) const {
  std::string text;
  std::string block(size_t{16} << 10, '\0');
  while (const size_t count = read(block.data(), block.size())) {
    if (text.append(block, 0, count).size() > max_bytes) {
      throw Error::data({name_ + " is larger than the limit of " + std::to_string(max_bytes >> 20) + " MiB",
                         "check that it is the file you meant"});
    }
  }
  return text;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(transfer(*this, POLLOUT, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }
}

void File::write(std::span<const std::string_view> pieces) const {
  std::array<iovec, IOV_MAX> parts;
  while (!pieces.empty()) {
    const size_t count = std::min(pieces.size(), parts.size());
    for (size_t at = 0; at < count; ++at) parts[at] = {const_cast<char*>(pieces[at].data()), pieces[at].size()};
    size_t done = transfer(*this, POLLOUT, [&] { return writev(descriptor_, parts.data(), static_cast<int>(count)); });
    for (; !pieces.empty() && done >= pieces[0].size(); pieces = pieces.subspan(1)) done -= pieces[0].size();
    if (done == 0) continue;
    write(pieces[0].substr(done));
    pieces = pieces.subspan(1);
  }
}

void File::sync() const {
  const Activity activity("wait for the disk");
  if (fsync(descriptor_) != 0 && errno != EINVAL) throw Error::io("write to", name_);
}

void File::widen_pipe() const { fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20); }

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw Error::io("write to", name_);
}

std::string read_settings_text(const std::string& path, size_t max_bytes) {
  try {
    return File(path, O_RDONLY).read_all(max_bytes);
  } catch (const Error& error) {
    throw Error(Error::Blame::configuration, error.problems());
  }
}

File temporary_file() {
  const std::string folder = from_environment({"TMPDIR"});
  const std::string path = folder.empty() ? "/tmp" : folder;
  return {path, O_TMPFILE | O_RDWR, 0600, "a temporary file in " + path + " (set by TMPDIR)"};
}

void make_parent_folders(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::error_code failure;
  if (!folder.empty()) std::filesystem::create_directories(folder, failure);
  errno = failure.value();
  if (failure) throw Error::io("create the folder", folder.string());
}

}  // namespace distributary
