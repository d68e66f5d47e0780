#include "core/refine/comparison.h"

#include <algorithm>

#include "core/base/launch.h"
#include "core/refine/remesh.h"

namespace maquette::refine {
namespace {

constexpr std::size_t kDrawingBytesPerPixel = 12;

/// Breadth first, so that a drawing is needed only for a short while.
std::vector<int> visitingOrder(const Neighbours& neighbours) {
    std::vector<int> order;
    std::vector<bool> listed(neighbours.size());
    const auto list = [&](int photo) {
        if (!listed[photo]) order.push_back(photo);
        listed[photo] = true;
    };
    std::size_t next = 0;
    for (int start = 0; start < int(neighbours.size()); ++start)
        for (list(start); next < order.size(); ++next)
            for (const int other : neighbours[order[next]]) list(other);
    return order;
}

}  // namespace

Comparison::Comparison(const WorkMesh& mesh, const std::vector<RefinePhoto>& photos,
                       const Neighbours& neighbours, int level, PairDirection direction, int iteration)
    : mesh_(mesh),
      photos_(photos),
      level_(level),
      partners_(photos.size()),
      order_(visitingOrder(neighbours)),
      usesLeft_(photos.size()),
      vertexNormals_(mesh.vertexNormals()),
      faceNormals_(faceNormals(mesh.backend(), mesh.positions, mesh.faces)),
      verdicts_(mesh.backend(), mesh.positions.size()) {
    verdicts_.fillBytes(0);
    const int turn = direction == PairDirection::Alternating ? iteration : 0;
    std::size_t largest = 1;
    for (int photo = 0; photo < int(photos.size()); ++photo) {
        for (const int other : neighbours[photo]) {
            const bool mutual = std::ranges::find(neighbours[other], photo) != neighbours[other].end();
            const bool twice = mutual && direction == PairDirection::Both;
            if (mutual && !twice && (photo < other) == ((photo + other + turn) % 2 == 0)) continue;
            partners_[photo].push_back({other, twice ? 0.5f : 1});
        }
        largest = maxOf(largest, photos[photo].pixelCount());
    }
    for (int place = int(order_.size()) - 1; place >= 0; --place) {
        const std::vector<Partner>& partners = partners_[order_[place]];
        if (!partners.empty()) usesLeft_[order_[place]].push_back(place);
        for (const Partner& partner : partners) usesLeft_[partner.photo].push_back(place);
    }
    capacity_ = maxOf<std::size_t>(kMaxRefineNeighbours + 1,
                                   mesh.backend().bytesFree() / 4 / (kDrawingBytesPerPixel * largest));
}

void Comparison::advance(std::size_t pixels) {
    for (std::size_t taken = 0; taken < pixels && !finished(); ++done_) {
        const int photo = order_[done_];
        if (!partners_[photo].empty()) compare(photo);
        taken += photos_[photo].pixelCount();
    }
}

void Comparison::compare(int photo) {
    ComparePhotos job{.reference = drawn(photo),
                      .positions = mesh_.positions,
                      .faces = mesh_.faces,
                      .faceNormals = faceNormals_,
                      .bareVariance = bareVarianceAt(level_),
                      .vertexNormals = vertexNormals_,
                      .traits = mesh_.traits,
                      .verdicts = verdicts_};
    for (const auto& [other, weight] : partners_[photo]) job.add(drawn(other), weight);
    runTuned(mesh_.backend(), job);
    const auto release = [this](int used) {
        usesLeft_[used].pop_back();
        if (usesLeft_[used].empty()) drawings_.erase(used);
    };
    release(photo);
    for (const Partner& partner : partners_[photo]) release(partner.photo);
}

DrawnView Comparison::drawn(int photo) {
    if (!drawings_.contains(photo)) {
        // Giving up the one that is needed last makes the fewest drawings.
        const auto nextUse = [this](const auto& entry) { return usesLeft_[entry.first].back(); };
        if (drawings_.size() >= capacity_) drawings_.erase(std::ranges::max_element(drawings_, {}, nextUse));
        drawings_[photo] = draw(mesh_.backend(), photos_[photo], mesh_.positions, mesh_.faces);
    }
    return drawings_[photo].view();
}

}  // namespace maquette::refine
