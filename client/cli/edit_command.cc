#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/edit_words.h"
#include "client/cli/import_flags.h"
#include "client/cli/result.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/model/asset.h"

namespace keyreel {
namespace {

// Of the history's message, when the user gives none.
constexpr size_t kSummaryBytes = 200;
constexpr size_t kHelpColumns = 110;

// Comments that fit the help's width.
void AddComment(absl::string_view text, std::vector<std::string>& lines) {
  lines.emplace_back("#");
  for (const absl::string_view word : absl::StrSplit(text, ' ')) {
    if (lines.back().size() + word.size() >= kHelpColumns) lines.emplace_back("#    ");
    absl::StrAppend(&lines.back(), " ", word);
  }
}

std::vector<std::string> Examples() {
  std::vector<std::string> lines = {
      "keyreel edit take.bvh trim from=0.5 to=2 start-at-origin close-loop add-root -o walk.glb",
      "# A TIME is seconds, a source's frame number such as 12f, or end. A SPAN is seconds, or frames such as 12f."};
  for (const EditKind& kind : EditKinds()) {
    lines.emplace_back();
    AddComment(Synopsis(kind), lines);
    AddComment(kind.summary + ".", lines);
    lines.push_back(absl::StrCat("keyreel edit hero/walk ", kind.name, kind.example.empty() ? "" : " ", kind.example));
  }
  return lines;
}

absl::Status Apply(Console& console, const std::string& about, const Edit& edit, Bundle& bundle) {
  if (!bundle.clip && !edit.kind->makes_mesh) {
    return Invalid(about, ": it is ", TypeWords(TypeOf(bundle)), ", and only a clip has keys to edit.",
                   bundle.composition ? " keyreel bake makes one of it." : "");
  }
  std::vector<std::string> warnings;
  const absl::Status status = edit.kind->apply(edit.arguments, bundle, warnings);
  if (IsUsageError(status)) return UsageError(absl::StrCat(edit.kind->name, ": ", status.message()));
  if (!status.ok() && edit.arguments.names_frame() && bundle.clip && bundle.clip->first_frame != 0) {
    return About(about, absl::Status(status.code(), absl::StrCat(status.message(), " The clip starts on frame ",
                                                                 bundle.clip->first_frame, ".")));
  }
  KEYREEL_RETURN_IF_ERROR(About(about, status));
  console.WarnAll(warnings, about);
  return absl::OkStatus();
}

class EditCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("edit", "Change a clip's timing, root, keys, events or key layers", Examples());
    flags.Text("SOURCE", "", source_, "A file or an ID", Flags::kRequired);
    flags.Texts("EDIT", "", words_, "An edit and its NAME=VALUE arguments. Several are applied in order",
                Flags::kRequired);
    result_.Define(flags);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Edit> edits, ParseEdits(words_));
    KEYREEL_RETURN_IF_ERROR(result_.Check(edits.back().kind->makes_mesh ? "" : source_));
    KEYREEL_ASSIGN_OR_RETURN(const LoadedBundle source, LoadBundle(console, source_, reading_));
    Bundle bundle = source.bundle;
    for (const Edit& edit : edits) {
      const std::string place = edits.size() == 1 ? "" : absl::StrCat(" (edit ", &edit - edits.data() + 1, ")");
      KEYREEL_RETURN_IF_ERROR(Apply(console, absl::StrCat(source_, ": ", edit.kind->name, place), edit, bundle));
    }
    const std::string summary = Shortened(Printable("edit " + absl::StrJoin(words_, " ")), kSummaryBytes);
    return SaveResult(console, result_, source, std::move(bundle), {.summary = summary});
  }

 private:
  std::string source_;
  std::vector<std::string> words_;
  ResultFlags result_;
  v1::ImportOptions reading_;
};

}  // namespace

std::unique_ptr<Command> NewEditCommand() { return std::make_unique<EditCommand>(); }

}  // namespace keyreel
