#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "server/library/garbage.h"
#include "tests/server/places.h"
#include "tests/server/scripted_streams.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace keyreel {

// A store and its rules, without a server.
struct OpenLibrary {
  explicit OpenLibrary(const std::filesystem::path& directory, LibraryOptions options = {})
      : OpenLibrary(StorePlace{directory}, std::move(options)) {}
  explicit OpenLibrary(const StorePlace& place, LibraryOptions options = {})
      : store(Must(Store::Open(place))), library(*store, std::move(options)) {}

  absl::Status Upload(const Bundle& bundle, const std::string& name = "hero/wave") {
    return ScriptedUpload(bundle, name).Run(library);
  }

  absl::Status Collect() {
    Listener listener;
    return CollectGarbage(library, caller, {}, listener);
  }

  bool Has(const std::string& id, const Bundle& wanted) {
    const absl::StatusOr<Resolved> resolved = library.Resolve(caller, id);
    if (absl::IsNotFound(resolved.status())) return false;
    Bundle bundle = Must(Assemble(Must(resolved).response.manifest(), [&](const v1::BlobRef& blob) {
      return DecodeBlob(Must(library.BytesOf(*resolved, blob.digest())));
    }));
    // A clip without a mesh comes with its skeleton's, once there is one.
    if (!wanted.mesh) bundle.mesh.reset();
    EXPECT_EQ(Difference(bundle, wanted), "") << id;
    return true;
  }

  void Run(const std::string& sql) {
    Must(store->database().Run(Database::Access::kWrite, [&](Transaction& it) { return it.Run(sql, {}); }));
  }

  const Caller caller = Caller::Operator();
  std::unique_ptr<Store> store;
  Library library;
};

}  // namespace keyreel
