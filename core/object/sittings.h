#pragma once

#include "core/base/keypoint.h"
#include "core/object/gaze.h"
#include "core/object/object.h"

// A sitting is a group of photos between which the object was not moved.
namespace maquette::object {

struct Sitting {
    SparseModel model;  ///< Only its own photos are placed.
    FoundObject object;
    DepthMaps maps;
};

/// Where the object was turned over on the same table, the table places all the photos, but no tie point on
/// the object is seen from both sittings. Gives a model for each, in the order of their first photos.
/// If there are several, a photo that shares too little of the object with each is in none.
[[nodiscard]] std::vector<SparseModel> splitIntoSittings(const SparseModel& model, const Gaze& gaze);

/// The features that lie on the object. `numbers` gets the place of each among all.
[[nodiscard]] Features featuresOn(const Sitting& sitting, int photo, const Features& all,
                                  std::vector<int>& numbers);

/// The larger share of one sitting's object that the other's depth maps see through.
[[nodiscard]] double clashOf(const Sitting& a, const Sitting& b, const Similarity& aFromB);

}  // namespace maquette::object
