#include "core/matching/match_solver.h"
#include "core/pipeline/georeference.h"
#include "core/pipeline/parts.h"
#include "core/pipeline/shards.h"
#include "core/pipeline/stage.h"
#include "core/pipeline/turntable.h"
#include "core/project/transfers.h"

namespace maquette {

static void transfer(Archive& archive, MatchShare& share) {
    archive(share.screenCounts, share.linked, share.still, share.backdropPhotos, share.pairCount);
}

namespace {

using Pairs = std::vector<PhotoPair>;

/// The solver's input, and the features that it points to.
struct MatchInput {
    std::vector<std::shared_ptr<const Features>> features;
    std::vector<MatchPhoto> photos;
};

MatchInput inputOf(const StageContext& context) {
    // The user's intrinsics are left to the next stage, so that changing them keeps the matches.
    const CameraPriors priors = cameraPriors(context.photos(), {});
    MatchInput input;
    for (int index = 0; index < int(context.photos().size()); ++index) {
        const auto found = context.input<Features>("features", index);
        input.features.push_back(found ? found : std::make_shared<const Features>());
        input.photos.push_back({input.features.back().get(), priors.lenses[priors.lensOfPhoto[index]]});
    }
    std::vector<Warning> leftToNextStage;
    for (const GpsFix& fix : gpsSurvey(context.photos(), priors.infos, leftToNextStage).fixes)
        input.photos[fix.photo].position = {fix.position.x, fix.position.y, 0};
    return input;
}

Key pairsKey(const StageContext& context) {
    return context.unitKey().add(context.recipeKey()).add(context.inputDigest());
}

Key backdropKey(const StageContext& context) {
    return pairsKey(context).add("backdrop");
}

struct Matched {
    std::shared_ptr<const int> backdropPhotoCount;
    std::shared_ptr<const Pairs> pairs;
};

Matched saveResults(StageContext& context, MatchSolver& solver) {
    return {context.save(backdropKey(context), solver.backdropPhotoCount()),
            context.save(pairsKey(context), solver.takePairs())};
}

Matched matchAll(StageContext& context) {
    const MatchInput input = inputOf(context);
    MatchSolver solver(context.backend(), input.photos, context.options<MatchOptions>());
    context.drive(solver);
    return saveResults(context, solver);
}

void runMatches(StageContext& context) {
    Matched found{context.find<int>(backdropKey(context)), context.find<Pairs>(pairsKey(context))};
    if (!found.backdropPhotoCount || !found.pairs) found = matchAll(context);
    const auto& [backdropPhotoCount, pairs] = found;
    context.outputFor(-1, pairsKey(context));
    context.outputFor(kBackdropPart, backdropKey(context));
    double matchCount = 0;
    for (const PhotoPair& pair : *pairs) matchCount += double(pair.inliers.size());
    context.note("linked_pairs", double(pairs->size()));
    context.note("matches", matchCount);
    if (*backdropPhotoCount > 0) context.note(kBackdropFigure, *backdropPhotoCount);
}

bool shareMatches(StageContext& context, Shard shard) {
    const MatchInput input = inputOf(context);
    MatchSolver solver(context.backend(), input.photos, context.options<MatchOptions>());
    for (int round = 0; !solver.finished(); ++round, solver.endRound()) {
        const auto keyOf = [&](int index) {
            return pairsKey(context).add(round).add(index).add(shard.count);
        };
        if (!context.find<MatchShare>(keyOf(shard.index)))
            context.save(keyOf(shard.index), solver.computeShare(shard.index, shard.count));
        context.workspace().store().flush();
        for (int index = 0; index < shard.count; ++index) {
            const auto share = context.find<MatchShare>(keyOf(index));
            if (!share) return false;
            solver.takeShare(*share);
        }
    }
    saveResults(context, solver);
    return true;
}

int matchingRounds(const Workspace& workspace) {
    const auto options = optionsFrom<MatchOptions>(workspace.project().settings);
    return MatchSolver::mostRounds(workspace.photos().size(), options);
}

}  // namespace

Stage matchesStage() {
    return {.name = "matches",
            .settings = {settingsOf<MatchOptions>},
            .run = runMatches,
            .share = shareMatches,
            .rounds = matchingRounds};
}

}  // namespace maquette
