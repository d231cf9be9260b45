#include "core/codec/compressed/unpack.h"

#include <numeric>

#include "core/codec/compressed/packed_model.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Arithmetic decoding. `code_` is how far the encoder's number is into the range that is left.
class RangeDecoder {
 public:
  explicit RangeDecoder(absl::string_view bytes) : bytes_(bytes) {
    for (int byte = 0; byte < 4; ++byte) Shift();
  }

  bool Decide(uint32_t odds_of_yes, bool /*answer*/) {
    const uint32_t split = (range_ >> kOddsBits) * odds_of_yes;
    const bool yes = code_ < split;
    code_ -= yes ? 0 : split;
    range_ = yes ? split : range_ - split;
    for (; range_ < 1 << 24; range_ <<= 8) Shift();
    return yes;
  }

  bool overran() const { return next_ > bytes_.size(); }
  bool finished() const { return next_ == bytes_.size(); }

 private:
  void Shift() {
    code_ = code_ << 8 | (next_ < bytes_.size() ? static_cast<uint8_t>(bytes_[next_]) : 0);
    ++next_;
  }

  absl::string_view bytes_;
  size_t next_ = 0;
  uint32_t code_ = 0;
  uint32_t range_ = UINT32_MAX;
};

}  // namespace

std::vector<Channel*> CodingOrder(Lattice& lattice) {
  const std::vector<PoseChannel> places = PoseChannels(lattice.head);
  std::vector<size_t> indices(places.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, {}, [&](size_t index) { return places[index].joint; });
  std::vector<Channel*> order;
  order.reserve(indices.size() + lattice.curves.size());
  for (const size_t index : indices) order.push_back(&lattice.poses[index]);
  for (Channel& curve : lattice.curves) order.push_back(&curve);
  return order;
}

absl::StatusOr<Lattice> Unpack(StreamHead head, absl::string_view bytes) {
  Lattice lattice{.head = std::move(head)};
  lattice.poses.resize(PoseChannels(lattice.head).size());
  lattice.curves.resize(std::ranges::count_if(lattice.head.curves, [](const CurveCode& it) { return it.step != 0; }));
  const std::vector<Channel*> order = CodingOrder(lattice);
  const size_t samples = lattice.head.timeline.samples();
  if (order.size() * samples > bytes.size() * kMostValuesPerByte) return Invalid("it ends early.");
  RangeDecoder decoder(bytes);
  ChannelModel model(decoder, order.empty() ? 0 : samples);
  for (Channel* channel : order) {
    channel->resize(samples);
    model.Code(absl::MakeSpan(*channel), [](auto&&...) { return std::vector<Term>(); });
    if (decoder.overran()) return Invalid("it ends early.");
  }
  if (!decoder.finished()) return Invalid("its channels do not end where it does.");
  return lattice;
}

}  // namespace keyreel
