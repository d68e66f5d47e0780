#pragma once

#include "core/geo/survey.h"
#include "core/markers/marker_frame.h"
#include "core/pipeline/graph/ports.h"
#include "core/sfm/sfm.h"

// What the stages of photos do with the tags that "features" has found.
namespace maquette {

class Reader;
class StageContext;

/// For the photos of `kFeatures`, and only if one shows a tag.
inline constexpr Port<TagSightings> kTags{{"tags"}};
/// Only if the capture's frame is in metres, though it is not the map's. It holds nothing else.
inline constexpr Port<int> kTrueScale{{"true_scale"}};

/// The tags' corners. Marks count `roster`.
[[nodiscard]] std::vector<std::vector<Mark>> tagTiesOf(const Reader& capture, const Roster& roster);

/// Adds the centre of the tag that a control point is named after, in each photo that has no mark of it yet.
void addTagMarks(ControlPoint& point, const Reader& capture, const Roster& roster);

/// Writes `kPoses` in the frame that the tags give, unless they give none or the survey has a better one.
[[nodiscard]] bool placeByMarkers(StageContext& context, const Survey& survey);

}  // namespace maquette
