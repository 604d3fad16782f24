#pragma once

#include "codegen/emitter.h"
#include "compiler/program.h"

namespace firesteel::codegen {

// Adds the program's BatchFunction to the emitter's module, under `name`. With lanes, it gets few rows.
void emit_program(Emitter& emitter, const compiler::Program& program, const char* name, bool has_lanes);
// Whether that function clears bits of the result's validity mask itself.
bool needs_validity(const compiler::Program& program);
bool writes_output(const compiler::Program& program);

}  // namespace firesteel::codegen
