#include "core/geo/geo_solver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/statistics.h"
#include "core/bundle/bundle.h"
#include "core/geo/flights.h"
#include "core/geo/gps_weights.h"
#include "core/geo/intersection.h"
#include "core/geo/survey_audit.h"
#include "core/geo/surveyed_model.h"
#include "core/geo/tangent_survey.h"
#include "core/geo/travel.h"
#include "core/sfm/flight_lines.h"

namespace maquette {
namespace {

/// GPS gives a useful scale only if the photos lie this far apart, and this many times as far as it errs.
constexpr double kLeastGpsSpreadM = 3, kLeastSpreadPerError = 4;
/// Each adjustment weighs GPS by its error against the model as the last has straightened it. From a bend of
/// metres to an accuracy of centimetres takes more of them.
constexpr int kGpsAdjustments = 2, kRtkAdjustments = 4;
/// How exactly a hand sets a mark.
constexpr double kMarkDeviationPx = 2;
/// Control that stays this many times as far off as its stated accuracy is weighed by its error instead.
constexpr double kOverstatedAccuracy = 3;
/// The steps are not known in advance, so each gets this share of the progress that is left.
constexpr float kShareOfAStep = 0.05f;

[[noreturn]] void refuseControl(const std::string& cause, const std::string& remedy) {
    throw Error({.code = "bad_control", .subject = "The control points", .cause = cause, .remedy = remedy});
}

}  // namespace

/// Each phase does one step's work, and names the phase that follows.
class GeoSolver::Work {
public:
    Work(Backend& backend, SparseModel model, Survey survey, const GeoOptions& options, bool focalIsGiven)
        : backend_(backend),
          survey_(std::move(survey)),
          frames_(survey_),
          focalIsGiven_(focalIsGiven),
          mayTravel_(options.mayTravel),
          accuracyM_(options.controlAccuracyM) {
        state_ = {.model = std::move(model), .controlDeviationM = options.controlAccuracyM};
        takeZAsUp();
        offsetsM_.resize(state_.model.photos.size());
        for (const GpsFix& fix : survey_.fixes)
            if (options.useGps && state_.model.photos[fix.photo].placed) state_.fixes.push_back(fix);
        next_ = !state_.fixes.empty() ? &Work::fitGps : afterGps();
    }

    [[nodiscard]] bool finished() const { return next_ == nullptr; }

    StepRecord step(Watch watch) {
        StepRecord record{.phase = "georeference"};
        if (adjuster_ && !adjuster_->finished()) {
            // The adjustment's own snapshot has a share of the points, in another frame than the solve's.
            record.values = adjuster_->step(std::min(watch, Watch::Steps)).values;
        } else {
            if (adjuster_) finishAdjustment();
            (this->*next_)();
        }
        progress_ += (1 - progress_) * kShareOfAStep;
        record.progress = finished() ? 1 : progress_;
        return record;
    }

    GeoResult takeResult() {
        if (reference_) frames_.settle(state_.model, *reference_, !state_.control.empty(), heightShiftM_);
        return {std::move(state_.model), std::move(reference_), std::move(warnings_), std::move(findings_)};
    }

private:
    using Phase = void (Work::*)();

    [[nodiscard]] Phase afterGps() const { return survey_.control.empty() ? nullptr : &Work::fitControl; }

    void takeZAsUp() {
        upInCameras_.clear();
        for (const PhotoPose& photo : state_.model.photos)
            upInCameras_.push_back(photo.cameraFromWorld.rotation.column(2));
    }

    /// Where that z points, after the moves and adjustments since.
    [[nodiscard]] Vec3d up() const {
        Vec3d sum;
        for (std::size_t photo = 0; photo < upInCameras_.size(); ++photo)
            if (const PhotoPose& pose = state_.model.photos[photo]; pose.placed)
                sum += transposedTimes(pose.cameraFromWorld.rotation, upInCameras_[photo]);
        return normalized(sum);
    }

    [[nodiscard]] geo::MapFitOptions fitOptions(
        double leastDeviationM = geo::MapFitOptions().leastDeviationM) const {
        return {.up = up(), .view = geo::meanViewOf(state_.model), .leastDeviationM = leastDeviationM};
    }

    void adjustThen(Phase next) {
        problem_ = state_.problem(focalIsGiven_);
        // A bend costs the photos little, so it takes small steps of cost to remove it.
        adjuster_.emplace(backend_, problem_,
                          BundleOptions{.maxIterations = 20, .costTolerance = 1e-5, .initialDamping = 1e-7});
        next_ = next;
    }

    /// Adjusts the model as it is, then with a shutter that rolled while the camera moved, and keeps the
    /// better.
    void adjustBothWaysThen(Phase next) {
        afterTrial_ = next;
        adjustThen(mayTravel_ ? &Work::tryTravel : next);
    }

    void swapCameras(SparseModel& other) {
        std::swap(state_.model.lenses, other.lenses);
        std::swap(state_.model.photos, other.photos);
    }

    void tryTravel() {
        next_ = afterTrial_;
        std::optional<SparseModel> moving =
            sfm::withTravel({state_.model.lenses, state_.model.photos}, survey_.timesS, focalIsGiven_);
        if (!moving) return;
        atRest_ = {std::move(*moving), geo::misfitOf(problem_)};
        swapCameras(atRest_.first);
        adjustThen(&Work::judgeTravel);
    }

    void judgeTravel() {
        if (!geo::isTravelShown(atRest_.second, geo::misfitOf(problem_), state_.model)) {
            swapCameras(atRest_.first);
            geo::intersectAll(state_.model);
        }
        next_ = afterTrial_;
    }

    void finishAdjustment() {
        adjuster_->writeTo(problem_);
        adjuster_.reset();
        state_.apply(problem_);
    }

    /// A bend in the model passes for part of an offset, so they are found anew after each adjustment.
    void levelFlights() {
        std::vector<geo::Landmark> landmarks = state_.gpsLandmarks();
        for (std::size_t i = 0; i < landmarks.size(); ++i)
            landmarks[i].onMap.z += offsetsM_[state_.fixes[i].photo];
        const std::vector<geo::Flight> flights = geo::findFlights(landmarks, fitOptions());
        if (!flights.empty()) flightWarnings_.clear();
        for (const geo::Flight& flight : flights) {
            for (std::size_t i = flight.begin; i < flight.end; ++i) {
                state_.fixes[i].position.z = landmarks[i].onMap.z - flight.offsetM;
                offsetsM_[state_.fixes[i].photo] = flight.offsetM;
            }
            if (flight.offsetM != 0)
                flightWarnings_.push_back(geo::flightWarning(
                    survey_.photoNames[state_.fixes[flight.begin].photo],
                    survey_.photoNames[state_.fixes[flight.end - 1].photo], flight.offsetM));
        }
    }

    void giveUpGps(const std::optional<geo::MapFit>& fit) {
        state_.fixes.clear();
        if (fit)
            if (Finding finding = geo::auditGps(*fit, {}); !finding.passed)
                return findings_.push_back(std::move(finding));
        if (survey_.control.empty())
            warnings_.push_back(
                {"coarse_gps",
                 "The photos with GPS are too few or too close together for it to give a scale. Set "
                 "one from a known distance, or give control points."});
    }

    void fitGps() {
        if (!reference_ || !flightWarnings_.empty()) levelFlights();
        std::vector<geo::Landmark> landmarks = state_.gpsLandmarks();
        geo::MapFitOptions options = fitOptions();
        options.leastDeviationM = geo::weighLandmarks(landmarks, state_.fixes, state_.gpsDeviationsM)
                                      .value_or(options.leastDeviationM);
        auto fit = geo::fitToMap(landmarks, options);
        next_ = afterGps();
        if (!reference_ &&
            (!fit || fit->spreadM < maxOf(kLeastGpsSpreadM, kLeastSpreadPerError * fit->acrossM)))
            return giveUpGps(fit);
        if (!fit) return;
        const bool hasHeights = std::ranges::any_of(state_.fixes, &GpsFix::hasHeight);
        if (!hasHeights) fit->mapFromModel.translation.z -= state_.originUnder(fit->mapFromModel).z;
        Vec3d origin;
        if (!reference_) reference_ = {survey_.gpsCrs, origin = state_.originUnder(fit->mapFromModel)};
        state_.move(Similarity{.translation = -origin} * fit->mapFromModel);
        keepAgreeingFixes(*fit, origin);
        state_.gpsDeviationsM = geo::deviationsOf(state_.fixes, state_.gpsLandmarks());
        reference_->gpsCount = int(state_.fixes.size());
        reference_->gpsAcrossM = fit->acrossM;
        reference_->gpsHeightM = fit->heightM;
        const bool isRtk = options.leastDeviationM < geo::kLeastUnstatedDeviationM;
        if (++gpsAdjustments_ == kGpsAdjustments) return adjustBothWaysThen(&Work::fitGps);
        if (gpsAdjustments_ <= (isRtk ? kRtkAdjustments : kGpsAdjustments)) return adjustThen(&Work::fitGps);
        warnings_.insert(warnings_.end(), flightWarnings_.begin(), flightWarnings_.end());
        findings_.push_back(geo::auditGps(*fit, gpsLeftOut_));
    }

    void keepAgreeingFixes(const geo::MapFit& fit, Vec3d origin) {
        std::vector<GpsFix> kept;
        std::vector<std::string> dropped;
        for (std::size_t i = 0; i < fit.agrees.size(); ++i) {
            const GpsFix& fix = state_.fixes[i];
            if (fit.agrees[i]) {
                kept.push_back({fix.photo, fix.position - origin, fix.hasHeight, fix.acrossM, fix.heightM});
                continue;
            }
            dropped.push_back(survey_.photoNames[fix.photo]);
            gpsLeftOut_.push_back(fix.photo);
        }
        if (!dropped.empty())
            warnings_.push_back(badGpsWarning(dropped, "disagrees with what the photos show"));
        state_.fixes = std::move(kept);
    }

    [[nodiscard]] geo::MapFit fitLandmarks(const std::vector<geo::Landmark>& landmarks) const {
        if (landmarks.size() < 3)
            refuseControl(
                fmt::format("only {} can be located, and it takes three", landmarks.size()),
                "Mark at least three points, each in two photos or more, in pixels as the file stores them.");
        const auto fit = geo::findAgreeingControl(landmarks, fitOptions(accuracyM_));
        if (!fit)
            refuseControl("their coordinates do not have the shape that the photos show",
                          "Look for a typing error, and give the easting or the longitude first.");
        return *fit;
    }

    /// Keeps the points that agree with the photos and each other, and returns their fit.
    geo::MapFit chooseControl() {
        std::vector<geo::Landmark> landmarks;
        std::vector<std::size_t> located;
        std::vector<ControlError> errors;
        for (ControlPoint& point : survey_.control) {
            const auto placedMarks = std::ranges::count_if(
                point.marks, [&](const Observation& mark) { return state_.model.photos[mark.photo].placed; });
            if (const auto position = geo::locate(point, state_.model, survey_.photoNames, warnings_)) {
                landmarks.push_back({*position, point.position, point.hasHeight});
                located.push_back(errors.size());
            } else if (placedMarks >= 2) {
                controlLeftOut_.push_back(point.name);
            }
            errors.push_back({point.name, false, int(point.marks.size()), {}, point.hasHeight});
        }
        geo::MapFit fit = fitLandmarks(landmarks);
        for (std::size_t i = 0; i < located.size(); ++i) {
            errors[located[i]].used = fit.agrees[i];
            if (fit.agrees[i])
                state_.control.push_back(survey_.control[located[i]]);
            else
                controlLeftOut_.push_back(errors[located[i]].name);
        }
        if (!reference_) reference_.emplace();
        reference_->control = std::move(errors);
        return fit;
    }

    void judgeLayout(const geo::MapFit& fit) {
        const geo::Layout layout = geo::layoutOf(state_.controlLandmarks());
        const double markDeviationM = kMarkDeviationPx * state_.pixelAtControl() * fit.mapFromModel.scale;
        holdRoll_ =
            !layout.fixesRoll(maxOf(markDeviationM, std::hypot(fit.acrossM, fit.heightM) / std::sqrt(3.0)));
        const bool gpsFixesRoll =
            std::ranges::any_of(state_.fixes, &GpsFix::hasHeight) &&
            geo::layoutOf(state_.gpsLandmarks()).fixesRoll(medianPoint(state_.gpsDeviationsM).z);
        findings_.push_back(geo::auditLayout(layout, !holdRoll_     ? geo::RollSource::Control
                                                     : gpsFixesRoll ? geo::RollSource::Gps
                                                                    : geo::RollSource::Photos));
    }

    [[nodiscard]] Similarity rigidFit(const std::vector<geo::Landmark>& landmarks) const {
        return geo::fitControl(landmarks, fitOptions(state_.controlDeviationM), holdRoll_);
    }

    void fitControl() {
        if (reference_) takeZAsUp();
        judgeLayout(chooseControl());
        const Similarity mapFromModel = rigidFit(state_.controlLandmarks());
        // Points on level ground fit their mirror image too, seen from below.
        if ((mapFromModel.rotation * (up() - geo::meanViewOf(state_.model))).z < -0.5)
            refuseControl("they turn the model upside down", "Give the easting or the longitude first.");
        const Vec3d origin = state_.originUnder(mapFromModel);
        if (std::ranges::none_of(state_.control, &ControlPoint::hasHeight))
            heightShiftM_ = state_.fixes.empty() ? -origin.z : reference_->origin.z;
        reference_->crs = survey_.controlCrs;
        reference_->origin = origin;
        state_.moveWithGps(Similarity{.translation = -origin} * mapFromModel);
        for (ControlPoint& point : survey_.control) point.position -= origin;
        for (ControlPoint& point : state_.control) point.position -= origin;
        rigid_ = state_;
        rigidErrorM_ = geo::rmsErrorM(state_.controlLandmarks());
        adjustBothWaysThen(&Work::judgeAdjustment);
    }

    /// The adjustment counts a mark's error in pixels, and those hardly change along the rays. Control that
    /// is worse than stated can therefore tilt or bend the model away from itself at little cost.
    void judgeAdjustment() {
        double errorM = HUGE_VAL;
        if (const auto landmarks = state_.controlLandmarks(); landmarks.size() == state_.control.size()) {
            const Similarity move = rigidFit(landmarks);
            state_.moveWithGps(move);
            errorM = geo::rmsErrorM(landmarks, move);
        }
        const double shownDeviationM = minOf(errorM, rigidErrorM_) / std::sqrt(3.0);
        if (state_.controlDeviationM == accuracyM_ && shownDeviationM > kOverstatedAccuracy * accuracyM_) {
            state_ = rigid_;
            state_.controlDeviationM = shownDeviationM;
            return adjustBothWaysThen(&Work::judgeAdjustment);
        }
        if (!(errorM <= rigidErrorM_)) state_ = std::move(rigid_);
        measureControl();
        compareWithGps();
    }

    void compareWithGps() {
        if (state_.fixes.empty()) return;
        std::vector<Vec3d> positions;
        for (const GpsFix& fix : state_.fixes)
            positions.push_back(std::ranges::find(survey_.fixes, fix.photo, &GpsFix::photo)->position -
                                Vec3d{0, 0, offsetsM_[fix.photo]});
        const auto onMap = frames_.controlFromGps(std::move(positions));
        if (!onMap) return;
        for (std::size_t i = 0; i < onMap->size(); ++i)
            state_.fixes[i].position = (*onMap)[i] - reference_->origin;
        const std::vector<geo::Landmark> cameras = state_.gpsLandmarks();
        reference_->gpsAcrossM = geo::levelErrorM(cameras);
        findings_.push_back(geo::auditPlace(cameras));
    }

    void measureControl() {
        for (std::size_t i = 0; i < survey_.control.size(); ++i) {
            const ControlPoint& point = survey_.control[i];
            ControlError& error = reference_->control[i];
            const auto position = geo::intersect(state_.model, point.marks);
            if (!position) continue;
            error.errorM = -geo::errorOf({*position, point.position, point.hasHeight}, {});
            if (!error.used)
                warnings_.push_back(
                    {"bad_control", fmt::format("{} lies {:.2f} m from where the photos and the other points "
                                                "put it, and is ignored. Check its coordinates.",
                                                point.name, norm(error.errorM))});
        }
        findings_.push_back(geo::auditControl(state_.controlLandmarks(), controlLeftOut_, accuracyM_));
        next_ = nullptr;
    }

    Backend& backend_;
    Survey survey_;
    geo::TangentSurvey frames_;
    bool focalIsGiven_, mayTravel_;
    double accuracyM_;
    geo::SurveyedModel state_;
    geo::SurveyedModel rigid_;  ///< Fitted to the control points, but not adjusted to them.
    double rigidErrorM_ = 0;
    bool holdRoll_ = false;
    double heightShiftM_ = 0;       ///< Gives the origin a height where the control has none.
    std::vector<double> offsetsM_;  ///< For each photo, what was taken off its GPS height.
    std::vector<int> gpsLeftOut_;
    std::vector<std::string> controlLeftOut_;
    std::vector<Vec3d> upInCameras_;
    std::optional<Georeference> reference_;
    std::vector<Warning> warnings_;
    std::vector<Warning> flightWarnings_;  ///< They count only if the GPS is used.
    std::vector<Finding> findings_;
    Phase next_ = nullptr, afterTrial_ = nullptr;
    std::pair<SparseModel, geo::SurveyMisfit> atRest_;  ///< While travel is on trial; no points.
    float progress_ = 0;
    int gpsAdjustments_ = 0;
    BundleProblem problem_;
    std::optional<BundleSolver> adjuster_;
};

GeoSolver::GeoSolver(Backend& backend, SparseModel model, Survey survey, const GeoOptions& options,
                     bool focalIsGiven)
    : work_(std::make_unique<Work>(backend, std::move(model), std::move(survey), options, focalIsGiven)) {}

GeoSolver::~GeoSolver() = default;

bool GeoSolver::finished() const {
    return work_->finished();
}

StepRecord GeoSolver::step(Watch watch) {
    return work_->step(watch);
}

GeoResult GeoSolver::takeResult() {
    return work_->takeResult();
}

}  // namespace maquette
