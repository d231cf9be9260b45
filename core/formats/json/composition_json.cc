#include "core/formats/json/composition_json.h"

#include <algorithm>
#include <memory>

#include "core/formats/lines.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr int kFormatVersion = 1;
constexpr const char* kVersionName = "format_version";

}  // namespace

Json CompositionToJson(const v1::Composition& composition, const Dependencies& names) {
  Json json = ChosenToJson(composition, names);
  // Most settings do not apply to a composition, and it would be refused with them.
  json["settings"] = ChosenToJson(composition.settings(), names);
  return json;
}

absl::StatusOr<Bundle> ReadCompositionJson(const ByteSource& bytes) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(bytes.size(), kMaxUploadManifestBytes, "the file"));
  std::string text;
  for (Lines lines(bytes);;) {
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<absl::string_view> line, lines.Next());
    if (!line) break;
    absl::StrAppend(&text, *line, "\n");
  }
  KEYREEL_ASSIGN_OR_RETURN(Json json, ParseJson(text));
  if (json.contains(kVersionName) && json[kVersionName] != kFormatVersion) {
    return absl::UnimplementedError(absl::StrCat("its format_version is ", Quoted(json[kVersionName].dump()),
                                                 ", and this release reads ", kFormatVersion, ". Upgrade Keyreel."));
  }
  if (json.is_object()) json.erase(kVersionName);
  const auto composition = std::make_shared<v1::Composition>();
  KEYREEL_RETURN_IF_ERROR(ReadFields(json, *composition));
  KEYREEL_RETURN_IF_ERROR(ValidateChoices(*composition));
  if (composition->kind_case() == v1::Composition::KIND_NOT_SET) {
    return Invalid("it describes no composed asset. keyreel get ID -o FILE.json writes one to start from.");
  }
  std::stable_sort(composition->mutable_events()->pointer_begin(), composition->mutable_events()->pointer_end(),
                   [](const v1::Event* a, const v1::Event* b) { return a->time() < b->time(); });
  return Bundle{.composition = composition};
}

absl::Status WriteCompositionJson(const Document& document, const WriteOptions& /*options*/, ByteSink& sink,
                                  Warnings& /*warnings*/) {
  if (!document.composition) {
    return Invalid(
        "a .json file holds a composed asset, and this is not one. Use .keyreel, or keyreel inspect --json.");
  }
  Json json = {{kVersionName, kFormatVersion}};
  json.update(CompositionToJson(*document.composition, document.dependencies));
  return sink.Write(json.dump(2) + "\n");
}

}  // namespace keyreel
