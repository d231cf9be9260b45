#include "core/cook/pack.h"

#include "core/codec/compressed/packed_model.h"
#include "core/codec/compressed/stream.h"
#include "core/cook/term_search.h"

namespace keyreel {
namespace {

// Arithmetic coding. `low_` is the last four bytes of the range's start, and the rest has been written.
class RangeEncoder {
 public:
  explicit RangeEncoder(std::string& out) : out_(out) {}

  bool Decide(uint32_t odds_of_yes, bool yes) {
    const uint32_t split = (range_ >> kOddsBits) * odds_of_yes;
    if (!yes) {
      low_ += split;
      if (low_ < split) Carry();
    }
    range_ = yes ? split : range_ - split;
    for (; range_ < 1 << 24; range_ <<= 8) Shift();
    return yes;
  }

  void Finish() {
    for (int byte = 0; byte < 4; ++byte) Shift();
  }

 private:
  void Shift() {
    out_.push_back(static_cast<char>(low_ >> 24));
    low_ <<= 8;
  }

  // The range never grows, so this stops within the coder's own bytes.
  void Carry() {
    for (auto byte = out_.rbegin();; ++byte) {
      *byte = static_cast<char>(static_cast<uint8_t>(*byte) + 1);
      if (*byte != 0) return;
    }
  }

  std::string& out_;
  uint32_t low_ = 0;
  uint32_t range_ = UINT32_MAX;
};

}  // namespace

std::string PackedStream(Lattice& lattice) {
  std::string bytes;
  PutStreamStart(StreamLayout::kPacked, lattice.head, bytes);
  RangeEncoder encoder(bytes);
  ChannelModel model(encoder, lattice.head.timeline.samples());
  for (Channel* channel : CodingOrder(lattice)) model.Code(absl::MakeSpan(*channel), SearchTerms);
  encoder.Finish();
  return bytes;
}

}  // namespace keyreel
