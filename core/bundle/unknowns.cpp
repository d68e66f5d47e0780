#include "core/bundle/unknowns.h"

#include <bit>

namespace maquette::bundle {
namespace {

/// Adds a group with one unknown, shared by `cameras`, for each free slot in [firstSlot, endSlot).
void addGroup(const Scene& scene, const std::vector<int>& cameras, int firstSlot, int endSlot,
              Unknowns& unknowns) {
    for (int slot = firstSlot; slot < endSlot; ++slot) {
        if (!scene.startCameras[cameras[0]].isFree(slot)) continue;
        for (const int camera : cameras) {
            const int column = std::popcount(scene.startCameras[camera].freeSlots & ((1U << slot) - 1));
            unknowns.ofSlot[camera * kSlots + slot] = unknowns.count();
            unknowns.sources.push_back({camera, short(slot), short(column)});
            unknowns.shape.width = maxOf(unknowns.shape.width, column + 1);
        }
        unknowns.sourceStart.push_back(int(unknowns.sources.size()));
    }
    if (unknowns.count() > unknowns.groupStart.back()) unknowns.groupStart.push_back(unknowns.count());
}

}  // namespace

Unknowns numberUnknowns(const BundleProblem& problem, const Scene& scene, const std::vector<int>& order) {
    std::vector<std::vector<int>> users(problem.lenses.size());
    for (const int camera : order)
        if (scene.tracks.sees(camera)) users[problem.cameras[camera].lens].push_back(camera);

    Unknowns unknowns;
    unknowns.ofSlot.assign(order.size() * kSlots, -1);
    for (const int camera : order) {
        const bool shares = users[problem.cameras[camera].lens].size() > 1;
        addGroup(scene, {camera}, 0, shares ? kLensSlot : kSlots, unknowns);
    }
    unknowns.firstShared = unknowns.count();
    for (const std::vector<int>& cameras : users)
        if (cameras.size() > 1) addGroup(scene, cameras, kLensSlot, kSlots, unknowns);
    unknowns.shape.stride = maxOf(8, ceilDiv(unknowns.shape.width, 4) * 4);
    return unknowns;
}

}  // namespace maquette::bundle
