#include "client/editor/document/field_help.h"

#include <QFile>
#include <memory>

#include <google/protobuf/descriptor.pb.h>

namespace keyreel::editor {
namespace {

using google::protobuf::DescriptorPool;

// Generated code leaves the comments out, so the build puts a copy of the descriptors that has them in the resources.
const DescriptorPool& Commented() {
  static const std::unique_ptr<DescriptorPool> pool = [] {
    auto made = std::make_unique<DescriptorPool>();
    QFile file(":/descriptors.pb");
    google::protobuf::FileDescriptorSet files;
    if (file.open(QFile::ReadOnly)) files.ParseFromString(file.readAll().toStdString());
    for (const auto& each : files.file()) made->BuildFile(each);
    return made;
  }();
  return *pool;
}

template <typename Descriptor>
QString CommentOf(const Descriptor* descriptor) {
  google::protobuf::SourceLocation location;
  if (descriptor == nullptr || !descriptor->GetSourceLocation(&location)) return {};
  return QString::fromStdString(location.leading_comments).simplified();
}

}  // namespace

QString HelpFor(const google::protobuf::FieldDescriptor& field) {
  return CommentOf(Commented().FindFieldByName(field.full_name()));
}

QString HelpFor(const google::protobuf::EnumValueDescriptor& value) {
  return CommentOf(Commented().FindEnumValueByName(value.full_name()));
}

}  // namespace keyreel::editor
