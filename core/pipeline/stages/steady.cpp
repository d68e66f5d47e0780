#include "core/pipeline/stages/steady.h"

#include <fmt/core.h>

#include "core/base/transform.h"
#include "core/geo/held_map.h"
#include "core/pipeline/graph/context.h"

namespace maquette {
namespace {

const char* causeOf(Upheaval upheaval) {
    switch (upheaval) {
    case Upheaval::Doubtful: return "the last solve was doubtful";
    case Upheaval::Contradicted: return "the photos now show that the last solve was off";
    case Upheaval::Joined: return "parts that were apart have been joined";
    case Upheaval::TooFewLeft: return "too few of the earlier photos are left";
    case Upheaval::Survey: return "the survey or the markers now put the model elsewhere";
    default: return "the object now stands otherwise";
    }
}

void warnOfMove(StageContext& context, Upheaval upheaval, double move) {
    context.warn({"solved_anew",
                  fmt::format("The cameras could not be held, since {}. They have moved by up to {:.2f} % of "
                              "the scene, so {}.",
                              causeOf(upheaval), 100 * move,
                              move <= kSteadyShare && upheaval != Upheaval::TooFewLeft
                                  ? "earlier exports still line up"
                                  : "export again what has to line up")});
}

void report(StageContext& context, const KeptCameras& kept, const SparseModel& model, Holding holding) {
    const double move = largestMove(kept.poses, model.photos);
    if (holding.upheaval == Upheaval::None && move > kSteadyShare && !kept.hasOtherTerms)
        holding.upheaval = kept.held.placedCount() < kFewestHeld ? Upheaval::TooFewLeft : Upheaval::Survey;
    if (holding.upheaval != Upheaval::None) warnOfMove(context, holding.upheaval, move);
    context.note("cameras_held", holding.heldCount);
    context.note("largest_move", move);
    context.write(kHolding, holding);
}

}  // namespace

void keepFrame(StageContext& context, SparseModel& model) {
    const std::optional<KeptCameras> kept = context.keptCameras(context.rosterOf(kPoses));
    if (!kept) return;
    Holding holding = *context.read(kHolding);
    if (holding.heldCount > 0 && largestMove(kept->poses, model.photos) <= kSteadyShare)
        model = *context.read(kPoses);
    else
        holding = {.upheaval = holding.upheaval};
    report(context, *kept, model, holding);
}

void keepFrameOnMap(StageContext& context, GeoResult& result, const Survey& survey, double controlAccuracyM) {
    if (!result.georeference) return keepFrame(context, result.model);
    const std::optional<KeptCameras> kept = context.keptCameras(context.rosterOf(kPoses));
    if (!kept) return;
    const Holding holding = *context.read(kHolding);
    const bool mayHold = kept->georeference && geo::takeOrigin(result, *kept->georeference) &&
                         holding.heldCount > 0 &&
                         !(holding.addedCount > kept->addedCount && holding.isOutgrown() &&
                           largestMove(kept->poses, result.model.photos) <= kFreeMoveShare);
    std::optional<GeoResult> held =
        mayHold ? geo::heldOnTheMap(*context.read(kPoses), result, survey, controlAccuracyM) : std::nullopt;
    if (held) result = std::move(*held);
    report(context, *kept, result.model, held ? holding : Holding{.upheaval = holding.upheaval});
}

Similarity keptObjectFrame(StageContext& context, const SparseModel& model, const Roster& roster,
                           const Similarity& upright, const std::vector<Vec3f>& points, double slack) {
    const std::optional<KeptCameras> kept = context.keptCameras(roster);
    if (!kept || kept->hasOtherTerms || std::ranges::none_of(kept->objectPoses, &PhotoPose::placed))
        return upright;
    if (std::optional<Similarity> frame = sameFrame(kept->objectPoses, model.photos)) {
        const auto isAsHigh = [&](Vec3f point) {
            return std::abs((*frame * point.as<double>()).z - (upright * point.as<double>()).z) <= slack;
        };
        if (std::ranges::all_of(points, isAsHigh)) return *frame;
    }
    SparseModel moved{.photos = model.photos};
    transform(moved, upright);
    warnOfMove(context, Upheaval::OtherFrame, largestMove(kept->objectPoses, moved.photos));
    return upright;
}

}  // namespace maquette
