#include "client/editor/document/autosave.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>
#include <QUuid>
#include <algorithm>
#include <map>

#include "client/editor/document/text.h"
#include "core/model/messages.h"
#include "core/platform/file.h"
#include "core/platform/secrets.h"
#include "core/platform/status.h"
#include "keyreel/codec/keyreel_file.h"

namespace keyreel::editor {
namespace {

constexpr int kFormat = 1;
constexpr int kDelayMilliseconds = 1000;
constexpr char kIndex[] = "/work.json";

QString Root() { return QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/autosave"; }

QString NewName() { return QUuid::createUuid().toString(QUuid::WithoutBraces); }

// Null if a running editor has it.
std::unique_ptr<QLockFile> TryLock(const QString& folder) {
  auto lock = std::make_unique<QLockFile>(folder + ".lock");
  lock->setStaleLockTime(0);
  return lock->tryLock(0) ? std::move(lock) : nullptr;
}

QString Encode(const google::protobuf::Message& message) {
  return QString::fromLatin1(QByteArray::fromStdString(message.SerializeAsString()).toBase64());
}

bool Decode(const QJsonValue& text, google::protobuf::Message& message) {
  return message.ParseFromString(QByteArray::fromBase64(text.toString().toLatin1()).toStdString());
}

QJsonObject ReadIndex(const QString& folder) {
  const std::string text = ReadWholeFile((folder + kIndex).toStdString()).value_or("");
  return QJsonDocument::fromJson(QByteArray::fromStdString(text)).object();
}

struct Snapshot {
  QString name;
  DocumentState state;
  // A copy, as publishing changes the state's own.
  Origin origin;
};

}  // namespace

// Used by one thread at a time.
class Autosave::Folder {
 public:
  explicit Folder(QString path, std::unique_ptr<QLockFile> lock = nullptr)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    if (!kept) Clear();
  }

  void Clear() {
    QFile::remove(path_ + kIndex);
    QDir(path_).removeRecursively();
    files_.clear();
  }

  // The index names the bundles and is written last, so a crash leaves either this work or the one before.
  absl::Status Write(const Snapshot& work) {
    KEYREEL_RETURN_IF_ERROR(CreatePrivateDirectories(path_.toStdString()));
    if (!lock_) lock_ = TryLock(path_);
    std::map<BundlePtr, QString> files;
    for (const BundlePtr& bundle : {work.origin.base, work.state.bundle}) {
      if (!files_.contains(bundle)) {
        const QString name = NewName() + ".keyreel";
        KEYREEL_RETURN_IF_ERROR(WriteKeyreelFile((path_ + "/" + name).toStdString(), *bundle));
        files_[bundle] = name;
      }
      files[bundle] = files_[bundle];
    }
    QJsonObject pose;
    for (const auto& [joint, offset] : work.state.pose) pose[Text(joint)] = Encode(ToMessage(offset));
    QJsonObject index{{"format", kFormat},
                      {"name", work.name},
                      {"label", Text(work.origin.label)},
                      {"base", files[work.origin.base]},
                      {"work", files[work.state.bundle]},
                      {"first_upload", Encode(work.origin.first_upload)},
                      {"mesh_is_borrowed", work.origin.mesh_is_borrowed},
                      {"base_lacks_additions", work.origin.base_lacks_additions},
                      {"import", Encode(work.state.import)},
                      {"pose", pose}};
    if (work.origin.info) index["info"] = Encode(*work.origin.info);
    KEYREEL_RETURN_IF_ERROR(
        WritePrivateFile((path_ + kIndex).toStdString(), QJsonDocument(index).toJson().toStdString()));
    files_ = std::move(files);
    for (const QString& name : QDir(path_).entryList({"*.keyreel"})) {
      if (name != index["base"].toString() && name != index["work"].toString()) QFile::remove(path_ + "/" + name);
    }
    return absl::OkStatus();
  }

  bool kept = false;

 private:
  QString path_;
  std::unique_ptr<QLockFile> lock_;
  std::map<BundlePtr, QString> files_;
};

Autosave::Autosave(const AssetDocument& document)
    : document_(document), folder_(std::make_shared<Folder>(Root() + "/" + NewName())) {
  writer_.setMaxThreadCount(1);
  timer_.setSingleShot(true);
  timer_.setInterval(kDelayMilliseconds);
  connect(&timer_, &QTimer::timeout, this, &Autosave::Save);
  connect(&document, &AssetDocument::Changed, this, [this] {
    if (!timer_.isActive()) timer_.start();
  });
}

Autosave::~Autosave() {
  writer_.clear();
  writer_.waitForDone();
}

void Autosave::Save() {
  // What is still waiting is out of date.
  writer_.clear();
  if (!document_.edited() && document_.state().pose.empty()) {
    return writer_.start([folder = folder_] { folder->Clear(); });
  }
  writer_.start([this, folder = folder_, work = Snapshot{document_.name(), document_.state(), document_.origin()}] {
    if (const absl::Status status = folder->Write(work); !status.ok()) {
      Q_EMIT Failed("Your edits could not be autosaved: " + Text(status.message()));
    }
  });
}

bool Autosave::Adopt(const QString& folder) {
  std::unique_ptr<QLockFile> lock = TryLock(folder);
  if (!lock) return false;
  folder_ = std::make_shared<Folder>(folder, std::move(lock));
  return true;
}

absl::Status Autosave::Keep() {
  timer_.stop();
  writer_.clear();
  writer_.waitForDone();
  KEYREEL_RETURN_IF_ERROR(folder_->Write({document_.name(), document_.state(), document_.origin()}));
  folder_->kept = true;
  return absl::OkStatus();
}

std::vector<LeftWork> FindLeftWork() {
  std::vector<LeftWork> found;
  for (const QFileInfo& entry : QDir(Root()).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
    const QString folder = entry.filePath();
    if (!TryLock(folder)) continue;
    if (const QFileInfo index(folder + kIndex); index.exists()) {
      found.push_back({folder, ReadIndex(folder).value("name").toString("Unknown work"), index.lastModified()});
    } else {
      DiscardWork(folder);
    }
  }
  std::sort(found.begin(), found.end(), [](const LeftWork& a, const LeftWork& b) { return a.saved > b.saved; });
  return found;
}

absl::StatusOr<DocumentState> RecoverWork(const QString& folder) {
  const QJsonObject index = ReadIndex(folder);
  const std::string path = folder.toStdString();
  if (index["format"].toInt() > kFormat) {
    return absl::UnimplementedError(path + ": a newer Keyreel saved it. Recover it with that one.");
  }
  Origin origin{.label = index["label"].toString().toStdString(),
                .mesh_is_borrowed = index["mesh_is_borrowed"].toBool(),
                .base_lacks_additions = index["base_lacks_additions"].toBool()};
  DocumentState state;
  bool whole = index["format"].toInt() == kFormat && Decode(index["first_upload"], origin.first_upload) &&
               Decode(index["import"], state.import) &&
               (!index.contains("info") || Decode(index["info"], origin.info.emplace()));
  const QJsonObject pose = index["pose"].toObject();
  for (auto it = pose.begin(); it != pose.end(); ++it) {
    v1::Transform offset;
    whole = whole && Decode(it.value(), offset);
    state.pose[it.key().toStdString()] = FromMessage(offset);
  }
  if (!whole) return Invalid(path, kIndex, " is damaged. The .keyreel files beside it can be opened as they are.");
  const auto read = [&](const char* which) {
    return ReadKeyreelFile(path + "/" + QFileInfo(index[which].toString()).fileName().toStdString());
  };
  KEYREEL_ASSIGN_OR_RETURN(Bundle base, read("base"));
  state.bundle = origin.base = Share(std::move(base));
  if (index["work"] != index["base"]) {
    KEYREEL_ASSIGN_OR_RETURN(Bundle work, read("work"));
    state.bundle = Share(std::move(work));
  }
  state.origin = std::make_shared<Origin>(std::move(origin));
  return state;
}

void DiscardWork(const QString& folder) {
  if (const auto lock = TryLock(folder)) QDir(folder).removeRecursively();
}

}  // namespace keyreel::editor
