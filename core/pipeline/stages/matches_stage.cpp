#include "core/matching/match_solver.h"
#include "core/pipeline/stage.h"
#include "core/project/transfers.h"

namespace maquette {
namespace {

void runMatches(StageContext& context) {
    // The user's intrinsics are left to the next stage, so that changing them keeps the matches.
    const CameraPriors priors = cameraPriors(context.photos(), {});
    std::vector<std::shared_ptr<const Features>> features;
    std::vector<MatchPhoto> photos;
    for (int index = 0; index < int(context.photos().size()); ++index) {
        const auto found = context.input<Features>("features", index);
        features.push_back(found ? found : std::make_shared<const Features>());
        photos.push_back({features.back().get(), priors.lenses[priors.lensOfPhoto[index]]});
    }
    MatchSolver solver(context.backend(), photos, context.options<MatchOptions>());
    context.drive(solver);

    std::vector<PhotoPair> pairs = solver.takePairs();
    double matchCount = 0;
    for (const PhotoPair& pair : pairs) matchCount += double(pair.inliers.size());
    context.note("linked_pairs", double(pairs.size()));
    context.note("matches", matchCount);
    context.output(std::move(pairs));
}

}  // namespace

Stage matchesStage() {
    return {.name = "matches", .settings = {settingsOf<MatchOptions>}, .run = runMatches};
}

}  // namespace maquette
