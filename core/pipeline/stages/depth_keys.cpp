#include "core/pipeline/stages/depth_keys.h"

#include "core/base/parallel.h"
#include "core/stereo/cut_views.h"

namespace maquette {
namespace {

/// For values without padding.
template <class T>
std::string hashOfValues(const std::vector<T>& values) {
    return hashOf({{reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}});
}

void addLens(Key& key, const Lensd& lens) {
    const auto& [velocity, readout, nearness, bend] = lens.travel;
    key.add(hashOfValues<double>(
        {lens.fx, lens.fy, lens.cx, lens.cy, lens.k1, lens.k2, lens.k3, lens.k4, lens.p1, lens.p2}));
    key.add(lens.width).add(lens.height).add(int(lens.model));
    if (lens.rolls) key.add("rolls").add(hashOfValues<Vec3d>({lens.spin}));
    if (lens.travels) key.add(readout).add(hashOfValues<Vec3d>({velocity, nearness, bend}));
}

/// What another view takes from this one, besides its maps.
std::string pictureOf(const StageContext& context, const PosedPhotos& posed, int view) {
    const Photo& photo = posed.photos[view];
    Key key = context.keyOf(photo).add(hashOfValues<Rigid3d>({posed.model.photos[view].cameraFromWorld}));
    addLens(key, posed.model.lensOf(view));
    if (photo.cut) addLens(key.add(photo.cut->number), photo.cut->lens);
    if (photo.stillMask) key.add(photo.stillMask->width).add(hashOfValues(photo.stillMask->pixels));
    return key.name();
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
