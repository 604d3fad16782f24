// approxQuantile and freqItems. Each partition is summarised in one pass over its rows, and the summaries are merged.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "connect/quantile_sketch.h"
#include "connect/rows.h"
#include "connect/translation.h"

namespace firesteel::connect {
namespace {

// Misra and Gries's counters: they keep every value that makes up more than one in `capacity`, and perhaps others.
class FrequentItems {
 public:
  explicit FrequentItems(size_t capacity) : capacity_(capacity) {}

  // `key` tells values apart.
  void add(const std::optional<std::string>& key, const std::function<Value()>& value, int64_t count) {
    if (const auto known = items_.find(key); known != items_.end()) {
      known->second.count += count;
      return;
    }
    int64_t discount = items_.size() < capacity_ ? 0 : count;
    for (auto item = items_.begin(); discount > 1 && item != items_.end(); ++item) {
      discount = std::min(discount, item->second.count);
    }
    items_.emplace(key, Item{value(), count});
    if (discount == 0) return;
    for (auto& [unused, item] : items_) item.count -= discount;
    std::erase_if(items_, [](const auto& item) { return item.second.count <= 0; });
  }

  void merge(const FrequentItems& other) {
    for (const auto& entry : other.items_) add(entry.first, [&] { return entry.second.value; }, entry.second.count);
  }

  Value::List values() const {
    Value::List values;
    for (const auto& [key, item] : items_) values.push_back(item.value);
    return values;
  }

 private:
  struct Item {
    Value value;
    int64_t count;
  };

  size_t capacity_;
  std::map<std::optional<std::string>, Item> items_;
};

ast::ExprPtr column_at(size_t index) { return ast::make(ast::ColumnAt{index}); }

ast::RelationPtr select_named(Message message, Scope& scope, const std::vector<std::string>& names) {
  ast::Select select;
  for (const std::string& name : names) select.columns.push_back(ast::make(ast::Column{sql::parse_column_name(name)}));
  return over_input(message, scope, std::move(select));
}

// `add(sketches, batch, row)` is given the sketches of the row's partition, and the row's `columns`.
template <class Sketch, class Add>
std::vector<Sketch> summarize(const ast::RelationPtr& input, ast::Exprs columns, const std::vector<Sketch>& empty,
                              Scope& scope, Add add) {
  columns.push_back(ast::call("spark_partition_id"));
  std::map<int32_t, std::vector<Sketch>> partitions;
  scope.execute(ast::relation(ast::Select{std::move(columns)}, {input}), [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows; ++row) {
      add(partitions.try_emplace(batch.columns.back().at<int32_t>(row), empty).first->second, batch, row);
    }
  });
  std::vector<Sketch> merged = empty;
  for (auto& [partition, sketches] : partitions) {
    for (size_t i = 0; i < merged.size(); ++i) merged[i].merge(std::move(sketches[i]));
  }
  return merged;
}

ast::RelationPtr as_relation(const Rows& rows) {
  return ast::relation(ast::LocalData{.table = std::make_shared<const Table>(rows.to_table()), .from_arrow = true});
}

ast::RelationPtr read_quantiles(Message message, Scope& scope) {
  const std::vector<std::string> names = message.texts("cols");
  const std::vector<double> probabilities = message.doubles("probabilities");
  const double relative_error = message.floating("relative_error");
  if (std::isnan(relative_error) || relative_error < 0) throw invalid_message("the relative error is negative");
  const ast::RelationPtr input = select_named(message, scope, names);
  ast::Exprs numbers;
  for (const Field& field : scope.schema_of(input)) {
    if (!field.type.is_numeric()) {
      throw Error(ErrorKind::IllegalArgument, "",
                  fmt::format("requirement failed: Quantile calculation for column {} with data type {} is not "
                              "supported.",
                              field.name, field.type.simple_string()));
    }
    numbers.push_back(ast::make(ast::Cast{TypeId::Double}, {column_at(numbers.size())}));
  }

  const auto add = [](std::vector<QuantileSketch>& sketches, const Batch& batch, size_t row) {
    for (size_t i = 0; i < sketches.size(); ++i) {
      const ColumnView& column = batch.columns[i];
      if (!column.is_null(row) && !std::isnan(column.at<double>(row))) sketches[i].add(column.at<double>(row));
    }
  };
  const std::vector empty(numbers.size(), QuantileSketch(std::min(relative_error, 1.0)));
  Value::List of_columns;
  for (QuantileSketch& sketch : summarize(input, numbers, empty, scope, add)) {
    Value::List values;
    for (const double value : sketch.quantiles(probabilities)) values.push_back({value});
    of_columns.push_back({std::move(values)});
  }
  return as_relation(Rows::one(DataType::array(DataType::array(TypeId::Double)), {std::move(of_columns)}));
}

ast::RelationPtr read_frequent_items(Message message, Scope& scope) {
  const double support = message.has("support") ? message.floating("support") : 0.01;
  if (std::isnan(support) || support < 1e-4 || support > 1) {
    throw Error(ErrorKind::IllegalArgument, "",
                fmt::format("requirement failed: Support must be in [1e-4, 1], but got {}.", support));
  }
  const std::vector<std::string> names = message.texts("cols");
  const ast::RelationPtr input = select_named(message, scope, names);
  const std::vector<Field> fields = scope.schema_of(input);
  ast::Exprs values_and_keys;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].type.is_nested()) throw unsupported("freqItems on arrays, maps and structs");
    values_and_keys.insert(values_and_keys.end(), {column_at(i), ast::call("to_pretty_string", {column_at(i)})});
  }

  const auto add = [&](std::vector<FrequentItems>& counters, const Batch& batch, size_t row) {
    for (size_t i = 0; i < counters.size(); ++i) {
      const ColumnView& column = batch.columns[2 * i];
      const auto key =
          column.is_null(row) ? std::nullopt : std::optional<std::string>(batch.columns[2 * i + 1].text(row));
      counters[i].add(key, [&] { return read_value(fields[i].type, column, row); }, 1);
    }
  };
  const std::vector empty(fields.size(), FrequentItems(static_cast<size_t>(1 / support)));
  Rows rows{{}, {{}}};
  for (size_t i = 0; const FrequentItems& items : summarize(input, values_and_keys, empty, scope, add)) {
    rows.fields.push_back({names[i] + "_freqItems", DataType::array(fields[i].type, fields[i].nullable), false});
    rows.values.front().push_back({items.values()});
    ++i;
  }
  return as_relation(rows);
}

constexpr RelationReader readers[] = {{"approx_quantile", read_quantiles}, {"freq_items", read_frequent_items}};

}  // namespace

std::span<const RelationReader> sketch_readers() { return readers; }

}  // namespace firesteel::connect
