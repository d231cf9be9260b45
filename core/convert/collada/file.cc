#include "core/convert/collada/file.h"

#include <algorithm>
#include <cmath>
#include <new>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/formats/document.h"
#include "core/model/text.h"

namespace keyreel::convert::collada {
namespace {

// Assimp recurses once for each level.
constexpr int kDeepest = 2000;

auto Words(Element element) {
  return absl::StrSplit(absl::string_view(element.text().get()), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
}

struct TextWriter : pugi::xml_writer {
  void write(const void* data, size_t size) override { text.append(static_cast<const char*>(data), size); }
  std::string text;
};

}  // namespace

bool ParseNumber(absl::string_view text, double& number) {
  // Exporters for 3ds Max write in the user's locale.
  const bool parsed =
      absl::SimpleAtod(text, &number) || absl::SimpleAtod(absl::StrReplaceAll(text, {{",", "."}}), &number);
  return parsed && std::abs(number) < 1e38;
}

std::string NameOf(Element element) {
  const absl::string_view name = element.attribute("name").value();
  return ToUtf8(name.empty() ? element.attribute("id").value() : name);
}

absl::StatusOr<std::unique_ptr<File>> File::Parse(absl::string_view bytes) {
  // So that running out of memory is noticed in one place.
  pugi::set_memory_management_functions([](size_t size) { return ::operator new(size); },
                                        [](void* block) { ::operator delete(block); });
  std::unique_ptr<File> file(new File);
  file->size_ = bytes.size();
  // Assimp refuses a list of numbers that starts with white space.
  const pugi::xml_parse_result parsed =
      file->xml_.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (parsed.encoding == pugi::encoding_utf8) file->bytes_ = bytes;
  if (!parsed) {
    return file->At(parsed.offset, Invalid("its XML is cut short or damaged (",
                                           absl::AsciiStrToLower(parsed.description()), "). Copy or export it again."));
  }
  if (!Is(file->root(), "COLLADA")) return Invalid("it is XML, but not Collada. Export it again, or rename it.");
  KEYREEL_RETURN_IF_ERROR(file->Index());
  return file;
}

absl::Status File::Index() {
  for (std::vector<std::pair<Element, int>> pending = {{root(), 0}}; !pending.empty();) {
    const auto [element, depth] = pending.back();
    pending.pop_back();
    if (depth > kDeepest) return Fault(element, "its elements are nested more than ", kDeepest, " deep.");
    if (const pugi::xml_attribute id = element.attribute("id"))
      by_id_.try_emplace({element.name(), id.value()}, element);
    for (Element child = element.last_child(); child; child = child.previous_sibling()) {
      if (child.type() == pugi::node_element) pending.emplace_back(child, depth + 1);
    }
  }
  return absl::OkStatus();
}

absl::Status File::At(ptrdiff_t offset, const absl::Status& error) const {
  if (offset < 0 || bytes_.empty()) return error;
  const absl::string_view before = bytes_.substr(0, offset);
  const auto breaks = std::count(before.begin(), before.end(), '\n');
  return AtLine(1 + (breaks > 0 ? breaks : std::count(before.begin(), before.end(), '\r')), error);
}

std::string File::Text() const {
  TextWriter writer;
  xml_.save(writer, "", pugi::format_raw, pugi::encoding_utf8);
  return std::move(writer.text);
}

Element File::Find(absl::string_view id, absl::string_view tag) const {
  const auto found = by_id_.find(std::pair(std::string(tag), std::string(absl::StripPrefix(id, "#"))));
  return found == by_id_.end() ? Element() : found->second;
}

absl::StatusOr<Element> File::Follow(Element from, const char* attribute, absl::string_view tag) const {
  const absl::string_view id = from.attribute(attribute).value();
  if (const Element found = Find(id, tag)) return found;
  return Fault(from, "<", from.name(), "> refers to the ", tag, " ", Quoted(id), ", which is not in this file.");
}

absl::StatusOr<Element> File::Input(Element owner, absl::string_view semantic) const {
  for (const Element input : owner.children("input")) {
    if (input.attribute("semantic").value() == semantic) return Follow(input, "source", "source");
  }
  return Element();
}

absl::StatusOr<std::vector<double>> File::Numbers(Element element) const {
  std::vector<double> numbers;
  for (const absl::string_view word : Words(element)) {
    if (!ParseNumber(word, numbers.emplace_back())) {
      return Fault(element, "<", element.name(), "> holds ", Quoted(word), ", which is not a usable number.");
    }
  }
  return numbers;
}

absl::StatusOr<Table> File::ReadTable(Element source) const {
  const Element accessor = source.child("technique_common").child("accessor");
  Element array = Find(accessor.attribute("source").value(), "float_array");
  if (const Element own = source.child("float_array")) array = own;
  Table table;
  KEYREEL_ASSIGN_OR_RETURN(table.numbers, Numbers(array));
  const size_t offset = std::min<size_t>(accessor.attribute("offset").as_uint(), table.numbers.size());
  table.numbers.erase(table.numbers.begin(), table.numbers.begin() + static_cast<ptrdiff_t>(offset));
  table.width = std::max(accessor.attribute("stride").as_uint(), 1U);
  table.count = accessor.attribute("count").as_ullong(table.numbers.size() / table.width);
  if (table.count > table.numbers.size() / table.width) {
    return Fault(source, "source ", Quoted(source.attribute("id").value()), " claims ", table.count, " items of ",
                 table.width, " numbers, but has only ", table.numbers.size(), " numbers.");
  }
  table.numbers.resize(table.count * table.width);
  return table;
}

std::vector<std::string> File::ReadNames(Element source) {
  for (const char* tag : {"Name_array", "IDREF_array", "SIDREF_array"}) {
    if (const Element array = source.child(tag)) return Words(array);
  }
  return {};
}

}  // namespace keyreel::convert::collada
