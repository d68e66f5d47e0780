#pragma once

#include <functional>

#include "core/base/image.h"
#include "core/geo/survey.h"

// Help with marking control points in the photos.
namespace maquette::geo {

/// Where a control point should lie in an upright model.
struct Forecast {
    enum class Basis { Survey, OneMark, Marks };
    Vec3d position;
    Basis basis = Basis::Survey;
};

/// From its own marks if it has any; else from two or more other points that are marked, or from the GPS.
[[nodiscard]] std::optional<Forecast> forecast(const SparseModel& model, const Survey& survey,
                                               std::size_t point);

/// Where the placed photos show a position, those that have it nearest to their middle first. What stands
/// in front of it is not known.
[[nodiscard]] std::vector<Observation> spotsOf(const SparseModel& model, Vec3d position);

/// A photo's pixels, at any size. It is called from several threads.
using PhotoSource = std::function<Image<Rgba8>(int photo)>;

/// The same spot as `marks` in the photos of `spots`, where a patch around it correlates and the rays meet.
[[nodiscard]] std::vector<Observation> matchMarks(const SparseModel& model,
                                                  const std::vector<Observation>& marks, Vec3d position,
                                                  const std::vector<Observation>& spots,
                                                  const PhotoSource& photoOf);

}  // namespace maquette::geo
