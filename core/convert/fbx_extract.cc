#include "core/convert/fbx_extract.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/formats/fbx/read/objects.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert {
namespace {

using fbx_in::Child;
using fbx_in::Children;
using fbx_in::Object;
using fbx_in::Record;

// Writes records whose values are encoded already, as text or as binary FBX 7.5.
class Output {
 public:
  Output(const fbx_in::Records& records, bool binary) : records_(records), binary_(binary) {
    constexpr uint32_t kVersion = 7500;
    bytes_ = binary ? std::string("Kaydara FBX Binary  \0\x1A\0", 23) + Raw(kVersion) : "; FBX 7.5.0 project file\n";
  }

  std::string Id(int64_t id) const { return binary_ ? "L" + Raw(id) : absl::StrCat(id); }
  std::string Integer(int32_t number) const { return binary_ ? "I" + Raw(number) : absl::StrCat(number); }

  std::string Text(absl::string_view text) const {
    return binary_ ? absl::StrCat("S", Raw(static_cast<uint32_t>(text.size())), text) : absl::StrCat("\"", text, "\"");
  }

  std::string ModelName(int64_t id) const {
    return Text(binary_ ? absl::StrCat(id, absl::string_view("\0\1", 2), "Model") : absl::StrCat("Model::", id));
  }

  std::string Array(const std::vector<double>& numbers) const {
    const auto count = static_cast<uint32_t>(numbers.size());
    if (binary_) {
      const absl::string_view data(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
      return absl::StrCat("d", Raw(std::array<uint32_t, 3>{count, 0, static_cast<uint32_t>(data.size())}), data);
    }
    const auto format = [](std::string* text, double number) { absl::StrAppendFormat(text, "%.9g", number); };
    return absl::StrCat("*", count, " {\na: ", absl::StrJoin(numbers, ",", format), "\n}");
  }

  // A list of indices with only 0 in it.
  std::string FirstVertex() const { return binary_ ? "i" + Raw(std::array<uint32_t, 4>{1, 0, 4, 0}) : "*1 {\na: 0\n}"; }

  void Leaf(absl::string_view name, std::initializer_list<std::string> values) { Begin(name, values, false); }

  // The records that follow are its children, until Close.
  void Open(absl::string_view name, std::initializer_list<std::string> values = {}) { Begin(name, values, true); }
  void Open(const Record& record) { Begin(record, true); }

  void Close() {
    bytes_ += binary_ ? std::string(kNullRecordBytes, '\0') : "}\n";
    if (binary_) End();
  }

  // The parser has capped the depth.
  void Copy(const Record& record) {
    const bool opens = record.descendants > 0 || record.name == "Properties70";
    Begin(record, opens);
    for (const Record* child : Children(&record)) Copy(*child);
    if (opens) Close();
  }

  std::string Finish() && { return std::move(bytes_) + std::string(binary_ ? kNullRecordBytes : 0, '\0'); }

 private:
  static constexpr size_t kNullRecordBytes = 25;

  template <typename T>
  static std::string Raw(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  void Begin(absl::string_view name, std::initializer_list<std::string> values, bool opens) {
    Begin(name, absl::StrJoin(values, binary_ ? "" : ", "), values.size(), opens);
  }

  void Begin(const Record& record, bool opens) {
    Begin(record.name, record.values, binary_ ? records_.ValuesOf(&record).list.size() : 0, opens);
  }

  void Begin(absl::string_view name, absl::string_view values, size_t count, bool opens) {
    if (!binary_) return absl::StrAppend(&bytes_, name, ": ", values, opens ? " {\n" : "\n");
    open_.push_back(bytes_.size());
    absl::StrAppend(&bytes_, Raw(std::array<uint64_t, 3>{0, count, values.size()}),
                    Raw(static_cast<uint8_t>(name.size())), name, values);
    if (!opens) End();
  }

  void End() {
    const uint64_t end = bytes_.size();
    std::memcpy(&bytes_[open_.back()], &end, sizeof end);
    open_.pop_back();
  }

  const fbx_in::Records& records_;
  bool binary_;
  std::string bytes_;
  std::vector<size_t> open_;
};

bool IsWanted(const Object& object) {
  if (object.Is("Geometry")) return object.subtype == "Mesh" || object.subtype == "Shape";
  if (object.Is("Deformer") && object.subtype == "Cluster") {
    return !object.Sources("Model").empty() && Child(object.record, "Transform") &&
           Child(object.record, "TransformLink");
  }
  constexpr std::array<absl::string_view, 6> kTypes = {"Model",   "Deformer",       "Material",
                                                       "Texture", "LayeredTexture", "Video"};
  return std::find(kTypes.begin(), kTypes.end(), object.record->name) != kTypes.end();
}

void WarnOfLosses(const fbx_in::Records& records, const Object& object, Job& job) {
  if (object.Is("Geometry") && !IsWanted(object)) job.Warn("curves and NURBS surfaces are left out.");
  const absl::string_view skinning = records.ValuesOf(Child(object.record, "SkinningType"))[0].text;
  if (skinning == "DualQuaternion" || skinning == "Blend") {
    job.Warn("dual quaternion skins are blended linearly, so they lose volume where joints twist.");
  }
}

absl::StatusOr<std::vector<double>> ReadArray(fbx_in::Records& records, const Object& object, absl::string_view name) {
  std::vector<double> numbers;
  const Record* array = Child(object.record, name);
  if (array) KEYREEL_RETURN_IF_ERROR(records.Read(*array, kMaxBlobBytes / sizeof(double), numbers));
  return numbers;
}

// What each of a shape's offsets is multiplied by when its channel is at 100%. `FullWeights` gives the percentage at
// which each shape is reached, except that Blender puts there the share of each vertex that a vertex group masks.
absl::StatusOr<std::vector<double>> ReadShares(fbx_in::Records& records, const Object& shape, size_t offsets) {
  std::vector<double> shares(offsets, 1);
  if (shape.destinations.size() != 1) return shares;
  const Object& channel = *shape.destinations.front().object;
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> full, ReadArray(records, channel, "FullWeights"));
  const size_t shapes = channel.Sources("Geometry").size();
  for (size_t at = 0; at < offsets && !full.empty(); ++at) {
    if (full.size() == shapes && full.back() > 0) {
      shares[at] = 100 / full.back();
    } else if (shapes == 1 && full.size() == offsets) {
      shares[at] = full[at] / 100;
    }
  }
  return shares;
}

absl::Status WriteShape(fbx_in::Records& records, const Object& shape, Output& out) {
  KEYREEL_ASSIGN_OR_RETURN(std::vector<double> offsets, ReadArray(records, shape, "Vertices"));
  KEYREEL_ASSIGN_OR_RETURN(std::vector<double> normals, ReadArray(records, shape, "Normals"));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<double> shares, ReadShares(records, shape, (offsets.size() + 2) / 3));
  if (normals.size() != offsets.size()) normals.assign(offsets.size(), 0);
  for (size_t at = 0; at < offsets.size(); ++at) {
    offsets[at] *= shares[at / 3];
    normals[at] *= shares[at / 3];
  }
  out.Open(*shape.record);
  if (const Record* indexes = Child(shape.record, "Indexes"); indexes && !offsets.empty()) {
    out.Copy(*indexes);
  } else {
    // A shape that moves nothing still keeps its place among the others.
    offsets = normals = {0, 0, 0};
    out.Leaf("Indexes", {out.FirstVertex()});
  }
  out.Leaf("Vertices", {out.Array(offsets)});
  out.Leaf("Normals", {out.Array(normals)});
  out.Close();
  return absl::OkStatus();
}

absl::Status WriteObject(fbx_in::Records& records, const Object& object, Output& out) {
  if (object.Is("Geometry") && object.subtype == "Shape") return WriteShape(records, object, out);
  if (object.Is("Model")) {
    out.Open("Model", {out.Id(object.id), out.ModelName(object.id), out.Text("Mesh")});
  } else {
    out.Open(*object.record);
    for (const Record* child : Children(object.record)) out.Copy(*child);
  }
  out.Close();
  return absl::OkStatus();
}

void WriteConnections(const Object& object, Output& out) {
  if (object.Is("Model")) out.Leaf("C", {out.Text("OO"), out.Id(object.id), out.Id(0)});
  for (const auto& [source, property] : object.sources) {
    if (!IsWanted(*source) || (source->Is("Model") && object.Is("Model"))) continue;
    if (property.empty()) {
      out.Leaf("C", {out.Text("OO"), out.Id(source->id), out.Id(object.id)});
    } else {
      out.Leaf("C", {out.Text("OP"), out.Id(source->id), out.Id(object.id), out.Text(property)});
    }
  }
}

}  // namespace

absl::StatusOr<std::string> ExtractFbxMeshes(absl::string_view bytes, Job& job) {
  const bool binary = fbx_in::IsBinary(bytes);
  constexpr size_t kByteOrderAt = 22;
  if (binary && bytes.size() > kByteOrderAt && bytes[kByteOrderAt] != 0) {
    return Invalid("Assimp cannot read big-endian FBX. Export it again.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const auto records, binary ? fbx_in::ParseBinary(bytes) : fbx_in::ParseAscii(bytes));
  Warnings said_by_the_parent;
  fbx_in::Objects objects(*records, bytes.size(), said_by_the_parent);
  KEYREEL_RETURN_IF_ERROR(objects.Read());
  Output out(*records, binary);
  out.Open("FBXHeaderExtension");
  out.Leaf("FBXVersion", {out.Integer(7400)});
  out.Close();
  if (const Record* templates = Child(records->root(), "Definitions")) out.Copy(*templates);
  out.Open("Objects");
  for (const Object& object : objects.all()) {
    WarnOfLosses(*records, object, job);
    if (IsWanted(object)) KEYREEL_RETURN_IF_ERROR(WriteObject(*records, object, out));
  }
  out.Close();
  out.Open("Connections");
  for (const Object& object : objects.all()) {
    if (IsWanted(object)) WriteConnections(object, out);
  }
  out.Close();
  return std::move(out).Finish();
}

}  // namespace keyreel::convert
