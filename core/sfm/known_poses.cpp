#include "core/sfm/known_poses.h"

#include <fmt/core.h>

#include "core/base/camera_axes.h"
#include "core/base/listing.h"
#include "core/base/placed_photos.h"
#include "core/base/statistics.h"
#include "core/bundle/bundle.h"
#include "core/sfm/adjustment.h"
#include "core/sfm/pose_evidence.h"
#include "core/sfm/similarity_fit.h"
#include "core/sfm/triangulation.h"

namespace maquette {
namespace {

using Poses = std::vector<PhotoPose>;

/// Poses fit if they miss the matches by no more than this many times the matches' own noise, or by half a
/// pixel, which depth maps do not feel.
constexpr double kNoiseFactor = 3, kHarmlessPx = 0.5;
/// The user's poses give way only to others whose misfit is smaller by this factor.
constexpr double kClearGain = 2;
/// Cameras that had to move by more than this share of their spread do not tell the frame and scale.
constexpr double kLargestShift = 0.2;

double fitLimitPx(const sfm::PoseEvidence& evidence) {
    return maxOf(kHarmlessPx, kNoiseFactor * evidence.noisePx());
}

/// How another program may have meant a pose's numbers.
struct Convention {
    const char* description;
    bool rotationIsInverse, translationIsCentre, looksAlongMinusZ;

    [[nodiscard]] Poses appliedTo(Poses photos) const {
        for (PhotoPose& photo : photos) {
            auto& [rotation, translation] = photo.cameraFromWorld;
            if (rotationIsInverse) rotation = transposed(rotation);
            if (translationIsCentre) translation = -(rotation * translation);
            if (looksAlongMinusZ) photo.cameraFromWorld = Rigid3d{kHalfTurnAboutX} * photo.cameraFromWorld;
        }
        return photos;
    }
};

/// The commonest first: cameras on a line can fit several.
constexpr Convention kConventions[] = {
    {"world-from-camera", true, true, false},
    {"for cameras with y up and z backward, as in OpenGL", false, false, true},
    {"world-from-camera, for cameras with y up and z backward, as in OpenGL", true, true, true},
    {"with the camera's centre in place of the translation", false, true, false},
    {"with the inverse rotation", true, false, false},
};

/// The similarity that lays adjusted cameras on the given ones. Centres on a line leave a turn open, so the
/// cameras' axes count too; each kind is weighted by how well it turns out to fit.
Similarity givenFromAdjusted(const std::vector<Rigid3d>& given, const std::vector<Rigid3d>& adjusted) {
    constexpr int kRounds = 4;
    constexpr double kTiny = 1e-18;
    const auto count = double(given.size());
    Vec3d givenMean, adjustedMean;
    for (std::size_t i = 0; i < given.size(); ++i) {
        givenMean += given[i].centre() / count;
        adjustedMean += adjusted[i].centre() / count;
    }
    Mat3d ofAxes, ofCentres;
    double givenSpread = 0, adjustedSpread = 0;
    for (std::size_t i = 0; i < given.size(); ++i) {
        const Vec3d to = given[i].centre() - givenMean, from = adjusted[i].centre() - adjustedMean;
        ofAxes = ofAxes + transposed(given[i].rotation) * adjusted[i].rotation;
        ofCentres = ofCentres + outer(to, from);
        givenSpread += squaredNorm(to);
        adjustedSpread += squaredNorm(from);
    }
    Similarity fit{.scale =
                       givenSpread > 0 && adjustedSpread > 0 ? std::sqrt(givenSpread / adjustedSpread) : 1};
    double centreWeight = 0;
    for (int round = 0; round < kRounds; ++round) {
        fit.rotation = bestRotation(ofAxes * (1 - centreWeight) + ofCentres * (centreWeight * fit.scale));
        fit.translation = givenMean - fit.rotation * adjustedMean * fit.scale;
        double squaredTurns = kTiny, squaredShifts = kTiny;
        for (std::size_t i = 0; i < given.size(); ++i) {
            const Rigid3d moved = movedCamera(adjusted[i], fit);
            squaredTurns += squaredNorm(axisAngleOf(moved.rotation * transposed(given[i].rotation)));
            squaredShifts += squaredNorm(moved.centre() - given[i].centre());
        }
        // A small turn moves three unit axes by twice its square in all.
        centreWeight = 2 * squaredTurns / (2 * squaredTurns + squaredShifts);
    }
    return fit;
}

std::vector<Rigid3d> posesOf(const Poses& photos, const std::vector<int>& chosen) {
    std::vector<Rigid3d> poses;
    poses.reserve(chosen.size());
    for (const int photo : chosen) poses.push_back(photos[photo].cameraFromWorld);
    return poses;
}

class PoseFitter {
public:
    PoseFitter(Backend& backend, const SparseModel& cameras, const SfmInput& input,
               const std::function<void(Solver&)>& drive)
        : backend_(backend),
          input_(input),
          drive_(drive),
          evidence_(cameras, input),
          limitPx_(fitLimitPx(evidence_)),
          scene_(sfm::emptyScene(input)) {
        scene_.lenses = cameras.lenses;
        scene_.photos = cameras.photos;
        scene_.freedoms.assign(cameras.lenses.size(), {});
        scene_.guesses.clear();
        for (const Lensd& lens : cameras.lenses) scene_.guesses.push_back({lens, LensTrust::Fixed});
    }

    KnownPoses fit() {
        KnownPoses result;
        if (!evidence_.empty()) mendAndJudge(result);
        sfm::triangulate(scene_, {});
        result.model = sfm::sparseModelOf(scene_, input_);
        return result;
    }

private:
    [[nodiscard]] static std::vector<int> photosBeyond(const sfm::PoseMisfit& misfit, double limitPx) {
        std::vector<int> photos;
        for (int photo = 0; photo < int(misfit.ofPhotoPx.size()); ++photo)
            if (misfit.ofPhotoPx[photo] > limitPx) photos.push_back(photo);
        return photos;
    }

    [[nodiscard]] std::string namesOf(const std::vector<int>& photos) const {
        std::vector<std::string> names;
        names.reserve(photos.size());
        for (const int photo : photos) names.push_back(input_.photos[photo].name);
        return someOf(names);
    }

    /// The tolerance starts wide enough for most matches, and narrows to the usual one. Unless `only` is
    /// empty, the other photos are held, and they keep the frame.
    [[nodiscard]] Poses adjusted(double misfitPx, const std::vector<int>& only) const {
        constexpr double kFirstTolerancePerMisfit = 8, kNarrowing = 3;
        const sfm::PointLimits usual;
        sfm::Scene scene = scene_;
        std::vector<bool> seen(scene.photos.size());
        const auto adjustWithin = [&](double tolerancePx) {
            scene.noise.floorPx = scene_.noise.floorPx * tolerancePx / usual.maxErrorPx;
            scene.setTracks(scene.tracks);
            sfm::triangulate(scene, {.maxErrorPx = tolerancePx});
            sfm::Adjustment adjustment = adjustmentOf(scene, {.pointsPerPhoto = 500,
                                                              .iterations = sfm::kFineIterations,
                                                              .costTolerance = sfm::kFineTolerance,
                                                              .moving = only});
            if (adjustment.problem.observations.empty()) return;
            for (const BundleObservation& one : adjustment.problem.observations) seen[one.camera] = true;
            BundleSolver solver(backend_, adjustment.problem, adjustment.options);
            drive_(solver);
            solver.writeTo(adjustment.problem);
            apply(adjustment, scene);
        };
        const double widest = kFirstTolerancePerMisfit * misfitPx / usual.maxErrorPx;
        for (int round = int(std::ceil(std::log(maxOf(widest, 1.0)) / std::log(kNarrowing))); round >= 0;
             --round)
            adjustWithin(usual.maxErrorPx * std::pow(kNarrowing, round));

        std::vector<int> moved = only;
        for (int photo = 0; photo < int(seen.size()) && only.empty(); ++photo)
            if (seen[photo]) moved.push_back(photo);
        const Similarity back =
            !only.empty() || moved.empty()
                ? Similarity{}
                : givenFromAdjusted(posesOf(scene_.photos, moved), posesOf(scene.photos, moved));
        Poses photos = scene_.photos;
        for (const int photo : moved)
            photos[photo].cameraFromWorld = movedCamera(scene.photos[photo].cameraFromWorld, back);
        return photos;
    }

    /// Takes the new poses of the `chosen` photos, and returns their median shift as a share of all cameras'
    /// spread.
    double take(const Poses& photos, const std::vector<int>& chosen, const std::string& fault,
                KnownPoses& result) {
        const std::vector<Vec3d> centres = placedCentresIn({.photos = scene_.photos});
        std::vector<double> turns, shifts;
        for (const int photo : chosen) {
            const Rigid3d &from = scene_.photos[photo].cameraFromWorld, &to = photos[photo].cameraFromWorld;
            turns.push_back(norm(axisAngleOf(to.rotation * transposed(from.rotation))));
            shifts.push_back(norm(to.centre() - from.centre()));
        }
        for (const int photo : chosen) scene_.photos[photo] = photos[photo];
        result.adjusted = {"adjusted_poses",
                           fmt::format("{}, so they were adjusted within the model's frame and scale: "
                                       "typically by {:.2g} degrees and {:.2g} of its units.",
                                       fault, median(turns) / radians(1.0), median(shifts))};
        return median(shifts) / maxOf(radiusHolding(centres, medianPoint(centres), 1.0), 1e-300);
    }

    /// Returns the shift that `take` gives, or 0.
    double mendAll(const sfm::PoseMisfit& given, KnownPoses& result) {
        const Poses photos = adjusted(given.medianPx, {});
        if (kClearGain * evidence_.misfitOf(photos).medianPx > given.medianPx) return 0;
        return take(
            photos, photosBeyond(given, 0),
            fmt::format("The supplied poses miss the photos' matches by {:.1f} pixels", given.medianPx),
            result);
    }

    /// Where most poses fit, those stay exactly as they are.
    void mendStrays(const sfm::PoseMisfit& given, KnownPoses& result) {
        std::vector<int> strays = photosBeyond(given, limitPx_);
        if (strays.empty()) return;
        const double worstPx = quantile(given.ofPhotoPx, 1.0);
        const Poses photos = adjusted(worstPx, strays);
        const sfm::PoseMisfit after = evidence_.misfitOf(photos);
        std::erase_if(strays, [&](int photo) {
            return after.ofPhotoPx[photo] > minOf(limitPx_, given.ofPhotoPx[photo] / kClearGain);
        });
        if (!strays.empty())
            take(photos, strays, fmt::format("The poses of {} miss their matches", namesOf(strays)), result);
    }

    void mendAndJudge(KnownPoses& result) {
        const double usablePx = maxOf(sfm::PointLimits{}.maxErrorPx, limitPx_);
        const sfm::PoseMisfit given = evidence_.misfitOf(scene_.photos);
        double shift = 0;
        if (given.medianPx > limitPx_)
            shift = mendAll(given, result);
        else
            mendStrays(given, result);
        const sfm::PoseMisfit misfit = evidence_.misfitOf(scene_.photos);
        Finding finding{.name = "supplied_poses", .passed = false, .photos = photosBeyond(misfit, usablePx)};
        result.contradicted =
            misfit.medianPx > usablePx || (shift > kLargestShift && given.medianPx > usablePx);
        if (result.contradicted) {
            finding.message = fmt::format(
                "its poses contradict the photos' matches by {:.0f} pixels, and no small change mends that",
                given.medianPx);
        } else if (misfit.medianPx > limitPx_ || shift > kLargestShift) {
            finding.message = fmt::format(
                "The COLMAP model's cameras miss the photos' matches by {:.1f} pixels, where {:.1f} would "
                "fit, "
                "and no small change of the poses mends that. Check its lenses, or leave it out.",
                given.medianPx, limitPx_);
        } else if (!finding.photos.empty()) {
            finding.message = fmt::format(
                "The COLMAP model's poses of {} contradict their matches. Correct them, or disable these "
                "photos.",
                namesOf(finding.photos));
        } else {
            finding.passed = true;
            finding.message = fmt::format("The {} poses fit the photos' matches to {:.2f} pixels.",
                                          result.adjusted ? "adjusted" : "supplied", misfit.medianPx);
        }
        result.finding = std::move(finding);
    }

    Backend& backend_;
    const SfmInput& input_;
    const std::function<void(Solver&)>& drive_;
    sfm::PoseEvidence evidence_;
    double limitPx_;
    sfm::Scene scene_;
};

}  // namespace

std::optional<Warning> turnBackConvention(SparseModel& cameras, const SfmInput& input) {
    // Even a phone's tracking is better than this; the best of several wrong readings is not.
    constexpr double kRoughestPx = 50;
    const sfm::PoseEvidence evidence(cameras, input);
    const double givenPx = evidence.misfitOf(cameras.photos).medianPx;
    if (givenPx <= fitLimitPx(evidence)) return std::nullopt;
    const Convention* best = nullptr;
    double neededPx = minOf(givenPx / square(kClearGain), kRoughestPx);
    for (const Convention& convention : kConventions) {
        const double misfitPx = evidence.misfitOf(convention.appliedTo(cameras.photos)).medianPx;
        if (misfitPx >= neededPx) continue;
        best = &convention;
        neededPx = misfitPx / kClearGain;
    }
    if (best == nullptr) return std::nullopt;
    cameras.photos = best->appliedTo(cameras.photos);
    return Warning{
        "pose_convention",
        fmt::format("The COLMAP model's poses miss the photos' matches by {:.0f} pixels. They seem "
                    "to be written {}, and were turned back. COLMAP's are camera-from-world, with y "
                    "down and z forward.",
                    givenPx, best->description)};
}

KnownPoses fitKnownPoses(Backend& backend, const SparseModel& cameras, const SfmInput& input,
                         const std::function<void(Solver&)>& drive) {
    return PoseFitter(backend, cameras, input, drive).fit();
}

}  // namespace maquette
