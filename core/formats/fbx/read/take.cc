#include "core/formats/fbx/read/take.h"

#include <algorithm>
#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/formats/fbx/own_properties.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::fbx_in {
namespace {

// The place in `property` of a curve node's channel: "d|Y" is the second, and a single number's has any name.
size_t PartOf(absl::string_view channel, absl::string_view property) {
  absl::ConsumePrefix(&channel, "d|");
  if (channel.size() != 1 || channel == property) return 0;
  for (const absl::string_view letters : {"XYZW", "RGBA"}) {
    if (const size_t place = letters.find(channel[0]); place != absl::string_view::npos) return place;
  }
  return 0;
}

class TakeReader {
 public:
  TakeReader(Objects& objects, const Object& stack, Take& take) : objects_(objects), stack_(stack), take_(take) {}

  absl::Status Read(absl::string_view range) {
    const std::vector<const Object*> layers = stack_.Sources("AnimationLayer");
    std::vector<Properties> properties;
    for (const Object* layer : layers) {
      KEYREEL_RETURN_IF_ERROR(Visit(*layer));
      properties.push_back(objects_.PropertiesOf(*layer));
    }
    const bool solo = absl::c_any_of(properties, [](const Properties& it) { return it.Integer("Solo", 0) != 0; });
    for (size_t index = 0; index < layers.size(); ++index) {
      const Properties& own = properties[index];
      if (index > 0 && (own.Integer("Mute", 0) != 0 || (solo && own.Integer("Solo", 0) == 0))) {
        objects_.Warn(absl::StrCat("layer ", Quoted(objects_.NameOf(*layers[index])), " is muted, so it is left out."));
        continue;
      }
      KEYREEL_RETURN_IF_ERROR(ReadLayer(*layers[index], own, index == 0));
    }
    const Timeline keyed = take_.timeline;
    if (range != "animated") ReadExportedRange();
    if (range != "animated" && range != "exported") Widen(take_.has_keys ? keyed : take_.timeline);
    return absl::OkStatus();
  }

 private:
  // Objects can be shared, so the work of each visit is counted.
  absl::Status Visit(const Object& object) {
    return objects_.Spend(1 + object.sources.size() + object.destinations.size() + object.record->descendants +
                          Bytes(*object.record) / 64);
  }

  static size_t Bytes(const Record& record) {
    const absl::string_view last = (&record)[record.descendants].values;
    return last.data() + last.size() - record.name.data();
  }

  absl::Status ReadLayer(const Object& object, const Properties& properties, bool base) {
    Layer& layer = take_.layers.emplace_back();
    const int64_t mode = properties.Integer("BlendMode", 0);
    if (!base && mode == 0) layer.mode = Layer::Mode::kAdd;
    if (!base && mode == 2) layer.mode = Layer::Mode::kBlend;
    layer.weight = properties.Number("Weight", 100);
    layer.composes_rotations = properties.Integer("RotationAccumulationMode", 0) == 0;
    layer.multiplies_scales = properties.Integer("ScaleAccumulationMode", 0) == 0;
    for (const Link& source : object.sources) {
      if (!source.object->Is("AnimationCurveNode")) continue;
      if (source.property.empty()) KEYREEL_RETURN_IF_ERROR(ReadCurveNode(*source.object, layer));
      if (source.property == "Weight") {
        KEYREEL_ASSIGN_OR_RETURN(const Binding binding, ReadBinding(*source.object, source.property, layer));
        layer.weight_curve = binding.parts[0].curve;
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadCurveNode(const Object& node, const Layer& layer) {
    KEYREEL_RETURN_IF_ERROR(Visit(node));
    for (const Link& target : node.destinations) {
      if (target.property.empty() || target.object->Is("AnimationLayer")) continue;
      KEYREEL_ASSIGN_OR_RETURN(const Binding binding, ReadBinding(node, target.property, layer));
      std::vector<Binding>& bindings = take_.bindings[{target.object, target.property}];
      if (bindings.empty()) take_.targets.emplace_back(target.object, target.property);
      if (bindings.empty() || bindings.back().layer != &layer) bindings.push_back(binding);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Binding> ReadBinding(const Object& node, absl::string_view property, const Layer& layer) {
    KEYREEL_RETURN_IF_ERROR(Visit(node));
    Binding binding{&layer};
    const Properties channels(objects_.records(), node.record, nullptr);
    for (const Property& channel : channels.own()) {
      if (channel.name == kCurveNameProperty) binding.curve_name = channel.value.text;
      if (channel.name == kCurveKindProperty) binding.curve_kind = channel.value.text;
      if (!channel.value.is_number() || !absl::StartsWith(channel.name, "d|")) continue;
      binding.parts[PartOf(channel.name, property)].still = channel.value.real;
    }
    for (const Link& source : node.sources) {
      if (!source.object->Is("AnimationCurve")) continue;
      KEYREEL_ASSIGN_OR_RETURN(const Curve* curve, ReadCurve(*source.object));
      if (!curve->times().empty()) binding.parts[PartOf(source.property, property)].curve = curve;
    }
    return binding;
  }

  absl::StatusOr<const Curve*> ReadCurve(const Object& object) {
    const Curve*& known = curves_[&object];
    if (known) return known;
    KEYREEL_RETURN_IF_ERROR(Visit(object));
    Timeline& timeline = take_.timeline;
    KEYREEL_ASSIGN_OR_RETURN(Curve curve, Curve::Read(objects_, object, timeline.second));
    if (!curve.times().empty()) {
      timeline.start = take_.has_keys ? std::min(timeline.start, curve.times().front()) : curve.times().front();
      timeline.stop = take_.has_keys ? std::max(timeline.stop, curve.times().back()) : curve.times().back();
      take_.has_keys = true;
    }
    return known = &take_.curves.emplace_back(std::move(curve));
  }

  // A take that states no range keeps that of its keys.
  void ReadExportedRange() {
    const Properties properties = objects_.PropertiesOf(stack_);
    const Ticks limit = take_.timeline.second * static_cast<Ticks>(kMaxSeconds);
    for (const absl::string_view kind : {"Local", "Reference"}) {
      const Ticks start = properties.Integer(absl::StrCat(kind, "Start"), 0);
      const Ticks stop = properties.Integer(absl::StrCat(kind, "Stop"), 0);
      if (start == 0 && stop == 0) continue;
      if (start > stop || start < -limit || stop > limit) {
        objects_.Warn(absl::StrCat("take ", Quoted(take_.name), " has no usable range, so that of its keys is used."));
        break;
      }
      take_.timeline.start = start;
      take_.timeline.stop = stop;
      break;
    }
  }

  void Widen(Timeline other) {
    Timeline& timeline = take_.timeline;
    const double frame = static_cast<double>(timeline.second) / timeline.rate.PerSecond();
    const auto start = static_cast<double>(std::min(timeline.start, other.start));
    // A frame's time is rounded to a tick.
    timeline.start = std::llround(std::floor((start + 1) / frame) * frame);
    timeline.stop = std::max({timeline.start, timeline.stop, other.stop});
  }

  Objects& objects_;
  const Object& stack_;
  Take& take_;
  absl::flat_hash_map<const Object*, const Curve*> curves_;
};

// Takes `count` parts, from `first` on.
LayeredValue Gather(const Take& take, const Object& object, absl::string_view property, const glm::dvec3& still,
                    int first, int count) {
  LayeredValue value{still};
  const auto bindings = take.bindings.find({&object, property});
  if (bindings == take.bindings.end()) return value;
  for (const Binding& binding : bindings->second) {
    Contribution& contribution = value.contributions.emplace_back(Contribution{binding.layer});
    for (int part = 0; part < count; ++part) {
      contribution.curves[part] = binding.parts[first + part].curve;
      contribution.still[part] = binding.parts[first + part].still.value_or(still[part]);
    }
  }
  return value;
}

}  // namespace

LayeredValue Take::Vector(const Object& object, absl::string_view property, const glm::dvec3& still) const {
  return Gather(*this, object, property, still, 0, 3);
}

LayeredValue Take::Scalar(const Object& object, absl::string_view property, int part, double still) const {
  return Gather(*this, object, property, {still, 0, 0}, part, 1);
}

absl::Status ReadTake(Objects& objects, const Object& stack, const Timeline& timeline, absl::string_view range,
                      Take& take) {
  take.name = Label(objects.NameOf(stack));
  take.timeline = timeline;
  return TakeReader(objects, stack, take).Read(range);
}

}  // namespace keyreel::fbx_in
