#include "core/formats/fbx/write/writer.h"

#include <array>
#include <utility>

#include "absl/strings/escaping.h"
#include "core/formats/fbx/write/geometry.h"
#include "core/formats/fbx/write/layout.h"
#include "core/formats/fbx/write/losses.h"
#include "core/formats/fbx/write/models.h"
#include "core/formats/fbx/write/takes.h"
#include "core/platform/status.h"

namespace keyreel {
namespace fbx_writer {
namespace {

constexpr absl::string_view kCreator = "Keyreel";
constexpr absl::string_view kSignature("Kaydara FBX Binary  \0\x1a\0", 23);

// Autodesk's reader checks these three against each other in a way that is not published. They are known to agree, and
// a fixed time also makes the output repeatable.
constexpr absl::string_view kCreationTime = "1970-01-01 10:00:00:000";
constexpr absl::string_view kFileIdHex = "28b32aebb624ccc2bfc8b02aa92bfcf1";
constexpr absl::string_view kFooterIdHex = "fabcab09d0c8d466b176fb831cf7267e";
// The same in every file.
constexpr absl::string_view kLastBytesHex = "f85a8c6adef5d97eece90ce3758f290b";

constexpr int32_t kCustomTimeMode = 14;
constexpr std::array<std::pair<FrameRate, int32_t>, 14> kTimeModes = {{{{120, 1}, 1},
                                                                       {{100, 1}, 2},
                                                                       {{60, 1}, 3},
                                                                       {{50, 1}, 4},
                                                                       {{48, 1}, 5},
                                                                       {{30, 1}, 6},
                                                                       {{30000, 1001}, 9},
                                                                       {{25, 1}, 10},
                                                                       {{24, 1}, 11},
                                                                       {{1000, 1}, 12},
                                                                       {{24000, 1001}, 13},
                                                                       {{96, 1}, 15},
                                                                       {{72, 1}, 16},
                                                                       {{60000, 1001}, 17}}};

int32_t TimeMode(const FrameRate& rate) {
  for (const auto& [known, mode] : kTimeModes) {
    if (known.PerSecond() == rate.PerSecond()) return mode;
  }
  return kCustomTimeMode;
}

std::string VersionBytes() { return {static_cast<char>(kVersion & 0xff), static_cast<char>(kVersion >> 8), 0, 0}; }

void WriteSceneInfo(const Document& document, Records& records) {
  records.Open("SceneInfo", NameInClass("GlobalInfo", "SceneInfo"), "UserData");
  records.Leaf("Type", "UserData");
  records.Leaf("Version", 100);
  records.Open("MetaData");
  records.Leaf("Version", 100);
  for (const char* field : {"Title", "Subject", "Author", "Keywords", "Revision"}) records.Leaf(field, "");
  records.Leaf("Comment", document.mesh ? document.mesh->data().copyright() : "");
  records.Close();
  records.Open("Properties70");
  for (const std::string group : {"Original", "LastSaved"}) {
    records.Property(group, "Compound", "", "");
    records.Property(group + "|ApplicationName", "KString", "", "", kCreator);
  }
  records.Close();
  records.Close();
}

void WriteHeader(const Document& document, Records& records) {
  records.WriteBytes(absl::StrCat(kSignature, VersionBytes()));
  records.Open("FBXHeaderExtension");
  records.Leaf("FBXHeaderVersion", 1003);
  records.Leaf("FBXVersion", kVersion);
  records.Leaf("EncryptionType", 0);
  records.Open("CreationTimeStamp");
  records.Leaf("Version", 1000);
  records.Leaf("Year", 1970);
  records.Leaf("Month", 1);
  records.Leaf("Day", 1);
  records.Leaf("Hour", 10);
  for (const char* field : {"Minute", "Second", "Millisecond"}) records.Leaf(field, 0);
  records.Close();
  records.Leaf("Creator", kCreator);
  WriteSceneInfo(document, records);
  records.Close();
  records.Leaf("FileId", Raw{absl::HexStringToBytes(kFileIdHex)});
  records.Leaf("CreationTime", kCreationTime);
  records.Leaf("Creator", kCreator);
}

void WriteGlobalSettings(const Document& document, const Layout& layout, bool z_up, Records& records) {
  records.Open("GlobalSettings");
  records.Leaf("Version", 1000);
  records.Open("Properties70");
  const int up = z_up ? 2 : 1;
  for (const auto& [name, axis] :
       {std::pair{"UpAxis", up}, {"FrontAxis", 3 - up}, {"CoordAxis", 0}, {"OriginalUpAxis", up}}) {
    records.Property(name, "int", "Integer", "", axis);
    records.Property(absl::StrCat(name, "Sign"), "int", "Integer", "", z_up && axis == 1 ? -1 : 1);
  }
  records.Property("UnitScaleFactor", "double", "Number", "", 1.0);
  records.Property("OriginalUnitScaleFactor", "double", "Number", "", 1.0);
  const TickRange span =
      document.clips.empty() ? TickRange{0, kTicksPerSecond} : RangeOf(document.clips.front(), layout.frame_rate);
  records.Property("TimeMode", "enum", "", "", TimeMode(layout.frame_rate));
  records.Property("TimeSpanStart", "KTime", "Time", "", span.start);
  records.Property("TimeSpanStop", "KTime", "Time", "", span.stop);
  records.Property("CustomFrameRate", "double", "Number", "", layout.frame_rate.PerSecond());
  records.Close();
  records.Close();
}

std::string FirstTake(const Layout& layout) { return layout.take_names.empty() ? "" : layout.take_names.front(); }

void WriteDocuments(const Layout& layout, Records& records) {
  records.Open("Documents");
  records.Leaf("Count", 1);
  records.Open("Document", kDocumentId, "", "Scene");
  records.Open("Properties70");
  records.Property("SourceObject", "object", "", "");
  records.Property("ActiveAnimStackName", "KString", "", "", FirstTake(layout));
  records.Close();
  records.Leaf("RootNode", kSceneRoot);
  records.Close();
  records.Close();
  records.Open("References");
  records.Close();
}

void WriteDefinitions(std::map<std::string, int32_t> counts, Records& records) {
  counts["GlobalSettings"] = 1;
  int32_t total = 0;
  for (const auto& [type, count] : counts) total += count;
  records.Open("Definitions");
  records.Leaf("Version", 100);
  records.Leaf("Count", total);
  for (const auto& [type, count] : counts) {
    records.Open("ObjectType", type);
    records.Leaf("Count", count);
    records.Close();
  }
  records.Close();
}

absl::Status WriteObjects(const Document& document, const Layout& layout, Objects& objects) {
  const std::vector<Id> models = WriteModels(layout, objects);
  const MorphChannels channels =
      document.mesh ? WriteGeometry(document.mesh->data(), layout, models, objects) : MorphChannels();
  KEYREEL_RETURN_IF_ERROR(WriteTakes(document, layout, models, channels, objects));
  return objects.records().status();
}

// What the file says of its objects before they start.
struct Census {
  std::map<std::string, int32_t> counts;
  uint64_t bytes = 0;
};

// Making the objects twice costs time, but spares holding the whole file, and finds any error before a byte is written.
absl::StatusOr<Census> TakeCensus(const Document& document, const Layout& layout) {
  Records records(nullptr, 0);
  Objects objects(records);
  KEYREEL_RETURN_IF_ERROR(WriteObjects(document, layout, objects));
  return Census{objects.counts(), records.position()};
}

void WriteConnections(const Objects& objects, Records& records) {
  records.Open("Connections");
  for (const auto& [child, parent, property] : objects.connections()) {
    if (property.empty()) {
      records.Leaf("C", "OO", child, parent);
    } else {
      records.Leaf("C", "OP", child, parent, property);
    }
  }
  records.Close();
}

void WriteTakeList(const Document& document, const Layout& layout, Records& records) {
  records.Open("Takes");
  records.Leaf("Current", FirstTake(layout));
  for (size_t index = 0; index < document.clips.size(); ++index) {
    const TickRange range = RangeOf(document.clips[index], layout.frame_rate);
    records.Open("Take", layout.take_names[index]);
    records.Leaf("FileName", absl::StrCat("Take_", index + 1, ".tak"));
    records.Leaf("LocalTime", range.start, range.stop);
    records.Leaf("ReferenceTime", range.start, range.stop);
    records.Close();
  }
  records.Close();
}

void WriteFooter(Records& records) {
  records.EndList();
  records.WriteBytes(absl::HexStringToBytes(kFooterIdHex) + std::string(4, '\0'));
  records.WriteBytes(std::string(16 - records.position() % 16, '\0'));
  records.WriteBytes(VersionBytes() + std::string(120, '\0') + absl::HexStringToBytes(kLastBytesHex));
}

absl::Status Write(const Document& document, bool z_up, ByteSink& sink, Warnings& warnings) {
  const Layout layout = LayOut(document, warnings);
  WarnOfLosses(document, layout, warnings);
  KEYREEL_ASSIGN_OR_RETURN(const Census census, TakeCensus(document, layout));
  Records records(&sink, 0);
  WriteHeader(document, records);
  WriteGlobalSettings(document, layout, z_up, records);
  WriteDocuments(layout, records);
  WriteDefinitions(census.counts, records);
  records.OpenMeasured("Objects", census.bytes);
  Objects objects(records);
  KEYREEL_RETURN_IF_ERROR(WriteObjects(document, layout, objects));
  records.EndList();
  WriteConnections(objects, records);
  WriteTakeList(document, layout, records);
  WriteFooter(records);
  return records.status();
}

}  // namespace
}  // namespace fbx_writer

absl::Status WriteFbx(const Document& document, const WriteOptions& /*options*/, ByteSink& sink, Warnings& warnings) {
  return fbx_writer::Write(document, false, sink, warnings);
}

absl::Status WriteZUpFbx(const Document& document, ByteSink& sink, Warnings& warnings) {
  return fbx_writer::Write(document, true, sink, warnings);
}

}  // namespace keyreel
