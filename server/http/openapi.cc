#include "server/http/openapi.h"

#include <map>

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "keyreel/v1/gateway.pb.h"
#include "server/http/routes.h"
#include "server/http/target.h"

namespace keyreel::http {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Json = nlohmann::json;

Json Typed(const char* type, const char* format = nullptr) {
  Json schema = {{"type", type}};
  if (format != nullptr) schema["format"] = format;
  return schema;
}

Json Content(const char* type, const Json& schema) { return {{type, {{"schema", schema}}}}; }

Json Parameter(const std::string& name, const char* place, const Json& schema, bool required = false) {
  return {{"name", name}, {"in", place}, {"required", required}, {"schema", schema}};
}

class Writer {
 public:
  Json Document() {
    Json paths;
    for (const Route& route : Routes()) paths[route.path][absl::AsciiStrToLower(route.verb)] = Operation(route);
    const Json error = {{"description", "An error"},
                        {"content", Content("application/json", Of(*v1::ErrorReply::descriptor()))}};
    return {{"openapi", "3.0.3"},
            {"info",
             {{"title", "Keyreel"},
              {"version", "1"},
              {"description", "docs/reference/http.md explains the routes, and proto/ each field."}}},
            {"security", Json::array({{{"token", Json::array()}}, Json::object()})},
            {"paths", paths},
            {"components",
             {{"securitySchemes", {{"token", {{"type", "http"}, {"scheme", "bearer"}}}}},
              {"parameters", {{"store", Parameter("store", "query", Typed("string"))}}},
              {"responses", {{"error", error}}},
              {"schemas", schemas_}}}};
  }

 private:
  Json Operation(const Route& route) {
    Json operation = {{"operationId", route.name}, {"summary", route.summary}};
    Json& parameters = operation["parameters"] = Json::array();
    for (const FieldPath& path : ParametersOf(*route.request->GetDescriptor())) {
      const std::string& name = path.back()->name();
      const bool in_path = absl::StrContains(route.path, absl::StrCat("{", name, "}"));
      parameters.push_back(Parameter(name, in_path ? "path" : "query", Of(*path.back()), in_path));
    }
    parameters.push_back({{"$ref", "#/components/parameters/store"}});
    if (absl::string_view(route.path) == "/v1/live")
      parameters.push_back(Parameter("Keyreel-Live-Key", "header", Typed("string"), true));
    const Json bytes = Content("application/octet-stream", Typed("string", "binary"));
    if (route.body == Route::Body::kBytes) {
      operation["requestBody"]["content"] = bytes;
    } else if (route.body != Route::Body::kNone) {
      const bool data = route.body == Route::Body::kData;
      operation["requestBody"]["content"] =
          Content("application/json", Of(data ? *v1::UploadRequest::descriptor() : *route.request->GetDescriptor()));
    }
    Json& responses = operation["responses"];
    responses["default"]["$ref"] = "#/components/responses/error";
    responses["200"]["description"] = "Done";
    responses["200"]["content"] = route.response != nullptr ? Content("application/json", Of(*route.response))
                                                            : Content("*/*", Typed("string", "binary"));
    if (route.response == nullptr) responses["304"]["description"] = "It has the ETag in If-None-Match";
    return operation;
  }

  Json Of(const Descriptor& type) {
    if (type.full_name() == "google.protobuf.Timestamp") return Typed("string", "date-time");
    if (type.full_name() == "google.protobuf.Duration") return Typed("string", "google-duration");
    const std::string name(absl::StripPrefix(type.full_name(), "keyreel.v1."));
    if (schemas_.try_emplace(name).second) {
      Json properties = Json::object();
      for (int index = 0; index < type.field_count(); ++index)
        properties[type.field(index)->json_name()] = Of(*type.field(index));
      schemas_[name] = {{"type", "object"}, {"properties", properties}};
    }
    return {{"$ref", "#/components/schemas/" + name}};
  }

  Json Of(const FieldDescriptor& field) {
    if (field.is_map()) return {{"type", "object"}, {"additionalProperties", Of(*field.message_type()->map_value())}};
    return field.is_repeated() ? Json{{"type", "array"}, {"items", OfOne(field)}} : OfOne(field);
  }

  Json OfOne(const FieldDescriptor& field) {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return Of(*field.message_type());
      case FieldDescriptor::CPPTYPE_ENUM: {
        Json schema = Typed("string");
        for (int index = 0; index < field.enum_type()->value_count(); ++index)
          schema["enum"].push_back(field.enum_type()->value(index)->name());
        return schema;
      }
      case FieldDescriptor::CPPTYPE_STRING:
        return Typed("string", field.type() == FieldDescriptor::TYPE_BYTES ? "byte" : nullptr);
      case FieldDescriptor::CPPTYPE_BOOL:
        return Typed("boolean");
      case FieldDescriptor::CPPTYPE_FLOAT:
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return Typed("number", field.cpp_type_name());
      case FieldDescriptor::CPPTYPE_INT64:
      case FieldDescriptor::CPPTYPE_UINT64:
        return Typed("string", field.cpp_type_name());
      default:
        return Typed("integer", field.cpp_type_name());
    }
  }

  std::map<std::string, Json> schemas_;
};

}  // namespace

std::string OpenApi() { return Writer().Document().dump(); }

}  // namespace keyreel::http
