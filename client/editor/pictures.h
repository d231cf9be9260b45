#pragma once

#include "client/editor/arguments.h"
#include "client/editor/window/main_window.h"

namespace keyreel::editor {

// Opens the source in `window`, which is not shown yet, and saves the pictures that were asked for. It asks nothing,
// and prints warnings.
absl::Status SavePictures(MainWindow& window, const Arguments& arguments);

}  // namespace keyreel::editor
