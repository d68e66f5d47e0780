#pragma once

#include <memory>

#include "core/base/geometry.h"
#include "core/base/snapshot.h"

namespace maquette {

/// Of the kind "cloud".
[[nodiscard]] inline std::shared_ptr<Snapshot> snapshotOf(Backend& backend, const DeviceCloud& cloud) {
    auto snapshot = std::make_shared<Snapshot>(Snapshot{.kind = "cloud"});
    snapshot->add(backend, "positions", cloud.positions.span());
    snapshot->add(backend, "normals", cloud.normals.span());
    snapshot->add(backend, "colors", cloud.colors.span());
    return snapshot;
}

}  // namespace maquette
