#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include <glm/geometric.hpp>
#include <lz4.h>
#include <zstd.h>

#include "absl/container/flat_hash_map.h"
#include "core/formats/roblox/binary.h"
#include "core/formats/roblox/cursor.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

constexpr uint64_t kHeaderBytes = 32;
constexpr uint64_t kChunkHeaderBytes = 16;
constexpr uint64_t kMaxChunkBytes = uint64_t{256} << 20;
// A file may expand to this much and kMostExpansion times its size, up to kMaxFileBytes.
constexpr uint64_t kFreeExpansionBytes = uint64_t{16} << 20;
constexpr uint64_t kMostExpansion = 1000;
// Each byte of an LZ4 block adds at most this many.
constexpr uint64_t kMostLz4Expansion = 255;

absl::Status Damaged(absl::string_view cause) {
  return Invalid(cause, ", so the file is damaged. Copy or save it again.");
}

absl::Status Malformed() { return Damaged("its contents do not match its size"); }

// Takes memory only as bytes really come out.
absl::StatusOr<std::string> ExpandZstd(absl::string_view stored, size_t size) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) return absl::ResourceExhaustedError("there is not enough memory to decompress it.");
  std::string plain;
  ZSTD_inBuffer in{stored.data(), stored.size(), 0};
  while (plain.size() <= size) {
    const size_t done = plain.size();
    plain.resize(std::min(size + 1, std::max<size_t>(2 * done, 1 << 16)));
    ZSTD_outBuffer out{plain.data(), plain.size(), done};
    const size_t wanted = ZSTD_decompressStream(context.get(), &out, &in);
    if (wanted == 0 && out.pos == size) {
      plain.resize(size);
      return plain;
    }
    if (ZSTD_isError(wanted) || wanted == 0 || out.pos < out.size) break;
  }
  return Damaged("its zstd data does not decompress to the size that it gives");
}

absl::StatusOr<std::string> ExpandLz4(absl::string_view stored, size_t size) {
  if (size <= stored.size() * kMostLz4Expansion) {
    std::string plain(size, '\0');
    const auto wanted = static_cast<int>(size);
    if (LZ4_decompress_safe(stored.data(), plain.data(), static_cast<int>(stored.size()), wanted) == wanted) {
      return plain;
    }
  }
  return Damaged("its LZ4 data does not decompress to the size that it gives");
}

// Big-endian words, with the first byte of every word first. None if they are not all there.
template <typename Word>
std::vector<Word> Words(Cursor& in, size_t count) {
  const absl::string_view bytes = in.Bytes(uint64_t{count} * sizeof(Word));
  std::vector<Word> words(bytes.size() / sizeof(Word));
  for (size_t plane = 0; plane < sizeof(Word); ++plane) {
    for (size_t at = 0; at < words.size(); ++at) {
      words[at] = words[at] << 8 | static_cast<uint8_t>(bytes[plane * count + at]);
    }
  }
  return words;
}

template <typename Word>
Word Unzigzag(Word word) {
  return (word >> 1) ^ (0 - (word & 1));
}

float ToFloat(uint32_t word) { return std::bit_cast<float>(std::rotr(word, 1)); }

std::vector<int32_t> Refs(Cursor& in, size_t count) {
  std::vector<int32_t> refs;
  uint32_t sum = 0;
  for (const uint32_t word : Words<uint32_t>(in, count)) refs.push_back(static_cast<int32_t>(sum += Unzigzag(word)));
  return refs;
}

std::vector<glm::vec3> Vectors(Cursor& in, size_t count) {
  const std::vector<uint32_t> x = Words<uint32_t>(in, count);
  const std::vector<uint32_t> y = Words<uint32_t>(in, count);
  const std::vector<uint32_t> z = Words<uint32_t>(in, count);
  std::vector<glm::vec3> vectors;
  vectors.reserve(z.size());
  for (size_t at = 0; at < z.size(); ++at) vectors.emplace_back(ToFloat(x[at]), ToFloat(y[at]), ToFloat(z[at]));
  return vectors;
}

glm::vec3 Axis(int number) {
  glm::vec3 axis(0);
  axis[number % 3] = number < 3 ? 1 : -1;
  return axis;
}

// A rotation by right angles is saved as one byte, which numbers the axes of its first two columns.
std::array<float, 9> Rotation(Cursor& in) {
  const int id = in.Number<uint8_t>() - 1;
  if (id < 0) return in.Number<std::array<float, 9>>();
  if (id >= 36 || id / 6 % 3 == id % 3) in.Fail();
  const glm::vec3 x = Axis(id / 6);
  const glm::vec3 y = Axis(id % 6);
  const glm::vec3 z = glm::cross(x, y) + glm::vec3(0);
  return {x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z};
}

std::vector<Value> CFrames(Cursor& in, size_t count) {
  std::vector<Value> values;
  while (values.size() < count && !in.failed()) values.emplace_back(CFrame{.rows = Rotation(in)});
  size_t at = 0;
  for (const glm::vec3& position : Vectors(in, count)) std::get<CFrame>(values[at++]).position = position;
  return values;
}

template <typename Raw, typename Convert>
std::vector<Value> Converted(const std::vector<Raw>& raw, Convert convert) {
  std::vector<Value> values;
  values.reserve(raw.size());
  for (const Raw& item : raw) values.emplace_back(convert(item));
  return values;
}

template <typename Next>
std::vector<Value> OneByOne(const Cursor& in, size_t count, Next next) {
  std::vector<Value> values;
  while (values.size() < count && !in.failed()) values.emplace_back(next());
  return values;
}

// Fails `in` unless it gives `count` values. Shared strings come as their indices.
std::vector<Value> Column(BinaryType type, Cursor& in, size_t count) {
  switch (type) {
    case BinaryType::kString:
      return OneByOne(in, count, [&] { return std::string(in.String()); });
    case BinaryType::kBool:
      return OneByOne(in, count, [&] { return in.Number<uint8_t>() != 0; });
    case BinaryType::kDouble:
      return OneByOne(in, count, [&] { return in.Number<double>(); });
    case BinaryType::kInt32:
      return Converted(Words<uint32_t>(in, count), [](uint32_t word) { return static_cast<int32_t>(Unzigzag(word)); });
    case BinaryType::kInt64:
      return Converted(Words<uint64_t>(in, count), [](uint64_t word) { return static_cast<int64_t>(Unzigzag(word)); });
    case BinaryType::kFloat:
      return Converted(Words<uint32_t>(in, count), ToFloat);
    case BinaryType::kToken:
    case BinaryType::kSharedString:
      return Converted(Words<uint32_t>(in, count), [](uint32_t word) { return Token{word}; });
    case BinaryType::kRef:
      return Converted(Refs(in, count), [](int32_t id) { return Ref{id}; });
    case BinaryType::kVector3:
      return Converted(Vectors(in, count), [](const glm::vec3& vector) { return vector; });
    case BinaryType::kCFrame:
      return CFrames(in, count);
  }
  in.Bytes(in.rest().size());
  return std::vector<Value>(count);
}

class BinaryReader {
 public:
  explicit BinaryReader(const ByteSource& bytes)
      : bytes_(bytes), most_bytes_(std::min(kMaxFileBytes, kFreeExpansionBytes + kMostExpansion * bytes.size())) {}

  absl::StatusOr<std::vector<Instance>> Read(Warnings& warnings) {
    KEYREEL_RETURN_IF_ERROR(ListChunks(warnings));
    KEYREEL_RETURN_IF_ERROR(ReadChunks("SSTR", &BinaryReader::ReadSharedStrings));
    KEYREEL_RETURN_IF_ERROR(ReadChunks("INST", &BinaryReader::ReadClass));
    KEYREEL_RETURN_IF_ERROR(ReadChunks("PRNT", &BinaryReader::ReadParents));
    // The tree comes before the properties, as it says which of a large place's are worth keeping.
    KEYREEL_RETURN_IF_ERROR(Survey(top_, false, 1));
    if (reached_ != nodes_.size()) return Damaged("the PRNT chunk leaves instances outside the tree");
    KEYREEL_RETURN_IF_ERROR(ReadChunks("PROP", &BinaryReader::ReadProperty));
    return Assemble(top_);
  }

 private:
  struct Chunk {
    std::string tag;
    uint64_t offset = 0;
    // Zero if it is not compressed.
    uint32_t stored_size = 0;
    uint32_t size = 0;
  };

  struct Node {
    Instance instance;
    std::vector<uint32_t> children;
    uint32_t class_id = 0;
    bool has_parent = false;
    bool within_clip = false;
  };

  // A run of `nodes_`.
  struct Class {
    size_t first = 0;
    size_t count = 0;
    bool within_clip = false;
  };

  absl::Status CutShort(absl::string_view where) const {
    return Invalid("the file ends at byte ", bytes_.size(), ", ", where, ". It was cut short: copy or save it again.");
  }

  absl::Status ListChunks(Warnings& warnings) {
    if (bytes_.size() < kHeaderBytes) return CutShort("within its header");
    KEYREEL_ASSIGN_OR_RETURN(const std::string signature, bytes_.Read(kBinaryMagic.size(), kBinarySignature.size()));
    if (signature != kBinarySignature) {
      return Invalid("bytes 8 to 15 are not those of version 0 of Roblox's binary form. The file is newer than this ",
                     "release, or was changed by a transfer as text. Copy it again, or save it as XML.");
    }
    std::set<std::string> unknown;
    for (uint64_t offset = kHeaderBytes;;) {
      if (bytes_.size() - offset < kChunkHeaderBytes) return CutShort("before its END chunk");
      KEYREEL_ASSIGN_OR_RETURN(const std::string header, bytes_.Read(offset, kChunkHeaderBytes));
      Cursor in(header);
      const Chunk chunk{std::string(in.Bytes(4)), offset, in.Number<uint32_t>(), in.Number<uint32_t>()};
      offset += kChunkHeaderBytes + (chunk.stored_size == 0 ? chunk.size : chunk.stored_size);
      if (offset > bytes_.size()) return CutShort("within " + Place(chunk));
      if (chunk.tag == kEndTag) break;
      if (chunk.tag == "SSTR" || chunk.tag == "INST" || chunk.tag == "PRNT" || chunk.tag == "PROP") {
        chunks_.push_back(chunk);
      } else if (chunk.tag != "META" && chunk.tag != "SIGN") {
        unknown.insert(ToUtf8(chunk.tag));
      }
    }
    if (!unknown.empty()) warnings.push_back("chunks of unknown kinds were skipped: " + ListNames(unknown) + ".");
    return absl::OkStatus();
  }

  static std::string Place(const Chunk& chunk) {
    return absl::StrCat("the ", Printable(chunk.tag.c_str()), " chunk at byte ", chunk.offset);
  }

  absl::Status Spend(uint64_t bytes) { return CheckSize(spent_bytes_ += bytes, most_bytes_, "decompressed, the file"); }

  absl::StatusOr<std::string> Load(const Chunk& chunk) {
    KEYREEL_RETURN_IF_ERROR(CheckSize(std::max(chunk.size, chunk.stored_size), kMaxChunkBytes, "it"));
    KEYREEL_RETURN_IF_ERROR(Spend(chunk.size));
    if (chunk.stored_size == 0) return bytes_.Read(chunk.offset + kChunkHeaderBytes, chunk.size);
    const absl::StatusOr<std::string> stored = bytes_.Read(chunk.offset + kChunkHeaderBytes, chunk.stored_size);
    KEYREEL_RETURN_IF_ERROR(stored.status());
    constexpr uint32_t kZstdMagic = 0xFD2FB528;
    const bool zstd = Cursor(*stored).Number<uint32_t>() == kZstdMagic;
    return zstd ? ExpandZstd(*stored, chunk.size) : ExpandLz4(*stored, chunk.size);
  }

  absl::Status ReadChunks(absl::string_view tag, absl::Status (BinaryReader::*read)(Cursor)) {
    for (const Chunk& chunk : chunks_) {
      if (chunk.tag != tag) continue;
      const absl::StatusOr<std::string> plain = Load(chunk);
      const absl::Status status = plain.ok() ? (this->*read)(Cursor(*plain)) : plain.status();
      if (!status.ok()) return About(Place(chunk), status);
    }
    return absl::OkStatus();
  }

  absl::Status ReadSharedStrings(Cursor in) {
    constexpr size_t kVersionBytes = 4;
    constexpr size_t kHashBytes = 16;
    in.Bytes(kVersionBytes);
    for (auto left = in.Number<uint32_t>(); left > 0 && !in.failed(); --left) {
      in.Bytes(kHashBytes);
      shared_strings_.emplace_back(in.String());
    }
    return in.failed() ? Malformed() : absl::OkStatus();
  }

  absl::Status ReadClass(Cursor in) {
    const auto class_id = in.Number<uint32_t>();
    const std::string name(in.String());
    in.Number<uint8_t>();
    const auto count = in.Number<uint32_t>();
    KEYREEL_RETURN_IF_ERROR(CheckCount(nodes_.size() + uint64_t{count}, kMaxInstances, "instances"));
    const std::vector<int32_t> ids = Refs(in, count);
    if (in.failed()) return Malformed();
    if (!IsIdentifier(name)) return Damaged("its class is named " + Quoted(name));
    if (!classes_.emplace(class_id, Class{nodes_.size(), count}).second) return Damaged("it repeats a class's number");
    for (const int32_t id : ids) {
      if (id == Ref::kNone || !index_.emplace(id, nodes_.size()).second) {
        return Damaged("it repeats an instance's number");
      }
      nodes_.push_back({.instance = {.class_name = name, .id = id}, .class_id = class_id});
    }
    return absl::OkStatus();
  }

  absl::Status ReadParents(Cursor in) {
    in.Number<uint8_t>();
    const auto count = in.Number<uint32_t>();
    const std::vector<int32_t> children = Refs(in, count);
    const std::vector<int32_t> parents = Refs(in, count);
    if (in.failed()) return Malformed();
    for (size_t at = 0; at < count; ++at) {
      const auto child = index_.find(children[at]);
      const auto parent = index_.find(parents[at]);
      if (child == index_.end() || (parent == index_.end() && parents[at] != Ref::kNone)) {
        return Damaged("it names an instance that does not exist");
      }
      if (std::exchange(nodes_[child->second].has_parent, true)) return Damaged("it gives an instance two parents");
      (parent == index_.end() ? top_ : nodes_[parent->second].children).push_back(child->second);
    }
    return absl::OkStatus();
  }

  absl::Status Survey(const std::vector<uint32_t>& siblings, bool within_clip, int depth) {
    for (const uint32_t index : siblings) {
      if (depth > kMaxDepth) return TooDeep();
      ++reached_;
      Node& node = nodes_[index];
      node.within_clip = within_clip || IsClip(node.instance.class_name);
      if (node.within_clip) classes_[node.class_id].within_clip = true;
      KEYREEL_RETURN_IF_ERROR(Survey(node.children, node.within_clip, depth + 1));
    }
    return absl::OkStatus();
  }

  absl::Status ReadProperty(Cursor in) {
    const auto found = classes_.find(in.Number<uint32_t>());
    const std::string name(in.String());
    if (in.failed()) return Malformed();
    if (found == classes_.end()) return Damaged("it is for a class that does not exist");
    const Class& owners = found->second;
    // Studio has saved properties that end before their type.
    if (in.finished() || !IsWanted(name, owners.within_clip)) return absl::OkStatus();
    KEYREEL_RETURN_IF_ERROR(CheckCount(values_ += owners.count, kMaxValues, "property values"));
    const auto type = static_cast<BinaryType>(in.Number<uint8_t>());
    std::vector<Value> values = Column(type, in, owners.count);
    if (!in.finished()) return Damaged("it does not hold one " + name + " for each instance");
    const bool wanted_anywhere = IsWanted(name, false);
    for (size_t at = 0; at < owners.count; ++at) {
      Node& node = nodes_[owners.first + at];
      if (!node.within_clip && !wanted_anywhere) continue;
      Property property{name, std::move(values[at])};
      if (type == BinaryType::kSharedString) KEYREEL_RETURN_IF_ERROR(Unshare(property.value));
      if (!SaysNothing(property)) node.instance.properties.push_back(std::move(property));
    }
    return absl::OkStatus();
  }

  absl::Status Unshare(Value& value) {
    const uint32_t index = std::get<Token>(value).number;
    if (index >= shared_strings_.size()) return Damaged("it names a shared string that does not exist");
    KEYREEL_RETURN_IF_ERROR(Spend(shared_strings_[index].size()));
    value = shared_strings_[index];
    return absl::OkStatus();
  }

  std::vector<Instance> Assemble(const std::vector<uint32_t>& siblings) {
    std::vector<Instance> instances;
    instances.reserve(siblings.size());
    for (const uint32_t index : siblings) {
      instances.push_back(std::move(nodes_[index].instance));
      instances.back().children = Assemble(nodes_[index].children);
    }
    return instances;
  }

  const ByteSource& bytes_;
  const uint64_t most_bytes_;
  uint64_t spent_bytes_ = 0;
  uint64_t values_ = 0;
  size_t reached_ = 0;
  std::vector<Chunk> chunks_;
  std::vector<std::string> shared_strings_;
  absl::flat_hash_map<uint32_t, Class> classes_;
  std::vector<Node> nodes_;
  // The place in `nodes_` of each ID.
  absl::flat_hash_map<int32_t, uint32_t> index_;
  std::vector<uint32_t> top_;
};

}  // namespace

absl::StatusOr<std::vector<Instance>> ReadBinary(const ByteSource& bytes, Warnings& warnings) {
  return BinaryReader(bytes).Read(warnings);
}

}  // namespace keyreel::roblox
