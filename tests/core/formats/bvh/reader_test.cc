#include <cmath>
#include <cstdlib>
#include <numbers>
#include <string>
#include <vector>

#include <rapidcheck.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/formats/bvh/bvh.h"
#include "core/formats/bvh/numbers.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

constexpr float kHalfRoot = std::numbers::sqrt2_v<float> / 2;

// Its rows are lines 20 to 22.
constexpr absl::string_view kArm = R"(HIERARCHY
ROOT Hips
{
  OFFSET 5 90 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Arm
  {
    OFFSET 0 50 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 25.5 0
    }
  }
}

MOTION
Frames: 3
Frame Time: 0.04
0 100 0 0 0 0 0 0 0
25 100 0 0 0 0 90 0 0
50 100 0 0 0 0 90 90 0
)";

std::string Arm(absl::string_view from, absl::string_view to) {
  std::string edited = absl::StrReplaceAll(kArm, {{from, to}});
  EXPECT_NE(edited, kArm) << from;
  return edited;
}

// One joint, J, 1, 2, 3 units from the origin.
std::string OneJoint(absl::string_view channels, const std::vector<std::string>& rows) {
  std::string text = absl::StrCat("HIERARCHY\nROOT J\n{\nOFFSET 1 2 3\nCHANNELS ", channels,
                                  "\n}\nMOTION\nFrames: ", rows.size(), "\nFrame Time: 0.1\n");
  for (const std::string& row : rows) text += row + "\n";
  return text;
}

std::string Chain(size_t joints) {
  std::string text = "HIERARCHY\n";
  for (size_t joint = 0; joint < joints; ++joint) text += joint == 0 ? "ROOT J\n{\n" : "JOINT J\n{\n";
  return text + std::string(joints, '}') + "\nMOTION\nFrames: 0\nFrame Time: 0.1\n";
}

std::string Utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + text) {
    bytes.push_back(static_cast<char>(big_endian ? unit >> 8 : unit));
    bytes.push_back(static_cast<char>(big_endian ? unit : unit >> 8));
  }
  return bytes;
}

const std::vector<float>& Values(const Document& document, const std::string& joint, v1::Channel channel) {
  return document.clips.at(0).tracks.at({joint, channel})->keys().values;
}

auto Near(const std::vector<float>& values) { return Pointwise(FloatNear(1e-7F), values); }

class BvhReader : public testing::Test {
 protected:
  absl::StatusOr<Document> Try(absl::string_view text) {
    warnings_.clear();
    auto document = ReadBvh(MemoryBytes(std::string(text)), "takes/Übung 1.BVH", options_, warnings_);
    if (!document.ok()) return AboutFile("x.bvh", document.status());
    for (const Clip& clip : document->clips) EXPECT_OK(Validate(clip, document->skeleton));
    return document;
  }

  Document Read(absl::string_view text) { return Must(Try(text)); }

  Bundle ReadBundle(absl::string_view text) {
    const Document document = Read(text);
    return {.skeleton = document.skeleton, .clip = document.clips.at(0)};
  }

  FrameRate RateOf(absl::string_view frame_time) { return Read(Arm("0.04", frame_time)).clips.at(0).frame_rate; }

  ReadOptions options_;
  Warnings warnings_;
};

TEST_F(BvhReader, ReadsJointsInCentimetresAndEndSitesAsJoints) {
  EXPECT_THAT(Read(kArm).skeleton.joints,
              ElementsAre(Joint{"Hips", Joint::kNoParent, {.translation = {0.05F, 0.9F, 0}}},
                          Joint{"Arm", 0, {.translation = {0, 0.5F, 0}}},
                          Joint{"Arm_End", 1, {.translation = {0, 0.255F, 0}}}));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(BvhReader, NamesTheClipAfterTheFileAndEndsItAtTheLastFrame) {
  const Clip clip = Read(kArm).clips.at(0);
  EXPECT_EQ(clip.name, "Übung 1");
  EXPECT_TRUE(clip.name_is_provenance);
  EXPECT_FALSE(clip.complete);
  EXPECT_EQ(clip.length, 0.08);
  EXPECT_EQ(clip.tracks.at({"Arm", v1::CHANNEL_ROTATION})->times()[1], 0.04);
}

TEST_F(BvhReader, PositionChannelsReplaceOnlyTheirAxesOfTheOffset) {
  EXPECT_THAT(Values(Read(kArm), "Hips", v1::CHANNEL_TRANSLATION), ElementsAre(0, 1, 0, 0.25, 1, 0, 0.5, 1, 0));
  options_.import.set_unit(2);
  const Document document = Read(OneJoint("2 Zposition Xposition", {"7 8", "9 10"}));
  EXPECT_THAT(Values(document, "J", v1::CHANNEL_TRANSLATION), ElementsAre(16, 4, 14, 20, 4, 18));
  EXPECT_EQ(document.clips[0].tracks.size(), 1);
}

TEST_F(BvhReader, TurnsInTheOrderOfTheChannels) {
  const auto rotation = [&](absl::string_view channels) {
    return Values(Read(OneJoint(channels, {"90 90"})), "J", v1::CHANNEL_ROTATION);
  };
  EXPECT_THAT(rotation("2 Zrotation Xrotation"), Near({0.5, 0.5, 0.5, 0.5}));
  EXPECT_THAT(rotation("2 Xrotation Zrotation"), Near({0.5, -0.5, 0.5, 0.5}));
  EXPECT_THAT(rotation("2 Yrotation Yrotation"), Near({0, 1, 0, 0}));
}

TEST_F(BvhReader, ReadsScaleChannelsWithoutTheUnit) {
  const Document document = Read(OneJoint("3 Yscale Xrotation Zscale", {"2 90 3"}));
  EXPECT_THAT(Values(document, "J", v1::CHANNEL_SCALE), ElementsAre(1, 2, 3));
  EXPECT_THAT(Values(document, "J", v1::CHANNEL_ROTATION), Near({kHalfRoot, 0, 0, kHalfRoot}));
}

TEST_F(BvhReader, KeepsAStillChannelAsOneKeyAndEveryFrameOfOneThatMovesLate) {
  EXPECT_THAT(Values(Read(kArm), "Hips", v1::CHANNEL_ROTATION), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(Values(Read(OneJoint("1 Xscale", {"2", "2", "3", "3"})), "J", v1::CHANNEL_SCALE),
              ElementsAre(2, 1, 1, 2, 1, 1, 3, 1, 1, 3, 1, 1));
}

TEST_F(BvhReader, KeepsNeighbouringRotationsInOneHemisphere) {
  const Document document = Read(OneJoint("1 Yrotation", {"90", "180", "-90"}));
  EXPECT_THAT(Values(document, "J", v1::CHANNEL_ROTATION),
              Near({0, kHalfRoot, 0, kHalfRoot, 0, 1, 0, 0, 0, kHalfRoot, 0, -kHalfRoot}));
}

TEST_F(BvhReader, AnEditToOneJointChangesOnlyItsTrack) {
  const Clip before = Read(kArm).clips[0];
  const Clip after = Read(Arm("25 100 0 0 0 0", "25 100 0 350 0 0")).clips[0];
  for (const auto& [target, track] : before.tracks) {
    const bool edited = target == TrackTarget{"Hips", v1::CHANNEL_ROTATION};
    EXPECT_EQ(track->digest() != after.tracks.at(target)->digest(), edited) << target.joint;
  }
}

TEST_F(BvhReader, GivesTheSameResultHoweverTheFileWasSaved) {
  const Bundle clean = ReadBundle(kArm);
  const std::u16string wide(kArm.begin(), kArm.end());
  for (const std::string& variant : {
           "\xEF\xBB\xBF" + Arm("\n", "\r\n"),
           Arm("\n", "\r"),
           Arm("\n", " \n\n\t\n"),
           Arm(" ", "\t "),
           Utf16(wide, false),
           Utf16(wide, true),
           std::string(absl::StripAsciiWhitespace(kArm)),
           absl::StrCat("# Exported\n// by hand\n", kArm, "\x1a"),
           absl::StrReplaceAll(absl::AsciiStrToLower(kArm), {{"hips", "Hips"}, {"arm", "Arm"}}),
           Arm("rotation", "ROTATION"),
           Arm("End Site", "EndSite"),
           Arm("Arm\n  {", "Arm {"),
           Arm("Arm\n  {", "Arm{"),
           Arm("Site\n    {\n      OFFSET 0 25.5 0\n    }", "Site { OFFSET 0 25.5 0}"),
           Arm("25.5 0\n", "25.5 0\nCHANNELS 0\n"),
           Arm(": ", ":"),
           Arm(": ", " : "),
           Arm("Frame Time:", "FrameTime:"),
           Arm(".", ","),
           Arm("100", "+1.0E+002"),
           Arm(" 0 0 0 0", " -0.0000 -0 .0 0."),
       }) {
    SCOPED_TRACE(variant);
    EXPECT_EQ(Difference(ReadBundle(variant), clean), "");
    EXPECT_THAT(warnings_, IsEmpty());
  }
}

TEST_F(BvhReader, CountsLinesWhereverABlockOfTheFileEnds) {
  constexpr size_t kLines = 400000;
  std::string blank;
  for (size_t line = 0; line < kLines; ++line) blank += "\r\n";
  for (const char* shift : {"", " "}) {
    EXPECT_ERROR(Try(absl::StrCat(shift, blank, Arm("25 100", "25 x"))), kInvalidArgument,
                 absl::StrCat(":", kLines + 21, ":"));
  }
}

TEST_F(BvhReader, KeepsNamesWhole) {
  for (const std::string name : {"Bip é  Left Arm", "rig:body:Arm.L", "腕", "{6B29-FC40}", "End Site", "#1"}) {
    EXPECT_EQ(JointNames(Read(Arm("Arm", name)))[1], name);
    EXPECT_EQ(JointNames(Read(Arm("Arm\n  {", name + " {")))[1], name);
  }
  EXPECT_EQ(JointNames(Read(Arm("Arm", "\xC9paule")))[1], "Épaule");
  EXPECT_EQ(JointNames(Read(Arm("End Site", "End Site Finger tip")))[2], "Finger tip");
  std::u16string wide(kArm.begin(), kArm.end());
  wide.replace(wide.find(u"Arm"), 3, u"é腕💪");
  EXPECT_EQ(JointNames(Read(Utf16(wide, true)))[1], "é腕💪");
}

TEST_F(BvhReader, QualifiesDuplicateNamesByParentAndReadsSeveralRoots) {
  const Document document = Read(
      "HIERARCHY\nROOT A\n{\nJOINT Tip\n{\n}\nEnd Site\n{\nOFFSET 0 99 0\n}\n}\nROOT B\n{\nJOINT Tip\n{\n"
      "CHANNELS 1 Xscale\n}\nJOINT Tip\n{\n}\nJOINT A_End\n{\n}\nJOINT\n{\n}\n}\nMOTION\nFrames: 1\nFrame Time: "
      "1\n4\n");
  EXPECT_THAT(JointNames(document), ElementsAre("A", "Tip", "A_End_2", "B", "B/Tip", "B/Tip_2", "A_End", "B/Joint"));
  EXPECT_EQ(document.skeleton.joints[3].parent, Joint::kNoParent);
  EXPECT_THAT(Values(document, "B/Tip", v1::CHANNEL_SCALE), ElementsAre(4, 1, 1));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("3 joints have no name of their own")));
}

TEST_F(BvhReader, NamesTheEndSiteOfAJointWithTheLongestName) {
  const std::string longest(kMaxNameBytes, 'a');
  EXPECT_THAT(JointNames(Read(Arm("Arm", longest))), ElementsAre("Hips", longest, "Joint"));
}

TEST_F(BvhReader, RecoversTheRateFromARoundedFrameTime) {
  for (const char* time : {".03333", "0.0333", "0.033333335", "0.0333330000", "3.333333e-2"}) {
    EXPECT_EQ(RateOf(time), (FrameRate{30, 1})) << time;
  }
  EXPECT_EQ(RateOf(".0083333"), (FrameRate{120, 1}));
  EXPECT_EQ(RateOf("0.016666"), (FrameRate{60, 1}));
  EXPECT_EQ(RateOf("0.033367"), (FrameRate{30000, 1001}));
  EXPECT_EQ(RateOf("0.008"), (FrameRate{125, 1}));
  EXPECT_EQ(RateOf("0.03"), (FrameRate{100, 3}));
  EXPECT_EQ(RateOf("2"), (FrameRate{1, 2}));
}

TEST_F(BvhReader, ReadsAFrameTimeOfZeroAsThirtyFramesASecondAndSaysSo) {
  EXPECT_EQ(RateOf("0.000"), (FrameRate{30, 1}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("Frame Time is 0")));
}

TEST_F(BvhReader, AsksForTheUnitOnlyWhenNoneWasGivenAndTheSizeIsImplausible) {
  for (const char* length : {"0 0.5 0", "0 5000 0"}) {
    options_.import.clear_unit();
    Read(Arm("0 50 0", length));
    EXPECT_THAT(warnings_, ElementsAre(HasSubstr("--unit")));
    options_.import.set_unit(0.01);
    Read(Arm("0 50 0", length));
    EXPECT_THAT(warnings_, IsEmpty());
  }
}

TEST_F(BvhReader, WarnsOfExtraRowsAndOfALastRowThatIsMissingOrCutOff) {
  EXPECT_EQ(Read(Arm("Frames: 3", "Frames: 2")).clips[0].length, 0.04);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("1 row after the 2 frames")));
  EXPECT_EQ(Read(Arm("Frames: 3", "Frames: 4")).clips[0].length, 0.08);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("the last of its 4 frames is missing")));
  EXPECT_EQ(Read(Arm("90 90 0\n", "-")).clips[0].length, 0.04);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("the last of its 3 frames is missing or cut off")));
}

TEST_F(BvhReader, NeverTakesACutFileInSilence) {
  for (size_t length = 0; length + 1 < kArm.size(); ++length) {
    EXPECT_TRUE(!Try(kArm.substr(0, length)).ok() || !warnings_.empty()) << length;
  }
}

TEST_F(BvhReader, GivesAnErrorOrAValidDocumentWhicheverCharacterIsWrong) {
  for (size_t at = 0; at < kArm.size(); ++at) {
    for (const char wrong : std::string("{}:#9e- \n\xFF\0", 11)) {
      std::string text(kArm);
      text[at] = wrong;
      const absl::StatusOr<Document> document = Try(text);
      EXPECT_TRUE(document.ok() ? Validate(document->skeleton).ok() : absl::IsInvalidArgument(document.status()))
          << text;
    }
  }
}

TEST_F(BvhReader, ReadsAFileWithNoFramesAsASkeletonAlone) {
  const Document document = Read(OneJoint("1 Xrotation", {}));
  EXPECT_THAT(JointNames(document), ElementsAre("J"));
  EXPECT_THAT(document.clips, IsEmpty());
  EXPECT_EQ(Read(OneJoint("0", {"", "", ""})).clips.at(0).length, 0.2);
}

TEST_F(BvhReader, NamesTheLineAndTheCauseOfEachFault) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {Arm("25 100 0", "25 100"), "x.bvh:21: frame 2 has 8 values, but the hierarchy declares 9 channels."},
      {Arm("90 90 0", "90 90 0 0"), "x.bvh:22: frame 3 has 10 values"},
      {Arm("90 0 0\n", "NaN 0 0\n"), "x.bvh:21: frame 2 has \"NaN\" for the rotation of joint \"Arm\""},
      {Arm("25 100", "-1.#IND 100"), "x.bvh:21: frame 2 has \"-1.#IND\" for the translation of joint \"Hips\""},
      {Arm("25 100", "1e300 100"), "x.bvh:21: frame 2 has 1e+300 for the translation"},
      {Arm("0 50 0", "0 inf 0"), "x.bvh:8: expected a finite number for each of OFFSET's three axes"},
      {Arm("0 50 0", "0 1e99 0"), "x.bvh:8: an OFFSET of 1e+99 is too large"},
      {Arm("0 50 0", "0 50 0 OFFSET 1 1 1"), "x.bvh:8: joint \"Arm\" has OFFSET twice"},
      {Arm("3 Zrotation", "3 Wrotation"), "x.bvh:9: expected a channel such as"},
      {Arm("CHANNELS 3", "CHANNELS 4000000000"), "x.bvh:9: there are 4000000000 channels on one joint"},
      {Arm("}\n\n", "\n\n"), "x.bvh:17: expected OFFSET, CHANNELS, JOINT, End Site or }, but found \"MOTION\""},
      {Arm("Frames: 3", "Frames: -3"), "x.bvh:18: expected the number of frames"},
      {Arm("Frames: 3", "Frames: 0"), "declares no frames, but has 3"},
      {Arm("Frames: 3", "Frames: 4000000"), "cut short, with 3 of its 4000000 frames"},
      {Arm("Frames: 3", "Frames: 99999999999"), "x.bvh:18: there are 99999999999 frames, and the limit is"},
      {Arm("0.04", "-0.04"), "x.bvh:19: a Frame Time of -0.04 is not usable"},
      {Arm("Arm", std::string(kMaxNameBytes + 1, 'a')), "x.bvh:6: the name of joint"},
      {"<html>", "x.bvh:1: it does not start with HIERARCHY"},
      {std::string(17 << 20, 'x'), "x.bvh:1: the line is over 16 MiB long"},
  };
  for (const auto& [text, message] : faults) EXPECT_ERROR(Try(text), kInvalidArgument, message);
}

TEST_F(BvhReader, ReadsTheDeepestSkeletonAllowedAndRefusesOneDeeper) {
  const Document document = Read(Chain(kMaxJoints));
  EXPECT_EQ(document.skeleton.joints.back().parent, kMaxJoints - 2);
  EXPECT_EQ(document.skeleton.joints.back().name, absl::StrCat("J/J_", kMaxJoints - 1));
  EXPECT_ERROR(Try(Chain(kMaxJoints + 1)), kInvalidArgument, "joints, which is the limit");
}

TEST(BvhNumbers, AgreeWithTheCLibraryToTheBit) {
  EXPECT_TRUE(rc::check([] {
    const auto digits = static_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<int64_t>()));
    const double number = digits / std::pow(10, *rc::gen::inRange(8, 22));
    for (int decimals = 0; decimals < 20; ++decimals) {
      const std::string text = absl::StrFormat("%.*f", decimals, number);
      RC_ASSERT(bvh::ParseNumber(text).value() == std::strtod(text.c_str(), nullptr));
    }
  }));
}

TEST(BvhNumbers, RefuseWhatIsNotOneFiniteNumber) {
  for (const char* word : {"", "-", ".", ",", "--1", "+-1", "1.2.3", "1,234.5", "1e", "0x10", "1e999", "nan", "1f"}) {
    EXPECT_FALSE(bvh::ParseNumber(word).has_value()) << word;
  }
  EXPECT_EQ(bvh::ParseNumber("1e-999"), 0.0);
}

}  // namespace
}  // namespace keyreel
