#include "keyreel/codec/compressed_clip.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <new>
#include <utility>

#include <hwy/cache_control.h>

#include "absl/base/attributes.h"
#include "core/codec/compressed/open_stream.h"
#include "core/codec/compressed/stream.h"
#include "core/codec/compressed/unpack.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// Within these, nothing that the sampler works out can overflow.
constexpr float kMostTurn = 4096;
constexpr float kMostNumber = std::numeric_limits<float>::max() / 4;

constexpr size_t kCacheLine = 64;
// The processor follows a longer run by itself.
constexpr size_t kMostFetched = 48 * kCacheLine;

// These are loads, as a processor may drop a prefetch while it is still looking for the page.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline void Touch(const uint8_t* start, size_t bytes) {
  const volatile uint8_t* const lines = start;
#pragma GCC unroll 4
  for (size_t at = 0; at < std::min(bytes, kMostFetched); at += kCacheLine) static_cast<void>(lines[at]);
}

template <typename T>
const uint8_t* AddressOf(const T* object) {
  return reinterpret_cast<const uint8_t*>(object);
}

ChannelRange RangeAround(float origin, float step) { return {step, kMostNumber - std::abs(origin)}; }

std::vector<ChannelRange> PoseRanges(const StreamHead& head) {
  std::vector<ChannelRange> ranges;
  for (const auto [joint, part] : PoseChannels(head)) {
    const JointCode& code = head.joints[joint];
    if (part < kRotationPart) {
      ranges.push_back(RangeAround(code.origin.translation[part], code.steps[part]));
    } else if (part < kScalePart) {
      ranges.push_back({code.steps[part], kMostTurn});
    } else {
      ranges.push_back(RangeAround(code.origin.scale[part - kScalePart], code.steps[part]));
    }
  }
  return ranges;
}

}  // namespace

absl::Status CompressedClip::Stream::Read(std::shared_ptr<const std::string> stream) {
  bytes = std::move(stream);
  FieldReader fields(*bytes);
  KEYREEL_ASSIGN_OR_RETURN(StreamStart start, ReadStreamStart(fields));
  if (start.layout == StreamLayout::kPacked) {
    KEYREEL_ASSIGN_OR_RETURN(const Lattice lattice, Unpack(std::move(start.head), fields.rest()));
    KEYREEL_ASSIGN_OR_RETURN(std::string unpacked, RuntimeStream(lattice, RowEffort::kQuick));
    return Read(std::make_shared<const std::string>(std::move(unpacked)));
  }
  head = std::move(start.head);
  std::vector<ChannelRange> curve_ranges;
  for (const CurveCode& curve : head.curves) {
    if (curve.step != 0) {
      curve_targets.push_back(static_cast<uint32_t>(curve_names.size()));
      curve_ranges.push_back(RangeAround(curve.origin, curve.step));
    }
    curve_names.push_back(curve.name);
  }
  KEYREEL_ASSIGN_OR_RETURN(const IndexedRows poses, ReadRows(fields, head.timeline.samples(), PoseRanges(head)));
  KEYREEL_ASSIGN_OR_RETURN(curves, ReadRows(fields, head.timeline.samples(), curve_ranges));
  KEYREEL_RETURN_IF_ERROR(fields.Bytes(kRowPadding).status());
  if (!fields.AtEnd()) return Invalid("it has bytes after its end.");
  Index(poses);
  return absl::OkStatus();
}

void CompressedClip::Stream::Index(const IndexedRows& poses) {
  const PoseTables tables = MakePoseTables(head);
  const auto lines = [](const auto& items) { return (items.size() * sizeof(items[0]) + kCacheLine - 1) / kCacheLine; };
  constexpr size_t kOwnLines = sizeof(PoseIndex) / kCacheLine;
  index.resize(kOwnLines + lines(tables.groups) + lines(poses.blocks) + lines(tables.lanes) + lines(poses.segments));
  Line* next = index.data() + kOwnLines;
  const auto place = [&]<typename Item>(const std::vector<Item>& items) {
    auto* const copy = reinterpret_cast<Item*>(std::exchange(next, next + lines(items)));
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return copy;
  };
  PoseIndex& own = *new (index.data()) PoseIndex{SampleFinder(head.timeline), head.joints.size(), poses.rows};
  own.groups = {place(tables.groups), tables.groups.size()};
  own.rows.blocks = place(poses.blocks);
  own.lanes = place(tables.lanes);
  own.rows.segments = place(poses.segments);
  MakeGuide(own, poses.segments.size());
}

void CompressedClip::Stream::MakeGuide(const PoseIndex& own, size_t segments) {
  const Rows& rows = own.rows;
  guide.index = &own;
  guide.lanes = static_cast<uint32_t>(AddressOf(own.lanes) - AddressOf(&own));
  guide.segments = static_cast<uint32_t>(AddressOf(rows.segments) - AddressOf(&own));
  if (segments == 0) return;
  // A count of samples is below 2^23 and the pace is a power of two, so `end` is exact, and in the last segment.
  const auto last = static_cast<float>(head.timeline.samples() - 1);
  guide.knots = rows.knots;
  guide.knot_bytes = rows.channels * sizeof(int16_t);
  guide.pace = last * rows.pace / static_cast<float>(std::max(head.timeline.length, kSampleTolerance));
  guide.start = static_cast<float>(rows.phase) * rows.pace;
  guide.end = guide.start + last * rows.pace;
  const size_t gaps = guide.marks.size() - 1;
  guide.marks_per_segment = static_cast<float>(gaps) / static_cast<float>(segments);
  for (size_t mark = 0; mark <= gaps; ++mark) {
    const size_t place = std::clamp<size_t>((segments * mark << rows.shift) / gaps, rows.phase,
                                            rows.phase + head.timeline.samples() - 1);
    const Rows::Segment& segment = rows.segments[place >> rows.shift];
    const auto row = static_cast<ptrdiff_t>(place % (size_t{1} << rows.shift) * segment.row_bytes);
    guide.marks[mark] = static_cast<uint32_t>(rows.bits - rows.knots + segment.offset + row);
  }
}

ABSL_ATTRIBUTE_ALWAYS_INLINE inline void CompressedClip::Guide::Fetch(double seconds) const {
  if (knots == nullptr) return;
  const float place =
      std::min(start + static_cast<float>(std::min(seconds > 0 ? seconds : 0, kMaxSeconds)) * pace, end);
  const auto segment = static_cast<size_t>(static_cast<int>(place));
  // Rows vary in length, and extra samples shift the rest, so this may be the wrong one. It is never out of bounds.
  const auto along = std::min<size_t>(static_cast<int>(place * marks_per_segment * 256), (marks.size() - 1) * 256 - 1);
  const uint32_t* const mark = &marks[along / 256];
  const size_t row = mark[0] + (mark[1] - mark[0]) * (along % 256) / 256;
  Touch(AddressOf(index), lanes);
  Touch(AddressOf(index) + segments + segment * sizeof(Rows::Segment), 1);
  const size_t first = std::max(row, kCacheLine / 2) - kCacheLine / 2;
  Touch(knots + first, std::min(3 * kCacheLine, marks.back() + kRowPadding - first));
  Touch(knots + segment * knot_bytes, kTaps * knot_bytes + kCacheLine - 1);
  // By the time that this address is known, so is its page.
  const uint8_t* const numbers = AddressOf(index->lanes);
#pragma GCC unroll 4
  for (size_t at = 0; at < std::min<size_t>(segments - lanes, kMostFetched); at += kCacheLine)
    hwy::Prefetch(numbers + at);
}

CompressedClip::CompressedClip(std::shared_ptr<const Stream> stream)
    : stream_(std::move(stream)), guide_(stream_->guide) {}

absl::StatusOr<CompressedClip> CompressedClip::Open(std::shared_ptr<const std::string> bytes) {
  if (!bytes) return Invalid("the clip is not compressed.");
  auto stream = std::make_shared<Stream>();
  absl::Status status = stream->Read(std::move(bytes));
  if (status.ok()) return CompressedClip(std::move(stream));
  if (absl::IsUnimplemented(status)) return status;
  return Invalid("the compressed clip is damaged: ", status.message(), " Fetch or compress it again.");
}

size_t CompressedClip::joint_count() const { return guide_.index->joints; }

const std::vector<std::string>& CompressedClip::curve_names() const { return stream_->curve_names; }

void CompressedClip::SamplePose(double seconds, LocalPose& pose) const {
  guide_.Fetch(seconds);
  const PoseIndex& index = *guide_.index;
  if (pose.size() != index.joints) pose = LocalPose(index.joints);
  SampleGroups(index.rows, index.groups, index.lanes, index.finder.Find(seconds), pose.plane(0), pose.stride());
}

Transform CompressedClip::SampleJoint(double seconds, size_t joint) const {
  const PoseIndex& index = *guide_.index;
  alignas(64) std::array<float, LocalPose::kPlanes * kGroupJoints> planes;
  SampleGroups(index.rows, index.groups.subspan(joint / kGroupJoints, 1), index.lanes, index.finder.Find(seconds),
               planes.data(), kGroupJoints);
  const auto at = [&](LocalPose::Plane plane) { return planes[plane * kGroupJoints + joint % kGroupJoints]; };
  return {{at(LocalPose::kTx), at(LocalPose::kTy), at(LocalPose::kTz)},
          {at(LocalPose::kRw), at(LocalPose::kRx), at(LocalPose::kRy), at(LocalPose::kRz)},
          {at(LocalPose::kSx), at(LocalPose::kSy), at(LocalPose::kSz)}};
}

void CompressedClip::SampleCurves(double seconds, absl::Span<float> values) const {
  const Stream& stream = *stream_;
  for (size_t curve = 0; curve < stream.head.curves.size(); ++curve) values[curve] = stream.head.curves[curve].origin;
  AddChannels(stream.curves.rows, guide_.index->finder.Find(seconds), stream.curve_targets.data(), values.data());
}

bool CompressedClip::HadTrack(size_t joint, v1::Channel channel) const {
  return stream_->head.joints[joint].tracked.at(channel - v1::CHANNEL_TRANSLATION);
}

double CompressedClip::DrivenFrom(size_t joint) const {
  const JointCode& code = stream_->head.joints[joint];
  if (code.tracked == std::array<bool, 3>{}) return HUGE_VAL;
  return code.start == 0 ? -HUGE_VAL : code.start;
}

}  // namespace keyreel
