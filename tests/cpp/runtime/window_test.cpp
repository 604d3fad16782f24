#include "runtime/text/window.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string>

namespace firesteel::runtime {
namespace {

TEST(Window, ReadsNothingInTheNextPageAndSeesNothingPastTheText) {
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  auto* memory =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_NONE), 0);
  std::fill_n(memory, page, 'x');
  for (size_t gap = 0; gap <= 70; ++gap) {
    for (size_t size = 0; size <= 70; ++size) {
      const std::string_view text(memory + page - gap - size, size);
      EXPECT_EQ(std::popcount(Window<64>(text).equal_to('x')), std::min<size_t>(size, 64));
      std::string padded(text.substr(0, 16));
      padded.resize(16);
      EXPECT_EQ(std::memcmp(Window<16>(text).words().data(), padded.data(), 16), 0);
      std::string copy(size + copy_slack, ' ');
      EXPECT_EQ(std::string_view(copy.data(), copy_over(copy.data(), text)), text);
    }
  }
  EXPECT_EQ(Window<32>({}).all(), 0);
  munmap(memory, 2 * page);
}

}  // namespace
}  // namespace firesteel::runtime
