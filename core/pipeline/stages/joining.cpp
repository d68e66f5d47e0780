#include "core/pipeline/stages/joining.h"

#include <fmt/core.h>

#include <set>

#include "core/base/placed_photos.h"
#include "core/base/text.h"
#include "core/base/transform.h"
#include "core/matching/match_solver.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/pipeline/stages/matches_stage.h"
#include "core/project/soundness.h"
#include "core/registration/register_solver.h"
#include "core/sfm/camera_solver.h"
#include "core/sfm/frame_fit.h"

namespace maquette {
namespace {

/// The share of one sitting's object that another's depth maps may see through. Sound joins stay near a
/// hundredth.
constexpr double kLargestClash = 0.06;

/// The sittings' photos with the lenses that they have been solved with.
SfmInput photosOf(const StageContext& context, const std::vector<SketchedSitting>& sittings,
                  const Roster& roster) {
    // A group that was solved apart has had less care, so it takes the main model's lens if that is its own.
    constexpr double kSameFocal = 0.05;
    SfmInput input{.mayPartLenses = false};
    for (const std::string& name : context.namesOf(roster)) input.photos.push_back({name});
    for (const SketchedSitting& sitting : sittings) {
        for (const int photo : placedIn(sitting.model)) {
            const Lensd& lens = sitting.model.lensOf(photo);
            const auto known = std::ranges::find_if(input.lenses, [&](const LensGuess& guess) {
                return guess.lens.width == lens.width && guess.lens.height == lens.height &&
                       (sitting.isInMainModel ? guess.lens.fx == lens.fx && guess.lens.cx == lens.cx &&
                                                    guess.lens.spin == lens.spin
                                              : std::abs(guess.lens.fx / lens.fx - 1) < kSameFocal);
            });
            input.photos[photo].lens = int(known - input.lenses.begin());
            if (known == input.lenses.end())
                input.lenses.push_back(
                    {lens, sitting.isInMainModel ? LensTrust::Calibrated : LensTrust::Exif});
            const auto features = context.read(kFeatures, roster[photo]);
            requireSound(features != nullptr);
            input.photos[photo].keypoints = features->keypoints;
            input.photos[photo].colors = features->colors;
        }
    }
    return input;
}

/// Whether the pair's matches include most of those on the object, which then did not move between its
/// photos.
bool holdsForTheObject(const PhotoPair& whole, const PhotoPair& onObject) {
    std::set<std::pair<int, int>> matches;
    for (const Match& match : whole.inliers) matches.emplace(match.first, match.second);
    const auto isKnown = [&](const Match& match) { return matches.contains({match.first, match.second}); };
    return 2 * std::ranges::count_if(onObject.inliers, isKnown) > std::ssize(onObject.inliers);
}

/// Matches the object alone. Where it did not move between two photos, their surroundings help again. Returns
/// whether any two sittings are linked.
bool addPairs(StageContext& context, const std::vector<SketchedSitting>& sittings, const Roster& roster,
              SfmInput& input, const Unit& unit) {
    std::vector<int> sittingOf(roster.size(), -1), photos;
    for (int index = 0; index < int(sittings.size()); ++index)
        for (const int photo : placedIn(sittings[index].model)) sittingOf[photo] = index;
    std::vector<Features> features(roster.size());
    std::vector<std::vector<int>> numbers(roster.size());
    std::vector<MatchPhoto> masked;
    for (int photo = 0; photo < int(roster.size()); ++photo) {
        if (sittingOf[photo] < 0) continue;
        features[photo] = featuresOn(sittings[sittingOf[photo]], photo,
                                     *context.read(kFeatures, roster[photo]), numbers[photo]);
        masked.push_back({&features[photo], input.lenses[input.photos[photo].lens].lens});
        photos.push_back(photo);
    }
    MatchSolver matcher(context.backend(), masked, context.options<MatchOptions>());
    context.drive(matcher, unit);
    input.pairs = matcher.takePairs();

    const auto earlier = context.read(kPairs);
    const Roster& matched = context.rosterOf(kPairs);
    std::map<std::pair<int, int>, const PhotoPair*> wholePairs;
    for (const PhotoPair& pair : *earlier)
        wholePairs[{photoIn(matched, pair.first), photoIn(matched, pair.second)}] = &pair;
    bool areLinked = false;
    for (PhotoPair& pair : input.pairs) {
        const int first = photos[pair.first], second = photos[pair.second];
        for (Match& match : pair.inliers)
            match = {numbers[first][match.first], numbers[second][match.second]};
        if (const auto whole = wholePairs.find({roster[first], roster[second]});
            whole != wholePairs.end() && holdsForTheObject(*whole->second, pair))
            pair = *whole->second;
        pair.first = first;
        pair.second = second;
        areLinked = areLinked || sittingOf[first] != sittingOf[second];
    }
    return areLinked;
}

/// Nothing unless the model has most of the sitting's photos, standing to each other as they did.
std::optional<Similarity> modelFromSitting(const SparseModel& model, const SparseModel& sitting) {
    std::vector<CameraTwice> cameras;
    for (const int photo : placedIn(sitting))
        if (model.photos[photo].placed)
            cameras.push_back({model.photos[photo].cameraFromWorld, sitting.photos[photo].cameraFromWorld});
    if (2 * int(cameras.size()) <= sitting.placedCount()) return {};
    return fitFrame(cameras, {.degrees = 2, .spread = 0.05, .quorum = 0.8});
}

/// All the sittings solved together, in the frame of the first.
std::optional<SfmResult> solveByMatches(StageContext& context, const std::vector<SketchedSitting>& sittings,
                                        const Roster& roster, float from) {
    if (!context.read(kPairs)) return {};
    const float middle = (from + 1) / 2;
    SfmInput input = photosOf(context, sittings, roster);
    if (!addPairs(context, sittings, roster, input, {.progressFrom = from, .progressTo = middle})) return {};
    CameraSolver solver(context.backend(), std::move(input), context.options<SfmOptions>());
    try {
        context.drive(solver, {.progressFrom = middle});
    } catch (const Error& error) {
        if (error.info().code != "no_overlap" && error.info().code != "no_baseline") throw;
        return {};
    }
    SfmResult result = solver.takeResult();
    const std::optional<Similarity> frame = modelFromSitting(result.model, sittings.front().model);
    if (!frame) return {};
    transform(result.model, inverse(*frame));
    return result;
}

std::optional<Similarity> fitByShape(StageContext& context, const SketchedSitting& first,
                                     const SketchedSitting& other) {
    const auto surfaceOf = [&](const SketchedSitting& sitting) {
        return CaptureSurface{{std::shared_ptr<void>(), &sitting.cloud}, other.isInMainModel};
    };
    RegisterSolver solver(context.backend(), {surfaceOf(first), surfaceOf(other)}, {.areIsolated = true});
    context.drive(solver, {.progressFrom = 1});
    const std::vector<CapturePose>& poses = solver.registration().captures;
    if (std::ranges::count(poses, CaptureFate::Placed, &CapturePose::fate) < 2) return {};
    return inverse(poses[0].worldFromCapture) * poses[1].worldFromCapture;
}

/// Moves the sitting, if it then agrees with the first. Returns their clash.
std::optional<double> tryPlacing(object::Sitting& sitting, const object::Sitting& first,
                                 const std::optional<Similarity>& firstFromSitting) {
    if (!firstFromSitting) return {};
    const double clash = clashOf(first, sitting, *firstFromSitting);
    if (clash > kLargestClash) return {};
    transform(sitting.model, *firstFromSitting);
    transform(sitting.object, *firstFromSitting);
    return clash;
}

}  // namespace

void leaveOutSitting(StageContext& context, const SparseModel& sitting, const Roster& roster,
                     const std::string& cause) {
    const std::vector<int> photos = placedIn(sitting);
    const std::vector<std::string> names = context.namesOf(roster);
    const std::string reason = cause +
                               " Turn the object by no more than a quarter between rounds, and take one "
                               "round nearly level with it each time.";
    for (const int photo : photos) context.leaveOut(photo, "Its group of photos is left out. " + reason);
    context.audit({"object_sittings", false,
                   fmt::format("A group of {} ({} to {}) is left out. {}", counted(photos.size(), "photo"),
                               names[photos.front()], names[photos.back()], reason),
                   photos});
}

SparseModel joinSittings(StageContext& context, std::vector<SketchedSitting>& sittings,
                         const SparseModel& strays, const Roster& roster, float progressFrom) {
    // A stray shows the object in one of the places that it has had.
    SketchedSitting anywhere{{strays}};
    for (const SketchedSitting& sitting : sittings)
        if (sitting.isInMainModel) addSitting(anywhere.object, sitting.object);
    sittings.push_back(std::move(anywhere));
    const std::optional<SfmResult> solved = solveByMatches(context, sittings, roster, progressFrom);
    sittings.pop_back();
    const std::size_t count = sittings.size();
    std::vector<int> matched = placedIn(sittings.front().model);
    std::vector<SparseModel> unmatched;
    double worst = 0;
    for (auto sitting = sittings.begin() + 1; sitting != sittings.end();) {
        const SketchedSitting& first = sittings.front();
        std::optional<double> clash =
            solved ? tryPlacing(*sitting, first, modelFromSitting(solved->model, sitting->model))
                   : std::nullopt;
        if (clash) {
            std::ranges::copy(placedIn(sitting->model), std::back_inserter(matched));
        } else {
            clash = tryPlacing(*sitting, first, fitByShape(context, first, *sitting));
            // Photos can fall into groups that share nothing of the object, though it never moved.
            if (!clash && sitting->isInMainModel) clash = tryPlacing(*sitting, first, Similarity{});
            if (clash) unmatched.push_back(sitting->model);
        }
        if (!clash)
            leaveOutSitting(
                context, sitting->model, roster,
                "They match none of the others, and their shape does not fit those in just one way.");
        worst = maxOf(worst, clash.value_or(0));
        sitting = clash ? sitting + 1 : sittings.erase(sitting);
    }

    SparseModel whole = sittings.front().model;
    if (solved && int(matched.size()) > whole.placedCount()) {
        if (unmatched.empty() && sittings.size() == count)
            std::ranges::copy(placedIn(strays), std::back_inserter(matched));
        std::erase_if(matched, [&](int photo) { return !solved->model.photos[photo].placed; });
        whole = withOnly(solved->model, matched);
        if (whole.placedCount() == solved->model.placedCount())
            for (const Finding& finding : solved->audit) context.audit(finding);
    }
    for (SparseModel& model : unmatched) {
        const std::vector<int> places = dropUnplaced(model);
        insertModel(whole, std::move(model), places);
    }
    if (sittings.size() == count)
        context.audit(
            {"object_sittings", true,
             fmt::format(
                 "The object was moved between {} groups of photos. The later are joined to the first, {} by "
                 "matches and {} by shape, and disagree on {:.0f} % of its surface.",
                 count, count - 1 - unmatched.size(), unmatched.size(), 100 * worst)});
    return whole;
}

}  // namespace maquette
