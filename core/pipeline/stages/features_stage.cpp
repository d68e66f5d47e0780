#include "core/pipeline/stages/features_stage.h"

#include <set>

#include "core/features/feature_solver.h"
#include "core/features/photo_features.h"
#include "core/features/photo_quality.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/pipeline/stages/frame_maps.h"
#include "core/pipeline/stages/markers.h"
#include "core/sfm/lens_groups.h"

namespace maquette {
namespace {

/// All that a photo's contents tell, besides its features.
struct PhotoFacts {
    PhotoInfo info;
    PhotoQuality quality;
    std::uint64_t keypointCount = 0;
    std::string cause, remedy;  ///< Set if it cannot be read.
    Glance glance;
    std::vector<TagSighting> tags;
};

void transfer(Archive& archive, PhotoFacts& facts) {
    archive(facts.info, facts.quality, facts.keypointCount, facts.cause, facts.remedy, facts.glance,
            facts.tags);
}

class FeatureUnits {
public:
    explicit FeatureUnits(StageContext& context)
        : context_(context), photos_(context.filesOf(kInputs)), facts_(photos_.size()) {
        context.workOn(context.rosterOf(kInputs));
    }

    void computeOwnShare() {
        const std::vector<int> all = firstNumbers(photos_.size());
        std::vector<int> missing = context_.ownShare(all);
        std::erase_if(missing, [&](int photo) { return isStored(photo); });
        const int side = context_.options<FeatureOptions>().maxSide;
        const TagSearch search = context_.options<TagSearchOptions>().search;
        ReadAhead<Decoded> decoded(missing, [&](int photo) {
            const DecodedPhoto loaded = context_.photoService().load(photos_[photo], side);
            return Decoded{loaded, qualityOf(*loaded.pixels), glanceAt(*loaded.pixels),
                           findTags(*loaded.pixels, loaded.info.width, search),
                           context_.photoService().send(context_.backend(), photos_[photo], side, loaded)};
        });
        for (int place = 0; place < int(missing.size()); ++place) {
            const int photo = missing[place];
            try {
                compute(decoded.take(photo), Unit::nth(place, int(missing.size()), photo));
            } catch (const Error& error) {
                noteFailure(photo, error);
            }
        }
        std::vector<Key> keys;
        for (const int photo : all) keys.push_back(factsKey(photo));
        context_.awaitShards(keys);
        for (const int photo : all)
            if (!facts_[photo]) facts_[photo] = context_.find<PhotoFacts>(factsKey(photo));
    }

    void writeUsablePhotos() {
        std::vector<PhotoQuality> qualities;
        for (const auto& facts : facts_) qualities.push_back(facts->quality);
        const std::vector<int> blurred = blurredAmong(qualities, context_.options<BlurOptions>());
        Roster roster;
        std::vector<Key> keys;
        std::vector<PhotoInfo> infos;
        std::vector<const Glance*> glances;
        TagSightings tags;
        double keypointCount = 0, tagCount = 0;
        for (int photo = 0; photo < int(photos_.size()); ++photo) {
            const PhotoFacts& facts = *facts_[photo];
            if (!unreached_.contains(photo)) context_.keep(factsKey(photo));
            if (!facts.cause.empty()) {
                context_.leaveOut(photo, "It cannot be read: " + facts.cause + ". " + facts.remedy);
                context_.warn({"unreadable", Error({.subject = photos_[photo].path.string(),
                                                    .cause = facts.cause,
                                                    .remedy = facts.remedy})
                                                 .what()});
            } else if (std::ranges::binary_search(blurred, photo)) {
                context_.keep(context_.keyOf(photos_[photo]));
            } else {
                roster.push_back(photos_[photo].index);
                keys.push_back(context_.keyOf(photos_[photo]));
                infos.push_back(facts.info);
                glances.push_back(&facts.glance);
                tags.push_back(facts.tags);
                keypointCount += double(facts.keypointCount);
                tagCount += double(facts.tags.size());
            }
        }
        for (const int photo : blurred) {
            context_.leaveOut(photo, kBlurredReason);
            context_.warn(blurredWarning(photos_[photo].name));
        }
        context_.writeUnits(kFeatures, keys, roster);
        context_.write(kSteadiness, steadinessOf(glances, camerasOf(infos, context_.namesOf(roster))),
                       roster);
        context_.write(kPhotoInfos, std::move(infos), roster);
        context_.note("keypoints", keypointCount);
        if (tagCount == 0) return;
        context_.write(kTags, std::move(tags), roster);
        context_.note("tags", tagCount);
    }

private:
    struct Decoded {
        DecodedPhoto photo;
        PhotoQuality quality;
        Glance glance;
        std::vector<TagSighting> tags;
        SentPixels sent;
    };

    [[nodiscard]] Key factsKey(int photo) const { return context_.keyOf(photos_[photo]).add("facts"); }

    bool isStored(int photo) {
        facts_[photo] = context_.find<PhotoFacts>(factsKey(photo));
        return facts_[photo] &&
               (!facts_[photo]->cause.empty() || context_.find<Features>(context_.keyOf(photos_[photo])));
    }

    void compute(const Decoded& decoded, const Unit& unit) {
        PhotoInfo info = decoded.photo.info;
        info.isSpherical = info.isSpherical || looksSpherical(*decoded.photo.pixels);
        const DeviceImage<Rgba8> image = decoded.sent.take(context_.backend());
        FeatureSolver solver(context_.backend(), image.view(), context_.options<FeatureOptions>());
        context_.drive(solver, unit);
        Features features = solver.takeResult();
        enlargeTo(features, {info.width, info.height}, image.width);
        const PhotoFacts facts{info,           decoded.quality, features.keypoints.size(), {}, {},
                               decoded.glance, decoded.tags};
        context_.save(context_.keyOf(photos_[unit.photo]), std::move(features));
        facts_[unit.photo] = context_.save(factsKey(unit.photo), facts);
    }

    /// Broken contents are a fact to store. A file that is out of reach is not, so shards cannot do without
    /// it.
    void noteFailure(int photo, const Error& error) {
        const PhotoFacts facts{.cause = error.info().cause, .remedy = error.info().remedy};
        if (error.info().code == "unreadable") {
            facts_[photo] = context_.save(factsKey(photo), facts);
            return;
        }
        if (error.info().code != "missing_input" || context_.shard().count > 1) throw Error(error.info());
        facts_[photo] = std::make_shared<const PhotoFacts>(facts);
        unreached_.insert(photo);
        context_.goOnWithout(photo);
    }

    StageContext& context_;
    std::vector<Photo> photos_;
    std::vector<std::shared_ptr<const PhotoFacts>> facts_;
    std::set<int> unreached_;
};

void runFeatures(StageContext& context) {
    FeatureUnits units(context);
    units.computeOwnShare();
    units.writeUsablePhotos();
}

}  // namespace

Stage featuresStage(const Plan&) {
    return {.name = "features",
            .version = 3,
            .scope = Scope::Photo,
            .reads = {.filesOf = {kInputs}},
            .settings = {settingsOf<FeatureOptions>, settingsOf<BlurOptions>, settingsOf<TagSearchOptions>},
            .writes = {kFeatures, kPhotoInfos, kSteadiness, kTags},
            .fewestPhotos = 1,
            .run = runFeatures};
}

}  // namespace maquette
