// What differs between two bundles beyond their motion, events and settings.
#pragma once

#include "core/edit/field_changes.h"
#include "keyreel/model/bundle.h"

namespace keyreel {

void DiffProperties(const Bundle& before, const Bundle& after, FieldChanges& changes);

}  // namespace keyreel
