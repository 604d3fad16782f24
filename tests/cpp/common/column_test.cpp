#include "common/column.h"

#include <gtest/gtest.h>

#include "common/owned_column.h"
#include "common/value.h"

namespace firesteel {
namespace {

TEST(TextCell, HoldsTextOfEverySizeAroundTheInlineLimit) {
  const std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz";
  for (size_t size = 0; size <= alphabet.size(); ++size) {
    const TextCell cell(alphabet.substr(0, size));
    EXPECT_EQ(cell.view(), alphabet.substr(0, size));
  }
}

TEST(CopyRows, FollowsSelectionsIntoNestedValues) {
  const DataType type =
      DataType::structure({{"tags", DataType::array(TypeId::String)}, {"n", DataType::decimal(20, 2)}});
  const Value tags{Value::List{{std::string("longer than twelve bytes")}, {}}};
  const std::vector<Value> values = {{Value::List{tags, {Int128{-1} << 65}}}, {}, {Value::List{{Value::List{}}, {}}}};
  OwnedColumn from(type, values.size());
  for (size_t row = 0; row < values.size(); ++row) write_value(type, values[row], from, row);

  const std::vector<uint32_t> selection = {2, 0, 1, 0};
  ColumnView selected = from.view();
  selected.selection = selection.data();
  OwnedColumn to(type, selection.size());
  copy_rows(type, selected, 0, to, 0, selection.size());

  for (size_t row = 0; row < selection.size(); ++row) {
    EXPECT_TRUE(read_value(type, to.view(), row) == values[selection[row]]) << row;
  }
}

}  // namespace
}  // namespace firesteel
