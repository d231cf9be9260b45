#include "core/convert/collada/clips.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/convert/collada/bake.h"
#include "core/convert/timeline.h"
#include "core/formats/gltf/playable.h"
#include "core/model/text.h"

namespace keyreel::convert::collada {
namespace {

// For Bake. The free part is for small files with long spins.
constexpr int64_t kFreeWork = int64_t{1} << 21;
constexpr int64_t kWorkPerByte = 128;

// The channels under an element, in the file's order.
std::vector<Element> ChannelsUnder(Element top) {
  std::vector<Element> channels;
  for (std::vector<Element> pending = {top}; !pending.empty();) {
    const Element element = pending.back();
    pending.pop_back();
    if (Is(element, "channel")) channels.push_back(element);
    for (Element child = element.last_child(); child; child = child.previous_sibling()) {
      if (Is(child, "animation") || Is(child, "channel")) pending.push_back(child);
    }
  }
  return channels;
}

// The first number that the end of a target picks: "", ".X", ".ANGLE", "(2)" or "(3)(0)".
std::optional<size_t> FirstNumber(absl::string_view member) {
  constexpr std::array<absl::string_view, 4> kMembers = {".X", ".Y", ".Z", ".ANGLE"};
  const auto* const named = std::find(kMembers.begin(), kMembers.end(), absl::AsciiStrToUpper(member));
  if (named != kMembers.end()) return named - kMembers.begin();
  if (!member.empty() && member.front() != '(') return std::nullopt;
  size_t first = 0;
  size_t stride = 1;
  // Exporters give a matrix's column and then its row.
  for (const absl::string_view text : absl::StrSplit(member, absl::ByAnyChar("()"), absl::SkipEmpty())) {
    uint32_t index = 0;
    if (!absl::SimpleAtoi(text, &index) || stride > 4) return std::nullopt;
    first += index * stride;
    stride *= 4;
  }
  return first;
}

struct Range {
  double start;
  double end;
};

// Exporters that write one animation for each clip often give it the range that it had in the authoring tool, so a
// range counts only where it picks a part of the keys.
Range ChooseRange(const std::deque<Curve>& curves, Element clip, FrameRate rate) {
  Range keys{HUGE_VAL, -HUGE_VAL};
  for (const Curve& curve : curves)
    keys = {std::min(keys.start, curve.times.front()), std::max(keys.end, curve.times.back())};
  Range given{};
  if (!ParseNumber(clip.attribute("start").as_string("0"), given.start) ||
      !ParseNumber(clip.attribute("end").value(), given.end))
    return keys;
  const Range both{std::max(keys.start, given.start), std::min(keys.end, given.end)};
  const bool part = given.end - given.start < keys.end - keys.start - rate.Seconds(1) / 2;
  return part && both.start < both.end ? both : keys;
}

Keys KeysOf(const Baked& baked, v1::Channel channel, size_t width, FrameRate rate) {
  std::vector<float> values;
  for (const Transform& pose : baked.poses) {
    const std::vector<float> part = gltf::PartOf(pose, channel);
    values.insert(values.end(), part.begin(), part.begin() + static_cast<ptrdiff_t>(width));
  }
  return MakeKeys(baked.times, std::move(values), baked.easings, rate);
}

// One number of each of a curve's keys.
Curve Column(const Curve& curve, size_t column) {
  Curve one{.times = curve.times, .values = {curve.values.count, 1}, .spans = curve.spans};
  for (size_t at = column; at < curve.values.numbers.size(); at += curve.values.width) {
    one.values.numbers.push_back(curve.values.numbers[at]);
    if (curve.in_handles.empty() || curve.out_handles.empty()) continue;
    one.in_handles.insert(one.in_handles.end(), {curve.in_handles[2 * at], curve.in_handles[2 * at + 1]});
    one.out_handles.insert(one.out_handles.end(), {curve.out_handles[2 * at], curve.out_handles[2 * at + 1]});
  }
  return one;
}

// What one clip's channels drive.
struct Drivers {
  std::deque<Curve> curves;
  std::map<int, std::vector<Driver>> nodes;
  // By object and shape: a curve, and which of its numbers.
  std::map<std::pair<size_t, size_t>, std::pair<const Curve*, size_t>> weights;
};

class ClipReader {
 public:
  ClipReader(const File& file, const std::vector<Node>& nodes, const std::vector<Object>& objects, Scene& scene,
             Job& job)
      : file_(file),
        nodes_(nodes),
        objects_(objects),
        scene_(scene),
        job_(job),
        work_left_(kFreeWork + kWorkPerByte * static_cast<int64_t>(file.size())) {
    for (int node = 0; node < std::ssize(nodes); ++node) uses_[nodes[node].element].push_back(node);
    for (size_t object = 0; object < objects.size(); ++object) {
      const Element weights = objects[object].weights;
      if (!weights) continue;
      morphed_[weights.attribute("id").value()].push_back(object);
      morphed_[weights.child("float_array").attribute("id").value()].push_back(object);
    }
  }

  // `element` is the <animation_clip>, if there is one.
  absl::Status Read(const std::vector<Element>& channels, Element element) {
    SceneClip& clip = scene_.clips.emplace_back();
    clip.clip.name = NameOf(element);
    Drivers drivers;
    std::set<absl::string_view> targets;
    for (const Element channel : channels) {
      const absl::string_view target = channel.attribute("target").value();
      if (!targets.insert(target).second)
        job_.Warn(Quoted(target) + " has several channels in one clip, and the last is kept.");
      KEYREEL_RETURN_IF_ERROR(AddChannel(channel, target, drivers));
    }
    if (drivers.curves.empty()) return absl::OkStatus();
    PlaceTimes(element, drivers.curves, clip.clip);
    const FrameRate rate = clip.clip.frame_rate;
    for (const auto& [node, own] : drivers.nodes) {
      const std::string label = "node " + Quoted(scene_.nodes[node].name);
      KEYREEL_ASSIGN_OR_RETURN(const Baked baked,
                               About(label, Bake(nodes_[node].steps, own, clip.clip.length, scene_.unit, work_left_)));
      if (baked.sheared) job_.Warn("the shear of " + label + " is lost.");
      for (const v1::Channel channel : {v1::CHANNEL_TRANSLATION, v1::CHANNEL_ROTATION, v1::CHANNEL_SCALE}) {
        clip.tracks[{node, channel}] = KeysOf(baked, channel, WidthOf(channel), rate);
      }
    }
    for (const auto& [shape, source] : drivers.weights) {
      // A weight is baked as a move along X, to within 0.0002.
      constexpr double kWeightUnit = 0.1;
      const Curve curve = Column(*source.first, source.second);
      KEYREEL_ASSIGN_OR_RETURN(const Baked baked, Bake({{Step::Kind::kTranslate, "", {0, 0, 0}}}, {{&curve, 0, 0}},
                                                       clip.clip.length, kWeightUnit, work_left_));
      clip.weights[shape] = KeysOf(baked, v1::CHANNEL_TRANSLATION, kCurveWidth, rate);
    }
    return absl::OkStatus();
  }

 private:
  static void PlaceTimes(Element element, std::deque<Curve>& curves, Clip& clip) {
    std::vector<std::vector<float>> rounded;
    rounded.reserve(curves.size());
    for (const Curve& curve : curves) rounded.emplace_back(curve.times.begin(), curve.times.end());
    const FrameRate rate = GuessFrameRate(rounded);
    const Range range = ChooseRange(curves, element, rate);
    const Timeline timeline(rate, range.start);
    timeline.Describe(range.end, clip);
    for (Curve& curve : curves) {
      for (double& time : curve.times) time = timeline.Place(time);
    }
  }

  absl::Status AddChannel(Element channel, absl::string_view target, Drivers& drivers) {
    KEYREEL_ASSIGN_OR_RETURN(const Element sampler, file_.Follow(channel, "source", "sampler"));
    KEYREEL_ASSIGN_OR_RETURN(Curve read, ReadCurve(file_, sampler, job_));
    if (read.times.empty()) {
      job_.Warn("channels with no keys are left out.");
      return absl::OkStatus();
    }
    const Curve& curve = drivers.curves.emplace_back(std::move(read));
    if (!DriveNode(target, curve, drivers) && !DriveWeights(target, curve, drivers)) {
      job_.Warn("the channel " + Quoted(target) + " is left out, as it drives no transform or morph in the scene.");
      drivers.curves.pop_back();
    }
    return absl::OkStatus();
  }

  // A target is a node's ID, perhaps the `sid` of nodes under it, and a step's `sid` with what it picks.
  bool DriveNode(absl::string_view target, const Curve& curve, Drivers& drivers) {
    const std::vector<std::string> path = absl::StrSplit(target, '/');
    Element element = file_.Find(path.front(), "node");
    for (size_t at = 1; at + 1 < path.size(); ++at) {
      element =
          element.find_node([&](Element it) { return Is(it, "node") && it.attribute("sid").value() == path[at]; });
    }
    const auto uses = uses_.find(element);
    if (path.size() < 2 || uses == uses_.end()) return false;
    const std::vector<Step>& steps = nodes_[uses->second.front()].steps;
    for (size_t step = 0; step < steps.size(); ++step) {
      absl::string_view member = path.back();
      if (steps[step].sid.empty() || !absl::ConsumePrefix(&member, steps[step].sid)) continue;
      const std::optional<size_t> first = FirstNumber(member);
      // A whole step needs all of its numbers.
      const size_t width = member.empty() ? steps[step].numbers.size() : 1;
      if (!first || curve.values.width != width || *first + width > steps[step].numbers.size()) continue;
      for (const int node : uses->second) drivers.nodes[node].push_back({&curve, step, *first});
      return true;
    }
    return false;
  }

  bool DriveWeights(absl::string_view target, const Curve& curve, Drivers& drivers) {
    target.remove_prefix(target.rfind('/') + 1);
    const absl::string_view id = target.substr(0, target.find('('));
    const auto morphed = morphed_.find(id);
    const std::optional<size_t> first = FirstNumber(target.substr(id.size()));
    if (id.empty() || morphed == morphed_.end() || !first) return false;
    if (*first + curve.values.width > objects_[morphed->second.front()].targets.size()) return false;
    for (const size_t object : morphed->second) {
      for (size_t at = 0; at < curve.values.width; ++at) drivers.weights[{object, *first + at}] = {&curve, at};
    }
    return true;
  }

  const File& file_;
  const std::vector<Node>& nodes_;
  const std::vector<Object>& objects_;
  Scene& scene_;
  Job& job_;
  int64_t work_left_;
  std::map<Element, std::vector<int>> uses_;
  // Objects, by the ID of their weights.
  absl::flat_hash_map<std::string, std::vector<size_t>> morphed_;
};

// Blender writes one action after another with nothing between them, so a clip ends where a target comes again.
std::vector<std::vector<Element>> GroupLooseChannels(const File& file, const std::set<Element>& in_clips, Job& job) {
  std::vector<std::vector<Element>> groups;
  std::set<absl::string_view> targets;
  for (const Element library : file.root().children("library_animations")) {
    for (const Element channel : ChannelsUnder(library)) {
      if (in_clips.contains(channel)) continue;
      const absl::string_view target = channel.attribute("target").value();
      if (!targets.insert(target).second || groups.empty()) {
        groups.emplace_back();
        targets = {target};
      }
      groups.back().push_back(channel);
    }
  }
  if (groups.size() > 1) {
    job.Warn(
        absl::StrCat("it animates the same things more than once without saying which clip each channel is in, so "
                     "they are read as ",
                     groups.size(), " clips, in the file's order."));
  }
  return groups;
}

}  // namespace

absl::Status ReadClips(const File& file, const std::vector<Node>& nodes, const std::vector<Object>& objects,
                       Scene& scene, Job& job) {
  ClipReader reader(file, nodes, objects, scene, job);
  std::set<Element> in_clips;
  for (const Element library : file.root().children("library_animation_clips")) {
    for (const Element clip : library.children("animation_clip")) {
      std::vector<Element> channels;
      for (const Element instance : clip.children("instance_animation")) {
        KEYREEL_ASSIGN_OR_RETURN(const Element animation, file.Follow(instance, "url", "animation"));
        const std::vector<Element> own = ChannelsUnder(animation);
        channels.insert(channels.end(), own.begin(), own.end());
      }
      in_clips.insert(channels.begin(), channels.end());
      KEYREEL_RETURN_IF_ERROR(reader.Read(channels, clip));
    }
  }
  for (const std::vector<Element>& channels : GroupLooseChannels(file, in_clips, job)) {
    KEYREEL_RETURN_IF_ERROR(reader.Read(channels, Element()));
  }
  for (size_t index = 0; index < scene.clips.size(); ++index) {
    Clip& clip = scene.clips[index].clip;
    clip.name_is_provenance = clip.name.empty();
    if (clip.name.empty()) clip.name = scene.clips.size() == 1 ? job.stem() : absl::StrCat("animation_", index);
  }
  return absl::OkStatus();
}

}  // namespace keyreel::convert::collada
