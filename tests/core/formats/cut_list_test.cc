#include "core/formats/cut_list.h"

#include "absl/strings/str_cat.h"
#include "core/formats/document.h"
#include "tests/support/matchers.h"

namespace keyreel {
namespace {

using std::string_literals::operator""s;

// "NAME FIRST-LAST" for each row, or its error.
std::string Read(absl::string_view bytes, const Clip& take = {}, std::optional<FrameRate> rate = std::nullopt) {
  const CutList list = Must(ParseCutList(bytes));
  std::string text;
  for (const CutRow& row : list.rows) {
    const absl::StatusOr<FrameSpan> span = FramesOf(list, row, take, rate);
    absl::StrAppend(&text, text.empty() ? "" : "|", row.name, " ",
                    span.ok() ? absl::StrCat(span->first, "-", span->last) : span.status().message());
  }
  return text;
}

TEST(CutList, ReadsThePunctuationOfExcelOnWindows) { EXPECT_EQ(Read("\x80 \x92 \x96 \x9F \xE9,1,2"), "€ ’ – Ÿ é 1-2"); }

TEST(CutList, ReadsTheSameHoweverASpreadsheetSavesIt) {
  for (const char* text : {
           "name,start,end\ngrüßen,10,1200\n",
           "Move Name,Source In,Source Out\ngrüßen,10,1200\n",
           "Animation,Mark In,Mark Out\ngrüßen,10,1200\n",
           "\xEF\xBB\xBFName,Start Frame,End Frame\r\n\r\n\"grüßen\", 10 ,\"1,200\"\r\n,,\r\n",
           "Clip Name;In;Out\rgr\374\337en;10,00;1.200",
           "sep=;\nname;first_frame;last_frame\ngrüßen;10;1\u00A0200\n",
           "Day 1, stage B;;\n\nNotes;TC Out;Clip;TC In\n\"good; use\nthis\";1200;grüßen;10\n",
           "name\tstart\tend\t\ngrüßen\t10.0\t1200\t\n",
           "grüßen,10,1200",
       }) {
    EXPECT_EQ(Read(text), "grüßen 10-1200") << text;
  }
  EXPECT_EQ(Read("\xFF\xFE\xFC\0=\xD8\0\xDE\t\0"
                 "1\0\t\0"
                 "2\0"s),
            "ü😀 1-2");
}

TEST(CutList, NeverGuessesAtANumberThatCouldBeTwo) {
  for (const char* text : {"a\t1.000\t2000", "a\t1,200\t2000", "a,1.5,20", "a;1,5;20", "a,1e3,2000", "a,12s,20"})
    EXPECT_THAT(Read(text), testing::HasSubstr("is not a frame")) << text;
  EXPECT_EQ(LineOf(ParseCutList("name,start,end\n\nwalk,1,200,1,300").status()), 3);
  EXPECT_ERROR(ParseCutList("name,length\nwalk,30"), kInvalidArgument, "Start with the row name,start,end");
  EXPECT_ERROR(ParseCutList("name,start,end\n"), kInvalidArgument, "lists no cuts");
  EXPECT_ERROR(ParseCutList("PK\x03\x04"), kInvalidArgument, "it is a workbook");
}

TEST(CutList, ColumnsThatAreHeadedTimeTakeTimecodeAndGiveWayToFrames) {
  const Clip take{.frame_rate = {24, 1}};
  EXPECT_EQ(Read("Name,Start Time,End Time\nwalk,00:00:01:00,00:00:02:12", take), "walk 24-60");
  EXPECT_EQ(Read("Clip,Time In,Time Out\nwalk,24f,60f", take), "walk 24-60");
  EXPECT_EQ(Read("Name,Start Time,End Time,Start Frame,End Frame\nwalk,1,2.5,24,60", take), "walk 24-60");
  EXPECT_THAT(Read("Name,Start Time,End Time\nwalk,1,3", take), testing::HasSubstr("could be seconds or a frame"));
}

TEST(CutList, CountsTimecodeFromTheTakesOwn) {
  const Clip take{.frame_rate = {24, 1}, .first_frame = 100, .timecode = "01:00:00:00"};
  EXPECT_EQ(Read("a,01:00:00:00,1:00:02:12", take), "a 100-160");
  EXPECT_EQ(Read("a,00:00:01:15,00:00:02:00", {.frame_rate = {120, 1}}, FrameRate{30, 1}), "a 180-240");
  EXPECT_THAT(Read("a,01:00:00:24,01:00:02:00", take), testing::HasSubstr("frame 24 of a second that has 24"));
  EXPECT_THAT(Read("a,1:00:00,1:00:02", take), testing::HasSubstr("all of HH:MM:SS:FF"));
  EXPECT_THAT(Read("a,20,10"), testing::HasSubstr("before its start"));
}

TEST(CutList, CountsDropFrameTimecodeAsSmpteDoes) {
  const Clip take{.frame_rate = {30000, 1001}};
  EXPECT_EQ(Read("a,00:01:00;02,00:10:00;00\nb,00:00:59;29,01;00;00;00", take), "a 1800-17982|b 1799-107892");
  EXPECT_THAT(Read("a,00:01:00;00,00:02:00;02", take), testing::HasSubstr("leaves out"));
  EXPECT_THAT(Read("a,00:01:00;02,00:02:00;02"), testing::HasSubstr("needs 29.97"));
}

}  // namespace
}  // namespace keyreel
