#include "common/data_type_json.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace firesteel {
namespace {

TEST(DataTypeJson, ASchemaComesBackAsItWasWritten) {
  const std::string json =
      R"json({"type":"struct","fields":[)json"
      R"json({"name":"a\"b","type":"decimal(5,2)","nullable":false,"metadata":{"comment":"c"}},)json"
      R"json({"name":"m","type":{"type":"map","keyType":"long","valueType":{"type":"array",)json"
      R"json("elementType":"interval hour to second","containsNull":false},"valueContainsNull":true},)json"
      R"json("nullable":true,"metadata":{}}]})json";
  const DataType type = data_type_from_json(json);
  EXPECT_EQ(type.simple_string(), "struct<a\"b:decimal(5,2),m:map<bigint,array<interval hour to second>>>");
  EXPECT_EQ(data_type_to_json(type), json);
}

TEST(DataTypeJson, OtherTypesAndBrokenTextAreRefused) {
  for (const char* json :
       {R"("geometry")", R"json("decimal(5,2)x")json", R"({"type":"udt"})", R"({"type":"array"})", "{", ""}) {
    EXPECT_THROW(data_type_from_json(json), Error) << json;
  }
}

}  // namespace
}  // namespace firesteel
