// label, labels, comment and comments.
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/bulk_run.h"
#include "client/cli/lists.h"
#include "client/workflow/changes.h"
#include "client/workflow/labelling.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

Json LabelToJson(const v1::Label& label) {
  return {{"name", label.name()},       {"id", label.id()},
          {"version", label.version()}, {"previous_version", label.previous_version()},
          {"user", label.user()},       {"create_time", TimeText(label.create_time())}};
}

Json CommentToJson(const v1::Comment& comment) {
  return {{"number", comment.number()}, {"id", comment.id()},
          {"author", comment.author()}, {"create_time", TimeText(comment.create_time())},
          {"text", comment.text()},     {"time", comment.has_time() ? Json(comment.time()) : Json(nullptr)},
          {"joint", comment.joint()}};
}

class LabelCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("label", "Put a label on a version, so that NAME@LABEL means it",
                {"keyreel label hero/walk@3 approved", "keyreel label hero/walk@5 approved --expect 3",
                 "keyreel label hero/walk approved --remove", "keyreel label hero/moves@approved shipped --dry-run"});
    flags.Text("ID", "", id_, "The version; without one, the newest. Or a folder, or FOLDER@LABEL", Flags::kRequired);
    flags.Text("LABEL", "", label_, "A word such as approved", Flags::kRequired);
    flags.Count("--expect", expected_, "It is a conflict unless the label is now on version N or, for 0, on none");
    flags.Switch("--remove", remove_, "Take it off. If ID names a version, the label must be on that one");
    flags.Switch("--dry-run", dry_run_, "List what would change, and change nothing");
    DefineJobs(flags, jobs_);
  }

  absl::Status Run(Console& console) override {
    if (remove_ && expected_)
      return UsageError("--remove takes no --expect. Put the version in the ID, as in hero/walk@3.");
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<FolderListing> folder, ListIfFolder(console, id_));
    if (folder) return LabelFolder(console, *folder);
    if (dry_run_) return LabelEach(console, {id_}, false);
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Label label, remove_ ? client.RemoveLabel(id_, ToUtf8(label_))
                                                            : client.SetLabel(id_, ToUtf8(label_), expected_));
    if (console.json()) {
      PrintJson(console, {{"labels", Json::array({LabelToJson(label)})}});
    } else {
      console.PrintLine(remove_ ? absl::StrCat("Took ", label.name(), " off version ", label.previous_version())
                                : absl::StrCat(label.name(), " is on ", label.id()));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status LabelFolder(Console& console, const FolderListing& folder) const {
    std::vector<std::string> ids;
    for (const v1::VersionInfo& asset : folder.assets) {
      if (asset.type() == v1::ASSET_TYPE_SKELETON || asset.type() == v1::ASSET_TYPE_MESH) continue;
      ids.push_back(absl::StrCat(asset.name(), folder.label.empty() ? "" : "@", folder.label));
    }
    if (!ids.empty()) return LabelEach(console, ids, true);
    return absl::NotFoundError(absl::StrCat(Quoted(folder.name), " has no clips. keyreel ls lists what there is."));
  }

  absl::Status LabelEach(Console& console, const std::vector<std::string>& ids, bool of_folder) const {
    const LabelChange change{ToUtf8(label_), remove_, expected_, dry_run_};
    std::vector<v1::Label> labels(ids.size());
    Table table({"NAME", "STATUS", "ON"});
    Json json = Json::array();
    absl::Status only;
    BulkRun run(console);
    run.Expect(ids.size());
    const auto work = [&](size_t index, Session& session, WorkTurn& /*turn*/) {
      KEYREEL_ASSIGN_OR_RETURN(labels[index], ChangeLabel(session, ids[index], change));
      return absl::OkStatus();
    };
    RunBatch(console, run.BatchOf(ids.size(), jobs_), work, [&](size_t index, const absl::Status& status) {
      const v1::Label& label = labels[index];
      if (!of_folder && !status.ok()) {
        only = status;
      } else if (absl::IsNotFound(status) && absl::StrContains(ids[index], '@')) {
        run.Count("without " + ids[index].substr(ids[index].find('@') + 1));
      } else if (!status.ok()) {
        run.Fail(ids[index], About(ids[index], status));
      } else {
        const char* outcome = label.version() == label.previous_version() ? "unchanged"
                              : remove_                                   ? "removed"
                                                                          : "labelled";
        run.Count(outcome);
        table.Add({ids[index], outcome, label.id()});
        json.push_back(LabelToJson(label));
        json.back().update({{"asset", ids[index]}, {"outcome", outcome}});
      }
      run.Step();
    });
    KEYREEL_RETURN_IF_ERROR(only);
    if (console.json()) {
      PrintJson(console, run.WithFailures({{"labels", json}, {"dry_run", dry_run_}}));
    } else if (!json.empty()) {
      console.PrintRaw(table.Render());
      if (dry_run_) console.Note("This was a dry run: nothing was stored.");
    }
    KEYREEL_RETURN_IF_ERROR(run.Finish());
    return json.empty() ? absl::NotFoundError("no clip is " + id_ + ". Check the label.") : absl::OkStatus();
  }

  std::string id_;
  std::string label_;
  bool dry_run_ = false;
  std::optional<uint32_t> jobs_;
  std::optional<uint32_t> expected_;
  bool remove_ = false;
};

class LabelsCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About(
        "labels", "List an asset's labels, or their history",
        {"keyreel labels hero/walk", "keyreel labels hero/walk --history", "keyreel labels hero/walk approved"});
    flags.Text("ID", "", id_, "An asset's ID or name", Flags::kRequired);
    flags.Text("LABEL", "", label_, "List the moves of this label, newest first");
    flags.Switch("--history", history_, "List the moves of every label");
    paging_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    const bool moves = history_ || !label_.empty();
    if (!moves && (paging_.limit || !paging_.token.empty())) {
      return UsageError("only the history comes in pages. Add --history, or leave out --limit and --page-token.");
    }
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    Page<v1::Label> page;
    if (moves) {
      KEYREEL_ASSIGN_OR_RETURN(page, client.ListLabelMoves(id_, ToUtf8(label_), paging_.options()));
    } else {
      KEYREEL_ASSIGN_OR_RETURN(page.items, client.ListLabels(id_));
    }
    Table table({"LABEL", "ON", "BEFORE", "MOVED", "BY"});
    Json json = Json::array();
    for (const v1::Label& label : page.items) {
      table.Add({label.name(), label.version() == 0 ? "removed" : label.id(),
                 label.previous_version() == 0 ? "" : absl::StrCat("@", label.previous_version()),
                 FormatMoment(FromMessage(label.create_time())), label.user()});
      json.push_back(LabelToJson(label));
    }
    PrintPage(console, "labels", json, page.next_page_token, table);
    if (page.items.empty() && !console.json()) console.Note("No labels.");
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string label_;
  bool history_ = false;
  PageFlags paging_;
};

class CommentCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("comment", "Comment on a version",
                {"keyreel comment hero/walk@3 \"Good weight\"",
                 "keyreel comment hero/walk \"This slides\" --time 0.4 --joint LeftFoot"});
    flags.Text("ID", "", id_, "The version; without one, the newest", Flags::kRequired);
    flags.Text("TEXT", "", text_, "What to say", Flags::kRequired);
    DefineSeconds(flags, "--time", options_.time, "The moment of the clip that it is about");
    flags.Text("--joint", "NAME", options_.joint, "The joint that it is about");
  }

  absl::Status Run(Console& console) override {
    options_.joint = ToUtf8(options_.joint);
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Comment comment, client.AddComment(id_, ToUtf8(text_), options_));
    if (console.json()) {
      PrintJson(console, {{"comments", Json::array({CommentToJson(comment)})}});
    } else {
      console.PrintLine("Commented on " + comment.id());
    }
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string text_;
  CommentOptions options_;
};

class CommentsCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("comments", "List the comments on an asset or a version, oldest first",
                {"keyreel comments hero/walk", "keyreel comments hero/walk@approved"});
    flags.Text("ID", "", id_, "An asset; with a version, only the comments on that one", Flags::kRequired);
    paging_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const Page<v1::Comment> page, client.ListComments(id_, paging_.options()));
    Table table({"ID", "WRITTEN", "AUTHOR", "AT", "JOINT", "TEXT"});
    Json json = Json::array();
    for (const v1::Comment& comment : page.items) {
      std::vector<std::string> cells = {comment.id(), FormatMoment(FromMessage(comment.create_time())),
                                        comment.author(), comment.has_time() ? FormatSeconds(comment.time()) : "",
                                        comment.joint()};
      for (const absl::string_view line : absl::StrSplit(comment.text(), '\n')) {
        cells.emplace_back(absl::StripSuffix(line, "\r"));
        table.Add(std::exchange(cells, std::vector<std::string>(cells.size() - 1)));
      }
      json.push_back(CommentToJson(comment));
    }
    PrintPage(console, "comments", json, page.next_page_token, table);
    if (page.items.empty() && !console.json()) console.Note("No comments.");
    return absl::OkStatus();
  }

 private:
  std::string id_;
  PageFlags paging_;
};

}  // namespace

std::unique_ptr<Command> NewLabelCommand() { return std::make_unique<LabelCommand>(); }
std::unique_ptr<Command> NewLabelsCommand() { return std::make_unique<LabelsCommand>(); }
std::unique_ptr<Command> NewCommentCommand() { return std::make_unique<CommentCommand>(); }
std::unique_ptr<Command> NewCommentsCommand() { return std::make_unique<CommentsCommand>(); }

}  // namespace keyreel
