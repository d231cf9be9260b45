// The commands for temporary IDs: register, live and watch.
#include <utility>

#include "absl/time/clock.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/table.h"
#include "client/cli/time_flags.h"
#include "client/workflow/source.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/process.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kPollPeriod = absl::Milliseconds(150);
constexpr absl::Duration kRetryPeriod = absl::Seconds(2);

absl::StatusOr<absl::Duration> ParseLife(absl::string_view text) {
  return ParseSpan("--ttl", text, absl::Hours(24 * 7));
}

class RegisterCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("register", "Give a file a temporary ID for previews, without publishing it",
                {"keyreel register walk.glb", "keyreel register fox.glb --clip Run --ttl 90s"});
    flags.Text("SOURCE", "", source_, "A file or an ID", Flags::kRequired);
    flags.Text("--ttl", "TIME", ttl_, "How long the ID lasts (default 1h, at most 7d)");
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const absl::Duration ttl, ParseLife(ttl_));
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadWantedClips(console, source_, reading_));
    KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle, OnlyBundle(source));
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::VersionInfo info,
                             client.RegisterPreview(bundle, {ttl, console.WithProgress(source_)}));
    if (console.json()) {
      PrintJson(console, ToJson(info));
    } else {
      console.PrintLine(info.id());
      console.Note(absl::StrCat("It expires in ", FormatSpan(FromMessage(info.expire_time()) - absl::Now()), "."));
    }
    return absl::OkStatus();
  }

 private:
  std::string source_;
  std::string ttl_ = "1h";
  v1::ImportOptions reading_;
};

// Changes whenever one of the files is saved.
using Stamp = std::vector<std::pair<fs::file_time_type, uintmax_t>>;

Stamp StampOf(const std::vector<fs::path>& files) {
  Stamp stamp;
  std::error_code missing;
  for (const fs::path& file : files)
    stamp.emplace_back(fs::last_write_time(file, missing), fs::file_size(file, missing));
  return stamp;
}

class LiveCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("live", "Keep a temporary ID up to date as a file is saved, until Ctrl-C",
                {"keyreel live walk.glb", "keyreel live take.bvh --skeleton hero/walk"});
    flags.Text("FILE", "", file_, "The file to follow", Flags::kRequired);
    flags.Text("--ttl", "TIME", ttl_, "How long the ID outlasts this command (default 1h, at most 7d)");
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(life_, ParseLife(ttl_));
    if (std::error_code error; !fs::exists(file_, error))
      return absl::NotFoundError(file_ + ": there is no such file.");
    files_ = {file_};
    KEYREEL_RETURN_IF_ERROR(Load(console));
    KEYREEL_RETURN_IF_ERROR(Send(console));
    HoldStopSignals();
    for (Stamp last = loaded_; !WaitForStopSignal(kPollPeriod);) {
      // A file that is still growing is left until it has rested.
      const Stamp now = StampOf(files_);
      if (now != loaded_ && now == last) Tolerate(console, Load(console));
      last = now;
      if (absl::Now() >= next_send_) Tolerate(console, Send(console));
    }
    return absl::OkStatus();
  }

 private:
  static void Tolerate(Console& console, const absl::Status& status) {
    if (!status.ok()) console.Warn(absl::StrCat(status.message(), " The live ID keeps what it had."));
  }

  absl::Status Load(Console& console) {
    loaded_ = StampOf(files_);
    KEYREEL_ASSIGN_OR_RETURN(const Source source, LoadWantedClips(console, file_, reading_));
    KEYREEL_ASSIGN_OR_RETURN(bundle_, OnlyBundle(source));
    files_ = source.document.side_files;
    files_.insert(files_.begin(), file_);
    if (files_.size() != loaded_.size()) loaded_ = StampOf(files_);
    next_send_ = absl::InfinitePast();
    return absl::OkStatus();
  }

  absl::Status Send(Console& console) {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    const absl::StatusOr<v1::VersionInfo> info = client.SetLive(bundle_, key_, {life_, console.WithProgress(file_)});
    next_send_ = absl::Now() + (info.ok() ? life_ / 3 : kRetryPeriod);
    if (!info.ok() || info->version() == version_) return info.status();
    if (console.json()) {
      PrintJson(console, ToJson(*info));
    } else if (version_ == 0) {
      console.PrintLine(info->id());
      console.Note(absl::StrCat("Following ", file_, ". Press Ctrl-C to stop."));
    } else {
      console.Note(absl::StrCat("Sent revision ", info->version(), "."));
    }
    version_ = info->version();
    return absl::OkStatus();
  }

  std::string file_;
  std::string ttl_ = "1h";
  v1::ImportOptions reading_;

  absl::Duration life_;
  std::string key_ = Client::NewLiveKey();
  std::vector<fs::path> files_;
  Stamp loaded_;
  Bundle bundle_;
  absl::Time next_send_;
  uint32_t version_ = 0;
};

class WatchCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("watch", "Follow a live ID, until Ctrl-C or its expiry",
                {"keyreel watch keyreel://live/... -o preview.glb", "keyreel watch keyreel://live/... --json"});
    flags.Text("ID", "", id_, "A live ID", Flags::kRequired);
    flags.Text("-o,--output", "FILE", output_, "Write each revision to this file");
  }

  absl::Status Run(Console& console) override {
    if (const absl::Status known = CheckWritable(output_); !output_.empty() && !known.ok()) {
      return UsageError(known.message());
    }
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    absl::Status shown;
    KEYREEL_RETURN_IF_ERROR(client.WatchLive(id_, [&](const v1::VersionInfo& info) {
      shown = Show(console, client, info);
      return shown.ok();
    }));
    return shown;
  }

 private:
  absl::Status Show(Console& console, const Client& client, v1::VersionInfo info) const {
    if (!output_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(Asset asset, client.Get(id_));
      info = std::move(asset.info);
      Warnings warnings;
      KEYREEL_RETURN_IF_ERROR(WriteDocument(output_, ToDocument(std::move(asset.bundle)), {}, warnings));
      console.WarnAll(warnings);
    }
    if (console.json()) {
      PrintJson(console, ToJson(info));
    } else {
      console.PrintLine(absl::StrCat("Revision ", info.version(), ", ", FormatSeconds(info.duration()), " long",
                                     output_.empty() ? "" : ", written to ", output_));
    }
    return absl::OkStatus();
  }

  std::string id_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> NewRegisterCommand() { return std::make_unique<RegisterCommand>(); }
std::unique_ptr<Command> NewLiveCommand() { return std::make_unique<LiveCommand>(); }
std::unique_ptr<Command> NewWatchCommand() { return std::make_unique<WatchCommand>(); }

}  // namespace keyreel
