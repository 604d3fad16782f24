#include "analyzer/storing.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/by_name.h"
#include "analyzer/scope.h"
#include "analyzer/sized_strings.h"
#include "common/names.h"
#include "plan/field_metadata.h"
#include "sql/parser.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

std::string listed(std::span<const Field> fields) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(quoted_name(field.name));
  return fmt::format("{}", fmt::join(names, ", "));
}

// Gives an overflow the name that it has in an insert.
ExprPtr naming_overflow(const ExprPtr& cast, const DataType& from, const Field& field) {
  const auto* call = cast->as<Call>();
  if (call == nullptr || !call->routine->can_fail || !call->routine->native || !field.type.is_numeric()) return cast;
  const std::string message = fmt::format(
      R"(Fail to assign a value of "{}" type to the "{}" type column or variable {} due to an overflow. Use )"
      "`try_cast` on the input value to tolerate overflow and return NULL instead.",
      from.sql(), field.type.sql(), quoted_name(field.name));
  Routine routine = *call->routine;
  routine.variant += message;
  routine.native = [convert = call->routine->native, message](const Batch& arguments, ColumnWriter& result) {
    try {
      convert(arguments, result);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Arithmetic) throw;
      throw Error(ErrorKind::Arithmetic, "CAST_OVERFLOW_IN_TABLE_INSERT", message);
    }
  };
  return plan::call(std::move(routine), cast->children, cast->type, cast->nullable);
}

class Storer {
 public:
  Storer(Analysis& analysis, const Destination& destination, bool by_name)
      : analysis_(analysis),
        table_(destination.table),
        by_name_(by_name),
        is_legacy_(analysis.settings.text("spark.sql.storeAssignmentPolicy") == "legacy") {}

  SelectItem store(Operand value, const Field& field) const {
    if (!is_legacy_) check(value.expr->type, field.type, {field.name});
    if (by_name_) value = match_fields(analysis_, value, field.type, {.fills = false, .keeps_extra = false});
    const DataType from = value.expr->type;
    const CastMode mode = is_legacy_ ? CastMode::Legacy : CastMode::Ansi;
    value = functions::explicit_cast(value, field.type.as_nullable(), mode, analysis_.context);
    if (!from.same_shape(field.type)) value.expr = naming_overflow(value.expr, from, field);
    if (const std::optional<SizedString> sized = sized_string(field)) value.expr = fitted(value.expr, *sized);
    SelectItem item = aliased(std::move(value), field.name);
    item.metadata = field.metadata;
    return item;
  }

  Error incompatible(std::string_view fault, std::string_view message) const {
    return analysis_error(fmt::format("INCOMPATIBLE_DATA_FOR_TABLE.{}", fault),
                          fmt::format("Cannot write incompatible data for the table {}: {}.", table_, message));
  }

 private:
  void check(const DataType& from, const DataType& to, const ast::Name& path) const {
    const auto check_part = [&](const Field& given, const Field& wanted) {
      ast::Name inner = path;
      inner.push_back(wanted.name);
      check(given.type, wanted.type, inner);
    };
    if (from.id() != to.id() || !to.is_nested()) {
      if (can_store(from, to)) return;
      throw incompatible("CANNOT_SAFELY_CAST",
                         fmt::format(R"(Cannot safely cast {} "{}" to "{}")", quoted(path), from.sql(), to.sql()));
    }
    if (to.is(TypeId::Array)) return check_part(from.element(), to.element());
    if (to.is(TypeId::Map)) {
      check_part(from.key(), to.key());
      return check_part(from.value(), to.value());
    }
    for (size_t i = 0; i < to.fields().size(); ++i)
      check_part(source_of(from, to.fields()[i], i, path), to.fields()[i]);
    if (from.fields().size() > to.fields().size()) {
      throw incompatible("EXTRA_STRUCT_FIELDS", "Cannot write extra fields to the struct " + quoted(path));
    }
  }

  const Field& source_of(const DataType& from, const Field& wanted, size_t position, const ast::Name& path) const {
    const auto is_named_so = [&](const Field& field) { return analysis_.names.match(field.name, wanted.name); };
    if (by_name_) position = std::ranges::find_if(from.fields(), is_named_so) - from.fields().begin();
    if (position < from.fields().size()) return from.fields()[position];
    throw incompatible(
        by_name_ ? "CANNOT_FIND_DATA" : "STRUCT_MISSING_FIELDS",
        fmt::format("Cannot find data for the output column {}.{}", quoted(path), quoted_name(wanted.name)));
  }

  Analysis& analysis_;
  const std::string& table_;
  bool by_name_;
  bool is_legacy_;
};

}  // namespace

bool can_store(const DataType& from, const DataType& to) {
  const auto is_time = [](const DataType& type) {
    return type.id() >= TypeId::Date && type.id() <= TypeId::TimestampNtz;
  };
  if (from.is_nested() || to.is_nested()) {
    return from.is(TypeId::Null) || (from.id() == to.id() && std::ranges::equal(from.fields(), to.fields(), can_store,
                                                                                &Field::type, &Field::type));
  }
  return from.id() == to.id() || from.is(TypeId::Null) || to.is(TypeId::String) ||
         (from.is_numeric() && to.is_numeric()) || (is_time(from) && is_time(to));
}

void require_column_count(const PlanPtr& rows, const Destination& destination) {
  if (rows->output.size() == destination.fields.size()) return;
  const bool are_few = rows->output.size() < destination.fields.size();
  throw analysis_error(
      fmt::format("INSERT_COLUMN_ARITY_MISMATCH.{}_DATA_COLUMNS", are_few ? "NOT_ENOUGH" : "TOO_MANY"),
      fmt::format("Cannot write to {}, the reason is {} data columns:\nTable columns: {}.\nData columns: {}.",
                  destination.table, are_few ? "not enough" : "too many", listed(destination.fields),
                  listed(fields_of(rows->output))));
}

PlanPtr store_by_position(Analysis& analysis, const PlanPtr& rows, const Destination& destination) {
  require_column_count(rows, destination);
  const Storer storer(analysis, destination, false);
  std::vector<SelectItem> items;
  for (const ColumnPtr& column : rows->output)
    items.push_back(storer.store(operand_of(column), destination.fields[items.size()]));
  return project(rows, std::move(items));
}

PlanPtr store_by_name(Analysis& analysis, const PlanPtr& rows, const Destination& destination) {
  if (rows->output.size() > destination.fields.size()) require_column_count(rows, destination);
  analysis.names.require_distinct(names_of(fields_of(rows->output)));
  const Storer storer(analysis, destination, true);
  Scope constants(analysis, resolve(analysis, ast::OneRow{}));
  Columns unused = rows->output;
  std::vector<SelectItem> items;
  for (const Field& field : destination.fields) {
    const std::optional<NamedColumn> found = analysis.names.find({field.name}, rows->output);
    if (found) std::erase(unused, found->column);
    items.push_back(storer.store(
        found ? operand_of(found->column) : constants.resolve(default_of(field, analysis.settings)), field));
  }
  if (!unused.empty())
    throw storer.incompatible("EXTRA_COLUMNS", "Cannot write extra columns " + listed(fields_of(unused)));
  return project(rows, std::move(items));
}

ast::ExprPtr default_of(const Field& field, const Settings& settings) {
  const std::optional<std::string> text = metadata_text(field, default_key);
  return text ? ast::make(ast::Cast{field.type}, {sql::parse_expression(*text, settings)})
              : ast::literal(field.type, {});
}

}  // namespace firesteel::analyzer
