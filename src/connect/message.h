#pragma once

// Spark Connect's messages, read and written by the names of their fields. Only message.cpp knows protobuf, and it
// works from descriptors, so no generated code is compiled.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"

namespace google::protobuf {
class FieldDescriptor;
class Message;
}  // namespace google::protobuf

namespace firesteel::connect {

// A message inside a Document, which notes each field that is read. Fetch each child once.
class Message {
 public:
  bool has(std::string_view field) const;
  // The name of the field that is set in `oneof`.
  std::string_view which(std::string_view oneof) const;

  const std::string& text(std::string_view field) const;
  int64_t integer(std::string_view field) const;
  double floating(std::string_view field) const;
  bool flag(std::string_view field) const;
  std::string_view enum_name(std::string_view field) const;
  Message child(std::string_view field) const;

  std::optional<std::string> optional_text(std::string_view field) const;
  std::optional<int64_t> optional_integer(std::string_view field) const;
  std::vector<std::string> texts(std::string_view field) const;
  std::vector<double> doubles(std::string_view field) const;
  // A map's entries have the fields "key" and "value".
  std::vector<Message> children(std::string_view field) const;
  // The message inside a google.protobuf.Any, unless it has another type than `type`.
  std::optional<Message> unpack(std::string_view type) const;
  // Equal for equal messages.
  std::string bytes() const;

  // For a field that cannot change an answer.
  void skip(std::string_view field) const;
  Error refusal(std::string_view field) const;

 private:
  friend class Document;
  struct Node;

  explicit Message(Node& node) : node_(&node) {}
  const google::protobuf::FieldDescriptor* take(std::string_view field) const;
  Message adopt(const google::protobuf::Message& message) const;

  Node* node_;
};

// A parsed request. Whatever its reader passes over is refused, so that no field is ever ignored.
class Document {
 public:
  // Counts messages, of which an operator or a call takes two.
  static constexpr size_t max_depth = 25'000;

  // `type` is a name in the package spark.connect.
  Document(std::string_view type, std::string_view bytes);
  ~Document();

  Message root() const;
  // Call this before acting on the request.
  void refuse_unread() const;

 private:
  friend class Message;
  struct State;
  std::unique_ptr<State> state_;
};

// A part of a message that is being written.
class MessageWriter {
 public:
  // These append to a repeated field.
  MessageWriter child(std::string_view field);
  MessageWriter& text(std::string_view field, std::string value);

  MessageWriter& integer(std::string_view field, int64_t value);
  MessageWriter& flag(std::string_view field, bool value);

 protected:
  explicit MessageWriter(google::protobuf::Message* message) : message_(message) {}
  google::protobuf::Message* message() const { return message_; }

 private:
  google::protobuf::Message* message_;
};

class Draft : public MessageWriter {
 public:
  explicit Draft(std::string_view type);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  std::string bytes() const;
};

Error invalid_message(std::string_view fault);

}  // namespace firesteel::connect
