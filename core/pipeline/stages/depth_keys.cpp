#include "core/pipeline/stages/depth_keys.h"

#include "core/base/parallel.h"
#include "core/stereo/cut_views.h"

namespace maquette {
namespace {

template <class... T>
std::string hashOfValues(T... values) {
    Archive archive;
    archive(values...);
    return hashOf(archive.pieces());
}

/// What another view takes from this one, besides its maps.
std::string pictureOf(const StageContext& context, const PosedPhotos& posed, int view) {
    const Photo& photo = posed.photos[view];
    SparseModel camera{{posed.model.lensOf(view)}, {{true, 0, posed.model.photos[view].cameraFromWorld}}};
    if (photo.cut) camera.lenses.push_back(photo.cut->lens);
    Key key = context.keyOf(photo).add(photo.cut ? photo.cut->number : -1).add(hashOfValues(camera));
    return (photo.stillMask ? key.add(hashOfValues(*photo.stillMask)) : key).name();
}

}  // namespace

std::vector<std::vector<Key>> depthKeysOf(const StageContext& context, const PosedPhotos& posed,
                                          const std::vector<ViewPlan>& plans, int matchingPasses) {
    std::vector<std::string> pictures(plans.size()), seeds(plans.size());
    parallelFor(plans.size(), [&](std::size_t view) {
        pictures[view] = pictureOf(context, posed, int(view));
        seeds[view] = hashOfValues(plans[view].seeds);
    });
    std::vector<std::vector<Key>> keys(matchingPasses + 1);
    std::vector<std::string> before = pictures;
    for (int pass = 0; pass <= matchingPasses; ++pass) {
        std::vector<std::string> names;
        for (std::size_t view = 0; view < plans.size(); ++view) {
            Key key = context.keyOf(posed.photos[view]).add(pass).add(seeds[view]).add(before[view]);
            for (const int other : pass < matchingPasses ? plans[view].sources : plans[view].overlaps)
                key.add(before[other]);
            names.push_back(key.name());
            keys[pass].push_back(std::move(key));
        }
        before = std::move(names);
    }
    return keys;
}

}  // namespace maquette
