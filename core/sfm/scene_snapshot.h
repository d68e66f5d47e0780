#pragma once

#include <memory>
#include <vector>

#include "core/base/snapshot.h"
#include "core/sfm/adjustment.h"

// The snapshot kind "cameras" of docs/snapshots.md.
namespace maquette::sfm {

/// `joined` are the photos that the step placed.
[[nodiscard]] std::shared_ptr<const Snapshot> snapshotOf(Backend& backend, const Scene& scene,
                                                         const SfmInput& input,
                                                         const std::vector<int>& joined);

/// The adjuster's own snapshot, with what it does not know added: colours, pixels and which photos are
/// placed.
[[nodiscard]] std::shared_ptr<const Snapshot> completed(Backend& backend, const Snapshot& ofAdjuster,
                                                        const Adjustment& adjustment, const Scene& scene,
                                                        const SfmInput& input);

}  // namespace maquette::sfm
