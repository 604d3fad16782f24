#include "engine/files/scatter.h"

#include <map>

#include "engine/duck/database.h"
#include "engine/lowering/placed_rows.h"
#include "runtime/text/text_builder.h"

namespace firesteel::engine {
namespace {

constexpr size_t most_groups = 64;
constexpr size_t no_group = most_groups;

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};
using GroupNumbers = std::unordered_map<std::string, size_t, TextHash, std::equal_to<>>;

// Bytes that are equal for equal keys.
class KeyEncoder {
 public:
  explicit KeyEncoder(std::span<const DataType> types) {
    for (const DataType& type : types)
      sizes_.push_back(storage_of(type) == Storage::Text ? 0 : cell_size(storage_of(type)));
  }

  // Lasts until the next call.
  std::string_view of(std::span<const ColumnView> keys, size_t row) {
    bytes_.truncate(0);
    for (size_t i = 0; i < keys.size(); ++i) {
      const bool is_null = keys[i].is_null(row);
      bytes_.append(static_cast<char>(is_null));
      if (is_null) continue;
      if (sizes_[i] > 0) {
        bytes_.append({static_cast<const char*>(keys[i].cells) + keys[i].cell_of(row) * sizes_[i], sizes_[i]});
      } else {
        bytes_.append(keys[i].text(row));
        bytes_.append('\xff');  // which UTF-8 never has
      }
    }
    return bytes_.view();
  }

 private:
  std::vector<size_t> sizes_;  // 0 for text
  Arena arena_;
  runtime::TextBuilder bytes_{arena_};
};

class Scatter {
 public:
  Scatter(Query& query, const std::vector<DataType>& types, size_t key_count)
      : query_(query), types_(types), value_count_(types.size() - key_count) {}

  RowSink::Flush prepare(const RowSink::Rows& rows) {
    const auto connection = std::make_shared<duck::Connection>(query_.database().connect());
    const auto parts = std::make_shared<std::map<size_t, RowBuffer>>();
    KeyEncoder encoder(std::span(types_).subspan(value_count_));
    GroupNumbers known;
    std::vector<std::vector<uint32_t>> chosen(most_groups + 1);
    rows([&](const Batch& batch) {
      const std::span<const ColumnView> keys = batch.columns.subspan(value_count_);
      for (uint32_t row = 0; row < batch.rows; ++row) {
        const std::string_view key = encoder.of(keys, row);
        auto found = known.find(key);
        if (found == known.end()) found = known.emplace(key, group_of(key, keys, row)).first;
        chosen[found->second].push_back(row);
      }
      for (size_t group = 0; group < chosen.size(); ++group) {
        if (chosen[group].empty()) continue;
        const auto width = static_cast<ptrdiff_t>(group == no_group ? types_.size() : value_count_);
        if (!parts->contains(group))
          parts->emplace(group, RowBuffer(connection, {types_.begin(), types_.begin() + width}));
        parts->at(group).append(batch, chosen[group]);
        chosen[group].clear();
      }
    });
    for (auto& [group, part] : *parts) part.seal();
    return [this, parts] {
      const std::scoped_lock lock(mutex_);
      for (auto& [group, part] : *parts) add(group == no_group ? result_.rest : result_.groups[group].pieces, part);
    };
  }

  Scattered take() { return std::move(result_); }

 private:
  size_t group_of(std::string_view key, std::span<const ColumnView> keys, size_t row) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
    if (numbers_.size() == most_groups) return no_group;
    Value::List& values = result_.groups.emplace_back().key;
    for (size_t i = 0; i < keys.size(); ++i) values.push_back(read_value(types_[value_count_ + i], keys[i], row));
    return numbers_.emplace(key, numbers_.size()).first->second;
  }

  static void add(std::vector<RowBuffer>& pieces, RowBuffer& part) {
    const bool fits = !pieces.empty() && pieces.back().rows() + part.rows() <= rows_per_piece;
    fits ? pieces.back().append(std::move(part)) : pieces.push_back(std::move(part));
  }

  Query& query_;
  const std::vector<DataType>& types_;
  size_t value_count_;
  std::mutex mutex_;
  GroupNumbers numbers_;
  Scattered result_;
};

}  // namespace

Scattered scatter_rows(Query& query, const std::string& sql, const std::vector<DataType>& types, size_t key_count) {
  Scatter scatter(query, types, key_count);
  query.pour(sql, {types, rows_per_piece, [&](const RowSink::Rows& rows) { return scatter.prepare(rows); }});
  return scatter.take();
}

}  // namespace firesteel::engine
