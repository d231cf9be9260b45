#include "tests/core/formats/fbx/read/scene.h"

#include <bit>
#include <cmath>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <zlib.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "keyreel/playback/sampler.h"
#include "tests/support/matchers.h"

namespace keyreel::fbx_test {
namespace {

std::string Text(int64_t number) { return absl::StrCat(number); }
std::string Text(uint32_t bits) { return absl::StrCat(static_cast<int32_t>(bits)); }
std::string Text(double number) { return absl::StrFormat("%.17g", number); }
std::string Text(const std::string& text) { return '"' + absl::StrReplaceAll(text, {{"\"", "&quot;"}}) + '"'; }
std::string Text(const ObjectName& name) { return Text(name.type + "::" + name.name); }

template <typename T>
std::string Text(const std::vector<T>& numbers) {
  const auto add = [](std::string* out, T number) { *out += Text(number); };
  return absl::StrCat("*", numbers.size(), " {\n\ta: ", absl::StrJoin(numbers, ",", add), "\n}");
}

std::string Text(const FloatBits& floats) { return Text(floats.bits); }

void WriteAscii(const Entry& entry, std::string& out) {
  const auto add = [](std::string* to, const Field& field) { std::visit([&](auto& it) { *to += Text(it); }, field); };
  absl::StrAppend(&out, entry.name, ": ", absl::StrJoin(entry.fields, ", ", add));
  if (!entry.children.empty() || entry.fields.empty()) {
    out += " {\n";
    for (const Entry& child : entry.children) WriteAscii(child, out);
    out += "}";
  }
  out += "\n";
}

std::string Little(uint64_t number, size_t bytes) {
  std::string out;
  for (size_t byte = 0; byte < bytes; ++byte) out += static_cast<char>(number >> (8 * byte));
  return out;
}

struct BinaryWriter {
  size_t word;
  bool deflate;
  std::string out;

  void operator()(int64_t number) { out += 'L' + Little(number, 8); }
  void operator()(double number) { out += 'D' + Little(std::bit_cast<uint64_t>(number), 8); }
  void operator()(const std::string& text) { out += 'S' + Little(text.size(), 4) + text; }
  void operator()(const ObjectName& name) { (*this)(name.name + std::string("\0\1", 2) + name.type); }
  void operator()(const std::vector<int64_t>& numbers) { Array<uint64_t>('l', numbers); }
  void operator()(const std::vector<double>& numbers) { Array<uint64_t>('d', numbers); }
  void operator()(const FloatBits& floats) { Array<uint32_t>('f', floats.bits); }

  template <typename Bits, typename T>
  void Array(char type, const std::vector<T>& numbers) {
    std::string data;
    for (const T number : numbers) data += Little(std::bit_cast<Bits>(number), sizeof(Bits));
    if (deflate) {
      uLongf size = compressBound(data.size());
      std::string packed(size, '\0');
      compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(data.data()),
               data.size());
      data = packed.substr(0, size);
    }
    out += type + Little(numbers.size(), 4) + Little(deflate, 4) + Little(data.size(), 4) + data;
  }

  void Write(const Entry& entry) {
    const size_t start = out.size();
    out += std::string(3 * word, '\0') + Little(entry.name.size(), 1) + entry.name;
    const size_t values = out.size();
    for (const Field& field : entry.fields) std::visit(*this, field);
    const size_t value_bytes = out.size() - values;
    if (!entry.children.empty()) WriteList(entry.children);
    out.replace(start, 3 * word,
                Little(out.size(), word) + Little(entry.fields.size(), word) + Little(value_bytes, word));
  }

  void WriteList(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) Write(entry);
    out.append(3 * word + 1, '\0');
  }
};

std::vector<Entry> CurveEntries(const std::vector<Key>& keys, int64_t second) {
  std::vector<int64_t> times;
  std::vector<double> values;
  std::vector<int64_t> flags;
  FloatBits data;
  for (const Key& key : keys) {
    times.push_back(std::llround(key.seconds * static_cast<double>(second)));
    values.push_back(key.value);
    flags.push_back(key.flags);
    const uint32_t weights = key.flags == kTcb ? 0 : key.out_weight | key.in_weight << 16;
    data.bits.insert(data.bits.end(), {std::bit_cast<uint32_t>(key.out), std::bit_cast<uint32_t>(key.in), weights, 0});
  }
  return {{"KeyTime", {times}},
          {"KeyValueFloat", {values}},
          {"KeyAttrFlags", {flags}},
          {"KeyAttrDataFloat", {data}},
          {"KeyAttrRefCount", {std::vector<int64_t>(keys.size(), 1)}}};
}

std::vector<std::string> Digests(const Document& document) {
  std::vector<std::string> digests;
  for (const Clip& clip : document.clips) {
    EXPECT_OK(Validate(clip, document.skeleton));
    digests.push_back(clip.name);
    for (const auto& [target, track] : clip.tracks) digests.push_back(target.joint + track->digest());
    for (const auto& [name, curve] : clip.curves) digests.push_back(name + curve->digest());
    for (const v1::JointAttribute& attribute : clip.attributes) digests.push_back(attribute.SerializeAsString());
  }
  return digests;
}

}  // namespace

Entry P(const std::string& name, const std::string& type, const std::vector<Field>& values, const std::string& flags) {
  Entry entry{"P", {name, type, "", flags}};
  entry.fields.insert(entry.fields.end(), values.begin(), values.end());
  return entry;
}

Entry Vector(const std::string& name, double x, double y, double z) { return P(name, "Vector3D", {x, y, z}); }

Entry Whole(const std::string& name, int64_t value) { return P(name, "int", {value}); }

Entry Matrix(const std::string& name, const glm::dmat4& matrix) {
  return {name, {std::vector<double>(glm::value_ptr(matrix), glm::value_ptr(matrix) + 16)}};
}

int64_t Scene::Add(const std::string& type, const std::string& name, const std::string& subtype,
                   std::vector<Entry> properties, std::vector<Entry> children) {
  const int64_t id = 1000 + std::ssize(objects);
  children.push_back({"Properties70", {}, std::move(properties)});
  objects.push_back({type, {id, ObjectName{name, type}, subtype}, std::move(children)});
  return id;
}

int64_t Scene::Node(const std::string& name, int64_t parent, std::vector<Entry> properties,
                    const std::string& subtype) {
  const int64_t id = Add("Model", name, subtype, std::move(properties));
  Connect(id, parent);
  return id;
}

int64_t Scene::Take(const std::string& name, std::vector<Entry> properties) {
  take_ = Add("AnimationStack", name, "", std::move(properties));
  Layer({});
  return take_;
}

int64_t Scene::Layer(std::vector<Entry> properties) {
  layer_ = Add("AnimationLayer", "Layer", "", std::move(properties));
  Connect(layer_, take_);
  return layer_;
}

int64_t Scene::Animate(int64_t object, const std::string& property,
                       const std::map<std::string, std::vector<Key>>& curves, double still,
                       const std::vector<Entry>& extras) {
  if (take_ == 0) Take("Take 001");
  const int64_t node = Add("AnimationCurveNode", "", "",
                           {P("d|X", "Number", {still}), P("d|Y", "Number", {still}), P("d|Z", "Number", {still})});
  Connect(node, layer_);
  Connect(node, object, property);
  for (const auto& [channel, keys] : curves) {
    std::vector<Entry> entries = CurveEntries(keys, second);
    entries.insert(entries.end(), extras.begin(), extras.end());
    Connect(Add("AnimationCurve", "", "", {}, entries), node, "d|" + channel);
  }
  return node;
}

int64_t Scene::Geometry(int64_t node) {
  const int64_t id = Add("Geometry", "", "Mesh");
  Connect(id, node);
  return id;
}

void Scene::Bind(int64_t geometry, int64_t bone, const glm::dmat4& bone_to_scene) {
  const int64_t skin = Add("Deformer", "", "Skin");
  const int64_t cluster =
      Add("Deformer", "", "Cluster", {},
          {Matrix("Transform", glm::inverse(bone_to_scene)), Matrix("TransformLink", bone_to_scene)});
  Connect(skin, geometry);
  Connect(cluster, skin);
  Connect(bone, cluster);
}

int64_t Scene::Morph(int64_t geometry, const std::string& name, double percent) {
  const int64_t shapes = Add("Deformer", "", "BlendShape");
  const int64_t channel = Add("Deformer", name, "BlendShapeChannel", {P("DeformPercent", "Number", {percent})});
  Connect(shapes, geometry);
  Connect(channel, shapes);
  return channel;
}

void Scene::Connect(int64_t source, int64_t destination, const std::string& property) {
  connections_.push_back({"C", {property.empty() ? "OO" : "OP", source, destination}});
  if (!property.empty()) connections_.back().fields.emplace_back(property);
}

std::vector<Entry> Scene::Top() const {
  Entry head{"FBXHeaderExtension", {}, header};
  head.children.push_back({"FBXVersion", {int64_t{version}}});
  const Entry defaults{"PropertyTemplate", {"FbxNode"}, {{"Properties70", {}, node_defaults}}};
  return {head,
          {"GlobalSettings", {}, {{"Properties70", {}, settings}}},
          {"Definitions", {}, {{"ObjectType", {"Model"}, {defaults}}}},
          {"Objects", {}, objects},
          {"Connections", {}, connections_},
          {"Takes"}};
}

std::string Scene::Ascii() const {
  std::string out = "; Made by a test { with a brace in a comment\n";
  for (const Entry& entry : Top()) WriteAscii(entry, out);
  return out;
}

std::string Scene::Binary(bool deflate) const {
  BinaryWriter writer{version >= 7500 ? 8U : 4U, deflate,
                      std::string("Kaydara FBX Binary  \0\x1A\0", 23) + Little(version, 4)};
  writer.WriteList(Top());
  return writer.out + std::string(176, '\0');
}

absl::StatusOr<FbxAnimation> ReadBytes(const std::string& bytes, const v1::ImportOptions& options, Warnings* warnings) {
  Warnings ignored;
  return ReadFbxAnimation(MemoryBytes(bytes), {.import = options}, warnings ? *warnings : ignored);
}

Document Read(const Scene& scene, const v1::ImportOptions& options, Warnings* warnings) {
  const Document text = Must(ReadBytes(scene.Ascii(), options, warnings)).document;
  Document binary = Must(ReadBytes(scene.Binary(), options)).document;
  EXPECT_TRUE(text.skeleton == binary.skeleton);
  EXPECT_EQ(Digests(text), Digests(binary));
  return binary;
}

WorldTransform WorldAt(const Document& document, const std::string& joint, double seconds, size_t clip) {
  std::vector<Transform> pose = RestPose(document.skeleton);
  if (!document.clips.empty())
    ClipSampler(document.skeleton, document.clips.at(clip)).SamplePose(seconds, absl::MakeSpan(pose));
  std::vector<WorldTransform> world(pose.size());
  LocalToWorld(document.skeleton, pose, absl::MakeSpan(world));
  return world[IndexJoints(document.skeleton).at(joint)];
}

double CurveAt(const Clip& clip, const std::string& curve, double seconds) {
  float value = 0;
  SampleTrack(*clip.curves.at(curve), seconds, absl::MakeSpan(&value, 1));
  return value;
}

testing::AssertionResult IsAt(const WorldTransform& world, const glm::dvec3& centimetres, double tolerance) {
  const glm::dvec3 got = 100.0 * world.position;
  if (glm::distance(got, centimetres) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << absl::StrFormat("it is at %g %g %g cm, not %g %g %g", got.x, got.y, got.z,
                                                        centimetres.x, centimetres.y, centimetres.z);
}

testing::AssertionResult IsTurnedAs(const WorldTransform& world, const glm::dmat4& matrix) {
  for (int axis = 0; axis < 3; ++axis) {
    const double off = glm::distance(glm::mat3_cast(world.rotation)[axis], glm::normalize(glm::dvec3(matrix[axis])));
    if (!(off <= glm::radians(0.02))) return testing::AssertionFailure() << "axis " << axis << " is off by " << off;
  }
  return testing::AssertionSuccess();
}

glm::dmat4 Turn(char axis, double degrees) {
  return glm::rotate(glm::dmat4(1.0), glm::radians(degrees), glm::dmat3(1.0)[axis - 'X']);
}

glm::dmat4 Move(double x, double y, double z) { return glm::translate(glm::dmat4(1.0), {x, y, z}); }

glm::dmat4 Scale(double x, double y, double z) { return glm::scale(glm::dmat4(1.0), {x, y, z}); }

}  // namespace keyreel::fbx_test
