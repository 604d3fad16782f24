#include "analyzer/sized_strings.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/hidden_columns.h"
#include "analyzer/projection.h"
#include "functions/dynamic_rows.h"
#include "runtime/text/utf8.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

int64_t length_of(std::string_view text) { return static_cast<int64_t>(runtime::count_code_points(text)); }

ExprPtr padded(const ExprPtr& text, int64_t length) {
  const auto pad = [length](const functions::Row& row) {
    std::string longer(row[0].text());
    row.result.set_text(longer.append(std::max<int64_t>(0, length - length_of(longer)), ' '));
  };
  return call({.name = "pad_char", .variant = std::to_string(length), .native = functions::vectorize(pad, false)},
              {text}, TypeId::String, text->nullable);
}

std::optional<int64_t> padded_length(const Field& field) {
  const std::optional<SizedString> sized = sized_string(field);
  return sized && sized->is_padded ? std::optional(sized->length) : std::nullopt;
}

}  // namespace

ExprPtr fitted(const ExprPtr& text, SizedString sized) {
  const auto trim = [limit = sized.length](const functions::Row& row) {
    std::string_view value = row[0].text();
    for (int64_t excess = length_of(value) - limit; excess > 0; --excess, value.remove_suffix(1)) {
      if (value.back() == ' ') continue;
      throw Error(ErrorKind::Runtime, "EXCEED_LIMIT_LENGTH",
                  fmt::format("Exceeds char/varchar type length limitation: {}.", limit));
    }
    row.result.set_text(value);
  };
  const ExprPtr trimmed = call({.name = "fit_varchar",
                                .variant = std::to_string(sized.length),
                                .native = functions::vectorize(trim, false),
                                .can_fail = true},
                               {text}, TypeId::String, text->nullable);
  return sized.is_padded ? padded(trimmed, sized.length) : trimmed;
}

PlanPtr with_padding(const PlanPtr& scan) {
  std::vector<SelectItem> items = keep_all(scan->output);
  bool pads = false;
  for (SelectItem& item : items) {
    const Field field = item.kept->field;
    const std::optional<int64_t> length = padded_length(field);
    if (!length) continue;
    item = aliased({padded(item.value.expr, *length)}, field.name);
    item.metadata = field.metadata;
    pads = true;
  }
  return pads ? project(scan, std::move(items)) : scan;
}

void pad_compared(functions::FunctionCall& call, const Columns& columns) {
  constexpr std::string_view comparisons[] = {"=", "==", "!=", "<>", "<=>", "<", "<=", ">", ">=", "in", "between"};
  if (std::ranges::count(comparisons, call.name) == 0) return;
  bool has_column = false;
  int64_t longest = 0;
  for (const functions::Argument& argument : call.arguments) {
    if (!argument.expr || !(argument.expr->type.is(TypeId::String) || argument.expr->type.is(TypeId::Null))) return;
    if (const auto* literal = argument.expr->as<Literal>()) {
      if (!literal->value.is_null()) longest = std::max(longest, length_of(literal->value.text()));
      continue;
    }
    const auto* reference = argument.expr->as<ColumnRef>();
    const ColumnPtr column = reference != nullptr ? column_with_id(columns, reference->id) : nullptr;
    const std::optional<int64_t> length = column ? padded_length(column->field) : std::nullopt;
    if (!length) return;
    longest = std::max(longest, *length);
    has_column = true;
  }
  for (functions::Argument& argument : call.arguments) {
    if (has_column && argument.expr->type.is(TypeId::String)) argument.expr = padded(argument.expr, longest);
  }
}

}  // namespace firesteel::analyzer
