// What an FBX file cannot hold.
#pragma once

#include "core/formats/fbx/write/layout.h"

namespace keyreel::fbx_writer {

// Warns of each kind of thing that writing `document` drops or changes, beyond those that LayOut warns of.
void WarnOfLosses(const Document& document, const Layout& layout, Warnings& warnings);

}  // namespace keyreel::fbx_writer
