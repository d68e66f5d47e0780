#include "core/geo/surveyed_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/statistics.h"
#include "core/base/transform.h"
#include "core/geo/intersection.h"
#include "core/geo/tangent_frame.h"
#include "core/sfm/flight_lines.h"
#include "core/sfm/scene.h"

namespace maquette::geo {
namespace {

/// An adjustment takes about so many observations in all, and at least the second number of each photo.
constexpr int kObservationBudget = 100'000, kFewestPerPhoto = 400;
/// As a share of the photo's long side.
constexpr double kLargestMarkError = 0.01;

/// Many times what a shutter takes, so that it does not shorten a readout that few points show.
constexpr double kReadoutDeviationS = 0.5;
/// The lenses are solved already, so a focal length or a centre is held to this share of its size.
constexpr double kLensDeviation = 0.01;

/// Long tracks first, until each part of each photo has its share.
std::vector<int> drawPoints(const SparseModel& model) {
    constexpr int kGrid = 6;
    const int perCell = maxOf(kFewestPerPhoto, kObservationBudget / model.placedCount()) / (kGrid * kGrid);
    std::map<std::size_t, std::vector<int>, std::greater<>> byLength;
    for (int point = 0; point < int(model.points.size()); ++point)
        byLength[model.points[point].track.size()].push_back(point);
    std::vector<int> counts(model.photos.size() * kGrid * kGrid), drawn;
    const auto countAt = [&](const Observation& seen) -> int& {
        return counts[seen.photo * kGrid * kGrid +
                      sfm::gridCellOf(seen.pixel, model.lensOf(seen.photo), kGrid)];
    };
    for (const auto& [length, points] : byLength) {
        for (const int point : points) {
            const std::vector<Observation>& track = model.points[point].track;
            if (std::ranges::none_of(track, [&](const Observation& seen) { return countAt(seen) < perCell; }))
                continue;
            for (const Observation& seen : track) ++countAt(seen);
            drawn.push_back(point);
        }
    }
    return drawn;
}

void addPoint(BundleProblem& problem, Vec3d position, const std::vector<Observation>& track) {
    for (const Observation& seen : track)
        problem.observations.push_back({seen.photo, int(problem.points.size()), seen.pixel.as<double>()});
    problem.points.push_back(position);
}

Vec3d deviationOf(Vec3d deviation, bool hasHeight) {
    return {deviation.x, deviation.y, hasHeight ? deviation.z : 0};
}

/// In units of what is tolerated; huge if the marks do not meet.
double worstError(const SparseModel& model, const std::vector<Observation>& marks) {
    const std::optional<Vec3d> position = intersect(model, marks);
    if (!position) return HUGE_VAL;
    double worst = 0;
    for (const Observation& mark : marks) {
        const Lensd& lens = model.lensOf(mark.photo);
        worst = maxOf(worst,
                      errorPx(model, mark, *position) / (kLargestMarkError * maxOf(lens.width, lens.height)));
    }
    return worst;
}

/// Lenses that the solve has given the very same distortion were parted from one, and go on sharing it.
void findFamilies(std::vector<BundleLens>& lenses) {
    std::map<std::tuple<double, LensModel, double>, std::vector<int>> families;
    for (int i = 0; i < int(lenses.size()); ++i)
        if (const Lensd& lens = lenses[i].lens; lens.k1 != 0 || lens.travels)
            families[{lens.k1, lens.model, lens.k1 != 0 ? 0 : lens.fx}].push_back(i);
    for (const auto& entry : families) {
        const std::vector<int>& family = entry.second;
        if (family.size() == 1) continue;
        const bool zooms = std::ranges::any_of(
            family, [&](int i) { return lenses[i].lens.fx != lenses[family[0]].lens.fx; });
        for (const int i : family) {
            lenses[i].family = family[0];
            lenses[i].own = {.focal = zooms, .spin = !lenses[i].lens.travels};
        }
    }
}

/// What the solve found of a travelling lens's centre and tangential terms may have stood in for the travel.
void doubtStandIns(BundleLens& entry) {
    Lensd& prior = entry.prior;
    if (!prior.travels) return;
    const Vec2d middle{prior.width / 2.0, prior.height / 2.0};
    entry.free.principal = Vec2d{prior.cx, prior.cy} != middle;
    std::tie(prior.cx, prior.cy, prior.p1, prior.p2) = std::tuple(middle.x, middle.y, 0.0, 0.0);
    entry.priorDeviation.principalPx = kLensDeviation * maxOf(prior.width, prior.height);
}

}  // namespace

void SurveyedModel::move(const Similarity& newFromOld) {
    transform(model, newFromOld);
}

void SurveyedModel::moveWithGps(const Similarity& newFromOld) {
    move(newFromOld);
    for (GpsFix& fix : fixes) fix.position = newFromOld * fix.position;
}

std::vector<Landmark> SurveyedModel::gpsLandmarks() const {
    std::vector<Landmark> landmarks;
    for (const GpsFix& fix : fixes)
        landmarks.push_back({model.photos[fix.photo].cameraFromWorld.centre(), fix.position, fix.hasHeight});
    return landmarks;
}

std::vector<Landmark> SurveyedModel::controlLandmarks() const {
    std::vector<Landmark> landmarks;
    for (const ControlPoint& point : control)
        if (const auto position = intersect(model, point.marks))
            landmarks.push_back({*position, point.position, point.hasHeight});
    return landmarks;
}

double SurveyedModel::pixelAtControl() const {
    std::vector<double> widths;
    for (const ControlPoint& point : control)
        if (const auto position = intersect(model, point.marks))
            for (const Observation& mark : point.marks)
                widths.push_back(norm(model.photos[mark.photo].cameraFromWorld * *position) /
                                 model.lensOf(mark.photo).fx);
    return median(widths);
}

Vec3d SurveyedModel::originUnder(const Similarity& mapFromModel) const {
    std::vector<Vec3d> positions;
    for (const TiePoint& point : model.points) positions.push_back(point.position);
    return inWholeMetres(mapFromModel * medianPoint(positions));
}

BundleProblem SurveyedModel::problem(bool focalIsGiven) {
    BundleProblem problem;
    // Over flat ground GPS says nothing about the focal length, but control points below the photos do.
    for (const Lensd& lens : model.lenses)
        problem.lenses.push_back({.lens = lens,
                                  .free = {.focal = !focalIsGiven && !control.empty(),
                                           .k1 = true,
                                           .k2 = true,
                                           .higher = true,
                                           .spin = true},
                                  .prior = lens,
                                  .priorDeviation = {.focalPx = kLensDeviation * lens.fx,
                                                     .k1 = 0.1,
                                                     .k2 = 0.1,
                                                     .higher = 0.01,
                                                     .spin = lens.travels ? kReadoutDeviationS : 0.002}});
    if (!focalIsGiven) std::ranges::for_each(problem.lenses, doubtStandIns);
    findFamilies(problem.lenses);
    for (const PhotoPose& photo : model.photos)
        problem.cameras.push_back({photo.cameraFromWorld, photo.lens});
    if (drawn.empty()) drawn = drawPoints(model);
    for (const int point : drawn) addPoint(problem, model.points[point].position, model.points[point].track);
    for (std::size_t i = 0; i < fixes.size(); ++i)
        problem.cameraPriors.push_back(
            {fixes[i].photo, fixes[i].position, deviationOf(gpsDeviationsM.at(i), fixes[i].hasHeight)});
    for (const ControlPoint& point : control) {
        problem.controlPoints.push_back({int(problem.points.size()), point.position,
                                         deviationOf(Vec3d{1, 1, 1} * controlDeviationM, point.hasHeight)});
        addPoint(problem, intersect(model, point.marks).value_or(point.position), point.marks);
    }
    return problem;
}

void SurveyedModel::apply(const BundleProblem& solved) {
    for (std::size_t i = 0; i < model.lenses.size(); ++i) model.lenses[i] = solved.lenses[i].lens;
    for (std::size_t i = 0; i < model.photos.size(); ++i)
        model.photos[i].cameraFromWorld = solved.cameras[i].cameraFromWorld;
    intersectAll(model);
    sfm::fitNearness(model);
}

Vec3d meanViewOf(const SparseModel& model) {
    Vec3d sum;
    for (const PhotoPose& pose : model.photos)
        if (pose.placed) sum += pose.cameraFromWorld.rotation.rows[2];
    return normalized(sum);
}

std::optional<Vec3d> locate(ControlPoint& point, const SparseModel& model,
                            const std::vector<std::string>& photoNames, std::vector<Warning>& warnings) {
    std::vector<Observation>& marks = point.marks;
    std::erase_if(marks, [&](const Observation& mark) { return !model.photos[mark.photo].placed; });
    while (marks.size() > 2 && worstError(model, marks) > 1) {
        std::pair<double, std::size_t> best{HUGE_VAL, 0};
        for (std::size_t left = 0; left < marks.size(); ++left) {
            std::vector<Observation> others = marks;
            others.erase(others.begin() + std::ptrdiff_t(left));
            best = std::min(best, {worstError(model, others), left});
        }
        warnings.push_back(
            {"bad_control",
             fmt::format("The mark of {} in {} disagrees with its other marks, and is ignored.", point.name,
                         photoNames[marks[best.second].photo])});
        marks.erase(marks.begin() + std::ptrdiff_t(best.second));
    }
    if (marks.size() >= 2 && worstError(model, marks) <= 1) return intersect(model, marks);
    warnings.push_back(
        {"bad_control",
         fmt::format("{} is not marked at the same spot in two placed photos, and is ignored.", point.name)});
    marks.clear();
    return {};
}

}  // namespace maquette::geo
