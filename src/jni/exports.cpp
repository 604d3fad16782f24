// The methods of Native.scala. Arrays are copied both ways, so neither side ever points into the other's memory.

#include <jni.h>

#include <array>
#include <bit>
#include <random>

#include "common/data_type_json.h"
#include "common/error.h"
#include "jni/filter_questions.h"
#include "jni/kernel_task.h"

namespace firesteel::jni {
namespace {

template <class Buffer>
void copy_in(JNIEnv* jvm, jbyteArray array, jint bytes, Buffer& buffer) {
  buffer.resize(bytes / sizeof(typename Buffer::value_type));
  if (bytes > 0) jvm->GetByteArrayRegion(array, 0, bytes, reinterpret_cast<jbyte*>(buffer.data()));
}

template <class Buffer>
void copy_out(JNIEnv* jvm, const Buffer& buffer, jbyteArray array) {
  jvm->SetByteArrayRegion(array, 0, static_cast<jsize>(buffer.size()), reinterpret_cast<const jbyte*>(buffer.data()));
}

std::string text_of(JNIEnv* jvm, jbyteArray array) {
  std::string text;
  copy_in(jvm, array, jvm->GetArrayLength(array), text);
  return text;
}

jbyteArray array_of(JNIEnv* jvm, std::string_view text) {
  jbyteArray array = jvm->NewByteArray(static_cast<jsize>(text.size()));
  if (array != nullptr) copy_out(jvm, text, array);
  return array;
}

// Where a step fails, the JVM has an exception of its own to throw.
void throw_in_jvm(JNIEnv* jvm, std::string_view message) {
  if (jvm->ExceptionCheck() == JNI_TRUE) return;
  jclass type = jvm->FindClass("org/apache/spark/sql/firesteel/NativeFailure");
  jbyteArray text = type != nullptr ? array_of(jvm, message) : nullptr;
  jobject failure = text != nullptr ? jvm->NewObject(type, jvm->GetMethodID(type, "<init>", "([B)V"), text) : nullptr;
  if (failure != nullptr) jvm->Throw(static_cast<jthrowable>(failure));
}

template <auto Method>
struct Guarded;

// No C++ exception may reach the JVM.
template <class Result, class... Arguments, Result (*Method)(JNIEnv*, Arguments...)>
struct Guarded<Method> {
  static Result call(JNIEnv* jvm, jobject /*self*/, Arguments... arguments) noexcept {
    try {
      return Method(jvm, arguments...);
    } catch (const std::exception& error) {
      throw_in_jvm(jvm, error.what());
    } catch (...) {
      throw_in_jvm(jvm, "an unknown failure in native code");
    }
    return Result();
  }
};

template <auto Method>
JNINativeMethod method(const char* name, const char* signature) {
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(&Guarded<Method>::call)};
}

CompiledUdf& udf_at(jlong handle) { return *std::bit_cast<CompiledUdf*>(handle); }
KernelTask& task_at(jlong handle) { return *std::bit_cast<KernelTask*>(handle); }

DataType parse_columns(const std::string& json) {
  try {
    return data_type_from_json(json);
  } catch (const Error&) {
    throw std::runtime_error("has a column of a type that kernels lack, such as a user-defined or collated one");
  }
}

// `columns` is a struct type with a field for each argument, named by its keyword, and last one for the result.
jlong compile(JNIEnv* jvm, jbyteArray snapshot, jint mode, jbyteArray columns, jbyteArray time_zone) {
  const DataType type = parse_columns(text_of(jvm, columns));
  compiler::UdfSignature signature{.mode = static_cast<compiler::UdfMode>(mode),
                                   .result = type.fields().back().type,
                                   .session_time_zone = text_of(jvm, time_zone)};
  for (const Field& field : type.fields().first(type.fields().size() - 1)) {
    signature.arguments.push_back({field.type, field.nullable, field.name});
  }
  return std::bit_cast<jlong>(new CompiledUdf(text_of(jvm, snapshot), std::move(signature)));
}

jboolean may_change_arguments(JNIEnv* /*jvm*/, jlong udf) {
  return compiler::may_change_arguments(*udf_at(udf).program) ? JNI_TRUE : JNI_FALSE;
}

template <class Ask>
jbyteArray answer(JNIEnv* jvm, jbyteArray question, Ask ask) {
  const std::string asked = text_of(jvm, question);
  std::string answered;
  OwnStack(compiler_stack_bytes).run([&] { answered = ask(asked); });
  return array_of(jvm, answered);
}

jbyteArray kept_rows(JNIEnv* jvm, jlong udf, jbyteArray question) {
  return answer(jvm, question, [&](std::string_view asked) { return rows_to_keep(*udf_at(udf).program, asked); });
}

jbyteArray kept_ranges(JNIEnv* jvm, jlong udf, jbyteArray question, jint argument) {
  return answer(jvm, question,
                [&](std::string_view asked) { return ranges_to_keep(*udf_at(udf).program, asked, argument); });
}

void release(JNIEnv* /*jvm*/, jlong udf) { delete &udf_at(udf); }

jlong start(JNIEnv* /*jvm*/, jlong udf, jboolean is_auto) {
  return std::bit_cast<jlong>(new KernelTask(udf_at(udf), is_auto == JNI_TRUE));
}

void set_argument(JNIEnv* jvm, jlong task, jint index, jbyteArray states, jint state_bytes, jbyteArray cells,
                  jint cell_bytes, jbyteArray data, jint data_bytes, jbyteArray selection, jint selection_bytes) {
  PackedColumn& column = task_at(task).argument(index);
  copy_in(jvm, states, state_bytes, column.states);
  copy_in(jvm, cells, cell_bytes, column.cells);
  copy_in(jvm, data, data_bytes, column.data);
  copy_in(jvm, selection, selection_bytes, column.selection);
}

// Gives the size of the result's data.
jint run(JNIEnv* /*jvm*/, jlong task, jint rows) {
  task_at(task).run(rows);
  return static_cast<jint>(task_at(task).result().data.size());
}

// Gives the number of rows that exited.
jint fetch_result(JNIEnv* jvm, jlong task, jbyteArray states, jbyteArray cells, jbyteArray data) {
  const PackedColumn& result = task_at(task).result();
  copy_out(jvm, result.states, states);
  copy_out(jvm, result.cells, cells);
  copy_out(jvm, result.data, data);
  return static_cast<jint>(task_at(task).outcome().exits.size());
}

jbyteArray output(JNIEnv* jvm, jlong task) { return array_of(jvm, task_at(task).outcome().output); }

// Three numbers for each: the accumulator, 1 if the sum is a double, and its bits.
jlongArray sums(JNIEnv* jvm, jlong task) {
  std::vector<jlong> numbers;
  for (const auto& [accumulator, sum] : task_at(task).outcome().sums) {
    const jlong bits = std::visit([](auto number) { return std::bit_cast<jlong>(number); }, sum);
    numbers.insert(numbers.end(), {accumulator, std::holds_alternative<double>(sum) ? 1 : 0, bits});
  }
  const auto size = static_cast<jsize>(numbers.size());
  jlongArray array = jvm->NewLongArray(size);
  if (array != nullptr) jvm->SetLongArrayRegion(array, 0, size, numbers.data());
  return array;
}

void cancel(JNIEnv* /*jvm*/, jlong task) { task_at(task).cancel(); }

void finish(JNIEnv* /*jvm*/, jlong task) { delete &task_at(task); }

jint register_methods(JNIEnv* jvm) {
  const std::array methods = {
      method<compile>("compile", "([BI[B[B)J"),
      method<may_change_arguments>("mayChangeArguments", "(J)Z"),
      method<kept_rows>("rowsToKeep", "(J[B)[B"),
      method<kept_ranges>("rangesToKeep", "(J[BI)[B"),
      method<release>("release", "(J)V"),
      method<start>("start", "(JZ)J"),
      method<set_argument>("setArgument", "(JI[BI[BI[BI[BI)V"),
      method<run>("run", "(JI)I"),
      method<fetch_result>("fetchResult", "(J[B[B[B)I"),
      method<output>("output", "(J)[B"),
      method<sums>("sums", "(J)[J"),
      method<cancel>("cancel", "(J)V"),
      method<finish>("finish", "(J)V"),
  };
  jclass type = jvm->FindClass("org/apache/spark/sql/firesteel/Native$");
  return type != nullptr ? jvm->RegisterNatives(type, methods.data(), methods.size()) : JNI_ERR;
}

}  // namespace
}  // namespace firesteel::jni

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the JVM and the linker choose these names
extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* machine, void* /*reserved*/) {
  void* jvm = nullptr;
  if (machine->GetEnv(&jvm, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
  return firesteel::jni::register_methods(static_cast<JNIEnv*>(jvm)) == JNI_OK ? JNI_VERSION_1_8 : JNI_ERR;
}

// A JVM exits without waiting for its tasks, whose kernels may still need the library's static objects.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

// LLVM's one call of it would need glibc 2.36, which is newer than that of Spark's container images.
extern "C" uint32_t __wrap_arc4random() { return std::random_device()(); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
