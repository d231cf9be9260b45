#include "client/editor/document/text.h"

#include <QRegularExpression>
#include <QStringList>

#include "absl/time/clock.h"
#include "core/model/id.h"
#include "core/model/words.h"
#include "keyreel/v1/settings.pb.h"

namespace keyreel::editor {

QString Escaped(const QString& plain) {
  return plain.isEmpty() ? plain : "<qt>" + plain.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString WithoutFlags(QString message) {
  for (int index = 0; index < v1::ImportOptions::descriptor()->field_count(); ++index) {
    const std::string& name = v1::ImportOptions::descriptor()->field(index)->name();
    message.replace(QRegularExpression(" --" + Text(name).replace('_', '-') + "(?![-\\w])"),
                    " Import Settings > " + Title(name));
  }
  for (int index = 0; index < v1::ClipSettings::descriptor()->field_count(); ++index) {
    const std::string& name = v1::ClipSettings::descriptor()->field(index)->name();
    // A single word, such as loop, may be just that. In a path or between quotes, it is the user's text.
    if (Text(name).contains('_'))
      message.replace(QRegularExpression("(?<!\\S)" + Text(name) + "(?=[:,.]?(\\s|$))"), Title(name));
  }
  return message.replace(QRegularExpression("keyreel login[^.]*?--certificate( FILE)?"),
                         "File > Server and its certificate");
}

QString Title(absl::string_view name) {
  QStringList words = Text(name).split('_', Qt::SkipEmptyParts);
  for (QString& word : words) word = word[0].isDigit() ? word.toUpper() : word[0].toUpper() + word.mid(1);
  return words.join(' ');
}

QString Number(double number) { return QString::number(number == 0 ? 0 : number, 'g', 6); }

QString TypeName(v1::AssetType type) { return Title(EnumWord(type)); }

QString Ago(const google::protobuf::Timestamp& time) {
  const absl::Duration age = absl::Now() - absl::FromUnixSeconds(time.seconds());
  return age < absl::Minutes(1) ? "just now" : Text(FormatSpan(age)) + " ago";
}

QString VersionName(const v1::VersionInfo& info) {
  return info.name().empty() ? Text(info.id()) : Text(info.name()) + "@" + QString::number(info.version());
}

std::string Unpinned(const std::string& id) {
  const absl::StatusOr<AssetId> parsed = ParseId(id);
  return parsed.ok() && parsed->kind == AssetId::Kind::kNumber ? VersionId(parsed->number, 0) : id;
}

}  // namespace keyreel::editor
