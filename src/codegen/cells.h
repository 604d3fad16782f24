#pragma once

// The cells that generated code reads and writes by itself.

#include "codegen/emitter.h"
#include "compiler/program.h"

namespace firesteel::codegen {

// Their values take no memory.
inline constexpr python::KindSet scalar_kinds = python::number_kinds | python::Kind::None | python::Kind::Date |
                                                python::Kind::DateTime | python::Kind::Time | python::Kind::TimeDelta;

bool is_read_directly(const python::ColumnType& type, const compiler::Program& program);
bool is_stored_directly(const python::ColumnType& type);

LLVMTypeRef cell_type(const Emitter& emit, Storage storage);
// Of a cell that is not null. A date or time may fail.
Words read_present(Emitter& emit, const python::ColumnType& type, const compiler::Program& program,
                   LLVMValueRef address);
// For a result that is not text.
LLVMValueRef as_cell(const Emitter& emit, const python::ColumnType& type, Words result);

}  // namespace firesteel::codegen
