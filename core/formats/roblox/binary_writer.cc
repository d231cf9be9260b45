#include <map>
#include <type_traits>

#include <lz4.h>

#include "core/formats/roblox/binary.h"
#include "core/formats/roblox/cursor.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

using Column = std::vector<const Value*>;

template <typename Word>
void PutWords(const std::vector<Word>& words, std::string& out) {
  for (size_t plane = sizeof(Word); plane-- > 0;) {
    for (const Word word : words) out.push_back(static_cast<char>(word >> (8 * plane)));
  }
}

uint32_t ToWord(int32_t number) { return static_cast<uint32_t>(number) << 1 ^ static_cast<uint32_t>(number >> 31); }
uint64_t ToWord(int64_t number) { return static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63); }
uint32_t ToWord(float number) { return std::rotl(std::bit_cast<uint32_t>(number), 1); }
uint32_t ToWord(Token token) { return token.number; }

void PutRefs(const std::vector<int32_t>& refs, std::string& out) {
  std::vector<uint32_t> words(refs.size());
  for (size_t at = 0; at < refs.size(); ++at) words[at] = ToWord(refs[at] - (at == 0 ? 0 : refs[at - 1]));
  PutWords(words, out);
}

template <typename T>
void PutScalars(BinaryType type, const Column& column, std::string& out) {
  Put(type, out);
  std::vector<decltype(ToWord(T()))> words;
  for (const Value* value : column) words.push_back(ToWord(std::get<T>(*value)));
  PutWords(words, out);
}

// Of vectors or of CFrames.
void PutPositions(const Column& column, std::string& out) {
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<uint32_t> words;
    for (const Value* value : column) {
      const auto* frame = std::get_if<CFrame>(value);
      words.push_back(ToWord((frame == nullptr ? std::get<glm::vec3>(*value) : frame->position)[axis]));
    }
    PutWords(words, out);
  }
}

// The values, of which there is at least one, are of one type.
void PutColumn(const Column& column, std::string& out) {
  const Value& first = *column.front();
  if (std::holds_alternative<int32_t>(first)) return PutScalars<int32_t>(BinaryType::kInt32, column, out);
  if (std::holds_alternative<int64_t>(first)) return PutScalars<int64_t>(BinaryType::kInt64, column, out);
  if (std::holds_alternative<float>(first)) return PutScalars<float>(BinaryType::kFloat, column, out);
  if (std::holds_alternative<Token>(first)) return PutScalars<Token>(BinaryType::kToken, column, out);
  if (std::holds_alternative<std::string>(first)) {
    Put(BinaryType::kString, out);
    for (const Value* value : column) PutString(std::get<std::string>(*value), out);
  } else if (std::holds_alternative<bool>(first)) {
    Put(BinaryType::kBool, out);
    for (const Value* value : column) out.push_back(std::get<bool>(*value) ? '\1' : '\0');
  } else if (std::holds_alternative<double>(first)) {
    Put(BinaryType::kDouble, out);
    for (const Value* value : column) Put(std::get<double>(*value), out);
  } else if (std::holds_alternative<CFrame>(first)) {
    Put(BinaryType::kCFrame, out);
    for (const Value* value : column) {
      const std::array<float, 9>& rows = std::get<CFrame>(*value).rows;
      const bool identity = rows == CFrame().rows;
      out.push_back(identity ? '\2' : '\0');
      if (!identity) Put(rows, out);
    }
    PutPositions(column, out);
  } else {
    Put(BinaryType::kVector3, out);
    PutPositions(column, out);
  }
}

class BinaryWriter {
 public:
  explicit BinaryWriter(ByteSink& sink) : sink_(sink) {}

  absl::Status Write(const std::vector<Instance>& instances) {
    Collect(instances, Ref::kNone);
    std::string header = absl::StrCat(kBinaryMagic, kBinarySignature);
    Put(static_cast<uint32_t>(classes_.size()), header);
    Put(next_id_, header);
    Put(uint64_t{0}, header);
    KEYREEL_RETURN_IF_ERROR(sink_.Write(header));
    for (const auto& [name, members] : classes_) KEYREEL_RETURN_IF_ERROR(WriteClass(name, members));
    for (const auto& [name, members] : classes_) KEYREEL_RETURN_IF_ERROR(WriteProperties(name, members));
    std::string parents(1, '\0');
    Put(next_id_, parents);
    PutRefs(children_, parents);
    PutRefs(parents_, parents);
    KEYREEL_RETURN_IF_ERROR(WriteChunk("PRNT", parents));
    return WriteChunk(kEndTag, "</roblox>");
  }

 private:
  struct Class {
    uint32_t number = 0;
    std::vector<int32_t> ids;
    std::vector<const Instance*> instances;
  };

  void Collect(const std::vector<Instance>& siblings, int32_t parent) {
    for (const Instance& instance : siblings) {
      const int32_t id = next_id_++;
      const auto number = static_cast<uint32_t>(classes_.size());
      Class& members = classes_.try_emplace(instance.class_name, Class{number}).first->second;
      members.ids.push_back(id);
      members.instances.push_back(&instance);
      Collect(instance.children, id);
      children_.push_back(id);
      parents_.push_back(parent);
    }
  }

  absl::Status WriteChunk(absl::string_view tag, absl::string_view plain) {
    KEYREEL_RETURN_IF_ERROR(CheckSize(plain.size(), kMaxFileBytes, "one chunk of the model"));
    const auto size = static_cast<int>(plain.size());
    std::string packed(LZ4_compressBound(size), '\0');
    const int stored =
        tag == kEndTag ? 0 : LZ4_compress_default(plain.data(), packed.data(), size, static_cast<int>(packed.size()));
    std::string header(tag);
    Put(std::array<int32_t, 3>{stored, size, 0}, header);
    KEYREEL_RETURN_IF_ERROR(sink_.Write(header));
    return sink_.Write(stored == 0 ? plain : absl::string_view(packed.data(), stored));
  }

  absl::Status WriteClass(const std::string& name, const Class& members) {
    std::string out;
    Put(members.number, out);
    PutString(name, out);
    out.push_back('\0');
    Put(static_cast<uint32_t>(members.ids.size()), out);
    PutRefs(members.ids, out);
    return WriteChunk("INST", out);
  }

  // What any instance of a class has, all of them must have.
  absl::Status WriteProperties(const std::string& class_name, const Class& members) {
    std::map<absl::string_view, std::pair<Value, Column>> columns;
    for (size_t row = 0; row < members.instances.size(); ++row) {
      for (const auto& [name, value] : members.instances[row]->properties) {
        auto& [absent, column] = columns[name];
        if (column.empty()) {
          KEYREEL_RETURN_IF_ERROR(CheckCount(values_ += members.ids.size(), kMaxValues, "property values"));
          absent = name == "Name" ? Value(class_name) : DefaultValue(name, value);
          column.assign(members.ids.size(), &absent);
        }
        if (value.index() != absent.index()) {
          return Invalid(class_name, ".", name, " has values of two types, which the binary form cannot hold. ",
                         "Write .rbxmx instead.");
        }
        column[row] = &value;
      }
    }
    for (const auto& [name, values] : columns) {
      std::string out;
      Put(members.number, out);
      PutString(name, out);
      PutColumn(values.second, out);
      KEYREEL_RETURN_IF_ERROR(WriteChunk("PROP", out));
    }
    return absl::OkStatus();
  }

  ByteSink& sink_;
  std::map<std::string, Class> classes_;
  int32_t next_id_ = 0;
  uint64_t values_ = 0;
  // Each instance and its parent, after all that are below it.
  std::vector<int32_t> children_;
  std::vector<int32_t> parents_;
};

}  // namespace

absl::Status WriteBinary(const std::vector<Instance>& instances, ByteSink& sink) {
  return BinaryWriter(sink).Write(instances);
}

}  // namespace keyreel::roblox
