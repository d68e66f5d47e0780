#include "core/bundle/unknowns.h"

#include <bit>

namespace maquette::bundle {
namespace {

/// Adds a group with one unknown, shared by `cameras`, for each of `slots` that is free.
void addGroup(const Scene& scene, const std::vector<int>& cameras, unsigned slots, Unknowns& unknowns) {
    for (int slot = 0; slot < kSlots; ++slot) {
        if ((slots >> slot & 1U) == 0 || !scene.startCameras[cameras[0]].isFree(slot)) continue;
        for (const int camera : cameras) {
            const int column = std::popcount(scene.startCameras[camera].freeSlots & ((1U << slot) - 1));
            unknowns.ofSlot[camera * kSlots + slot] = unknowns.count();
            unknowns.columnOfSlot[camera * kSlots + slot] = short(column);
            unknowns.sources.push_back({camera, short(slot), short(column)});
            unknowns.shape.width = maxOf(unknowns.shape.width, column + 1);
        }
        unknowns.sourceStart.push_back(int(unknowns.sources.size()));
    }
    if (unknowns.count() > unknowns.groupStart.back()) unknowns.groupStart.push_back(unknowns.count());
}

}  // namespace

Unknowns numberUnknowns(const BundleProblem& problem, const Scene& scene, const std::vector<int>& order) {
    const auto lensOf = [&](int camera) -> const BundleLens& {
        return problem.lenses[problem.cameras[camera].lens];
    };
    const auto ownSlots = [&](int camera) { return ~(kPoseSlots | familySlots(lensOf(camera))); };
    std::vector<std::vector<int>> users(problem.lenses.size()), families(problem.lenses.size());
    for (const int camera : order) {
        if (!scene.tracks.sees(camera)) continue;
        users[problem.cameras[camera].lens].push_back(camera);
        if (lensOf(camera).family >= 0) families[lensOf(camera).family].push_back(camera);
    }

    Unknowns unknowns;
    unknowns.ofSlot.assign(order.size() * kSlots, -1);
    unknowns.columnOfSlot.assign(order.size() * kSlots, -1);
    for (const int camera : order) {
        const bool shares = users[problem.cameras[camera].lens].size() > 1;
        addGroup(scene, {camera}, kPoseSlots | (shares ? 0 : ownSlots(camera)), unknowns);
    }
    unknowns.firstShared = unknowns.count();
    for (const std::vector<int>& cameras : users)
        if (cameras.size() > 1) addGroup(scene, cameras, ownSlots(cameras[0]), unknowns);
    for (const std::vector<int>& cameras : families)
        if (!cameras.empty()) addGroup(scene, cameras, familySlots(lensOf(cameras[0])), unknowns);
    unknowns.shape.stride = maxOf(8, ceilDiv(unknowns.shape.width, 4) * 4);
    return unknowns;
}

}  // namespace maquette::bundle
