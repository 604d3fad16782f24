#pragma once

// CSV, JSON and plain text, which our own code reads and writes for DuckDB.

#include "engine/files/format.h"
#include "formats/format.h"

namespace firesteel::engine {

std::unique_ptr<FileReader> text_file_reader(std::unique_ptr<formats::InputFormat> format);
std::unique_ptr<FileWriter> text_file_writer(formats::OutputFormat format, std::span<const Field> fields);

}  // namespace firesteel::engine
