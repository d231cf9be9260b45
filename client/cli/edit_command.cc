#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/import_flags.h"
#include "client/cli/result.h"
#include "client/workflow/editing.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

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
      "# With a folder such as hero/moves, it edits each clip once, however often it is run.",
      "# A TIME is seconds, a source's frame number such as 12f, or end. A SPAN is seconds, or frames such as 12f."};
  for (const EditKind& kind : EditKinds()) {
    lines.emplace_back();
    AddComment(Synopsis(kind), lines);
    AddComment(kind.summary + ".", lines);
    lines.push_back(absl::StrCat("keyreel edit hero/walk ", kind.name, kind.example.empty() ? "" : " ", kind.example));
  }
  return lines;
}

class EditCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("edit", "Change a clip's timing, root, keys, events or key layers", Examples());
    flags.Text("SOURCE", "", source_, "A file, an ID, or a folder of stored clips", Flags::kRequired);
    flags.Texts("EDIT", "", words_, "An edit and its NAME=VALUE arguments. Several are applied in order",
                Flags::kRequired);
    result_.Define(flags, true);
    result_.DefineMerge(flags);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Edit> edits, ParseEdits(words_));
    if (edits.back().kind->makes_mesh) KEYREEL_RETURN_IF_ERROR(result_.Check(""));
    const auto change = [&](Session& session, const LoadedBundle& source) {
      return ApplyEdits(session, source, edits);
    };
    return ChangeSource(console, result_, source_,
                        {.change = change, .reading = reading_, .once = "edit " + absl::StrJoin(words_, " ")});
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
