// INSERT, ANALYZE, CACHE and REFRESH.

#include <fmt/format.h>

#include "common/names.h"
#include "sql/catalog_grammar.h"
#include "sql/literals.h"

namespace firesteel::sql {
namespace {

// After INSERT OVERWRITE DIRECTORY.
Statement read_directory_insert(Input& in) {
  ast::WriteFiles write{.mode = plan::SaveMode::Overwrite};
  if (in.peek().kind == TokenKind::String) write.path = read_string(in);
  if (!in.accept("USING") && !in.accept("STORED AS")) throw unsupported("INSERT OVERWRITE DIRECTORY in Hive's format");
  write.format = in.name();
  if (in.accept("OPTIONS")) {
    for (const auto& [key, value] : read_properties(in)) write.options[ascii_lower(key)] = value;
  }
  if (write.path.empty() != write.options.contains("path")) {
    throw in.error(in.peek(), "", "Directory path and 'path' in OPTIONS should be specified one, but not both.");
  }
  write.input = read_query(in);
  return write;
}

plan::StorageLevel storage_level_named(const std::string& written) {
  constexpr std::pair<std::string_view, plan::StorageLevel> levels[] = {
      {"NONE", plan::StorageLevel::none()},           {"DISK_ONLY", {true, false, false, false}},
      {"MEMORY_ONLY", {false, true, false, true}},    {"MEMORY_ONLY_SER", {false, true, false, false}},
      {"MEMORY_AND_DISK", {true, true, false, true}}, {"MEMORY_AND_DISK_SER", {true, true, false, false}},
      {"OFF_HEAP", {true, true, true, false}},
  };
  const std::string wanted = ascii_upper(written);
  for (auto [name, level] : levels) {
    for (; level.replication <= 3; ++level.replication) {
      if (wanted == (level.replication == 1 ? std::string(name) : fmt::format("{}_{}", name, level.replication)))
        return level;
    }
  }
  throw Error(ErrorKind::IllegalArgument, "", "Invalid StorageLevel: " + wanted);
}

}  // namespace

Statement read_insert(Input& in) {
  const bool overwrite = in.accept("OVERWRITE");
  if (overwrite && (in.accept("DIRECTORY") || in.accept("LOCAL DIRECTORY"))) return read_directory_insert(in);
  if (!overwrite) in.expect("INTO");
  if (in.peek(1).is_name()) in.accept("TABLE");
  ast::Insert insert{.name = read_name(in), .overwrite = overwrite, .partition = read_partition_clause(in)};
  insert.if_not_exists = overwrite && !insert.partition.empty() && in.accept("IF NOT EXISTS");
  insert.by_name = in.accept("BY NAME");
  if (!insert.by_name && in.at("(") && !in.at_wrapped_query()) insert.columns = in.names_in_parentheses();
  if (in.at("REPLACE")) throw unsupported("INSERT with REPLACE");
  insert.query = read_query(in);
  return insert;
}

Statement read_analyze(Input& in) {
  ast::AnalyzeTable analyze{.whole_database = in.accept("TABLES")};
  if (!analyze.whole_database) in.expect("TABLE");
  if (!analyze.whole_database || in.accept("IN") || in.accept("FROM")) analyze.name = read_name(in);
  analyze.partition = read_partition_clause(in);
  in.expect("COMPUTE STATISTICS");
  if (in.accept("FOR COLUMNS")) {
    analyze.columns = in.comma_separated([&] { return in.name(); });
  } else if (!in.accept("FOR ALL COLUMNS")) {
    analyze.counts_rows = !in.accept("NOSCAN");
  }
  return analyze;
}

Statement read_cache_table(Input& in) {
  ast::CacheTable cache{.lazy = in.accept("LAZY")};
  in.expect("TABLE");
  cache.name = read_name(in);
  if (in.accept("OPTIONS")) {
    for (const auto& [key, value] : read_properties(in)) {
      if (ascii_lower(key) == "storagelevel") cache.level = storage_level_named(value);  // Spark knows no other.
    }
  }
  if (in.accept("AS") || !(in.at_end() || in.at(";"))) cache.query = read_query(in);
  return cache;
}

Statement read_refresh(Input& in) {
  if (in.accept("TABLE")) return ast::RefreshTable{read_name(in)};
  if (in.peek().kind != TokenKind::String) throw unsupported("REFRESH of anything but a TABLE or a path in quotes");
  return ast::RefreshPath{read_string(in)};
}

}  // namespace firesteel::sql
