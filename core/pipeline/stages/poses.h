#pragma once

#include "core/base/transform.h"
#include "core/pipeline/graph/context.h"

namespace maquette {

/// Writes the model's placed photos as `kPoses`, so that later stages know nothing of the others. `roster`
/// has all of the model's photos. Returns the numbers that the placed ones had there.
inline std::vector<int> writePoses(StageContext& context, SparseModel model, const Roster& roster) {
    std::vector<int> numbers = dropUnplaced(model);
    Roster placed;
    for (const int number : numbers) placed.push_back(roster.at(number));
    context.write(kPoses, std::move(model), placed);
    return numbers;
}

}  // namespace maquette
