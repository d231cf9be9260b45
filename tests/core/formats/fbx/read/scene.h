// Small FBX files, built a record at a time and saved as text or as binary.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "core/formats/fbx/read/animation.h"
#include "keyreel/playback/world.h"

namespace keyreel::fbx_test {

inline constexpr int64_t kSecond = 46186158000;

// KeyAttrFlags.
inline constexpr int kStep = 0x2;
inline constexpr int kStepNext = 0x102;
inline constexpr int kLinear = 0x4;
inline constexpr int kAuto = 0x108;
inline constexpr int kAutoClamped = 0x6108;
inline constexpr int kTcb = 0x208;
inline constexpr int kUser = 0x408;
inline constexpr int kWeighted = 0x3000408;

struct ObjectName {
  std::string name;
  std::string type;
};
// Floats, given by their bits.
struct FloatBits {
  std::vector<uint32_t> bits;
};
using Field =
    std::variant<int64_t, double, std::string, ObjectName, std::vector<int64_t>, std::vector<double>, FloatBits>;

struct Entry {
  std::string name;
  std::vector<Field> fields;
  std::vector<Entry> children;
};

Entry P(const std::string& name, const std::string& type, const std::vector<Field>& values,
        const std::string& flags = "");
Entry Vector(const std::string& name, double x, double y, double z);
Entry Whole(const std::string& name, int64_t value);
Entry Matrix(const std::string& name, const glm::dmat4& matrix);

struct Key {
  double seconds = 0;
  double value = 0;
  int flags = kLinear;
  // The slopes out of this key and into the next; for kTcb, tension and continuity.
  float out = 0;
  float in = 0;
  // In ten-thousandths.
  uint32_t out_weight = 3333;
  uint32_t in_weight = 3333;
};

class Scene {
 public:
  // Each returns the ID of what it adds. 0 is the scene's root.
  int64_t Add(const std::string& type, const std::string& name, const std::string& subtype,
              std::vector<Entry> properties = {}, std::vector<Entry> children = {});
  int64_t Node(const std::string& name, int64_t parent, std::vector<Entry> properties = {},
               const std::string& subtype = "LimbNode");
  // Later curves go into the last layer added. A take comes with one.
  int64_t Take(const std::string& name, std::vector<Entry> properties = {});
  int64_t Layer(std::vector<Entry> properties);
  // `curves` is by channel, such as "X". The others stay at `still`. `extras` go into each curve.
  int64_t Animate(int64_t object, const std::string& property, const std::map<std::string, std::vector<Key>>& curves,
                  double still = 0, const std::vector<Entry>& extras = {});
  int64_t Geometry(int64_t node);
  void Bind(int64_t geometry, int64_t bone, const glm::dmat4& bone_to_scene);
  int64_t Morph(int64_t geometry, const std::string& name, double percent = 0);

  void Connect(int64_t source, int64_t destination, const std::string& property = "");

  std::string Ascii() const;
  std::string Binary(bool deflate = true) const;

  int version = 7400;
  int64_t second = kSecond;
  std::vector<Entry> header;
  // 30 frames a second, in centimetres with Y up, unless more is added.
  std::vector<Entry> settings = {Whole("TimeMode", 6)};
  // The template for nodes.
  std::vector<Entry> node_defaults;
  std::vector<Entry> objects;

 private:
  std::vector<Entry> Top() const;

  std::vector<Entry> connections_;
  int64_t take_ = 0;
  int64_t layer_ = 0;
};

absl::StatusOr<FbxAnimation> ReadBytes(const std::string& bytes, const v1::ImportOptions& options = {},
                                       Warnings* warnings = nullptr);
// Also checks that text and binary give the same valid document.
Document Read(const Scene& scene, const v1::ImportOptions& options = {}, Warnings* warnings = nullptr);

WorldTransform WorldAt(const Document& document, const std::string& joint, double seconds, size_t clip = 0);
double CurveAt(const Clip& clip, const std::string& curve, double seconds);

// By default, within 0.01 cm.
testing::AssertionResult IsAt(const WorldTransform& world, const glm::dvec3& centimetres, double tolerance = 0.01);
// Within 0.02 degrees.
testing::AssertionResult IsTurnedAs(const WorldTransform& world, const glm::dmat4& matrix);

// Matrices that owe nothing to the reader's arithmetic. `axis` is 'X', 'Y' or 'Z'.
glm::dmat4 Turn(char axis, double degrees);
glm::dmat4 Move(double x, double y, double z);
glm::dmat4 Scale(double x, double y, double z);

}  // namespace keyreel::fbx_test
