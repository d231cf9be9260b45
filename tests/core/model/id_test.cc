#include "core/model/id.h"

#include <string>

#include <rapidcheck.h>

#include "core/model/text.h"
#include "keyreel/model/limits.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

using Kind = AssetId::Kind;

TEST(Id, ReadsANumberWithAVersionOrALabel) {
  const AssetId newest = Must(ParseId("keyreel://42"));
  EXPECT_EQ(newest.kind, Kind::kNumber);
  EXPECT_EQ(newest.number, 42);
  EXPECT_EQ(newest.version, 0);
  EXPECT_EQ(Must(ParseId("keyreel://42@3")).version, 3);
  EXPECT_EQ(Must(ParseId("keyreel://42@approved")).label, "approved");
  EXPECT_EQ(VersionId(42, 3), "keyreel://42@3");
}

TEST(Id, ReadsANameAndTemporaryIds) {
  const AssetId name = Must(ParseId("hero/moves/walk@3"));
  EXPECT_EQ(name.kind, Kind::kName);
  EXPECT_EQ(name.text, "hero/moves/walk");
  EXPECT_EQ(name.version, 3);
  EXPECT_FALSE(name.temporary());
  EXPECT_EQ(Must(ParseId("keyreel://preview/0aF9")).kind, Kind::kPreview);
  EXPECT_EQ(Must(ParseId("keyreel://live/0aF9")).kind, Kind::kLive);
  EXPECT_TRUE(Must(ParseId("keyreel://live/0aF9")).temporary());
}

TEST(Id, IsPrintedInOneFormHoweverItWasPasted) {
  for (const auto& [pasted, printed] : std::vector<std::pair<std::string, std::string>>{
           {" KEYREEL://042@03\r\n", "keyreel://42@3"},
           {"keyreel://preview/0aF9", "keyreel://preview/0af9"},
           {"hero/moves/", "hero/moves"},
           {"hero/gehen a\u0308@final", "hero/gehen \u00e4@final"},
       }) {
    EXPECT_EQ(Must(ParseId(pasted)).ToString(), printed);
  }
}

TEST(Id, RefusesWhatIsNotOne) {
  for (const char* text :
       {"keyreel://", "keyreel://-1", "keyreel://4x", "keyreel://99999999999999999999", "keyreel://42@",
        "keyreel://42@a/b", "keyreel://preview/", "keyreel://live/xyz", "keyreel://preview/ab@1"}) {
    EXPECT_ERROR(ParseId(text), kInvalidArgument, "is not an ID");
  }
  EXPECT_ERROR(ParseId("hero/walk@0"), kInvalidArgument, "Versions count from 1");
  EXPECT_ERROR(ParseId("hero/walk@4294967296"), kInvalidArgument, "no possible version");
}

TEST(Name, SaysWhatIsWrongWithIt) {
  for (const auto& [name, fault] : std::vector<std::pair<std::string, std::string>>{
           {"walk", "needs a project"},
           {"hero//walk", "empty part"},
           {"/hero/walk", "empty part"},
           {"hero/../walk", "only dots"},
           {"hero/ walk", "starts or ends with a space"},
           {"hero/walk@2", "contains @"},
           {"hero/a\\b", "backslash"},
           {"hero/a\tb", "control character"},
           {std::string("hero/a\0b", 8), "control character"},
           {"hero/\xE9", "not UTF-8"},
           {"hero/" + std::string(kMaxAssetNameBytes, 'a'), "over 512 bytes"},
       }) {
    EXPECT_ERROR(NormalizeName(name), kInvalidArgument, fault);
  }
  EXPECT_EQ(Must(NormalizeFolder("hero")), "hero");
}

TEST(Name, HasOneKeyWhateverItsCaseOrComposition) {
  EXPECT_EQ(NameKey("Hero/\u00c4rger"), NameKey("hero/a\u0308rger"));
  EXPECT_EQ(NameKey("hero/Straße"), NameKey("HERO/STRASSE"));
  EXPECT_NE(NameKey("hero/ärger"), NameKey("hero/arger"));
}

TEST(Name, SplitsIntoProjectAndLastSegment) {
  EXPECT_EQ(ProjectOf("hero/moves/walk"), "hero");
  EXPECT_EQ(LastSegmentOf("hero/moves/walk"), "walk");
  EXPECT_EQ(LastSegmentOf("hero"), "hero");
}

TEST(Name, ASegmentKeepsAllThatItCan) {
  EXPECT_EQ(ToNameSegment("Armature|Walk é"), "Armature|Walk é");
  EXPECT_EQ(ToNameSegment(" a/b@c\\d\ne "), "a_b_c_d_e");
  EXPECT_EQ(ToNameSegment(".."), "_..");
  EXPECT_EQ(ToNameSegment(""), "_");
}

TEST(Name, AnyTextBecomesOneValidSegment) {
  EXPECT_TRUE(rc::check([](const std::string& piece) {
    std::string text;
    for (int copies = *rc::gen::inRange(1, 20); copies > 0; --copies) text += piece;
    const std::string segment = ToNameSegment(text);
    RC_ASSERT(NormalizeName("hero/" + segment).ok());
    RC_ASSERT(segment.find('/') == std::string::npos);
  }));
}

TEST(Text, ReadsWhatIsNotUtf8AsLatin1) {
  EXPECT_EQ(ToUtf8("Épaule 腕"), "Épaule 腕");
  EXPECT_EQ(ToUtf8("\xC9paule \xFF"), "Épaule ÿ");
  for (const char* bytes : {"\xC3", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) EXPECT_FALSE(IsUtf8(bytes));
}

TEST(Text, PrintsNothingThatATerminalWouldObey) {
  EXPECT_EQ(Printable("é\x1b[2J\n\xC2\x9B\xE2\x80\xA8\xFF"), "é\\x1b[2J\\x0a\\u009b\\u2028\\xff");
}

TEST(Text, CutsALongQuotationBetweenCharacters) {
  EXPECT_EQ(Quoted("Hips"), "\"Hips\"");
  EXPECT_EQ(Quoted(std::string(119, 'a') + "ééé"), "\"" + std::string(119, 'a') + "...\"");
}

TEST(Text, GivesSizesInTheLargestUnitThatFits) {
  EXPECT_EQ(FormatBytes(1), "1 byte");
  EXPECT_EQ(FormatBytes(1023), "1023 bytes");
  EXPECT_EQ(FormatBytes(3 << 19), "1.5 MiB");
  EXPECT_EQ(FormatBytes(uint64_t{2} << 30), "2 GiB");
}

TEST(Text, ALimitItselfIsAllowed) {
  EXPECT_OK(CheckCount(5, 5, "joints"));
  EXPECT_ERROR(CheckCount(6, 5, "joints"), kInvalidArgument, "there are 6 joints, and the limit is 5");
  EXPECT_OK(CheckSize(1024, 1024, "the clip"));
  EXPECT_ERROR(CheckSize(2048, 1024, "the clip"), kInvalidArgument, "the clip takes 2 KiB, and the limit is 1 KiB");
  EXPECT_OK(ValidateLabel("joint", std::string(kMaxNameBytes, 'a')));
  EXPECT_ERROR(ValidateLabel("joint", std::string(kMaxNameBytes + 1, 'a')), kInvalidArgument, "over 1024 bytes");
}

}  // namespace
}  // namespace keyreel
