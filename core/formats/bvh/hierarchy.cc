#include "core/formats/bvh/hierarchy.h"

#include <cfloat>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/formats/bvh/names.h"
#include "core/model/text.h"
#include "keyreel/model/limits.h"

namespace keyreel::bvh {
namespace {

// Position, rotation and scale need nine, and a few tools turn about an axis twice.
constexpr uint64_t kMaxChannelsPerJoint = 16;

std::optional<Column> ParseChannel(absl::string_view word, int joint) {
  const std::string name = absl::AsciiStrToLower(word);
  if (name.empty() || name[0] < 'x' || name[0] > 'z') return std::nullopt;
  const absl::string_view kind = absl::string_view(name).substr(1);
  const int axis = name[0] - 'x';
  if (kind == "position") return Column{joint, v1::CHANNEL_TRANSLATION, axis};
  if (kind == "rotation") return Column{joint, v1::CHANNEL_ROTATION, axis};
  if (kind == "scale") return Column{joint, v1::CHANNEL_SCALE, axis};
  return std::nullopt;
}

class HierarchyReader {
 public:
  HierarchyReader(Words& words, double unit) : words_(words), unit_(unit) {}

  absl::StatusOr<Hierarchy> Read(Warnings& warnings) && {
    KEYREEL_ASSIGN_OR_RETURN(const bool started, words_.Skip("HIERARCHY"));
    if (!started) return words_.Error("it does not start with HIERARCHY, so it is not a BVH file. Export it again.");
    KEYREEL_RETURN_IF_ERROR(words_.Expect("ROOT"));
    for (bool another = true; another;) {
      KEYREEL_RETURN_IF_ERROR(Open(words_.Name(), /*end_site=*/false));
      while (!open_.empty()) KEYREEL_RETURN_IF_ERROR(ReadStatement());
      // Some tools repeat the heading before each root.
      KEYREEL_RETURN_IF_ERROR(words_.Skip("HIERARCHY").status());
      KEYREEL_ASSIGN_OR_RETURN(another, words_.Skip("ROOT"));
    }
    KEYREEL_RETURN_IF_ERROR(words_.Expect("MOTION"));
    MakeNamesUnique(hierarchy_.skeleton, end_sites_, warnings);
    KEYREEL_RETURN_IF_ERROR(Validate(hierarchy_.skeleton));
    return std::move(hierarchy_);
  }

 private:
  struct Block {
    int joint;
    bool has_offset = false;
    bool has_channels = false;
  };

  absl::Status ReadStatement() {
    KEYREEL_ASSIGN_OR_RETURN(const absl::string_view word, words_.Next());
    const auto is = [word](absl::string_view keyword) { return absl::EqualsIgnoreCase(word, keyword); };
    if (is("OFFSET")) return ReadOffset();
    if (is("CHANNELS")) return ReadChannels();
    if (is("JOINT")) return Open(words_.Name(), /*end_site=*/false);
    if (is("End") || is("EndSite") || is("End_Site")) return Open(WithoutSite(words_.Name()), /*end_site=*/true);
    if (!is("}")) return words_.Unexpected("OFFSET, CHANNELS, JOINT, End Site or }", word);
    if (IsMereEnding(open_.back())) {
      hierarchy_.skeleton.joints.pop_back();
      end_sites_.pop_back();
    }
    open_.pop_back();
    return absl::OkStatus();
  }

  // An unnamed End Site of no length says nothing. BVH demands one after every leaf, so keeping them would leave an
  // exported skeleton with more joints than its own.
  bool IsMereEnding(const Block& block) const {
    const std::vector<Joint>& joints = hierarchy_.skeleton.joints;
    return block.joint + 1 == static_cast<int>(joints.size()) && end_sites_.back() && !block.has_channels &&
           joints.back().name.empty() && joints.back().rest == Transform{};
  }

  static absl::string_view WithoutSite(absl::string_view name) {
    constexpr absl::string_view kSite = "Site";
    if (!absl::StartsWithIgnoreCase(name, kSite)) return name;
    return name.size() == kSite.size() || IsBlank(name[kSite.size()]) ? Trim(name.substr(kSite.size())) : name;
  }

  absl::Status Open(absl::string_view name, bool end_site) {
    std::vector<Joint>& joints = hierarchy_.skeleton.joints;
    if (joints.size() == kMaxJoints) {
      return words_.Error("there are over ", kMaxJoints, " joints, which is the limit. Split or reduce the content.");
    }
    joints.push_back({.name = ToUtf8(name), .parent = open_.empty() ? Joint::kNoParent : open_.back().joint});
    if (!name.empty()) KEYREEL_RETURN_IF_ERROR(words_.Here(ValidateLabel("joint", joints.back().name)));
    end_sites_.push_back(end_site);
    open_.push_back({.joint = static_cast<int>(joints.size()) - 1});
    return words_.Expect("{");
  }

  absl::Status ReadOffset() {
    if (std::exchange(open_.back().has_offset, true)) return Repeated("OFFSET");
    for (int axis = 0; axis < 3; ++axis) {
      KEYREEL_ASSIGN_OR_RETURN(const double length, words_.Number("each of OFFSET's three axes"));
      const std::optional<float> metres = ToFloat(length * unit_);
      if (!metres) return words_.Error("an OFFSET of ", length, " is too large. Fix it, or check --unit.");
      hierarchy_.skeleton.joints[open_.back().joint].rest.translation[axis] = *metres;
    }
    return absl::OkStatus();
  }

  absl::Status ReadChannels() {
    if (std::exchange(open_.back().has_channels, true)) return Repeated("CHANNELS");
    KEYREEL_ASSIGN_OR_RETURN(const uint64_t count, words_.Count("channels"));
    KEYREEL_RETURN_IF_ERROR(words_.Here(CheckCount(count, kMaxChannelsPerJoint, "channels on one joint")));
    for (uint64_t index = 0; index < count; ++index) {
      KEYREEL_ASSIGN_OR_RETURN(const absl::string_view word, words_.Next());
      const std::optional<Column> column = ParseChannel(word, open_.back().joint);
      if (!column) return words_.Unexpected("a channel such as Xposition, Yrotation or Zscale", word);
      hierarchy_.columns.push_back(*column);
    }
    return absl::OkStatus();
  }

  absl::Status Repeated(absl::string_view keyword) const {
    return words_.Error("joint ", Quoted(hierarchy_.skeleton.joints[open_.back().joint].name), " has ", keyword,
                        " twice. Remove one, or check the braces above.");
  }

  Words& words_;
  double unit_;
  Hierarchy hierarchy_;
  std::vector<bool> end_sites_;
  // The blocks that have not been closed, outermost first.
  std::vector<Block> open_;
};

}  // namespace

absl::StatusOr<Hierarchy> ReadHierarchy(Words& words, double unit, Warnings& warnings) {
  return HierarchyReader(words, unit).Read(warnings);
}

std::optional<float> ToFloat(double number) {
  if (!(std::abs(number) <= FLT_MAX)) return std::nullopt;
  return static_cast<float>(number) + 0.0F;
}

}  // namespace keyreel::bvh
