#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "functions/library/collections.h"
#include "functions/ordering.h"
#include "functions/registry.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

using Entries = std::vector<std::pair<Ref, Ref>>;
// Returns false for a null result.
using EntrySource = std::function<bool(const Row&, Entries&)>;

Error duplicate_key(const DataType& type, Ref key) {
  return {
      ErrorKind::Runtime, "DUPLICATED_MAP_KEY",
      fmt::format("Duplicate map key {} was found, please check the input data. If you want to remove the duplicated "
                  "keys, you can set "
                  "\"spark.sql.mapKeyDedupPolicy\" to \"LAST_WIN\" so that the key inserted at last takes precedence.",
                  literal_text(type, read_value(type, *key.column, key.row), {}))};
}

void write_map(const DataType& type, const Entries& entries, bool last_wins, Slot result) {
  const DataType& key_type = type.key().type;
  std::map<Ref, size_t, ValueLess> places(ValueLess{&key_type});
  Entries kept;
  for (const auto& [key, value] : entries) {
    if (key.is_null()) throw Error(ErrorKind::Runtime, "NULL_MAP_KEY", "Cannot use null as map key.");
    const auto [place, is_new] = places.emplace(key, kept.size());
    if (!is_new && !last_wins) throw duplicate_key(key_type, key);
    if (is_new) kept.emplace_back(key, value);
    kept[place->second].second = value;
  }
  Slot next = result.make_list(kept.size());
  for (const auto& [key, value] : kept) {
    next.field(0).copy(key_type, key);
    (next++).field(1).copy(type.value().type, value);
  }
}

ExprPtr build_map(Call& call, Exprs arguments, const DataType& type, EntrySource source, int properties = 0) {
  if (type.key().type.contains(TypeId::Map) || type.key().type.contains(TypeId::Variant)) {
    throw call.mismatch("INVALID_MAP_KEY_TYPE",
                        fmt::format("The key of map cannot be/contain {}.", quoted_type(type.key().type)));
  }
  const bool last_wins = call.context().settings.text("spark.sql.mapKeyDedupPolicy") == "last_win";
  return call.dynamic(
      std::move(arguments), type,
      [type, last_wins, source = std::move(source)](const Row& row) {
        Entries entries;
        source(row, entries) ? write_map(type, entries, last_wins, row.result) : row.result.set_null();
      },
      properties | MayFail);
}

ExprPtr make_map(Call& call) {
  if (call.size() % 2 != 0) throw call.wrong_count("2n (n > 0)");
  Exprs keys;
  Exprs values;
  for (size_t i = 0; i < call.size(); ++i) (i % 2 == 0 ? keys : values).push_back(call[i]);
  keys = call.unify(keys);
  values = call.unify(values);
  const bool has_null = std::ranges::any_of(values, [](const ExprPtr& value) { return value->nullable; });
  const DataType type = keys.empty() ? DataType::map(TypeId::Null, TypeId::Null, false)
                                     : DataType::map(keys[0]->type, values[0]->type, has_null);
  Exprs arguments;
  for (size_t i = 0; i < keys.size(); ++i)
    arguments.insert(arguments.end(),
                     {literal_value(keys[i]) != nullptr ? keys[i] : normalize_key(keys[i]), values[i]});
  return build_map(
      call, std::move(arguments), type,
      [](const Row& row, Entries& entries) {
        for (size_t i = 0; i < row.size(); i += 2) entries.emplace_back(row[i], row[i + 1]);
        return true;
      },
      SeesNulls | NeverNull);
}

ExprPtr map_from_arrays(Call& call) {
  const Field& value = call.array(1)->type.element();
  const DataType type = DataType::map(call.array(0)->type.element().type, value.type, value.nullable);
  return build_map(call, {normalize_key(call[0]), call[1]}, type, [](const Row& row, Entries& entries) {
    const Elements keys = row[0].elements();
    if (keys.size != row[1].elements().size) {
      throw Error(ErrorKind::Runtime, "", "The key array and value array of MapData must have the same length.");
    }
    for (size_t i = 0; i < keys.size; ++i) entries.emplace_back(keys[i], row[1].elements()[i]);
    return true;
  });
}

// Of maps, or of arrays of pairs.
bool entries_of_all(const Row& row, Entries& entries) {
  for (size_t i = 0; i < row.size(); ++i) {
    for (const Ref entry : row[i].elements()) {
      if (entry.is_null()) return false;
      entries.emplace_back(entry.field(0), entry.field(1));
    }
  }
  return true;
}

ExprPtr map_from_entries(Call& call) {
  const Field& entry = call.array(0)->type.element();
  const auto parts = entry.type.fields();
  if (!entry.type.is(TypeId::Struct) || parts.size() != 2) throw call.wrong_type(0, R"("ARRAY" of pair "STRUCT")");
  return build_map(call, {call[0]}, DataType::map(parts[0].type, parts[1].type, parts[1].nullable), entries_of_all,
                   entry.nullable ? Nullable : 0);
}

ExprPtr map_concat(Call& call) {
  for (size_t i = 0; i < call.size(); ++i) call.map(i);
  const Exprs maps = call.unify(call.arguments());
  return build_map(call, maps, maps.empty() ? DataType::map(TypeId::String, TypeId::String) : maps[0]->type,
                   entries_of_all);
}

ExprPtr map_side(Call& call) {
  const bool of_keys = call.name() == "map_keys";
  const Field& side = of_keys ? call.map(0)->type.key() : call.map(0)->type.value();
  return call.dynamic({call[0]}, DataType::array(side.type, of_keys || side.nullable),
                      [type = side.type, index = of_keys ? 0 : 1](const Row& row) {
                        Slot next = row.result.make_list(row[0].elements().size);
                        for (const Ref entry : row[0].elements()) (next++).copy(type, entry.field(index));
                      });
}

ExprPtr map_entries(Call& call) {
  const DataType type = DataType::array(call.map(0)->type.element().type, false);
  return call.dynamic({call[0]}, type, [type](const Row& row) { row.result.copy(type, row[0]); });
}

ExprPtr map_contains_key(Call& call) {
  const ExprPtr keys = call.invoke("map_keys", {call.map(0)});
  return call.invoke("array_contains", {keys, call[1]});
}

ExprPtr map_item(Call& call) {
  call.set_text(fmt::format("{}[{}]", call.text(0), call.text(1)));
  return map_lookup(call);
}

constexpr Function functions[] = {
    {"map", 0, any_number, make_map},
    {"map_from_arrays", 2, 2, map_from_arrays},
    {"map_from_entries", 1, 1, map_from_entries},
    {"map_concat", 0, any_number, map_concat},
    {"map_keys", 1, 1, map_side},
    {"map_values", 1, 1, map_side},
    {"map_entries", 1, 1, map_entries},
    {"map_contains_key", 2, 2, map_contains_key},
    {"map item", 2, 2, map_item},
};

}  // namespace

const Family map_family{"Maps", functions};

ExprPtr map_lookup(Call& call) {
  ExprPtr map = call[0];
  // Unlike [], element_at widens the keys rather than narrowing what is sought.
  const std::optional<DataType> wider =
      common_type(map->type.key().type, call.type(1), call.ansi(), Widening::Tightest);
  if (wider && call.name() != "map item")
    map = call.cast(map, DataType::map(*wider, map->type.value().type, map->type.value().nullable));
  const DataType type = map->type;
  return call.dynamic(
      {map, call.as(1, type.key().type)}, type.value().type,
      [type](const Row& row) {
        for (const Ref entry : row[0].elements()) {
          if (compare(type.key().type, entry.field(0), row[1]) == 0)
            return row.result.copy(type.value().type, entry.field(1));
        }
        row.result.set_null();
      },
      Nullable);
}

}  // namespace firesteel::functions
