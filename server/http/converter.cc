#include "server/http/converter.h"

#include <algorithm>
#include <thread>

#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel::http {
namespace {

constexpr std::chrono::milliseconds kGlance{100};

absl::Status Abandoned() { return absl::CancelledError("the request was given up."); }

absl::Status Explain(const ChildResult& child, const ConverterLimits& limits) {
  if (child.end == ChildResult::End::kTimedOut) {
    return Invalid("converting it took over ", absl::FormatDuration(limits.time),
                   ". If it is large rather than damaged, use the command line, or raise convert_time.");
  }
  if (child.end == ChildResult::End::kExited && child.code == errand::kOutOfMemoryStatus) {
    return Invalid("converting it needs over ", FormatBytes(limits.memory_bytes),
                   ". If it is large rather than damaged, use the command line, or raise convert_memory.");
  }
  if (child.end == ChildResult::End::kExited && child.code == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("keyreel-convert failed with ",
                                          child.end == ChildResult::End::kCrashed ? "signal " : "status ", child.code,
                                          ": ", Printable(child.messages)));
}

}  // namespace

absl::StatusOr<Desk> Desk::Open() {
  absl::StatusOr<std::unique_ptr<WorkFolder>> folder = WorkFolder::Create();
  if (!folder.ok()) return absl::InternalError(folder.status().message());
  Desk desk(*std::move(folder));
  KEYREEL_RETURN_IF_ERROR(CreatePrivateDirectories(desk.files()));
  return desk;
}

absl::Status Desk::Stock(Library& library, const Resolved& resolved) const {
  return pack().Add(resolved.response.manifest(),
                    [&](const std::string& digest) { return library.BytesOf(resolved, digest); });
}

Converter::Converter(ConverterLimits limits)
    : limits_(limits), free_(std::max(2U, std::thread::hardware_concurrency())) {}

absl::StatusOr<ChildResult> Converter::RunInTurn(const Desk& desk, const std::function<bool()>& abandoned) {
  KEYREEL_ASSIGN_OR_RETURN(const std::filesystem::path program, SiblingProgram("keyreel-convert"));
  std::unique_lock lock(mutex_);
  while (!freed_.wait_for(lock, kGlance, [&] { return free_ > 0; })) {
    if (abandoned()) return Abandoned();
  }
  --free_;
  ++runs_;
  lock.unlock();
  absl::StatusOr<ChildResult> child = RunChild(
      program, {errand::kCommand, desk.path().string()},
      {.time = limits_.time, .memory_bytes = limits_.memory_bytes, .message_bytes = 300, .abandoned = abandoned});
  lock.lock();
  ++free_;
  freed_.notify_one();
  return child;
}

absl::StatusOr<errand::Report> Converter::Run(const Desk& desk, const errand::Errand& errand,
                                              const std::function<bool()>& abandoned) {
  KEYREEL_RETURN_IF_ERROR(errand::WriteMessage(desk.path() / errand::kErrandName, errand));
  const absl::StatusOr<ChildResult> child = RunInTurn(desk, abandoned);
  if (abandoned()) return Abandoned();
  if (!child.ok())
    return absl::InternalError(absl::StrCat(child.status().message(), " Install keyreel-convert beside the server."));
  KEYREEL_RETURN_IF_ERROR(Explain(*child, limits_));
  errand::Report report;
  KEYREEL_RETURN_IF_ERROR(errand::ReadMessage(desk.path() / errand::kReportName, report));
  if (report.code() == 0) return report;
  // Whatever a reader did not find, or found too large, is a fault of the file.
  return report.code() == static_cast<int>(absl::StatusCode::kInternal) ? absl::InternalError(report.error())
                                                                        : Invalid(report.error());
}

absl::StatusOr<v1::Formats> Converter::Formats() {
  if (const std::lock_guard lock(mutex_); formats_) return *formats_;
  KEYREEL_ASSIGN_OR_RETURN(const Desk desk, Desk::Open());
  errand::Errand errand;
  errand.mutable_list_formats();
  KEYREEL_ASSIGN_OR_RETURN(const errand::Report report, Run(desk, errand, [] { return false; }));
  v1::Formats formats;
  for (const std::string& extension : report.readable()) formats.add_read(extension.substr(1));
  for (const std::string& extension : report.writable()) formats.add_write(extension.substr(1));
  const std::lock_guard lock(mutex_);
  formats_ = formats;
  return formats;
}

uint64_t Converter::runs() {
  const std::lock_guard lock(mutex_);
  return runs_;
}

}  // namespace keyreel::http
