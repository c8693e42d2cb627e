// Carries what a run reports to the Python thread that started it. So the library's threads never need the GIL, and
// a callback runs where its exception and Ctrl-C belong.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "distributary/arrow.h"
#include "distributary/error.h"
#include "engine/io/file.h"

namespace distributary::python {

struct Letter {
  const char* kind;
  std::string text = {};
  std::shared_ptr<const ArrowTable> rows = {};
  std::optional<Problem> problem = {};
};

// Threads: any may post; one takes.
class Mailbox {
 public:
  Mailbox();

  // Waits until at most `unhandled` letters, counting back from this one, are left. False once the box is closed.
  bool post(Letter letter, uint64_t unhandled);
  // Readable while there is a letter to take.
  [[nodiscard]] int descriptor() const { return bell_.descriptor(); }
  // Never waits. The letter taken before counts as handled from now on.
  std::optional<Letter> take();
  // Lets go of all who wait.
  void close();

 private:
  File bell_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Letter> letters_;
  uint64_t taken_ = 0;
  uint64_t handled_ = 0;
  bool closed_ = false;
};

}  // namespace distributary::python
