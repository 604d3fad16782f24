#include "connect/message.h"

#include <fmt/core.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/coded_stream.h>

#include <deque>
#include <limits>
#include <utility>

#include "connect/feature_names.h"

namespace firesteel::connect {
namespace pb = google::protobuf;
namespace {

constexpr size_t max_message_bytes = std::numeric_limits<int>::max();
// Protobuf parses by recursion. A deeper expression comes in parts: see `unpack`.
constexpr int max_parse_depth = 2'000;

constexpr unsigned char descriptor_bytes[] = {
#include "descriptors.inc"
};

class Protocol {
 public:
  Protocol() {
    pb::FileDescriptorSet files;
    files.ParseFromArray(descriptor_bytes, sizeof descriptor_bytes);
    for (const pb::FileDescriptorProto& file : files.file()) pool_.BuildFile(file);
  }

  const pb::Message& prototype(std::string_view type) {
    const pb::Descriptor* descriptor = pool_.FindMessageTypeByName(fmt::format("spark.connect.{}", type));
    if (descriptor == nullptr) throw internal_error(fmt::format("Spark Connect has no message {}.", type));
    return *factory_.GetPrototype(descriptor);
  }

 private:
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
};

const pb::Message& prototype(std::string_view type) {
  static Protocol& protocol = *new Protocol;  // Never destroyed: a query may still run when the process exits.
  return protocol.prototype(type);
}

const pb::FieldDescriptor* find_field(const pb::Message& message, std::string_view name) {
  const pb::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->name() == name) return type.field(i);
  }
  throw internal_error(fmt::format("{} has no field {}.", type.full_name(), name));
}

Error too_large() { return analysis_error("FIRESTEEL_LIMIT", "A Spark Connect message may have at most 2 GB."); }

const pb::Message& parse(std::string_view type, std::string_view bytes, pb::Arena& arena) {
  if (bytes.size() > max_message_bytes) throw too_large();
  pb::Message& message = *prototype(type).New(&arena);
  pb::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size()));
  input.SetRecursionLimit(max_parse_depth);
  if (!message.MergeFromCodedStream(&input) || !input.ConsumedEntireMessage()) {
    throw invalid_message(fmt::format("it is not a {}, or nests more than {} messages", type, max_parse_depth));
  }
  return message;
}

// Clients spell out `false` for options that the user never touched.
bool is_switched_off(const pb::Message& message, const pb::FieldDescriptor* field) {
  return field->cpp_type() == pb::FieldDescriptor::CPPTYPE_BOOL && !field->is_repeated() &&
         !message.GetReflection()->GetBool(message, field);
}

}  // namespace

struct Message::Node {
  const pb::Message& message;
  const pb::Reflection& reflection;
  Document::State& document;
  size_t depth;
  std::vector<const pb::FieldDescriptor*> unread;
};

struct Document::State {
  pb::Arena arena;
  std::deque<Message::Node> nodes;

  Message::Node& add(const pb::Message& message, size_t depth) {
    if (depth > max_depth) {
      throw analysis_error("FIRESTEEL_LIMIT", "An expression or a plan may be nested at most 10,000 deep.");
    }
    Message::Node& node = nodes.emplace_back(Message::Node{message, *message.GetReflection(), *this, depth});
    if (!node.reflection.GetUnknownFields(message).empty()) {
      throw unsupported(fmt::format("field number {} of Spark Connect's {}",
                                    node.reflection.GetUnknownFields(message).field(0).number(),
                                    message.GetDescriptor()->name()));
    }
    node.reflection.ListFields(message, &node.unread);
    return node;
  }
};

const pb::FieldDescriptor* Message::take(std::string_view field) const {
  const pb::FieldDescriptor* found = find_field(node_->message, field);
  std::erase(node_->unread, found);
  return found;
}

Message Message::adopt(const pb::Message& message) const {
  return Message(node_->document.add(message, node_->depth + 1));
}

bool Message::has(std::string_view field) const {
  return node_->reflection.HasField(node_->message, find_field(node_->message, field));
}

std::string_view Message::which(std::string_view oneof) const {
  const pb::Descriptor& type = *node_->message.GetDescriptor();
  const pb::OneofDescriptor* choices = type.FindOneofByName(std::string(oneof));
  if (choices == nullptr) throw internal_error(fmt::format("{} has no oneof {}.", type.full_name(), oneof));
  const pb::FieldDescriptor* field = node_->reflection.GetOneofFieldDescriptor(node_->message, choices);
  if (field == nullptr) throw invalid_message(fmt::format("a {} lacks its {}", type.name(), oneof));
  return field->name();
}

const std::string& Message::text(std::string_view field) const {
  // The last argument is needed only for fields that are not kept as strings, and Spark Connect has none.
  return node_->reflection.GetStringReference(node_->message, take(field), nullptr);
}

int64_t Message::integer(std::string_view field) const {
  const pb::FieldDescriptor* found = take(field);
  return found->cpp_type() == pb::FieldDescriptor::CPPTYPE_INT32 ? node_->reflection.GetInt32(node_->message, found)
                                                                 : node_->reflection.GetInt64(node_->message, found);
}

double Message::floating(std::string_view field) const {
  const pb::FieldDescriptor* found = take(field);
  return found->cpp_type() == pb::FieldDescriptor::CPPTYPE_FLOAT ? node_->reflection.GetFloat(node_->message, found)
                                                                 : node_->reflection.GetDouble(node_->message, found);
}

bool Message::flag(std::string_view field) const { return node_->reflection.GetBool(node_->message, take(field)); }

std::string_view Message::enum_name(std::string_view field) const {
  return node_->reflection.GetEnum(node_->message, take(field))->name();
}

Message Message::child(std::string_view field) const {
  return adopt(node_->reflection.GetMessage(node_->message, take(field)));
}

std::optional<std::string> Message::optional_text(std::string_view field) const {
  return has(field) ? std::optional(text(field)) : std::nullopt;
}

std::optional<int64_t> Message::optional_integer(std::string_view field) const {
  return has(field) ? std::optional(integer(field)) : std::nullopt;
}

std::vector<std::string> Message::texts(std::string_view field) const {
  const pb::FieldDescriptor* found = take(field);
  std::vector<std::string> values(node_->reflection.FieldSize(node_->message, found));
  for (int i = 0; std::string & value : values) value = node_->reflection.GetRepeatedString(node_->message, found, i++);
  return values;
}

std::vector<double> Message::doubles(std::string_view field) const {
  const pb::FieldDescriptor* found = take(field);
  std::vector<double> values(node_->reflection.FieldSize(node_->message, found));
  for (int i = 0; double& value : values) value = node_->reflection.GetRepeatedDouble(node_->message, found, i++);
  return values;
}

std::vector<Message> Message::children(std::string_view field) const {
  const pb::FieldDescriptor* found = take(field);
  const int count = node_->reflection.FieldSize(node_->message, found);
  std::vector<Message> messages;
  messages.reserve(count);
  for (int i = 0; i < count; ++i) {
    messages.push_back(adopt(node_->reflection.GetRepeatedMessage(node_->message, found, i)));
  }
  return messages;
}

std::optional<Message> Message::unpack(std::string_view type) const {
  if (text("type_url") != fmt::format("type.googleapis.com/spark.connect.{}", type)) return std::nullopt;
  return adopt(parse(type, text("value"), node_->document.arena));
}

std::string Message::bytes() const { return node_->message.SerializeAsString(); }

void Message::skip(std::string_view field) const { take(field); }

Error Message::refusal(std::string_view field) const {
  return refusal_of(node_->message.GetDescriptor()->name(), field);
}

Document::Document(std::string_view type, std::string_view bytes) : state_(std::make_unique<State>()) {
  state_->add(parse(type, bytes, state_->arena), 0);
}

Document::~Document() = default;

Message Document::root() const { return Message(state_->nodes.front()); }

void Document::refuse_unread() const {
  for (Message::Node& node : state_->nodes) {
    for (const pb::FieldDescriptor* field : node.unread) {
      if (!is_switched_off(node.message, field)) throw Message(node).refusal(field->name());
    }
  }
}

MessageWriter MessageWriter::child(std::string_view field) {
  const pb::FieldDescriptor* found = find_field(*message_, field);
  const pb::Reflection& reflection = *message_->GetReflection();
  return MessageWriter(found->is_repeated() ? reflection.AddMessage(message_, found)
                                            : reflection.MutableMessage(message_, found));
}

MessageWriter& MessageWriter::text(std::string_view field, std::string value) {
  const pb::FieldDescriptor* found = find_field(*message_, field);
  if (found->is_repeated()) {
    message_->GetReflection()->AddString(message_, found, std::move(value));
  } else {
    message_->GetReflection()->SetString(message_, found, std::move(value));
  }
  return *this;
}

MessageWriter& MessageWriter::integer(std::string_view field, int64_t value) {
  const pb::FieldDescriptor* found = find_field(*message_, field);
  if (found->cpp_type() == pb::FieldDescriptor::CPPTYPE_INT32) {
    message_->GetReflection()->SetInt32(message_, found, static_cast<int32_t>(value));
  } else {
    message_->GetReflection()->SetInt64(message_, found, value);
  }
  return *this;
}

MessageWriter& MessageWriter::flag(std::string_view field, bool value) {
  message_->GetReflection()->SetBool(message_, find_field(*message_, field), value);
  return *this;
}

Draft::Draft(std::string_view type) : MessageWriter(prototype(type).New()) {}

Draft::~Draft() { delete message(); }

std::string Draft::bytes() const {
  std::string bytes;
  if (!message()->SerializePartialToString(&bytes)) throw too_large();
  return bytes;
}

Error invalid_message(std::string_view fault) {
  return {ErrorKind::IllegalArgument, "CONNECT_INVALID_PLAN", fmt::format("The request is invalid: {}.", fault)};
}

}  // namespace firesteel::connect
