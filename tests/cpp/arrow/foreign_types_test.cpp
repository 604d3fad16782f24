// Arrow types that we never write, but that pandas and PyArrow do.

#include <gtest/gtest.h>

#include <functional>
#include <nanoarrow/nanoarrow.hpp>
#include <nanoarrow/nanoarrow_ipc.hpp>

#include "arrow/ipc.h"
#include "arrow/status.h"
#include "common/value.h"

namespace firesteel::arrow {
namespace {

using Values = std::vector<Value>;

// Decodes a stream of two equal batches of one column, and gives the second.
Values decoded(const std::function<void(ArrowSchema*)>& declare, const std::function<void(ArrowArray*)>& fill) {
  nanoarrow::UniqueSchema schema;
  ArrowSchemaInit(schema.get());
  must(ArrowSchemaSetTypeStruct(schema.get(), 1));
  declare(schema->children[0]);
  must(ArrowSchemaSetName(schema->children[0], "column"));
  std::array<nanoarrow::UniqueArray, 2> batches;
  for (auto& batch : batches) {
    must(ArrowArrayInitFromSchema(batch.get(), schema.get(), nullptr));
    must(ArrowArrayStartAppending(batch.get()));
    fill(batch->children[0]);
    batch->length = batch->children[0]->length;
    must(ArrowArrayFinishBuildingDefault(batch.get(), nullptr));
  }
  nanoarrow::UniqueArrayStream stream;
  must(ArrowBasicArrayStreamInit(stream.get(), schema.get(), 2));
  for (int i = 0; i < 2; ++i) ArrowBasicArrayStreamSetArray(stream.get(), i, batches.at(i).get());

  nanoarrow::UniqueBuffer bytes;
  nanoarrow::ipc::UniqueOutputStream output;
  nanoarrow::ipc::UniqueWriter writer;
  must(ArrowIpcOutputStreamInitBuffer(output.get(), bytes.get()));
  must(ArrowIpcWriterInit(writer.get(), output.get()));
  must(ArrowIpcWriterWriteArrayStream(writer.get(), stream.get(), nullptr));

  const Table table = decode({reinterpret_cast<const char*>(bytes->data), static_cast<size_t>(bytes->size_bytes)});
  Values values;
  for (size_t row = table.rows() / 2; row < table.rows(); ++row) {
    values.push_back(read_value(table.fields()[0].type, table.views()[0], row));
  }
  return values;
}

auto format(const char* text) {
  return [text](ArrowSchema* schema) { must(ArrowSchemaSetFormat(schema, text)); };
}

auto number_and_null(int64_t number) {
  return [number](ArrowArray* array) {
    must(ArrowArrayAppendInt(array, number));
    must(ArrowArrayAppendNull(array, 1));
  };
}

TEST(ForeignTypes, TimesOfAnyUnitBecomeMicroseconds) {
  EXPECT_EQ(decoded(format("tss:UTC"), number_and_null(2)), (Values{{int64_t{2'000'000}}, {}}));
  EXPECT_EQ(decoded(format("tDm"), number_and_null(-2)), (Values{{int64_t{-2000}}, {}}));
  EXPECT_EQ(decoded(format("tsn:"), number_and_null(-1001)), (Values{{int64_t{-2}}, {}}));
  EXPECT_THROW(decoded(format("tss:"), number_and_null(INT64_MAX)), Error);
}

TEST(ForeignTypes, EveryLayoutOfTextIsRead) {
  const std::string text = "longer than twelve bytes";
  const auto fill = [&](ArrowArray* array) {
    must(ArrowArrayAppendNull(array, 1));
    must(ArrowArrayAppendString(array, ArrowCharView(text.c_str())));
  };
  for (const char* layout : {"U", "Z", "vu", "vz"}) EXPECT_EQ(decoded(format(layout), fill), (Values{{}, {text}}));
}

TEST(ForeignTypes, DictionariesAreLookedUp) {
  const auto declare = [](ArrowSchema* schema) {
    must(ArrowSchemaSetType(schema, NANOARROW_TYPE_INT8));
    must(ArrowSchemaAllocateDictionary(schema));
    must(ArrowSchemaInitFromType(schema->dictionary, NANOARROW_TYPE_STRING));
  };
  const auto fill = [](ArrowArray* array) {
    for (const char* word : {"zero", "one"}) must(ArrowArrayAppendString(array->dictionary, ArrowCharView(word)));
    number_and_null(1)(array);
  };
  EXPECT_EQ(decoded(declare, fill), (Values{{std::string("one")}, {}}));
}

TEST(ForeignTypes, EveryLayoutOfListsIsRead) {
  const auto fill = [](ArrowArray* array) {
    must(ArrowArrayAppendNull(array, 1));
    number_and_null(5)(array->children[0]);
    must(ArrowArrayFinishElement(array));
  };
  for (const bool fixed : {false, true}) {
    const auto declare = [fixed](ArrowSchema* schema) {
      must(fixed ? ArrowSchemaSetTypeFixedSize(schema, NANOARROW_TYPE_FIXED_SIZE_LIST, 2)
                 : ArrowSchemaSetType(schema, NANOARROW_TYPE_LARGE_LIST));
      must(ArrowSchemaSetType(schema->children[0], NANOARROW_TYPE_INT32));
    };
    EXPECT_EQ(decoded(declare, fill), (Values{{}, {Values{{int64_t{5}}, {}}}}));
  }
}

TEST(ForeignTypes, OthersAreRefusedByName) {
  try {
    decoded(format("L"), number_and_null(1));
    FAIL();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), unsupported("the Arrow type uint64").what());
  }
}

}  // namespace
}  // namespace firesteel::arrow
