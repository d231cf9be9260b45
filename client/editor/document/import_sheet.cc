#include <QLocale>

#include "client/editor/document/sheets.h"
#include "client/editor/document/text.h"
#include "core/formats/import_options.h"
#include "core/platform/status.h"
#include "keyreel/model/settings.h"

namespace keyreel::editor {
namespace {

using Options = v1::ImportOptions;

constexpr char kSetRange[] = "Set Range";

// For those who look for an option by the label that they know.
constexpr std::pair<int, const char*> kUnrealLabels[] = {
    {Options::kRangeFieldNumber, "Animation Length and Frame Import Range"},
    {Options::kUseDefaultSampleRateFieldNumber, "Use Default Sampler Rate"},
    {Options::kCustomAttributesFieldNumber, "Import Custom Attribute"},
    {Options::kDropZeroCurvesFieldNumber, "Do not import curves with only 0 values"},
    {Options::kBoneTracksFieldNumber, "Import Bone Tracks"},
    {Options::kMeshesInBoneHierarchyFieldNumber, "Import Meshes in Bone Hierarchy"},
    {Options::kPreserveLocalTransformFieldNumber, "Preserves Local Transform"},
    {Options::kImportTranslationFieldNumber, "Import Transform"}};

// Makes `range` a choice, and gives the rows that follow it.
Properties SplitRange(Property& range, const QString& frames_offered) {
  const QStringList ends = range.value.split(':');
  const auto set = range.set;
  range.kind = Property::Kind::kChoice;
  range.choices = QStringList{"Exported", "Animated", kSetRange};
  range.set = [set, frames = ends.size() == 2 ? range.value : frames_offered](const QString& choice) {
    return set(choice == kSetRange ? frames : choice.toLower());
  };
  range.value = ends.size() == 2 ? kSetRange : Title(range.value.toStdString());
  if (ends.size() != 2) return {};
  // An end that passes the other takes it along, so that they can be typed in either order.
  const auto end = [&](const QString& label, int which) -> Property {
    return {.label = label,
            .value = ends[which],
            .help = "In the source's own numbers. It is included. The last may be the word end.",
            .set = [set, which, ends](const QString& text) {
              QStringList changed = ends;
              changed[which] = text.trimmed();
              bool whole = false;
              changed[which].toInt(&whole);
              if (!whole && (which == 0 || changed[1] != "end"))
                return Invalid("A frame is a whole number, such as 12.");
              if (changed[1] != "end" && changed[0].toInt() > changed[1].toInt()) changed[1 - which] = changed[which];
              return set(changed.join(':'));
            }};
  };
  return {end("First Frame", 0), end("Last Frame", 1)};
}

void ShowAsVector(const google::protobuf::RepeatedField<double>& numbers, Property& row) {
  const glm::dvec3 value = numbers.size() == 3 ? glm::dvec3(numbers[0], numbers[1], numbers[2]) : glm::dvec3(0);
  Property vector = VectorProperty(row.label, value, [set = row.set](glm::dvec3 it) {
    const auto exact = [&](int axis) { return QString::number(it[axis], 'g', QLocale::FloatingPointShortest); };
    return set(exact(0) + "," + exact(1) + "," + exact(2));
  });
  vector.help = row.help;
  vector.press = row.press;
  row = std::move(vector);
}

}  // namespace

Properties ImportSheet(const Options& options, const Clip* clip, const std::function<void(const Options&)>& set) {
  const auto commit = As<Options>([set](const QString& /*label*/, const Options& changed) {
    KEYREEL_RETURN_IF_ERROR(ValidateImportOptions(changed));
    set(changed);
    return absl::OkStatus();
  });
  Properties rows = Reflect(options, commit);
  const auto row = [&rows](int number) { return RowOf(rows, *Options::descriptor(), number); };
  for (const auto& [number, label] : kUnrealLabels) row(number)->help += QString("\nIn Unreal: ") + label;
  for (const int number : {Options::kSkeletonFieldNumber, Options::kRigFieldNumber})
    row(number)->kind = Property::Kind::kAsset;
  ShowAsVector(options.import_translation(), *row(Options::kImportTranslationFieldNumber));
  ShowAsVector(options.import_rotation(), *row(Options::kImportRotationFieldNumber));
  const QString frames =
      clip == nullptr ? "0:100" : QString("%1:%2").arg(clip->first_frame).arg(clip->first_frame + SampledFrames(*clip));
  const Properties ends = SplitRange(*row(Options::kRangeFieldNumber), frames);
  rows.insert(row(Options::kRangeFieldNumber) + 1, ends.begin(), ends.end());
  return InGroups(rows, *Options::descriptor(),
                  {{Options::kUnitFieldNumber, "Source"},
                   {Options::kUseDefaultSampleRateFieldNumber, "Sampling"},
                   {Options::kCustomAttributesFieldNumber, "Curves"},
                   {Options::kBoneTracksFieldNumber, "Joints"},
                   {Options::kImportTranslationFieldNumber, "Transform"},
                   {Options::kDeleteExistingCustomAttributeCurvesFieldNumber, "Reimport"},
                   {Options::kRootFieldNumber, "Characters"}});
}

}  // namespace keyreel::editor
