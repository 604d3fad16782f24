#include "codegen/cells.h"

#include "runtime/time/civil.h"

namespace firesteel::codegen {

using python::ColumnType;
using python::Kind;

bool is_read_directly(const ColumnType& type, const compiler::Program& program) {
  const std::optional<runtime::TimeZone>& zone = program.constants.local_zone();
  if (type.type.is(TypeId::Timestamp)) return zone && zone->is_fixed();
  return type.kind <= Kind::Bytes || type.kind == Kind::Date || type.kind == Kind::DateTime;
}

bool is_stored_directly(const ColumnType& type) {
  return type.storage <= Storage::Text && type.storage != Storage::Int128;
}

LLVMTypeRef cell_type(const Emitter& emit, Storage storage) {
  if (storage == Storage::Text) return emit.words_type;
  if (storage == Storage::Float || storage == Storage::Double)
    return storage == Storage::Float ? emit.float_type : emit.double_type;
  return emit.integer_type(8 * cell_size(storage));
}

Words read_present(Emitter& emit, const ColumnType& type, const compiler::Program& program, LLVMValueRef address) {
  if (type.storage == Storage::Text)
    return emit.call(type.kind == Kind::Str ? "native.read_text" : "native.read_bytes", {emit.pointer(address)});
  LLVMValueRef cell = LLVMBuildLoad2(emit, cell_type(emit, type.storage), address, "");
  if (type.kind == Kind::Float)
    cell = LLVMBuildBitCast(emit, LLVMBuildFPCast(emit, cell, emit.double_type, ""), emit.word_type, "");
  if (type.kind == Kind::Bool) cell = LLVMBuildIsNotNull(emit, cell, "");
  cell = LLVMBuildIntCast2(emit, cell, emit.word_type, type.kind == Kind::Bool ? 0 : 1, "");
  if (type.kind == Kind::Date) return emit.call("native.read_date", {emit.integer(cell)});
  if (type.kind != Kind::DateTime) return {cell, emit.meta(type.kind)};
  const int64_t seconds = type.type.is(TypeId::Timestamp) ? program.constants.local_zone()->offset_at(0) : 0;
  const Words offset = emit.constant(python::Value::integer(seconds * runtime::micros_per_second));
  return emit.call("native.read_datetime", {emit.integer(cell), offset});
}

LLVMValueRef as_cell(const Emitter& emit, const ColumnType& type, Words result) {
  LLVMTypeRef cell = cell_type(emit, type.storage);
  if (type.kind != Kind::Float) return LLVMBuildIntCast2(emit, result.payload, cell, 1, "");
  return LLVMBuildFPCast(emit, LLVMBuildBitCast(emit, result.payload, emit.double_type, ""), cell, "");
}

}  // namespace firesteel::codegen
