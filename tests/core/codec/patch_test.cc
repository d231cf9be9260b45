#include "core/codec/patch.h"

#include <random>

#include <gtest/gtest.h>

namespace keyreel {
namespace {

std::string Noise(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

TEST(Patch, HoldsLittleButWhatChangedAndNeedsItsOwnBase) {
  const std::string base = Noise(5000, 1);
  const std::string edited = base.substr(0, 2000) + Noise(100, 2) + base.substr(2064);
  const std::string patch = MakePatch(base, edited).value();
  EXPECT_LT(patch.size(), 160);
  EXPECT_EQ(ApplyPatch(base, patch), edited);
  EXPECT_EQ(ApplyPatch(Noise(5000, 3), patch), std::nullopt);
  EXPECT_EQ(ApplyPatch("", patch), std::nullopt);
  for (size_t size = 0; size < patch.size(); ++size) EXPECT_EQ(ApplyPatch(base, patch.substr(0, size)), std::nullopt);
}

TEST(Patch, IsNotMadeIfItSavesNothingOrIsPastTheLimit) {
  EXPECT_EQ(MakePatch(Noise(500, 1), Noise(500, 2)), std::nullopt);
  EXPECT_EQ(MakePatch("", std::string(kMostPatchedBytes + 1, 'a')), std::nullopt);
}

}  // namespace
}  // namespace keyreel
