#pragma once

#include "core/sfm/sfm.h"

// Which links between photos to believe where parts of a scene look alike.
namespace maquette {

/// Each photo's place in time, by the camera's clock or else by its name. Empty unless the matches bear that
/// order out.
[[nodiscard]] std::vector<int> ranksInTime(const SfmInput& input);

/// The pairs that are least likely to be look-alikes, and that just connect the photos: the strongest, and
/// before them neighbours in time. Indices into `input.pairs`.
[[nodiscard]] std::vector<int> backboneOf(const SfmInput& input);

/// The median distance of the pair's matches from the model's epipolar lines, in pixels of a photo up to 2000
/// wide. Both photos must be placed.
[[nodiscard]] double missOf(const SparseModel& model, const SfmInput& input, const PhotoPair& pair);

/// Whether the pair's matches are far from where the model has them. Both photos must be placed.
[[nodiscard]] bool contradicts(const SparseModel& model, const SfmInput& input, const PhotoPair& pair);

/// The median distance of the pair's matches from the model's epipolar lines, as a multiple of that from its
/// own.
[[nodiscard]] double misfitOf(const SparseModel& model, const SfmInput& input, const PhotoPair& pair);

/// A model is folded where it contradicts the backbone. This turns its parts as those links say, and leaves
/// out the pairs whose photos then look in other directions than their matches claim.
[[nodiscard]] std::vector<PhotoPair> pairsWithoutDoubles(const SparseModel& folded, const SfmInput& input);

}  // namespace maquette
