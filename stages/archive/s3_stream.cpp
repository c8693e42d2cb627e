#include "stages/archive/s3_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>
#include <utility>

namespace distributary {
namespace {

// Ranges start small and grow, since a table load may only want to look at the start.
constexpr uint64_t first_range_bytes = uint64_t{1} << 20;
constexpr uint64_t largest_range_bytes = uint64_t{8} << 20;
constexpr size_t ranges_ahead = 4;

std::string fetch(const S3Object& object, uint64_t begin, uint64_t count) {
  S3Request request{"GET", object.location, {{"range", fmt::format("bytes={}-{}", begin, begin + count - 1)}}};
  if (!object.etag.empty()) request.headers["if-match"] = object.etag;
  HttpResponse response = send_to_s3(request);
  if (response.status == 412 || (response.ok() && response.body.size() != count))
    throw Error::data({object.location + " changed while it was read", "run again once nothing writes to it"});
  if (!response.ok()) throw s3_error("read", object.location, response);
  return std::move(response.body);
}

class S3Stream final : public ByteStream {
 public:
  explicit S3Stream(S3Object object) : object_(std::move(object)) { ask_ahead(1); }

  [[nodiscard]] const std::string& name() const override { return object_.location; }

  [[nodiscard]] bool readable_by(std::chrono::steady_clock::time_point deadline) override {
    return taken_ < range_.size() || coming_.empty() ||
           coming_.front().wait_until(deadline) == std::future_status::ready;
  }

  size_t read(char* into, size_t count) override {
    if (taken_ == range_.size() && !coming_.empty()) {
      range_ = coming_.front().get();
      taken_ = 0;
      coming_.pop_front();
      ask_ahead(range_.size() < largest_range_bytes ? 2 : ranges_ahead);
    }
    const size_t copied = range_.copy(into, count, taken_);
    taken_ += copied;
    return copied;
  }

 private:
  void ask_ahead(size_t ranges) {
    while (coming_.size() < ranges && asked_ < object_.size) {
      const uint64_t count =
          std::min(std::clamp(asked_, first_range_bytes, largest_range_bytes), object_.size - asked_);
      coming_.push_back(std::async(std::launch::async, fetch, object_, asked_, count));
      asked_ += count;
    }
  }

  S3Object object_;
  uint64_t asked_ = 0;
  std::deque<std::future<std::string>> coming_;
  std::string range_;
  size_t taken_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> stream_from_s3(S3Object object) { return std::make_unique<S3Stream>(std::move(object)); }

}  // namespace distributary
