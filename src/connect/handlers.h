#pragma once

// The methods of Spark Connect's service. Requests and responses are serialized messages.

#include "connect/session.h"

namespace firesteel::connect {

// These need an operation's stack.
void handle_execute_plan(Session& session, Operation& operation, std::string_view request);
std::string handle_analyze_plan(Session& session, Operation& operation, std::string_view request);

std::string handle_config(Session& session, std::string_view request);
std::string handle_interrupt(Session& session, std::string_view request);

// Passes over what every request says of its sender, and returns the session id, which each response repeats.
inline std::string read_sender(Message request) {
  for (const char* field : {"user_context", "client_type", "client_observed_server_side_session_id"}) {
    request.skip(field);
  }
  return request.text("session_id");
}

}  // namespace firesteel::connect
