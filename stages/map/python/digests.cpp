// md5() and sha256().
#include <openssl/evp.h>

#include <array>
#include <memory>

#include "engine/base/unicode.h"
#include "stages/map/python/builtins.h"

namespace distributary::python {

// Looking an algorithm up costs more than hashing a short text, so each keeps its context.
class Digests {
 public:
  Value hex_digest(Heap& heap, bool sha256, std::string_view text) {
    if (!is_ascii(text) && !is_utf8(text)) raise("text with a lone surrogate cannot be hashed");
    Algorithm& algorithm = algorithms_[sha256 ? 1 : 0];
    // Masking is no security use, so a system in FIPS mode need not refuse MD5.
    if (!algorithm.digest) algorithm.digest.reset(EVP_MD_fetch(nullptr, sha256 ? "SHA256" : "MD5", "-fips"));
    std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
    unsigned size = 0;
    if (EVP_DigestInit_ex2(algorithm.context.get(), algorithm.digest.get(), nullptr) != 1 ||
        EVP_DigestUpdate(algorithm.context.get(), text.data(), text.size()) != 1 ||
        EVP_DigestFinal_ex(algorithm.context.get(), bytes.data(), &size) != 1) {
      raise("this system's OpenSSL does not offer the hash");
    }
    return heap.text(to_hex({reinterpret_cast<const char*>(bytes.data()), size}));
  }

 private:
  struct Algorithm {
    std::unique_ptr<EVP_MD, void (*)(EVP_MD*)> digest{nullptr, EVP_MD_free};
    std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  };

  std::array<Algorithm, 2> algorithms_;
};

namespace {

template <bool sha256>
Value hex_digest(Runtime& runtime, Args args) {
  if (!runtime.digests) runtime.digests = std::make_shared<Digests>();
  return runtime.digests->hex_digest(*runtime.heap, sha256, as_text(args[0]));
}

}  // namespace

void add_digests(Builtins& builtins) {
  builtins.add({{"md5", "string", Type::text, hex_digest<false>}, {"sha256", "string", Type::text, hex_digest<true>}});
}

}  // namespace distributary::python
