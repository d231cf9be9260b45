# Writes OUTPUT, a C++ unit that holds the files in FILES under the paths in PATHS.
set(rows "")
foreach(path file IN ZIP_LISTS PATHS FILES)
  file(READ "${file}" hex HEX)
  file(SIZE "${file}" size)
  file(MD5 "${file}" tag)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND rows "      {\"${path}\", \"\\\"${tag}\\\"\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include <vector>

#include \"server/http/served_files.h\"

absl::Span<const keyreel::http::ServedFile> keyreel::http::ServedFiles() {
  static const std::vector<ServedFile> files = {
${rows}  };
  return files;
}
")
