#include "client/cli/import_flags.h"

#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

using google::protobuf::FieldDescriptor;
using Options = v1::ImportOptions;

constexpr const char* kGroup = "Import options";

struct Help {
  // What stands for the value. Empty for a switch.
  const char* kind;
  // For a switch, what the form that is not the default does.
  const char* text;
};

const std::map<int, Help>& HelpByField() {
  static const std::map<int, Help> kHelp = {
      {Options::kUnitFieldNumber, {"METRES", "The metres in one unit of a BVH file (default 0.01)"}},
      {Options::kRangeFieldNumber,
       {"RANGE", "exported (default), animated, or FIRST:LAST in the file's frames; LAST may be end"}},
      {Options::kRigFieldNumber, {"RIG", "The Roblox rig: r6, r15 or a SOURCE (default: the file's, or detected)"}},
      {Options::kSkeletonFieldNumber,
       {"SOURCE", "Bind to this skeleton by joint name; a clip stands for its skeleton"}},
      {Options::kClipFieldNumber, {"NAME", "Only the clip with this name"}},
      {Options::kClipIndexFieldNumber, {"N", "Only this clip, counting from 0 in file order"}},
      {Options::kMeshFieldNumber, {"", "Leave the mesh out"}},
      {Options::kUseDefaultSampleRateFieldNumber, {"", "Resample at 30 frames a second"}},
      {Options::kCustomSampleRateFieldNumber, {"FPS", "Resample at this rate; 0 detects it, and \"\" turns it off"}},
      {Options::kCustomAttributesFieldNumber, {"", "Leave custom attributes out"}},
      {Options::kSetMaterialCurveTypeFieldNumber, {"", "Make every custom attribute's curve a material curve"}},
      {Options::kMaterialCurveSuffixesFieldNumber, {"A,B", "Make those whose names end like this material curves"}},
      {Options::kRemoveRedundantKeysFieldNumber, {"", "Remove custom attributes' keys that change nothing"}},
      {Options::kDropZeroCurvesFieldNumber, {"", "Leave out curves that are 0 throughout"}},
      {Options::kBoneTracksFieldNumber, {"", "Keep only curves and events"}},
      {Options::kMeshesInBoneHierarchyFieldNumber, {"", "Make a mesh that is under a bone just a joint"}},
      {Options::kPreserveLocalTransformFieldNumber, {"", "Take each FBX node's own keys, ignoring pivots"}},
      {Options::kImportTranslationFieldNumber, {"X,Y,Z", "Move everything, in metres"}},
      {Options::kImportRotationFieldNumber, {"X,Y,Z", "Turn everything, in degrees"}},
      {Options::kImportUniformScaleFieldNumber, {"FACTOR", "Scale everything"}},
      {Options::kConvertSceneFieldNumber, {"", "Keep an FBX or Collada file's own axes"}},
      {Options::kConvertSceneUnitFieldNumber, {"", "Read one unit of an FBX or Collada file as a metre"}},
      {Options::kForceFrontXAxisFieldNumber, {"", "Turn the front, +Z, to face +X"}},
      {Options::kDeleteExistingCustomAttributeCurvesFieldNumber, {"", "Inherit no custom attributes' curves"}},
      {Options::kDeleteExistingNonCurveCustomAttributesFieldNumber, {"", "Inherit no attributes of joints"}},
      {Options::kDeleteExistingMorphTargetCurvesFieldNumber, {"", "Inherit no morph curves"}},
      {Options::kRootFieldNumber, {"NODE", "Only this node and what is under it, such as one performer"}},
      {Options::kExcludeFieldNumber, {"GLOB,...", "Leave out these nodes, such as 'Marker*', and what is under them"}},
      {Options::kSplitCharactersFieldNumber, {"", "Upload each character in the file as NAME/CHARACTER"}},
      {Options::kRenameFieldNumber, {"FROM=TO,...", "The file's joint FROM is the joint TO of --skeleton"}},
  };
  return kHelp;
}

absl::Status SetOrAdd(Options& options, const FieldDescriptor* field, absl::string_view text) {
  const google::protobuf::Reflection& reflection = *Options::GetReflection();
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    if (!IsUtf8(text)) return Invalid(Quoted(text), " is not UTF-8 text");
    if (field->is_repeated()) {
      reflection.AddString(&options, field, std::string(absl::StripAsciiWhitespace(text)));
    } else {
      reflection.SetString(&options, field, std::string(text));
    }
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_UINT32) {
    uint32_t count = 0;
    if (!absl::SimpleAtoi(text, &count)) return Invalid(Quoted(text), " is not a whole number from 0");
    reflection.SetUInt32(&options, field, count);
  } else if (double number = 0; !absl::SimpleAtod(text, &number) || !std::isfinite(number)) {
    return Invalid(Quoted(text), " is not a number");
  } else if (field->is_repeated()) {
    reflection.AddDouble(&options, field, number);
  } else {
    reflection.SetDouble(&options, field, number);
  }
  return absl::OkStatus();
}

absl::Status Set(Options& options, const FieldDescriptor* field, absl::string_view text) {
  if (text.empty() && field->number() == Options::kCustomSampleRateFieldNumber) {
    // Saying whether the default rate is used displaces a recorded custom one.
    options.set_use_default_sample_rate(options.use_default_sample_rate());
    return absl::OkStatus();
  }
  if (!field->is_repeated()) return SetOrAdd(options, field, text);
  for (const absl::string_view piece : absl::StrSplit(text, ','))
    KEYREEL_RETURN_IF_ERROR(SetOrAdd(options, field, piece));
  return absl::OkStatus();
}

}  // namespace

absl::Status SetImportOption(Options& options, const std::string& name, const std::string& text) {
  return Set(options, Options::GetDescriptor()->FindFieldByName(name), text);
}

void DefineImportFlags(Flags& flags, Options& options) {
  for (int index = 0; index < Options::GetDescriptor()->field_count(); ++index) {
    const FieldDescriptor* field = Options::GetDescriptor()->field(index);
    const std::string name = absl::StrReplaceAll(field->name(), {{"_", "-"}});
    const Help& help = HelpByField().at(field->number());
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_BOOL) {
      flags.Callback(kGroup, "--" + name, help.kind, help.text,
                     [&options, field](const std::string& text) { return Set(options, field, text); });
      continue;
    }
    for (const bool value : {true, false}) {
      flags.Callback(value == field->default_value_bool() ? "" : kGroup, (value ? "--" : "--no-") + name, "", help.text,
                     [&options, field, value](const std::string& /*text*/) {
                       Options::GetReflection()->SetBool(&options, field, value);
                       return absl::OkStatus();
                     });
    }
  }
}

}  // namespace keyreel
