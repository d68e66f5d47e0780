#pragma once

namespace maquette {

/// Results that a stage leaves beside its main one. Each stands in place of a photo's index. They are stored,
/// so none ever changes its number.
enum ExtraPart : int {
    kSparePart = -2,          ///< Kept for the next run; no later stage sees it.
    kBackdropPart = -3,       ///< matches: the photos that have a still backdrop.
    kGeoreferencePart = -4,   ///< cameras: a `Georeference`.
    kOtherModelsPart = -5,    ///< cameras: a `SparseModel` for each group that is split off, in a vector.
    kRecordingPart = -6,      ///< track: a `Recording`.
    kAlignmentPart = -7,      ///< align: an `Alignment`.
    kRefineDetailsPart = -8,  ///< refine: `RefineDetails`.
};

}  // namespace maquette
