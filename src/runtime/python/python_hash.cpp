#include "runtime/python/python_hash.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/python/containers.h"
#include "runtime/python/protocols.h"

namespace firesteel::python {
namespace {

constexpr int modulus_bits = 61;
constexpr uint64_t modulus = (uint64_t{1} << modulus_bits) - 1;

int64_t not_minus_one(int64_t hash) { return hash == -1 ? -2 : hash; }

// Of `mantissa` times two to the `exponent`.
int64_t hash_number(int64_t mantissa, int exponent) {
  const uint64_t size = mantissa < 0 ? 0 - static_cast<uint64_t>(mantissa) : mantissa;
  const int shift = (exponent % modulus_bits + modulus_bits) % modulus_bits;
  const uint64_t reduced = size % modulus;
  const auto hash = static_cast<int64_t>((reduced << shift & modulus) | reduced >> (modulus_bits - shift));
  return not_minus_one(mantissa < 0 ? -hash : hash);
}

int64_t hash_float(Context& context, double value) {
  constexpr int64_t of_infinity = 314159;
  constexpr int mantissa_bits = 53;
  if (std::isnan(value)) return context.exit();
  if (std::isinf(value)) return value > 0 ? of_infinity : -of_infinity;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return hash_number(static_cast<int64_t>(std::ldexp(fraction, mantissa_bits)), exponent - mantissa_bits);
}

// SipHash-1-3 with a key of zero.
int64_t sip_hash(std::string_view bytes) {
  if (bytes.empty()) return 0;
  uint64_t v[4] = {0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573};
  const auto round = [&v] {
    v[0] += v[1], v[1] = std::rotl(v[1], 13) ^ v[0], v[0] = std::rotl(v[0], 32);
    v[2] += v[3], v[3] = std::rotl(v[3], 16) ^ v[2];
    v[0] += v[3], v[3] = std::rotl(v[3], 21) ^ v[0];
    v[2] += v[1], v[1] = std::rotl(v[1], 17) ^ v[2], v[2] = std::rotl(v[2], 32);
  };
  const auto absorb = [&](uint64_t word) { v[3] ^= word, round(), v[0] ^= word; };
  uint64_t last = uint64_t{bytes.size()} << 56;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) absorb(runtime::load_unaligned<uint64_t>(&bytes.front()));
  for (size_t i = 0; i < bytes.size(); ++i) last |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  absorb(last);
  v[2] ^= 0xff;
  round(), round(), round();
  return not_minus_one(static_cast<int64_t>(v[0] ^ v[1] ^ v[2] ^ v[3]));
}

// CPython hashes a str as it stores it: one, two or four bytes for each character.
int64_t hash_text(Context& context, Str text) {
  if (text.known_ascii || runtime::is_ascii(text.text)) return sip_hash(text.text);
  char32_t widest = 0;
  for (const char32_t c : runtime::CodePoints(text.text)) widest = std::max(widest, c);
  const size_t width = widest < 0x100 ? 1 : widest < 0x10000 ? 2 : 4;
  runtime::TextBuilder units(context.arena(), text.text.size() * width);
  for (const char32_t c : runtime::CodePoints(text.text)) std::memcpy(units.extend(width), &c, width);
  return sip_hash(units.view());
}

int64_t hash_tuple(Context& context, const Tuple& tuple, bool& exact) {
  constexpr uint64_t prime_1 = 11400714785074694791U;
  constexpr uint64_t prime_2 = 14029467366897019727U;
  constexpr uint64_t prime_5 = 2870177450012600261U;
  uint64_t hash = prime_5;
  for (const Value item : tuple.view()) {
    hash = std::rotl(hash + static_cast<uint64_t>(python_hash(context, item, exact)) * prime_2, 31) * prime_1;
  }
  hash += tuple.size ^ (prime_5 ^ 3527539);
  return hash == ~uint64_t{0} ? 1546275796 : static_cast<int64_t>(hash);
}

}  // namespace

int64_t python_hash(Context& context, Value value, bool& exact) {
  switch (value.kind()) {
    case Kind::None: exact &= context.python_minor() >= 12; return 0xfca86420;  // Before 3.12 it is an address.
    case Kind::Bool:
    case Kind::Int: return hash_number(value.as_int(), 0);
    case Kind::Float: return hash_float(context, value.as_float());
    case Kind::Str: return hash_text(context, Str::from(value));
    case Kind::Bytes: return sip_hash(Bytes::from(value).data);
    case Kind::Tuple:
      hash_of(context, value);  // Refuses what is unhashable or too deep.
      return context.failed() ? 0 : hash_tuple(context, value.as<Tuple>(), exact);
    case Kind::Decimal: return context.exit("a Decimal in a set");  // It would have to hash as the number it equals.
    default: exact = false; return not_minus_one(static_cast<int64_t>(hash_of(context, value)));
  }
}

}  // namespace firesteel::python
