#include "runtime/spark/aes.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <memory>
#include <string>

#include "common/error.h"
#include "common/names.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime::spark {
namespace {

constexpr int block_size = 16;
constexpr int tag_size = 16;

Error invalid(std::string_view subclass, std::string_view message) {
  return {ErrorKind::Runtime, fmt::format("INVALID_PARAMETER_VALUE.{}", subclass),
          fmt::format("The value of a parameter of `aes_encrypt`/`aes_decrypt` is invalid: {}.", message)};
}

Error no_such_feature(std::string_view subclass, std::string_view message) {
  return {ErrorKind::Runtime, fmt::format("UNSUPPORTED_FEATURE.{}", subclass),
          fmt::format("The feature is not supported: {}.", message)};
}

void check(bool succeeded) {
  if (!succeeded) throw invalid("AES_CRYPTO_ERROR", "the data is damaged, or the key is not its own");
}

const unsigned char* input_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* output_bytes(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

class Cipher {
 public:
  explicit Cipher(const AesSettings& settings) : settings_(settings), mode_(ascii_upper(settings.mode)) {
    const size_t key_size = settings.key.size();
    if (key_size != 16 && key_size != 24 && key_size != 32) {
      throw invalid("AES_KEY_LENGTH",
                    fmt::format("expects a binary value with 16, 24 or 32 bytes, but got {} bytes", key_size));
    }
    const std::string padding = ascii_upper(settings.padding);
    if ((mode_ != "ECB" && mode_ != "CBC" && !has_tag()) ||
        (padding != "DEFAULT" && padding != (has_tag() ? "NONE" : "PKCS"))) {
      throw no_such_feature("AES_MODE", fmt::format("AES-{} with the padding {}", settings.mode, settings.padding));
    }
    if (!has_tag() && !settings.associated_data.empty())
      throw no_such_feature("AES_MODE_AAD", fmt::format("AES-{} with additional authenticated data", mode_));
  }

  bool has_tag() const { return mode_ == "GCM"; }
  size_t vector_size() const { return has_tag() ? 12 : mode_ == "CBC" ? block_size : 0; }

  // `tag` is read when decrypting, and written when encrypting.
  void run(bool encrypts, std::string_view vector, std::string_view bytes, char* tag, TextBuilder& out) const {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* context = owner.get();
    const EVP_CIPHER* cipher =
        EVP_get_cipherbyname(fmt::format("aes-{}-{}", settings_.key.size() * 8, ascii_lower(mode_)).c_str());
    check(context != nullptr &&
          EVP_CipherInit(context, cipher, input_bytes(settings_.key), input_bytes(vector), encrypts ? 1 : 0) == 1);
    int size = 0;
    const std::string_view extra = settings_.associated_data;
    check(extra.empty() ||
          EVP_CipherUpdate(context, nullptr, &size, input_bytes(extra), static_cast<int>(extra.size())) == 1);
    check(EVP_CipherUpdate(context, output_bytes(out.reserve(bytes.size() + block_size)), &size, input_bytes(bytes),
                           static_cast<int>(bytes.size())) == 1);
    out.commit(size);
    check(!has_tag() || encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, tag_size, tag) == 1);
    check(EVP_CipherFinal(context, output_bytes(out.reserve(block_size)), &size) == 1);
    out.commit(size);
    check(!has_tag() || !encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, tag_size, tag) == 1);
  }

 private:
  AesSettings settings_;
  std::string mode_;
};

}  // namespace

std::string_view aes_encrypt(std::string_view bytes, const AesSettings& settings, std::string_view vector,
                             Arena& arena) {
  const Cipher cipher(settings);
  const size_t size = cipher.vector_size();
  if (!vector.empty() && size == 0) throw no_such_feature("AES_MODE_IV", "AES-ECB with an initialization vector");
  if (!vector.empty() && vector.size() != size) {
    throw invalid("AES_IV_LENGTH",
                  fmt::format("supports 16-byte CBC IVs and 12-byte GCM IVs, but got {} bytes", vector.size()));
  }
  TextBuilder out(arena);
  out.append(vector);
  if (vector.empty() && RAND_bytes(output_bytes(out.extend(size)), static_cast<int>(size)) != 1)
    throw internal_error("OpenSSL has no random bytes.");
  char tag[tag_size];
  cipher.run(true, out.view(), bytes, tag, out);
  if (cipher.has_tag()) out.append({tag, tag_size});
  return out.view();
}

std::string_view aes_decrypt(std::string_view bytes, const AesSettings& settings, Arena& arena) {
  const Cipher cipher(settings);
  const size_t start = cipher.vector_size();
  const size_t tail = cipher.has_tag() ? tag_size : 0;
  check(bytes.size() >= start + tail);
  std::string tag(bytes.substr(bytes.size() - tail));
  TextBuilder out(arena);
  if (bytes.size() > start)
    cipher.run(false, bytes.substr(0, start), bytes.substr(start, bytes.size() - start - tail), tag.data(), out);
  return out.view();
}

}  // namespace firesteel::runtime::spark
