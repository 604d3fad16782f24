#pragma once

#include "common/data_type.h"
#include "connect/message.h"
#include "plan/ast_expression.h"

namespace firesteel::connect {

DataType read_type(Message type);
void write_type(const DataType& type, MessageWriter message);
// A schema in a string field: JSON or DDL.
DataType parse_schema_text(std::string_view text);

ast::ExprPtr read_literal(Message literal);

}  // namespace firesteel::connect
