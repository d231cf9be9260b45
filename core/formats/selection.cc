#include "core/formats/selection.h"

#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"

namespace keyreel {
namespace {

constexpr size_t kClipsListed = 20;

std::string ListClips(const Document& document) {
  if (document.clips.empty()) return "It has no clips.";
  std::string list = "Its clips are ";
  for (size_t index = 0; index < document.clips.size(); ++index) {
    if (index == kClipsListed) return absl::StrCat(list, " and ", document.clips.size() - index, " more.");
    absl::StrAppend(&list, index == 0 ? "" : ", ", Quoted(document.clips[index].name));
  }
  return list + ".";
}

}  // namespace

Document ToDocument(Bundle bundle) {
  Document document{.skeleton = std::move(bundle.skeleton), .mesh = std::move(bundle.mesh)};
  if (bundle.clip) document.clips.push_back(*std::move(bundle.clip));
  return document;
}

absl::StatusOr<size_t> FindClip(const Document& document, absl::string_view name) {
  for (const bool exact : {true, false}) {
    std::vector<size_t> found;
    for (size_t index = 0; index < document.clips.size(); ++index) {
      const std::string& own = document.clips[index].name;
      if (exact ? own == name : NameKey(own) == NameKey(name)) found.push_back(index);
    }
    if (found.size() == 1) return found.front();
    if (found.size() > 1) {
      return Invalid("clips ", found[0], " and ", found[1], " are both named ", Quoted(name),
                     ". Pick with --clip-index.");
    }
  }
  return absl::NotFoundError(absl::StrCat("no clip is named ", Quoted(name), ". ", ListClips(document)));
}

absl::Status CheckClipIndex(const Document& document, size_t index) {
  if (index < document.clips.size()) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat("there is no clip ", index, ", counting from 0. ", ListClips(document)));
}

std::vector<std::string> DropIdleClips(Document& document) {
  std::vector<std::string> notes;
  for (const Clip& clip : document.clips) {
    if (IsEmpty(clip)) notes.push_back(absl::StrCat("skipped the clip ", Quoted(clip.name), ", which is empty."));
  }
  std::erase_if(document.clips, IsEmpty);
  return notes;
}

absl::StatusOr<Bundle> OnlyBundle(const Document& document) {
  if (document.clips.size() > 1) {
    return Invalid("only one clip can be used. Pick it with --clip or --clip-index. ", ListClips(document));
  }
  Bundle bundle{.skeleton = document.skeleton, .mesh = document.mesh};
  if (!document.clips.empty()) bundle.clip = document.clips.front();
  return bundle;
}

absl::Status BindDocument(Document& document, const Bundle& character) {
  KEYREEL_RETURN_IF_ERROR(CheckFit(document.skeleton, character.skeleton));
  for (Clip& clip : document.clips) {
    KEYREEL_ASSIGN_OR_RETURN(clip, Bind(clip, document.skeleton, character.skeleton));
  }
  document.skeleton = character.skeleton;
  if (!document.mesh) document.mesh = character.mesh;
  return absl::OkStatus();
}

}  // namespace keyreel
