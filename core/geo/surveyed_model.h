#pragma once

#include "core/bundle/problem.h"
#include "core/geo/map_fit.h"
#include "core/geo/survey.h"

namespace maquette::geo {

/// A model, and the measurements that agree with it, in the same frame.
struct SurveyedModel {
    SparseModel model;
    std::vector<GpsFix> fixes;
    std::vector<Vec3d> gpsDeviationsM;  ///< For each of the fixes, once they are weighed.
    std::vector<ControlPoint> control;
    double controlDeviationM = 0;
    std::vector<int> drawn;  ///< The tie points that `problem` takes, once it has chosen them.

    /// Moves the model alone.
    void move(const Similarity& newFromOld);
    /// GPS goes on holding the model's shape, while the control points decide where it lies.
    void moveWithGps(const Similarity& newFromOld);
    [[nodiscard]] std::vector<Landmark> gpsLandmarks() const;
    /// The points in use, where their marks now meet; fewer if some no longer do.
    [[nodiscard]] std::vector<Landmark> controlLandmarks() const;
    /// The typical width of a pixel at the control points, in the model's unit.
    [[nodiscard]] double pixelAtControl() const;
    /// In whole metres, amid the tie points.
    [[nodiscard]] Vec3d originUnder(const Similarity& mapFromModel) const;

    /// The bundle adjustment that reconciles them. It takes a share of the tie points.
    [[nodiscard]] BundleProblem problem(bool focalIsGiven);
    void apply(const BundleProblem& solved);
};

/// The mean direction in which the placed cameras look.
[[nodiscard]] Vec3d meanViewOf(const SparseModel& model);

/// Where the marks of a control point meet. It drops the marks in photos that are not placed, and those that
/// disagree with the others, which it names in a warning.
[[nodiscard]] std::optional<Vec3d> locate(ControlPoint& point, const SparseModel& model,
                                          const std::vector<std::string>& photoNames,
                                          std::vector<Warning>& warnings);

}  // namespace maquette::geo
