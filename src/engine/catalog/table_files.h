#pragma once

// The files of a stored table, as a query reads them.

#include "engine/catalog/catalog_call.h"

namespace firesteel::engine {

// A scan without files. It gets them for each query, and so sees what has been inserted since.
plan::PlanPtr table_plan(CatalogCall& call, const plan::StoredTable& table);
plan::PlanPtr with_current_files(CatalogCall& call, const plan::Node& scan);
std::vector<plan::DataFile> list_files(CatalogCall& call, const plan::StoredTable& table);
bool belongs_to(const plan::FileSet& files, const plan::TableName& table);

// These have those of the table's options that apply.
ast::ReadFiles reader_of(const plan::StoredTable& table);
ast::WriteFiles writer_of(const plan::StoredTable& table);

}  // namespace firesteel::engine
