#include "core/map/seams.h"

#include "core/base/parallel.h"

namespace maquette::maps {
namespace {

constexpr int kUrgencies = 256 + SeamCell::kSlack;
/// After so many sowings of one seed for each photo, what is left is scraps.
constexpr int kSowings = 4;

}  // namespace

SeamFlood::SeamFlood(Image<SeamCell> cells, int viewCount)
    : cells_(std::move(cells)),
      labels_(cells_.width, cells_.height, kNoView),
      viewCount_(viewCount),
      claims_(kUrgencies) {
    // A seam is blended over a cell, so it keeps that far from what it would cut.
    Image<std::uint8_t> widened(cells_.width, cells_.height);
    parallelRanges(cells_.height, 16, [&](std::size_t begin, std::size_t end) {
        for (int y = int(begin); y < int(end); ++y)
            for (int x = 0; x < cells_.width; ++x)
                for (int i = 0; i < 9; ++i)
                    widened(x, y) =
                        maxOf(widened(x, y), cells_.view().clamped(x + i % 3 - 1, y + i / 3 - 1).conspicuity);
    });
    for (int cell = 0; cell < int(widened.pixels.size()); ++cell) {
        cells_.pixels[cell].conspicuity = widened.pixels[cell];
        total_ += isFree(cell) ? 1 : 0;
    }
    left_ = total_;
}

bool SeamFlood::isFree(int cell) const {
    return labels_.pixels[cell] == kNoView && cells_.pixels[cell].views[0] != kNoView;
}

void SeamFlood::claim(int cell, std::uint16_t view) {
    if (labels_.pixels[cell] != kNoView) return;
    const SeamCell& own = cells_.pixels[cell];
    for (int slot = 0; slot < kCandidates; ++slot) {
        if (own.views[slot] != view) continue;
        const int urgency = own.conspicuity + SeamCell::kSlack - own.excess[slot];
        claims_[urgency].push_back({cell, view});
        top_ = maxOf(top_, urgency);
        return;
    }
}

void SeamFlood::sow() {
    if (++sowings_ > kSowings) {
        while (!isFree(swept_)) ++swept_;
        return claim(swept_, cells_.pixels[swept_].views[0]);
    }
    std::vector<int> seeds(viewCount_, -1);
    const auto costOf = [&](int cell) { return cells_.pixels[cell].cost + cells_.pixels[cell].conspicuity; };
    for (int cell = 0; cell < int(cells_.pixels.size()); ++cell) {
        // Two seeds on one roof would put a seam across it, so the first sowing is on the ground alone.
        if (!isFree(cell) || (sowings_ == 1 && cells_.pixels[cell].isRaised)) continue;
        int& seed = seeds[cells_.pixels[cell].views[0]];
        if (seed < 0 || costOf(cell) < costOf(seed)) seed = cell;
    }
    for (int view = 0; view < viewCount_; ++view)
        if (seeds[view] >= 0) claim(seeds[view], std::uint16_t(view));
}

void SeamFlood::flood(double share) {
    const int width = cells_.width, end = maxOf(0, left_ - int(std::ceil(share * total_)));
    while (left_ > end) {
        while (top_ >= 0 && claims_[top_].empty()) --top_;
        if (top_ < 0) {
            sow();
            continue;
        }
        const auto [cell, view] = claims_[top_].front();
        claims_[top_].pop_front();
        if (labels_.pixels[cell] != kNoView) continue;
        labels_.pixels[cell] = view;
        --left_;
        if (cell % width > 0) claim(cell - 1, view);
        if (cell % width + 1 < width) claim(cell + 1, view);
        if (cell >= width) claim(cell - width, view);
        if (cell / width + 1 < cells_.height) claim(cell + width, view);
    }
}

std::pair<int, int> SeamFlood::countSeams() const {
    std::pair<int, int> counts;
    for (int y = 0; y + 1 < labels_.height; ++y)
        for (int x = 0; x + 1 < labels_.width; ++x)
            for (const Vec2i other : {Vec2i{x + 1, y}, Vec2i{x, y + 1}}) {
                const std::uint16_t a = labels_(x, y), b = labels_(other.x, other.y);
                if (a == b || a == kNoView || b == kNoView) continue;
                ++counts.first;
                counts.second += cells_(x, y).isRaised && cells_(other.x, other.y).isRaised ? 1 : 0;
            }
    return counts;
}

}  // namespace maquette::maps
