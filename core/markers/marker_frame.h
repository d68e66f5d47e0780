#pragma once

#include "core/base/finding.h"
#include "core/base/similarity.h"
#include "core/base/sparse_model.h"
#include "core/markers/tags.h"

namespace maquette {

struct MarkerOptions {
    double sizeM = 0;  ///< 0 takes the sheet's, and gives loose tags none.
    [[nodiscard]] std::vector<Setting> settings();
};

/// For each photo.
using TagSightings = std::vector<std::vector<TagSighting>>;

struct MarkerFrame {
    /// Into metres. The sheet, or loose tags that lie in one level plane, also give the ground and the
    /// origin.
    std::optional<Similarity> markersFromModel;
    int tagCount = 0;   ///< Those that gave it.
    double errorM = 0;  ///< From their places on the sheet, or from their size, as a root mean square.
    std::optional<Finding> finding;  ///< Nothing if no scale was to be expected.
};

/// All the model's photos must be placed.
[[nodiscard]] MarkerFrame markerFrameOf(const SparseModel& model, const TagSightings& sightings,
                                        const MarkerOptions& options);

}  // namespace maquette
