#include <fmt/core.h>

#include "common/names.h"
#include "plan/field_metadata.h"
#include "sql/catalog_grammar.h"
#include "sql/literals.h"
#include "sql/types.h"

namespace firesteel::sql {
namespace {

using Change = decltype(ast::AlterTable::change);

Error unsupported_change(const Input& in, std::string_view object) {
  return unsupported(
      fmt::format("ALTER {} with {} {}", object, ascii_upper(in.peek().text), ascii_upper(in.peek(1).text)));
}

ast::ChangeProperties read_unset(Input& in) {
  in.accept("IF EXISTS");
  in.expect("(");
  ast::ChangeProperties change{.unset = in.comma_separated([&] { return read_property_key(in); })};
  in.expect(")");
  return change;
}

ast::PartitionSpec read_partition(Input& in) {
  if (!in.at("PARTITION (")) throw in.syntax_error();
  return read_partition_clause(in);
}

ast::AddColumns read_new_columns(Input& in) {
  const bool in_parentheses = in.accept("(");
  ast::AddColumns add{in.comma_separated([&] { return read_column_definition(in); })};
  if (in.peek().is_one_of("FIRST AFTER")) throw unsupported("ADD COLUMN with FIRST or AFTER");
  if (in_parentheses) in.expect(")");
  return add;
}

ast::ChangeColumn read_column_change(Input& in) {
  in.accept("COLUMN");
  ast::ChangeColumn change{in.name()};
  if (in.accept("COMMENT")) {
    change.comment = read_string(in);
  } else if (in.accept("TYPE")) {
    change.declared = Field{change.name, read_type(in, SizedStrings::Refuse)};
  } else if (in.peek().is_one_of("SET DROP FIRST AFTER .")) {
    throw unsupported_change(in, "COLUMN");
  } else {
    change.declared = read_column_definition(in);
    change.comment = plan::metadata_text(*change.declared, plan::comment_key);
  }
  return change;
}

ast::AddPartitions read_new_partitions(Input& in) {
  ast::AddPartitions add{.if_not_exists = in.accept("IF NOT EXISTS")};
  do add.partitions.push_back({read_partition(in), in.accept("LOCATION") ? read_location(in) : ""});
  while (in.at("PARTITION"));
  return add;
}

ast::DropPartitions read_dropped_partitions(Input& in) {
  const bool if_exists = in.accept("IF EXISTS");
  ast::DropPartitions drop{in.comma_separated([&] { return read_partition(in); }), if_exists};
  in.accept("PURGE");
  return drop;
}

Change read_change(Input& in) {
  if (in.accept("SET TBLPROPERTIES")) return ast::ChangeProperties{read_table_properties(in)};
  if (in.accept("UNSET TBLPROPERTIES")) return read_unset(in);
  if (in.accept("ADD COLUMNS") || in.accept("ADD COLUMN")) return read_new_columns(in);
  if (in.accept("ALTER") || in.accept("CHANGE")) return read_column_change(in);
  if (in.accept("RECOVER PARTITIONS")) return ast::RecoverPartitions{};
  if (in.peek(1).is_one_of("IF PARTITION")) {
    if (in.accept("ADD")) return read_new_partitions(in);
    if (in.accept("DROP")) return read_dropped_partitions(in);
  }
  ast::PartitionSpec partition = read_partition_clause(in);
  if (in.accept("SET LOCATION")) return ast::SetLocation{std::move(partition), read_location(in)};
  if (!partition.empty() && in.accept("RENAME TO"))
    return ast::RenamePartition{std::move(partition), read_partition(in)};
  throw in.peek(1).is_name() ? unsupported_change(in, "TABLE") : in.syntax_error();
}

}  // namespace

Statement read_alter_database(Input& in) {
  ast::Name name = read_name(in);
  if (in.accept("SET DBPROPERTIES") || in.accept("SET PROPERTIES")) {
    return ast::AlterDatabase{std::move(name), {read_properties(in)}};
  }
  if (!in.accept("UNSET DBPROPERTIES") && !in.accept("UNSET PROPERTIES")) throw unsupported_change(in, "DATABASE");
  return ast::AlterDatabase{std::move(name), read_unset(in)};
}

Statement read_alter_table(Input& in, bool is_view) {
  ast::Name name = read_name(in);
  if (in.accept("RENAME TO")) return ast::RenameTable{std::move(name), read_name(in), is_view};
  if (is_view && in.at("AS")) {
    ast::DefineView view{.name = std::move(name), .mode = plan::SaveMode::Overwrite, .alters = true};
    read_view_query(in, view);
    return view;
  }
  if (in.peek().is_one_of("RENAME DROP REPLACE") && in.peek(1).is_one_of("COLUMN COLUMNS")) {
    const std::string operation = in.at("REPLACE") ? "REPLACE COLUMNS" : ascii_upper(in.peek().text) + " COLUMN";
    while (!in.at_end()) in.next();
    return ast::ImpossibleOperation{std::move(name), operation};
  }
  return ast::AlterTable{std::move(name), read_change(in)};
}

Statement read_comment_on(Input& in) {
  const bool is_table = in.at("TABLE");
  if (!is_table && !in.peek().is_one_of(database_words)) throw unsupported("COMMENT ON " + ascii_upper(in.peek().text));
  in.next();
  ast::Name name = read_name(in);
  in.expect("IS");
  ast::ChangeProperties change{.set = {{std::string(plan::comment_key), in.accept("NULL") ? "" : read_string(in)}}};
  if (is_table) return ast::AlterTable{std::move(name), std::move(change)};
  return ast::AlterDatabase{std::move(name), std::move(change)};
}

Statement read_repair_table(Input& in) {
  ast::Name name = read_name(in);
  ast::RecoverPartitions recover;
  if (in.accept("DROP PARTITIONS")) {
    recover = {.adds = false, .drops = true};
  } else if (!in.accept("ADD PARTITIONS")) {
    recover.drops = in.accept("SYNC PARTITIONS");
  }
  return ast::AlterTable{std::move(name), recover};
}

}  // namespace firesteel::sql
