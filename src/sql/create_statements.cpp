#include <fmt/format.h>

#include "common/names.h"
#include "plan/field_metadata.h"
#include "plan/view_names.h"
#include "sql/catalog_grammar.h"
#include "sql/literals.h"
#include "sql/types.h"

namespace firesteel::sql {
namespace {

using Clauses = std::vector<std::string_view>;
using plan::SaveMode;

std::vector<Field> read_column_definitions(Input& in) {
  in.expect("(");
  std::vector<Field> fields = in.comma_separated([&] { return read_column_definition(in); });
  in.expect(")");
  return fields;
}

// Each is a column of the table, or the definition of one more.
void read_partition_columns(Input& in, ast::CreateTable& create) {
  in.expect("(");
  create.partition_by = in.comma_separated([&] {
    if (in.at("(", 1)) {
      throw Error(ErrorKind::Unsupported, "UNSUPPORTED_PARTITION_TRANSFORM",
                  fmt::format("Unsupported partition transform: {}.", quoted_name(in.peek().text)));
    }
    if (in.peek(1).is_one_of(", )")) return in.name();
    return create.table.fields.emplace_back(read_column_definition(in)).name;
  });
  in.expect(")");
}

plan::Buckets read_buckets(Input& in) {
  plan::Buckets buckets{.columns = in.names_in_parentheses()};
  if (in.accept("SORTED BY (")) {
    buckets.sort_columns = in.comma_separated([&] {
      std::string name = in.name();
      in.accept("ASC");
      return name;
    });
    in.expect(")");
  }
  in.expect("INTO");
  buckets.count = read_size(in);
  in.expect("BUCKETS");
  return buckets;
}

// Hive's Parquet tables have the files of Spark's own.
std::string read_hive_format(Input& in) {
  if (!in.at("PARQUET")) throw unsupported("Hive tables STORED AS " + ascii_upper(in.peek().text));
  return ascii_lower(in.next().text);
}

bool read_table_clause(Input& in, ast::CreateTable& create, Clauses& seen) {
  plan::StoredTable& table = create.table;
  if (accept_once(in, "USING", seen)) {
    table.format = fmt::format("{}", fmt::join(in.dotted_name(), "."));
  } else if (accept_once(in, "STORED AS", seen)) {
    table.format = read_hive_format(in);
  } else if (accept_once(in, "OPTIONS", seen)) {
    table.options = read_properties(in);
  } else if (accept_once(in, "PARTITIONED BY", seen)) {
    read_partition_columns(in, create);
  } else if (accept_once(in, "CLUSTERED BY", seen)) {
    table.buckets = read_buckets(in);
  } else if (accept_once(in, "CLUSTER BY", seen)) {
    table.cluster_by = in.names_in_parentheses();
  } else if (accept_once(in, "LOCATION", seen)) {
    table.location = read_location(in);
  } else if (accept_once(in, "COMMENT", seen)) {
    table.comment = read_string(in);
  } else if (accept_once(in, "TBLPROPERTIES", seen)) {
    table.properties = read_table_properties(in);
  } else if (in.at("ROW FORMAT") || in.at("STORED BY") || in.at("SKEWED BY")) {
    throw unsupported(fmt::format("Hive tables with {} {}", ascii_upper(in.peek().text), ascii_upper(in.peek(1).text)));
  } else {
    return false;
  }
  return true;
}

ast::CreateTable read_table_definition(Input& in) {
  const Token& start = in.peek();
  const SaveMode mode = in.accept("IF NOT EXISTS") ? SaveMode::Ignore : SaveMode::ErrorIfExists;
  ast::CreateTable create{read_name(in), mode};
  if (in.accept("LIKE")) {
    create.like = read_name(in);
  } else if (in.at("(") && !in.at_wrapped_query()) {
    create.table.fields = read_column_definitions(in);
  }
  for (Clauses seen; read_table_clause(in, create, seen);) continue;
  if (create.like || !(in.accept("AS") || in.peek().is_one_of("SELECT WITH VALUES ("))) return create;
  if (!create.table.fields.empty()) {
    throw in.error(start, "",
                   "Operation not allowed: Schema may not be specified in a Create Table As Select (CTAS) statement.");
  }
  create.query = read_query(in);
  return create;
}

Field read_view_column(Input& in) {
  Field column{.name = in.name()};
  if (in.accept("COMMENT")) plan::set_metadata(column, plan::comment_key, read_string(in));
  return column;
}

// CREATE TEMPORARY VIEW v (a INT) USING csv OPTIONS (path '...')
Statement read_view_of_files(Input& in, const ast::DefineView& view) {
  ast::ReadFiles files;
  if (in.accept("(")) {
    files.schema = read_fields(in, SizedStrings::Refuse);
    in.expect(")");
  }
  in.expect("USING");
  files.format = fmt::format("{}", fmt::join(in.dotted_name(), "."));
  if (in.accept("OPTIONS")) {
    for (const auto& [key, value] : read_properties(in)) files.options[ascii_lower(key)] = value;
  }
  const bool is_global = view.lifetime == ast::DefineView::Lifetime::Global;
  return ast::CreateView{plan::temporary_view_name(view.name, is_global), ast::relation(std::move(files)),
                         view.mode == SaveMode::Overwrite};
}

}  // namespace

std::string read_location(Input& in) {
  std::string location = read_string(in);
  if (location.empty()) {
    throw Error(ErrorKind::IllegalArgument, "INVALID_EMPTY_LOCATION", "The location name cannot be empty string.");
  }
  return location;
}

Statement read_create_database(Input& in) {
  const bool if_not_exists = in.accept("IF NOT EXISTS");
  ast::CreateDatabase create{read_name(in), if_not_exists};
  for (Clauses seen;;) {
    if (accept_once(in, "COMMENT", seen)) {
      create.comment = read_string(in);
    } else if (accept_once(in, "LOCATION", seen)) {
      create.location = read_location(in);
    } else if (accept_once(in, "WITH DBPROPERTIES", seen) || accept_once(in, "WITH PROPERTIES", seen)) {
      create.properties = read_properties(in);
    } else {
      return create;
    }
  }
}

Statement read_create_table(Input& in, bool is_external) {
  ast::CreateTable create = read_table_definition(in);
  if (is_external) create.table.kind = plan::StoredTable::Kind::External;
  return create;
}

Statement read_replace_table(Input& in) {
  const ast::CreateTable create = read_table_definition(in);
  const std::string format = ascii_lower(create.table.format);
  if (format == "delta" || format == "iceberg") throw unsupported(fmt::format("the file format \"{}\"", format));
  return ast::ImpossibleOperation{create.name, create.query ? "REPLACE TABLE AS SELECT" : "REPLACE TABLE"};
}

Statement read_create_view(Input& in, ast::DefineView view) {
  const bool is_stored = view.lifetime == ast::DefineView::Lifetime::Stored;
  if (const Token& place = in.peek(); in.accept("IF NOT EXISTS")) {
    if (!is_stored) throw in.error(place, "", "It is not allowed to define a TEMPORARY view with IF NOT EXISTS.");
    if (view.mode == SaveMode::Overwrite) {
      throw in.error(place, "", "CREATE VIEW with both IF NOT EXISTS and REPLACE is not allowed.");
    }
    view.mode = SaveMode::Ignore;
  }
  view.name = read_name(in);
  if (!is_stored && in.at("USING", in.at("(") ? in.past_parentheses() : 0)) return read_view_of_files(in, view);
  if (in.accept("(")) {
    view.columns = in.comma_separated([&] { return read_view_column(in); });
    in.expect(")");
  }
  for (Clauses seen; !in.at("AS");) {
    if (accept_once(in, "COMMENT", seen)) {
      view.comment = read_string(in);
    } else if (accept_once(in, "TBLPROPERTIES", seen)) {
      view.properties = read_table_properties(in);
    } else if (!accept_once(in, "WITH SCHEMA COMPENSATION", seen)) {
      throw in.at("WITH SCHEMA") ? unsupported("views WITH SCHEMA other than COMPENSATION") : in.syntax_error();
    }
  }
  read_view_query(in, view);
  return view;
}

void read_view_query(Input& in, ast::DefineView& view) {
  in.expect("AS");
  const size_t start = in.position();
  view.query = read_query(in);
  view.text = text_since(in, start);
}

}  // namespace firesteel::sql
