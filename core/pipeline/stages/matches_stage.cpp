#include "core/pipeline/stages/matches_stage.h"

#include "core/geo/gps_survey.h"
#include "core/matching/match_solver.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/earlier_pairs.h"
#include "core/pipeline/stages/features_stage.h"
#include "core/sfm/sfm.h"

namespace maquette {

static void transfer(Archive& archive, MatchShare& share) {
    archive(share.screenCounts, share.linked, share.still, share.backdropPhotos, share.pairCount);
}

namespace {

/// Spheres have another geometry.
struct ModelOptions {
    SfmOptions sfm;
    std::vector<Setting> settings() {
        std::vector<Setting> all = sfm.settings();
        std::erase_if(all, [](const Setting& setting) { return setting.key != "camera.model"; });
        return all;
    }
};

/// The solver's input, and the features that it points to.
struct MatchInput {
    std::vector<std::shared_ptr<const Features>> features;
    std::vector<MatchPhoto> photos;
};

MatchInput inputOf(const StageContext& context, const Roster& roster) {
    const auto infos = context.read(kPhotoInfos);
    // The user's intrinsics are left to the next stage, so that changing them keeps the matches.
    const CameraPriors priors =
        cameraPriors(*infos, {}, {context.namesOf(roster), context.options<ModelOptions>().sfm.cameraModel});
    MatchInput input;
    for (std::size_t photo = 0; photo < roster.size(); ++photo) {
        input.features.push_back(context.read(kFeatures, roster[photo]));
        input.photos.push_back({input.features.back().get(), priors.lenses[priors.lensOfPhoto.at(photo)]});
    }
    std::vector<Warning> leftToLaterStage;
    for (const GpsFix& fix :
         gpsSurvey(context.namesOf(roster), *infos, leftToLaterStage, GpsPlane::Rough).fixes)
        input.photos.at(fix.photo).position = {fix.position.x, fix.position.y, 0};
    return input;
}

void matchInShares(StageContext& context, MatchSolver& solver) {
    const Shard shard = context.shard();
    for (int round = 0; !solver.finished(); ++round, solver.endRound()) {
        std::vector<Key> keys;
        keys.reserve(shard.count);
        for (int index = 0; index < shard.count; ++index)
            keys.push_back(context.key().add(round).add(index).add(shard.count));
        if (!context.find<MatchShare>(keys[shard.index]))
            context.save(keys[shard.index], solver.computeShare(shard.index, shard.count));
        for (const Key& key : keys) {
            context.awaitShards({key});
            const auto share = context.find<MatchShare>(key);
            if (!share) throw AwaitsShards();
            solver.takeShare(*share);
        }
    }
}

void runMatches(StageContext& context) {
    const Roster& roster = context.rosterOf(kFeatures);
    context.workOn(roster);
    const MatchInput input = inputOf(context, roster);
    MatchSolver solver(context.backend(), input.photos, context.options<MatchOptions>());
    EarlierPairs earlier(context, input.photos, solver);
    if (context.shard().count > 1)
        matchInShares(context, solver);
    else
        context.drive(solver);
    const int backdropPhotos = solver.backdropPhotoCount();
    std::vector<PhotoPair> pairs = solver.takePairs();
    double matchCount = 0;
    for (const PhotoPair& pair : pairs) matchCount += double(pair.inliers.size());
    context.note("linked_pairs", double(pairs.size()));
    context.note("matches", matchCount);
    if (backdropPhotos > 0) context.note("photos_with_backdrop", backdropPhotos);
    context.write(kPairs, std::move(pairs), roster);
    context.write(kBackdropPhotos, backdropPhotos);
    earlier.keepLog();
}

}  // namespace

Stage matchesStage(const Plan&) {
    return {.name = "matches",
            .scope = Scope::Photo,
            .reads = {{kFeatures, kPhotoInfos}},
            .settings = {settingsOf<MatchOptions>, settingsOf<ModelOptions>},
            .writes = {kPairs, kBackdropPhotos},
            .fewestPhotos = 2,
            .rounds =
                [](std::size_t photoCount, const SettingValues& settings) {
                    return MatchSolver::mostRounds(photoCount, optionsFrom<MatchOptions>(settings));
                },
            .run = runMatches};
}

}  // namespace maquette
