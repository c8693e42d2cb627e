#include "stages/archive/decoder.h"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>

#include "distributary/error.h"

namespace distributary {
namespace {

Error damaged(std::string_view format, std::string_view how) {
  return Error::data({fmt::format("the {} data is {}", format, how), "restore the file from a complete copy"});
}

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() { isal_inflate_init(&state_); }

  void decode(std::string_view& in, Buffer& out, size_t room) override {
    if (phase_ == Phase::between_members) {
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));  // Tapes and some tools pad with zeros.
      if (in.empty()) return;
      if (in[0] != '\x1F') throw BadEnd(damaged("gzip", "followed by something that is not gzip"));
      isal_inflate_reset(&state_);
      isal_gzip_header_init(&header_);
      phase_ = Phase::header;
    }
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = static_cast<uint32_t>(in.size());
    state_.next_out = reinterpret_cast<uint8_t*>(out.reserve(room));
    state_.avail_out = static_cast<uint32_t>(room);
    const int status = phase_ == Phase::header ? read_header() : inflate();
    in.remove_prefix(in.size() - state_.avail_in);
    out.end_at(out.end() + (room - state_.avail_out));
    if (status < 0) throw damaged("gzip", "corrupt");
  }

  void finish() const override {
    if (phase_ != Phase::between_members) throw BadEnd(damaged("gzip", "cut off"));
  }

 private:
  enum class Phase : uint8_t { between_members, header, body };

  // isal_inflate can read the header too, but loses its place when the header spans two reads.
  int read_header() {
    const int status = isal_read_gzip_header(&state_, &header_);
    if (status == ISAL_DECOMP_OK) {
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
      phase_ = Phase::body;
    }
    return status;
  }

  int inflate() {
    const int status = isal_inflate(&state_);
    if (state_.block_state == ISAL_BLOCK_FINISH) phase_ = Phase::between_members;
    return status;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  Phase phase_ = Phase::between_members;
};

class ZstdDecoder final : public Decoder {
 public:
  // The default refuses what `zstd --long=31` writes.
  ZstdDecoder() { ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, 31); }

  void decode(std::string_view& in, Buffer& out, size_t room) override {
    if (in.empty() && frame_ended_) return;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.reserve(room), room, 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    in.remove_prefix(from.pos);
    out.end_at(out.end() + to.pos);
    if (ZSTD_isError(status) != 0) throw damaged("zstd", fmt::format("corrupt ({})", ZSTD_getErrorName(status)));
    frame_ended_ = status == 0;
  }

  void finish() const override {
    if (!frame_ended_) throw BadEnd(damaged("zstd", "cut off"));
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool frame_ended_ = true;
};

}  // namespace

std::unique_ptr<Decoder> Decoder::for_magic(std::string_view first_bytes) {
  if (first_bytes.starts_with("\x1F\x8B")) return std::make_unique<GzipDecoder>();
  const bool skippable_frame =
      first_bytes.size() >= magic_size && (first_bytes[0] & 0xF0) == 0x50 && first_bytes.substr(1, 3) == "\x2A\x4D\x18";
  if (skippable_frame || first_bytes.starts_with("\x28\xB5\x2F\xFD")) return std::make_unique<ZstdDecoder>();
  return nullptr;
}

}  // namespace distributary
