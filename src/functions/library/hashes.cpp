#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/names.h"
#include "functions/registry.h"
#include "runtime/hash/digest.h"
#include "runtime/spark/aes.h"
#include "runtime/spark/hash.h"
#include "runtime/spark/interval_text.h"
#include "runtime/text/binary_text.h"

namespace firesteel::functions {
namespace {

using runtime::DigestKind;
using runtime::spark::CalendarInterval;
using Text = std::string_view;

// Spark hashes a value by the bytes of its leaves, each with the hash so far as the seed.
template <class Hash>
struct ValueHasher {
  Hash (*hash_bytes)(std::string_view, Hash);

  template <class T>
  Hash of_number(T value, Hash seed) const {
    return hash_bytes({reinterpret_cast<const char*>(&value), sizeof value}, seed);
  }

  template <class Float>
  Hash of_floating(Float value, Hash seed) const {
    return of_number<Float>(std::isnan(value) ? NAN : value + 0, seed);
  }

  // As Java's BigInteger.toByteArray.
  Hash of_big_integer(Int128 value, Hash seed) const {
    char bytes[sizeof value];
    size_t start = sizeof bytes;
    do {
      bytes[--start] = static_cast<char>(value);
      value >>= 8;
    } while (value != ((bytes[start] & 0x80) != 0 ? -1 : 0));
    return hash_bytes({bytes + start, sizeof bytes - start}, seed);
  }

  Hash of_interval(CalendarInterval value, Hash seed) const {
    return of_number(value.months, of_number(value.days, of_number(value.micros, seed)));
  }

  Hash operator()(const DataType& type, Ref value, Hash seed) const {
    if (value.is_null()) return seed;
    switch (const Storage storage = storage_of(type)) {
      case Storage::Float: return of_floating(value.as<float>(), seed);
      case Storage::Double: return of_floating(value.as<double>(), seed);
      case Storage::Text: return hash_bytes(value.text(), seed);
      case Storage::Int128:
        return type.is(TypeId::Decimal) ? of_big_integer(value.integer(type), seed)
                                        : of_interval(CalendarInterval::of(value.integer(type)), seed);
      case Storage::List:
        for (const Ref element : value.elements()) seed = (*this)(type.element().type, element, seed);
        return seed;
      case Storage::Struct:
        for (size_t i = 0; i < type.fields().size(); ++i) seed = (*this)(type.fields()[i].type, value.field(i), seed);
        return seed;
      default:
        return storage == Storage::Int64 || type.is(TypeId::Decimal)
                   ? of_number(static_cast<int64_t>(value.integer(type)), seed)
                   : of_number(static_cast<int32_t>(value.integer(type)), seed);
    }
  }
};

template <class Hash>
ExprPtr hash_values(Call& call, TypeId result, ValueHasher<Hash> hasher) {
  std::vector<DataType> types;
  for (size_t i = 0; i < call.size(); ++i) {
    if (types.emplace_back(call.type(i)).contains(TypeId::Map) || call.type(i).contains(TypeId::Variant)) {
      const std::string_view kind = call.type(i).contains(TypeId::Map) ? "MAP" : "VARIANT";
      throw call.mismatch(fmt::format("HASH_{}_TYPE", kind),
                          fmt::format("Input to the function {} cannot contain elements of the \"{}\" type.",
                                      quoted_name(call.name()), kind));
    }
  }
  return call.dynamic(
      call.arguments(), result,
      [types, hasher](const Row& row) {
        Hash hash = 42;
        for (size_t i = 0; i < types.size(); ++i) hash = hasher(types[i], row[i], hash);
        row.result.set(hash);
      },
      SeesNulls | NeverNull);
}

ExprPtr murmur3(Call& call) { return hash_values<uint32_t>(call, TypeId::Int, {runtime::spark::murmur3}); }
ExprPtr xxhash64(Call& call) { return hash_values<uint64_t>(call, TypeId::Long, {runtime::spark::xxhash64}); }

Text hex_digest(DigestKind kind, Bytes bytes, Arena& arena) {
  return runtime::encode_hex(runtime::digest(kind, bytes, arena), arena);
}
Text md5(Bytes bytes, Arena& arena) { return hex_digest(DigestKind::Md5, bytes, arena); }
Text sha1(Bytes bytes, Arena& arena) { return hex_digest(DigestKind::Sha1, bytes, arena); }
int64_t crc32(Bytes bytes) { return runtime::crc32(bytes); }

std::optional<Text> sha2(Bytes bytes, int32_t bits, Arena& arena) {
  switch (bits) {
    case 224: return hex_digest(DigestKind::Sha224, bytes, arena);
    case 0:
    case 256: return hex_digest(DigestKind::Sha256, bytes, arena);
    case 384: return hex_digest(DigestKind::Sha384, bytes, arena);
    case 512: return hex_digest(DigestKind::Sha512, bytes, arena);
    default: return std::nullopt;
  }
}

ExprPtr hmac(Call& call) {
  call.set_default(2, text_literal("SHA-256"));
  return call.rows(
      [](Bytes key, Bytes message, Text algorithm, Arena& arena) {
        static constexpr Text names[] = {"MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512"};  // as in DigestKind
        std::string name = ascii_upper(algorithm);
        if (name.starts_with("SHA-")) name.erase(3, 1);
        const auto* found = std::ranges::find(names, name);
        if (found == std::end(names)) {
          throw Error(
              ErrorKind::Runtime, "INVALID_PARAMETER_VALUE.HMAC_ALGORITHM",
              fmt::format("The value of parameter(s) `algorithm` in `hmac` is invalid: expects one of the algorithms "
                          "'SHA-224', 'SHA-256', 'SHA-384', 'SHA-512', 'SHA-1', 'MD5', but got '{}'.",
                          algorithm));
        }
        if (key.empty())
          throw Error(ErrorKind::Runtime, "INVALID_PARAMETER_VALUE.HMAC_CRYPTO_ERROR",
                      "The value of parameter(s) `key` in `hmac` is invalid: it is empty.");
        return Bytes{runtime::hmac(static_cast<DigestKind>(found - names), key, message, arena)};
      },
      Nullable | MayFail);
}

void set_aes_defaults(Call& call, size_t count) {
  for (size_t i = 2; i < count; ++i) call.set_default(i, text_literal(i == 2 ? "GCM" : i == 3 ? "DEFAULT" : ""));
}

ExprPtr aes_encrypt(Call& call) {
  set_aes_defaults(call, 6);
  return call.rows(
      [](Bytes bytes, Bytes key, Text mode, Text padding, Bytes vector, Bytes extra, Arena& arena) {
        return Bytes{runtime::spark::aes_encrypt(bytes, {key, mode, padding, extra}, vector, arena)};
      },
      Nullable | MayFail | Varies);
}

ExprPtr aes_decrypt(Call& call) {
  set_aes_defaults(call, 5);
  const bool tries = call.name().starts_with("try_");
  return call.rows(
      [tries](Bytes bytes, Bytes key, Text mode, Text padding, Bytes extra, Arena& arena) -> std::optional<Bytes> {
        try {
          return Bytes{runtime::spark::aes_decrypt(bytes, {key, mode, padding, extra}, arena)};
        } catch (const Error&) {
          if (!tries) throw;
          return std::nullopt;
        }
      },
      Nullable | (tries ? 0 : MayFail));
}

constexpr Function functions[] = {
    {"hash", 1, any_number, murmur3},
    {"xxhash64", 1, any_number, xxhash64},
    row_function<md5>("md5"),
    row_function<sha1>("sha1, sha"),
    row_function<sha2, Nullable>("sha2"),
    row_function<crc32>("crc32"),
    {"hmac", 2, 3, hmac},
    {"aes_encrypt", 2, 6, aes_encrypt},
    {"aes_decrypt", 2, 5, aes_decrypt},
    {"try_aes_decrypt", 2, 5, aes_decrypt},
};

}  // namespace

const Family hash_family{"Hashes and ciphers", functions};

}  // namespace firesteel::functions
