// The module uuid.

#include <unistd.h>

#include <algorithm>
#include <array>

#include "runtime/hash/digest.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/binary_text.h"

namespace firesteel::python {

using namespace runtime;

namespace {

struct Uuid {
  static constexpr Kind kind = Kind::Uuid;

  std::array<char, 16> bytes;

  std::string_view view() const { return {bytes.data(), bytes.size()}; }
};

const Uuid* uuid_of(Context& context, std::string_view bytes, int version) {
  Uuid* uuid = context.make<Uuid>();
  std::copy_n(bytes.begin(), uuid->bytes.size(), uuid->bytes.begin());
  if (version == 0) return uuid;
  uuid->bytes[6] = static_cast<char>((bytes[6] & 0x0F) | version << 4);
  uuid->bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return uuid;
}

const Uuid* random_uuid(Context& context) {
  char bytes[sizeof(Uuid)];
  return getentropy(bytes, sizeof bytes) == 0 ? uuid_of(context, {bytes, sizeof bytes}, 4) : context.exit();
}

template <DigestKind algorithm, int version>
const Uuid* uuid_of_name(Context& context, const Uuid& space, Str name) {
  return uuid_of(context, digest(algorithm, concatenate(context, {space.view(), name.text}), context.arena()), version);
}

const Uuid* parse_uuid(Context& context, Str text) {
  TextBuilder digits(context.arena());
  for (const char c : text.text) {
    if (c != '-') digits.append(c);
  }
  if (digits.size() < 32) return context.raise(Raise::ValueError, "badly formed hexadecimal UUID string");
  const std::optional<std::string_view> bytes = decode_hex(digits.view(), context.arena());
  return bytes && digits.size() == 32 ? uuid_of(context, *bytes, 0) : context.exit();
}

Str uuid_hex(Context& context, const Uuid& uuid) { return ascii_str(encode_hex(uuid.view(), context.arena())); }

void append_uuid(Context& context, Value uuid, TextBuilder& out) {
  const std::string_view digits = uuid_hex(context, uuid.as<Uuid>()).text;
  for (size_t at = 0; at < digits.size(); at += 4) {
    if (at >= 8 && at <= 20) out.append('-');
    out.append(digits.substr(at, 4));
  }
}

}  // namespace

void declare_uuid(Table& table) {
  table.kind(Kind::Uuid) = {
      .name = "uuid.UUID", .error_name = "UUID", .samples = "[uuid.NAMESPACE_DNS]", .str = append_uuid};
  table.function<random_uuid>("uuid.uuid4()").effect();
  table.function<uuid_of_name<DigestKind::Md5, 3>>("uuid.uuid3(namespace, name)");
  table.function<uuid_of_name<DigestKind::Sha1, 5>>("uuid.uuid5(namespace, name)");
  table.function<parse_uuid>("uuid.UUID(hex)")
      .samples("hex", "['6ba7b810-9DAD-11d1-80b4-00c04fd430c8', 'f' * 33, 'x']");
  table.attribute<uuid_hex>("uuid.UUID.hex");
}

}  // namespace firesteel::python
