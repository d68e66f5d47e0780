#pragma once

#include "core/texture/survey.h"

namespace maquette::texture {

struct ChoiceFigures {
    double energy = 0;
    double seamEdges = 0;
    double unseenFaces = 0;
};

/// Completes the candidates' costs, and returns the cheapest view of each face, or `kUnseen`.
[[nodiscard]] Buffer<int> bestViews(Backend& backend, Survey& survey, bool rejectOutliers);

/// One round of moves, of single faces and of whole charts. It never raises the energy.
ChoiceFigures improveChoice(Backend& backend, const Scene& scene, Buffer<int>& labels, float seamCost,
                            int round);

/// For each face, the lowest face that it is connected to by faces of the same key.
[[nodiscard]] Buffer<int> connectedFaces(Backend& backend, const Scene& scene, Span<const int> keys);

}  // namespace maquette::texture
