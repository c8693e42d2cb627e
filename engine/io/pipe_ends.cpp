#include "engine/io/pipe_ends.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>

#include "distributary/error.h"

namespace distributary {

Pipe::Pipe(std::string name) {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) throw Error::io("create", name);
  constexpr int room = 1 << 20;
  setsockopt(sockets[1], SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  File reading = File::adopt(sockets[0], name);
  ends_ = std::make_shared<Ends>(std::move(reading), File::adopt(sockets[1], std::move(name)));
}

bool Pipe::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const std::optional<size_t> count = ends_->send(bytes, 0);
    if (!count) return false;
    bytes.remove_prefix(*count);
  }
  return true;
}

std::optional<size_t> Pipe::Ends::send(std::string_view bytes, int flags) const {
  if (const ssize_t count = ::send(writing.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL | flags); count >= 0)
    return count;
  if (errno == EAGAIN || errno == EINTR) return 0;
  if (errno == EPIPE) return std::nullopt;
  throw Error::io("write to", writing.name());
}

void Pipe::close() const { shutdown(ends_->writing.descriptor(), SHUT_WR); }

void Pipe::Ends::stop_reading() const { shutdown(reading.descriptor(), SHUT_RDWR); }

}  // namespace distributary
