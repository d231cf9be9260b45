#include "client/cli/uploader.h"

#include <utility>

#include "client/cli/table.h"
#include "client/workflow/storing.h"
#include "core/model/words.h"

namespace keyreel {

void UploadFlags::Define(Flags& flags) {
  flags.Text("-m,--message", "TEXT", message, "What changed, for the history");
  flags.Switch("--keep-source", keep_source, "Also store the original file, for get --source");
  flags.Switch("--dry-run", dry_run, "List what would be new, changed or unchanged, and store nothing");
  flags.Switch("--exact", exact, "Store the new keys and mesh even where they differ from the old only by rounding");
  DefineChoiceFlags(flags, "the file", ours, theirs);
}

void DefineChoiceFlags(Flags& flags, const std::string& incoming, std::vector<std::string>& ours,
                       std::vector<std::string>& theirs) {
  flags.Texts("--ours", "NAME", ours,
              "Settle a conflict in this joint, curve, event or setting, or in all, for " + incoming);
  flags.Texts("--theirs", "NAME", theirs, "Settle it for the version that is there");
}

UploadOptions UploadFlags::AddTo(UploadOptions options) const {
  options.ours = ours;
  options.theirs = theirs;
  options.exact = exact;
  return options;
}

absl::Status Uploader::Store(const std::string& source, Plan plan) {
  absl::Status status;
  const bool several = plan.size() > 1;
  store_.Run(
      console_, {.count = 1}, [&](size_t, Session&) { return std::move(plan); },
      [&](size_t, const Stored& stored) {
        if (!several) status = stored.front().status();
        if (status.ok()) Report(source, stored);
      });
  return status;
}

void Uploader::StoreAll(const std::vector<std::string>& items, std::optional<uint32_t> jobs,
                        const std::function<Plan(size_t, Session&)>& plan) {
  store_.Run(console_, run_.BatchOf(items.size(), jobs), plan, [&](size_t index, const Stored& stored) {
    Report(items[index], stored);
    run_.Step();
  });
}

void Uploader::Report(const std::string& item, const Stored& stored) {
  for (const absl::StatusOr<v1::Receipt>& receipt : stored) {
    if (receipt.ok()) {
      Record(*receipt);
    } else {
      run_.Fail(item, receipt.status());
    }
  }
}

void Uploader::Record(v1::Receipt receipt) {
  ReportReceipt(console_, receipt);
  run_.Count(EnumWord(receipt.outcome()));
  receipts_.push_back(std::move(receipt));
}

absl::Status Uploader::Finish(absl::Status status, const Json& more) const {
  if (!status.ok() && receipts_.empty() && !run_.failed()) return status;
  Json assets = Json::array();
  Table table({"NAME", "STATUS", "ID", "SKELETON"});
  for (const v1::Receipt& receipt : receipts_) {
    assets.push_back(ToJson(receipt));
    table.Add({receipt.info().name(), EnumWord(receipt.outcome()),
               receipt.info().id().empty() ? "-" : receipt.info().id(),
               receipt.skeleton_name() + (receipt.new_skeleton() ? " (new)" : "")});
  }
  if (console_.json()) {
    Json result = run_.WithFailures({{"assets", std::move(assets)}, {"dry_run", dry_run_}});
    result.update(more);
    PrintJson(console_, result);
  } else if (!receipts_.empty()) {
    console_.PrintRaw(table.Render());
    if (dry_run_) console_.Note("This was a dry run: nothing was stored.");
  }
  status.Update(run_.Finish());
  return status;
}

}  // namespace keyreel
