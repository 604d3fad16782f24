// The requests that involve no plan.

#include <fmt/core.h>

#include <algorithm>

#include "connect/handlers.h"

namespace firesteel::connect {
namespace {

void add_pair(MessageWriter response, const std::string& key, const std::optional<std::string>& value) {
  MessageWriter pair = response.child("pairs").text("key", key);
  if (value) pair.text("value", *value);
}

void set_values(Message set, plan::Settings& settings) {
  set.skip("silent");  // It would hide the refusal of a setting that changes answers.
  for (const Message pair : set.children("pairs")) {
    const std::string& key = pair.text("key");
    if (!pair.has("value")) {
      throw Error(ErrorKind::IllegalArgument, "", "requirement failed: value cannot be null for key: " + key);
    }
    settings.set(key, pair.text("value"));
  }
}

void get_values(Message get, bool required, const plan::Settings& settings, MessageWriter response) {
  for (const std::string& key : get.texts("keys")) {
    const std::optional<std::string> value = settings.get(key);
    if (required && !value) {
      throw Error(ErrorKind::Execution, "SQL_CONF_NOT_FOUND",
                  fmt::format("The SQL config \"{}\" cannot be found. Please verify that the config exists.", key));
    }
    add_pair(response, key, value);
  }
}

// The caller's default wins over Spark's.
void get_with_defaults(Message get, const plan::Settings& settings, MessageWriter response) {
  for (const Message pair : get.children("pairs")) {
    const std::string& key = pair.text("key");
    const std::optional<std::string> fallback = pair.optional_text("value");
    add_pair(response, key, settings.explicit_values().contains(key) ? settings.get(key) : fallback);
  }
}

void operate(Message operation, const Document& document, plan::Settings& settings, MessageWriter response) {
  const std::string_view kind = operation.which("op_type");
  const Message details = operation.child(kind);
  if (kind == "set") {
    set_values(details, settings);
  } else if (kind == "unset") {
    for (const std::string& key : details.texts("keys")) settings.unset(key);
  } else if (kind == "get" || kind == "get_option") {
    get_values(details, kind == "get", settings, response);
  } else if (kind == "get_with_default") {
    get_with_defaults(details, settings, response);
  } else if (kind == "get_all") {
    for (const auto& [key, value] : settings.explicit_values()) add_pair(response, key, value);
  } else {
    throw operation.refusal(kind);
  }
  document.refuse_unread();
}

std::function<bool(const Session::Labels&)> read_target(Message request) {
  const std::string_view type = request.enum_name("interrupt_type");
  if (type == "INTERRUPT_TYPE_ALL") return [](const Session::Labels&) { return true; };
  if (type == "INTERRUPT_TYPE_OPERATION_ID") {
    return [id = request.text("operation_id")](const Session::Labels& labels) { return labels.id == id; };
  }
  if (type != "INTERRUPT_TYPE_TAG") throw request.refusal("interrupt_type");
  return [tag = request.text("operation_tag")](const Session::Labels& labels) {
    return std::ranges::find(labels.tags, tag) != labels.tags.end();
  };
}

}  // namespace

std::string handle_config(Session& session, std::string_view request) {
  const Document document("ConfigRequest", request);
  Draft response("ConfigResponse");
  response.text("session_id", read_sender(document.root()));
  session.change_settings(
      [&](plan::Settings& settings) { operate(document.root().child("operation"), document, settings, response); });
  return response.bytes();
}

std::string handle_interrupt(Session& session, std::string_view request) {
  const Document document("InterruptRequest", request);
  Draft response("InterruptResponse");
  response.text("session_id", read_sender(document.root()));
  const auto is_meant = read_target(document.root());
  document.refuse_unread();
  for (std::string& id : session.interrupt(is_meant)) response.text("interrupted_ids", std::move(id));
  return response.bytes();
}

}  // namespace firesteel::connect
