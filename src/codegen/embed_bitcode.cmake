# Writes hot_bitcode.cpp, which defines what hot_bitcode.h declares, from hot.bc in the current folder.
execute_process(COMMAND ${NM} --extern-only hot.bc OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "U [^\n]+|W [^\n]*kernel_thunk[^\n]*" lines "${listing}")
list(TRANSFORM lines REPLACE "^. " "" OUTPUT_VARIABLE names)
# LLVM may call these where the bitcode does not.
list(APPEND names _Unwind_Resume __divti3 __modti3 __udivti3 __umodti3 bcmp ceil floor fma memchr memcmp memcpy memmove
                  memset nearbyint rint sincos sqrt trunc)
list(REMOVE_DUPLICATES names)

set(number 0)
foreach(name ${names})
  string(APPEND declarations "extern const char symbol_${number}[] asm(\"${name}\");\n")
  string(APPEND rows "    {\"${name}\", symbol_${number}},\n")
  math(EXPR number "${number} + 1")
endforeach()
file(READ hot.bc bytes HEX)
string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")

file(WRITE hot_bitcode.cpp "#include \"codegen/hot_bitcode.h\"

namespace firesteel::codegen {

${declarations}
static const NativeSymbol symbols[] = {
${rows}};
alignas(8) static const char bitcode[] = \"${bytes}\";

std::span<const NativeSymbol> hot_symbols() { return symbols; }
std::string_view hot_bitcode() { return {bitcode, sizeof bitcode - 1}; }

}  // namespace firesteel::codegen
")
