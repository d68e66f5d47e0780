#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/base/similarity.h"

namespace maquette {

/// Where a photo, a frame or a scan stood.
struct Anchor {
    std::string photo;
    Rigid3d cameraFromFrame;
    std::string contents;  ///< See `Input::contents`.
    int capture = 0;       ///< Those of one capture have the same.
};

/// Where the inputs stood after one solve.
struct Solve {
    std::vector<Anchor> anchors;
    bool isMeasured = false;  ///< Its unit is a sensor's, and so is the same after the next solve.
    double slack = 0;         ///< A camera that is off by less than this still counts as in its place.
    std::string digest;       ///< Set by `shared`.
};

[[nodiscard]] std::shared_ptr<const Solve> shared(Solve solve);

/// With few enough anchors to be saved, spread over each capture.
[[nodiscard]] Solve sampled(const Solve& solve);

/// The frame of an edit's numbers, in a form that a later solve can find again.
struct Anchoring {
    std::shared_ptr<const Solve> solve;  ///< Null if there was none. Edits share it.
    Similarity frameFromSolve;
    bool isOrphaned = false;  ///< The project has none of the anchors' contents any more. It is not saved.
};

}  // namespace maquette
