#include "core/bundle/covisibility.h"

#include <algorithm>
#include <bit>

#include "core/base/launch.h"
#include "core/bundle/track_kernels.h"

namespace maquette::bundle {
namespace {

/// The cameras that `start` is connected to, breadth first, those with few neighbours before the others.
std::vector<int> breadthFirst(const Covisibility& covisibility, int start, std::vector<bool>& visited) {
    std::vector<int> order{start};
    visited[start] = true;
    for (std::size_t next = 0; next < order.size(); ++next) {
        const auto known = std::ptrdiff_t(order.size());
        for (const int neighbour : covisibility[order[next]]) {
            if (!visited[neighbour]) order.push_back(neighbour);
            visited[neighbour] = true;
        }
        std::stable_sort(order.begin() + known, order.end(),
                         [&](int a, int b) { return covisibility[a].size() < covisibility[b].size(); });
    }
    return order;
}

}  // namespace

CovisibleBits::CovisibleBits(Backend& backend, const Scene& scene)
    : cameras_(scene.current.cameras.count()), wordsPerRow_(ceilDiv(cameras_, 32)) {
    Buffer<unsigned> marks(backend, std::size_t(cameras_) * wordsPerRow_);
    marks.fillBytes(0);
    forEach(backend, scene.tracks.count(),
            MarkCovisible{scene.tracks.view(), scene.current.cameras, wordsPerRow_, marks});
    bits_ = marks.download();
}

std::size_t CovisibleBits::count() const {
    std::size_t pairs = 0;
    for (const unsigned word : bits_)
        if (word != 0) pairs += std::popcount(word);
    return pairs;
}

Covisibility CovisibleBits::lists() const {
    Covisibility covisibility(cameras_);
    for (int camera = 0; camera < cameras_; ++camera)
        for (int word = 0; word <= camera / 32; ++word)
            for (unsigned left = bits_[std::size_t(camera) * wordsPerRow_ + word]; left != 0;
                 left &= left - 1) {
                const int other = word * 32 + std::countr_zero(left);
                covisibility[camera].push_back(other);
                if (other != camera) covisibility[other].push_back(camera);
            }
    return covisibility;
}

std::vector<int> bandedOrder(const Covisibility& covisibility) {
    std::vector<int> order;
    std::vector<bool> scouted(covisibility.size()), placed(covisibility.size());
    for (int camera = 0; camera < int(covisibility.size()); ++camera) {
        if (placed[camera]) continue;
        const int farEnd = breadthFirst(covisibility, camera, scouted).back();
        const std::vector<int> part = breadthFirst(covisibility, farEnd, placed);
        order.insert(order.end(), part.rbegin(), part.rend());
    }
    return order;
}

std::vector<int> firstColumns(const Covisibility& covisibility, const Unknowns& unknowns) {
    std::vector<int> firstOwn(covisibility.size(), unknowns.count());
    for (int unknown = unknowns.count() - 1; unknown >= 0; --unknown)
        for (int i = unknowns.sourceStart[unknown]; i < unknowns.sourceStart[unknown + 1]; ++i)
            firstOwn[unknowns.sources[i].camera] = unknown;
    std::vector<int> reach = firstOwn;
    for (std::size_t camera = 0; camera < covisibility.size(); ++camera)
        for (const int other : covisibility[camera]) reach[camera] = minOf(reach[camera], firstOwn[other]);
    std::vector<int> first(unknowns.count(), unknowns.count());
    for (int unknown = 0; unknown < unknowns.count(); ++unknown)
        for (int i = unknowns.sourceStart[unknown]; i < unknowns.sourceStart[unknown + 1]; ++i)
            first[unknown] = minOf(first[unknown], reach[unknowns.sources[i].camera]);
    return first;
}

}  // namespace maquette::bundle
