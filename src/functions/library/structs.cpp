#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "common/names.h"
#include "functions/registry.h"
#include "functions/value_text.h"
#include "runtime/text/case_mapping.h"

namespace firesteel::functions {
namespace {

bool same_name(std::string_view a, std::string_view b, const Context& context) {
  Arena arena;
  return a == b || (!context.settings.case_sensitive() && runtime::to_lower(a, arena) == runtime::to_lower(b, arena));
}

size_t find_field(const DataType& type, const std::string& name, const Context& context) {
  const auto fields = type.fields();
  const auto matches = [&](const Field& field) { return same_name(field.name, name, context); };
  const auto count = std::ranges::count_if(fields, matches);
  if (count == 1) return std::ranges::find_if(fields, matches) - fields.begin();
  if (count > 1) {
    throw analysis_error("AMBIGUOUS_REFERENCE_TO_FIELDS",
                         fmt::format("Ambiguous reference to the field {}. It appears {} times in the schema.",
                                     quoted_name(name), count));
  }
  std::string names;
  for (const Field& field : fields) names += (names.empty() ? "" : ", ") + quoted_name(field.name);
  throw analysis_error("FIELD_NOT_FOUND", fmt::format("No such struct field {} in {}.", quoted_name(name), names));
}

ExprPtr get_field(const ExprPtr& base, size_t index) {
  const Field& field = base->type.fields()[index];
  const bool nullable = base->nullable || field.nullable;
  if (const Value* value = literal_value(base))
    return retype(plan::literal(field.type, value->is_null() ? Value() : value->list()[index]), field.type, nullable);
  if (is_call_of(base, "struct")) return retype(base->children[index], field.type, nullable);
  return plan::call(
      {.name = "field", .variant = std::to_string(index), .sql = fmt::format("struct_extract($0, 'f{}')", index)},
      {base}, field.type, nullable);
}

ExprPtr get_field_of_each(const ExprPtr& base, size_t index) {
  const Field& element = base->type.element();
  const Field& field = element.type.fields()[index];
  const auto pick = [index, type = field.type](const Row& row) {
    Slot next = row.result.make_list(row[0].elements().size);
    for (const Ref item : row[0].elements())
      item.is_null() ? (next++).set_null() : (next++).copy(type, item.field(index));
  };
  return plan::call({.name = "field_of_each", .variant = std::to_string(index), .native = vectorize(pick, false)},
                    {base}, DataType::array(field.type, element.nullable || field.nullable), base->nullable);
}

// The types and nullability of `fields` are set here.
ExprPtr make_struct(std::vector<Field> fields, const Exprs& values) {
  std::string sql;
  Value::List constants;
  for (size_t i = 0; i < values.size(); ++i) {
    fields[i].type = values[i]->type;
    fields[i].nullable = values[i]->nullable;
    sql += fmt::format("{0}f{1} := ${1}", i > 0 ? ", " : "", i);
    if (const Value* value = literal_value(values[i])) constants.push_back(*value);
  }
  const DataType type = DataType::structure(std::move(fields));
  if (constants.size() == values.size()) return plan::literal(type, {std::move(constants)});
  return sql_call("struct", fmt::format("struct_pack({})", sql), values, type, NeverNull);
}

ExprPtr structure(Call& call) {
  std::vector<Field> fields;
  for (const Argument& argument : call.source().arguments)
    fields.push_back({argument.name.value_or(fmt::format("col{}", fields.size() + 1))});
  return make_struct(std::move(fields), call.arguments());
}

ExprPtr row_constructor(Call& call) {
  ExprPtr result = structure(call);
  std::string text;
  for (size_t i = 0; i < call.size(); ++i)
    text += fmt::format("{}{}, {}", i > 0 ? ", " : "", result->type.fields()[i].name, call.text(i));
  call.set_text(fmt::format("named_struct({})", text));
  return result;
}

ExprPtr named_struct(Call& call) {
  if (call.size() % 2 != 0) throw call.wrong_count("2n (n > 0)");
  std::vector<Field> fields;
  Exprs values;
  for (size_t i = 0; i < call.size(); i += 2) {
    const Value* name = call.type(i).is(TypeId::String) ? literal_value(call[i]) : nullptr;
    if (name == nullptr || name->is_null()) {
      throw call.mismatch(
          "CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
          fmt::format(
              "Only foldable `STRING` expressions are allowed to appear at odd position, but they are [\"{}\"].",
              call.text(i)));
    }
    fields.push_back({name->text()});
    values.push_back(call[i + 1]);
  }
  return make_struct(std::move(fields), values);
}

// A null `value` drops the field.
ExprPtr with_field(const Call& call, const ExprPtr& base, std::span<const std::string> path, ExprPtr value) {
  if (!base->type.is(TypeId::Struct)) throw call.wrong_type(0, R"("STRUCT")");
  const DataType& type = base->type;
  if (path.size() > 1)
    value = with_field(call, get_field(base, find_field(type, path[0], call.context())), path.subspan(1), value);

  constexpr size_t new_value = SIZE_MAX;
  std::vector<Field> fields;
  std::vector<size_t> sources;
  const auto add = [&](Field field, size_t source) {
    fields.push_back(std::move(field));
    sources.push_back(source);
  };
  for (size_t i = 0; i < type.fields().size(); ++i) {
    const Field& field = type.fields()[i];
    if (!same_name(field.name, path[0], call.context())) {
      add(field, i);
    } else if (value) {
      add({path[0], value->type, value->nullable}, new_value);
    }
  }
  if (value && std::ranges::count(sources, new_value) == 0) add({path[0], value->type, value->nullable}, new_value);
  if (fields.empty()) throw call.mismatch("CANNOT_DROP_ALL_FIELDS", "Cannot drop all fields in struct.");

  // A row function, as SQL would repeat `base` for each field.
  const auto rebuild = [fields, sources](const Row& row) {
    if (row[0].is_null()) return row.result.set_null();
    for (size_t i = 0; i < fields.size(); ++i)
      row.result.field(i).copy(fields[i].type, sources[i] == new_value ? row[1] : row[0].field(sources[i]));
  };
  std::string variant;
  for (const size_t source : sources) variant += fmt::format("{} ", source);
  return plan::call({.name = "update_fields", .variant = variant, .native = vectorize(rebuild, true)},
                    value ? Exprs{base, value} : Exprs{base}, DataType::structure(fields), base->nullable);
}

constexpr Function functions[] = {
    {"struct", 0, any_number, structure},
    {"row constructor", 0, any_number, row_constructor},
    {"named_struct", 0, any_number, named_struct},
};

}  // namespace

const Family struct_family{"Structs", functions};

Operand extract(const Operand& base, const Operand& key, const Context& context) {
  const DataType& type = base.expr->type;
  const Value* name = key.expr->type.is(TypeId::String) ? literal_value(key.expr) : nullptr;
  const bool by_name = name != nullptr && !name->is_null();
  if (by_name && (type.is(TypeId::Struct) || (type.is(TypeId::Array) && type.element().type.is(TypeId::Struct)))) {
    const ExprPtr field = type.is(TypeId::Struct)
                              ? get_field(base.expr, find_field(type, name->text(), context))
                              : get_field_of_each(base.expr, find_field(type.element().type, name->text(), context));
    return {field, fmt::format("{}.{}", base.text, quoted_name_if_needed(name->text())), name->text()};
  }
  if (type.is(TypeId::Null)) return {base.expr, fmt::format("{}[{}]", base.text, key.text)};
  if (type.is(TypeId::Array)) return bind({"array item", {{base}, {key}}}, context);
  if (type.is(TypeId::Map)) return bind({"map item", {{base}, {key}}}, context);
  if (type.is(TypeId::Struct)) {
    throw analysis_error("INVALID_EXTRACT_FIELD_TYPE",
                         fmt::format("Field name should be a non-null string literal, but it's \"{}\".", key.text));
  }
  throw analysis_error(
      "INVALID_EXTRACT_BASE_FIELD_TYPE",
      fmt::format("Can't extract a value from \"{}\". Need a complex type [STRUCT, ARRAY, MAP] but got {}.", base.text,
                  quoted_type(type)));
}

Operand update_field(const Operand& base, const ast::Name& field, const std::optional<Operand>& value,
                     const Context& context) {
  const FunctionCall source{"update_fields", {{base}}};
  Call call("update_fields", source, context);
  // Spark shows a chain of updates as one, and an update of an inner struct as a new value for it.
  std::vector<std::string> inner = {base.text};
  for (size_t i = 0; i + 1 < field.size(); ++i) inner.push_back(fmt::format("{}.{}", inner.back(), field[i]));
  std::string text = value ? fmt::format("WithField({})", value->text) : "dropfield()";
  for (size_t i = inner.size() - 1; i > 0; --i) text = fmt::format("WithField(update_fields({}, {}))", inner[i], text);
  const bool chained = is_call_of(base.expr, "update_fields") && base.text.starts_with("update_fields(");
  call.set_text(
      fmt::format("{}, {})", chained ? base.text.substr(0, base.text.size() - 1) : "update_fields(" + base.text, text));
  return {with_field(call, base.expr, field, value ? value->expr : nullptr), call.text()};
}

}  // namespace firesteel::functions
