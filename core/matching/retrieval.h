#pragma once

#include "core/matching/match_batch.h"

namespace maquette {

/// For each photo, up to `count` others that look most like it, the likest first. The work grows with the
/// number of photos, not with that of their pairs.
[[nodiscard]] std::vector<std::vector<int>> retrieveSimilarPhotos(Backend& backend,
                                                                  const std::vector<PreparedPhoto>& photos,
                                                                  int count, HammingPath path);

}  // namespace maquette
