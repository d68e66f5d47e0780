#include "core/geo/tangent_survey.h"

#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/geo/reprojection.h"

namespace maquette::geo {
namespace {

/// A measurement without a height is taken to lie at that of the others.
template <class Measurement>
std::optional<TangentFrame> bringIntoFrame(std::vector<Measurement>& measurements, const Crs& crs,
                                           Vec3d& middle) {
    if (measurements.empty()) return {};
    std::vector<Vec3d> positions;
    std::vector<double> heights;
    for (const Measurement& one : measurements) {
        positions.push_back(one.position);
        if (one.hasHeight) heights.push_back(one.position.z);
    }
    middle = medianPoint(positions);
    if (!heights.empty()) middle.z = median(heights);
    TangentFrame frame(crs, middle);
    for (Measurement& one : measurements) {
        Vec3d& at = one.position;
        const Vec3d inFrame = middle + frame.fromMap({at.x, at.y, one.hasHeight ? at.z : middle.z});
        at = {inFrame.x, inFrame.y, one.hasHeight ? inFrame.z : at.z};
    }
    return frame;
}

}  // namespace

TangentSurvey::TangentSurvey(Survey& survey)
    : gpsCrs_(survey.gpsCrs),
      controlCrs_(survey.controlCrs),
      gps_(bringIntoFrame(survey.fixes, gpsCrs_, gpsMiddle_)),
      control_(bringIntoFrame(survey.control, controlCrs_, controlMiddle_)) {}

std::optional<std::vector<Vec3d>> TangentSurvey::controlFromGps(std::vector<Vec3d> positions) const {
    for (Vec3d& position : positions) position = gps_->toMap(position - gpsMiddle_);
    auto onMap = reprojected(std::move(positions), gpsCrs_, controlCrs_);
    if (onMap)
        for (Vec3d& position : *onMap) position = controlMiddle_ + control_->fromMap(position);
    return onMap;
}

void TangentSurvey::settle(SparseModel& model, Georeference& reference, bool isByControl,
                           double heightShiftM) const {
    const TangentFrame& solved = isByControl ? *control_ : *gps_;
    if (solved.isOnEarth()) {
        const Vec3d offset = reference.origin - (isByControl ? controlMiddle_ : gpsMiddle_);
        reference.origin = inWholeMetres(solved.toMap(offset));
        transform(model, TangentFrame(reference.crs, reference.origin).from(solved) *
                             Similarity{.translation = offset});
    }
    reference.origin.z += heightShiftM;
}

}  // namespace maquette::geo
