// The modules hashlib and hmac, and zlib's checksums.

#include <algorithm>

#include "runtime/hash/digest.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/binary_text.h"
#include "runtime/text/text_builder.h"

namespace firesteel::python {

using namespace runtime;

namespace {

// In the order of DigestKind.
constexpr std::string_view algorithm_names[] = {"md5", "sha1", "sha224", "sha256", "sha384", "sha512"};

// Keeps its input until a digest is asked for, which for most is at once.
struct Hash {
  static constexpr Kind kind = Kind::Hash;

  DigestKind algorithm;
  std::string_view input;
  std::optional<TextBuilder> updated;  // holds `input`, once there was an update
};

template <DigestKind algorithm>
Hash* start(Context& context, Bytes data, bool /*used_for_security*/) {
  return context.make<Hash>(algorithm, data.data);
}

Hash* start_named(Context& context, Str name, Bytes data, bool /*used_for_security*/) {
  const auto* found = std::ranges::find(algorithm_names, name.text);
  if (found == std::end(algorithm_names)) return context.exit("a hash other than MD5, SHA-1 and SHA-2");
  return context.make<Hash>(static_cast<DigestKind>(found - algorithm_names), data.data);
}

void update(Context& context, Hash& hash, Bytes data) {
  if (!hash.updated) hash.updated.emplace(context.arena(), 64).append(hash.input);
  hash.updated->append(data.data);
  hash.input = hash.updated->view();
}

Bytes digest_of(Context& context, const Hash& hash) { return {digest(hash.algorithm, hash.input, context.arena())}; }
Str hex_digest_of(Context& context, const Hash& hash) {
  return ascii_str(encode_hex(digest_of(context, hash).data, context.arena()));
}
Hash* copy_of(Context& context, const Hash& hash) { return context.make<Hash>(hash.algorithm, hash.input); }

// With the algorithm of `like`.
Bytes keyed_digest(Context& context, Bytes key, Bytes message, const Hash& like) {
  return {runtime::hmac(like.algorithm, key.data, message.data, context.arena())};
}

template <auto checksum>
int64_t checksum_of(Bytes data, int64_t seed) {
  return checksum(data.data, static_cast<uint32_t>(seed));
}

}  // namespace

void declare_hashing(Table& table) {
  using enum DigestKind;
  table.kind(Kind::Hash) = {
      .name = "hashlib.HASH", .error_name = "_hashlib.HASH", .samples = "[hashlib.md5(b'a'), hashlib.sha512()]"};
  table.function<start<Md5>>("hashlib.md5(string=b'', *, usedforsecurity=True)");
  table.function<start<Sha1>>("hashlib.sha1(string=b'', *, usedforsecurity=True)");
  table.function<start<Sha224>>("hashlib.sha224(string=b'', *, usedforsecurity=True)");
  table.function<start<Sha256>>("hashlib.sha256(string=b'', *, usedforsecurity=True)");
  table.function<start<Sha384>>("hashlib.sha384(string=b'', *, usedforsecurity=True)");
  table.function<start<Sha512>>("hashlib.sha512(string=b'', *, usedforsecurity=True)");
  table.function<start_named>("hashlib.new(name, data=b'', *, usedforsecurity=True)")
      .samples("name", "['md5', 'sha384']");
  table.method<update>("hashlib.HASH.update(data, /)").mutates();
  table.method<digest_of>("hashlib.HASH.digest()");
  table.method<hex_digest_of>("hashlib.HASH.hexdigest()");
  table.method<copy_of>("hashlib.HASH.copy()");
  table.function<keyed_digest>("native.keyed_digest(key, message, like, /)");
  table.function<checksum_of<crc32>>("zlib.crc32(data, value=0, /)").rejects_none();
  table.function<checksum_of<crc32>>("binascii.crc32(data, crc=0, /)").rejects_none();
  table.function<checksum_of<adler32>>("zlib.adler32(data, value=1, /)").rejects_none();
}

}  // namespace firesteel::python
