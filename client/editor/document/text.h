// Between Keyreel's text and Qt's.
#pragma once

#include <QStringList>
#include <string>

#include "absl/strings/string_view.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel::editor {

inline QString Text(absl::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

// Of a list of messages.
template <typename List>
QStringList NamesOf(const List& list) {
  QStringList names;
  for (const auto& entry : list) names << Text(entry.name());
  return names;
}

// Rich text that shows `plain` as it is. Qt takes any tooltip that looks like HTML for HTML.
QString Escaped(const QString& plain);

// A message that the command line shares, with the names that the editor has for what its flags do.
QString WithoutFlags(QString message);

// "Rate Scale" for rate_scale.
QString Title(absl::string_view name);

// With at most six significant digits.
QString Number(double number);

// Such as "Blend Space 1D".
QString TypeName(v1::AssetType type);

// Such as "10 minutes ago".
QString Ago(const google::protobuf::Timestamp& time);

// Such as "hero/walk@3", or a temporary ID.
QString VersionName(const v1::VersionInfo& info);

// keyreel://42 for keyreel://42@3. Any other ID comes back as it is.
std::string Unpinned(const std::string& id);

}  // namespace keyreel::editor
