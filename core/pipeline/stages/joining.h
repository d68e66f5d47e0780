#pragma once

#include "core/base/geometry.h"
#include "core/object/sittings.h"
#include "core/pipeline/graph/port.h"

namespace maquette {

class StageContext;

struct SketchedSitting : object::Sitting {
    DeviceCloud cloud;  ///< Of the object alone. Like the maps, it stays in the frame that it was made in.
    bool isInMainModel = true;  ///< Or else it was solved apart, in a frame of its own.
};

/// Moves the sittings so that their objects lie on that of the first, and returns one model of them. Those
/// that fit nowhere are removed, and their photos left out. `strays` has the photos of the main model that
/// are in no sitting; they are placed anew if they match. The models count `roster`.
[[nodiscard]] SparseModel joinSittings(StageContext& context, std::vector<SketchedSitting>& sittings,
                                       const SparseModel& strays, const Roster& roster, float progressFrom);

/// Warns that the sitting's photos are not used. `cause` is a sentence.
void leaveOutSitting(StageContext& context, const SparseModel& sitting, const Roster& roster,
                     const std::string& cause);

}  // namespace maquette
