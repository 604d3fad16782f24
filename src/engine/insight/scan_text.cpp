#include "engine/insight/scan_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/names.h"
#include "plan/file_set.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// A condition by which DuckDB passes over row groups: on one stored column and constants. It is named as the filters of
// Spark's data sources are.
class SourceFilter {
 public:
  SourceFilter(const FileScan& scan, ExpressionText& text) : scan_(scan), text_(text) {}

  std::optional<std::string> of(const ExprPtr& condition) {
    ColumnSet used;
    add_columns_used(condition, used);
    return used.size() == 1 && !condition->has(CanFail) ? translate(*condition) : std::nullopt;
  }

 private:
  std::optional<std::string> column(const Expr& expr) const {
    const auto* call = expr.as<Call>();
    if (call != nullptr && call->routine->name == "cast" && expr.type.is_integral()) {
      const Expr& narrow = *expr.children[0];
      return narrow.type.is_integral() && narrow.type.id() < expr.type.id() ? column(narrow) : std::nullopt;
    }
    if (expr.as<ColumnRef>() == nullptr || expr.type.is_nested()) return std::nullopt;
    const size_t field = std::ranges::find(scan_.columns, expr.as<ColumnRef>()->id) - scan_.columns.begin();
    if (field >= scan_.files->data_fields.size()) return std::nullopt;
    return quoted_name_if_needed(scan_.files->data_fields[field].name);
  }

  std::optional<std::string> connective(std::string_view name, const Exprs& operands) {
    Texts parts;
    for (const ExprPtr& operand : operands) {
      std::optional<std::string> part = translate(*operand);
      if (!part) return std::nullopt;
      parts.push_back(std::move(*part));
    }
    return fmt::format("{}({})", name, joined(parts, ","));
  }

  std::optional<std::string> translate(const Expr& expr) {
    struct Test {
      std::string_view routine, name, mirrored;
    };
    static constexpr std::array tests = {
        Test{"=", "EqualTo", "EqualTo"},
        Test{"<=>", "EqualNullSafe", "EqualNullSafe"},
        Test{"<", "LessThan", "GreaterThan"},
        Test{"<=", "LessThanOrEqual", "GreaterThanOrEqual"},
        Test{">", "GreaterThan", "LessThan"},
        Test{">=", "GreaterThanOrEqual", "LessThanOrEqual"},
        Test{"isnull", "IsNull"},
        Test{"isnotnull", "IsNotNull"},
        Test{"startswith", "StringStartsWith"},
        Test{"in", "In"},
    };
    if (const auto flag = column(expr)) return fmt::format("EqualTo({},true)", *flag);
    const auto* call = expr.as<Call>();
    if (call == nullptr || call->routine->native) return std::nullopt;
    const std::string& routine = call->routine->name;
    if (routine == "and") return connective("And", expr.children);
    if (routine == "or") return connective("Or", expr.children);
    if (routine == "not") return connective("Not", expr.children);

    const auto test = std::ranges::find(tests, routine, &Test::routine);
    if (test == tests.end()) return std::nullopt;
    Exprs operands = expr.children;
    const bool is_mirrored = !test->mirrored.empty() && operands[0]->as<Literal>() != nullptr;
    if (is_mirrored) std::swap(operands[0], operands[1]);
    const auto name = column(*operands[0]);
    const auto constants = std::span(operands).subspan(1);
    if (!name || std::ranges::any_of(constants, [](const ExprPtr& each) { return each->as<Literal>() == nullptr; }))
      return std::nullopt;
    const std::string values = joined(text_.of(constants), ",");
    const std::string rest = routine == "in" ? ", [" + values + "]" : constants.empty() ? "" : "," + values;
    return fmt::format("{}({}{})", is_mirrored ? test->mirrored : test->name, *name, rest);
  }

  const FileScan& scan_;
  ExpressionText& text_;
};

std::string location(const FileSet& files) {
  constexpr size_t most_paths = 3;
  Texts shown(files.roots.begin(), files.roots.begin() + std::min<ptrdiff_t>(most_paths, std::ssize(files.roots)));
  if (shown.size() < files.roots.size()) shown.emplace_back("...");
  return fmt::format("InMemoryFileIndex({} paths){}", files.roots.size(), bracketed(shown));
}

}  // namespace

Properties scan_properties(const Node& node, const Exprs& conditions, ExpressionText& text) {
  const FileScan& scan = *node.as<FileScan>();
  const FileSet& files = *scan.files;
  const ColumnSet folder_columns(scan.columns.begin() + std::ssize(files.data_fields), scan.columns.end());
  Texts on_data;
  Texts on_folders;
  Texts pushed;
  for (const ExprPtr& condition : conditions) {
    if (!condition->has(HasColumn) || condition->has(Nondeterministic | HasSubquery)) continue;
    (uses_only(condition, folder_columns) ? on_folders : on_data).push_back(text.of(*condition));
    if (files.format != "parquet") continue;
    if (auto filter = SourceFilter(scan, text).of(condition)) pushed.push_back(std::move(*filter));
  }
  const ColumnSet wanted = ids_of(node.output);
  std::vector<Field> read;
  for (size_t i = 0; i < files.data_fields.size(); ++i) {
    if (!wanted.contains(scan.columns[i])) continue;
    Field& field = read.emplace_back(files.data_fields[i]);
    if (!files.fields_read.contains(i)) continue;
    std::vector<Field> members;
    for (size_t k = 0; k < field.type.fields().size(); ++k) {
      if (files.fields_read.at(i)[k]) members.push_back(field.type.fields()[k]);
    }
    field.type = DataType::structure(std::move(members));
  }
  return {{"DataFilters", bracketed(on_data)},
          {"Location", location(files)},
          {"PartitionFilters", bracketed(on_folders)},
          {"PushedFilters", bracketed(pushed)},
          {"ReadSchema", DataType::structure(std::move(read)).simple_string()}};
}

}  // namespace firesteel::engine
