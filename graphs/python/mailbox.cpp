#include "graphs/python/mailbox.h"

#include <sys/eventfd.h>

#include <utility>

namespace distributary::python {

Mailbox::Mailbox() : bell_(File::adopt(eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE), "the run's mailbox")) {
  if (bell_.descriptor() < 0) throw Error::io("create", bell_.name());
}

bool Mailbox::post(Letter letter, uint64_t unhandled) {
  std::unique_lock lock(mutex_);
  letters_.push_back(std::move(letter));
  const uint64_t number = taken_ + letters_.size();
  eventfd_write(descriptor(), 1);
  changed_.wait(lock, [&] { return closed_ || number <= handled_ + unhandled; });
  return !closed_;
}

std::optional<Letter> Mailbox::take() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(handled_, taken_) != taken_) changed_.notify_all();
  if (letters_.empty()) return std::nullopt;
  eventfd_t rung = 0;
  eventfd_read(descriptor(), &rung);
  Letter letter = std::move(letters_.front());
  letters_.pop_front();
  ++taken_;
  return letter;
}

void Mailbox::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace distributary::python
