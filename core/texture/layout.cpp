#include "core/texture/layout.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace maquette::texture {
namespace {

constexpr float kSmallestScale = 1.0f / 64;

double areaOf(const Placement& placement) {
    return double(placement.size.x) * placement.size.y;
}

/// Its size, and its shift for a corner at the origin.
Placement sized(const Piece& piece, float scale, int pageSize) {
    const Vec2f extent = (piece.high - piece.low).as<float>();
    scale = minOf(scale, float(pageSize - 2 * kPadding - 1) / maxOf(1.0f, maxOf(extent.x, extent.y)));
    const auto side = [&](float length) {
        return ceilDiv(int(std::ceil(length * scale)) + 2 * kPadding, kBlock) * kBlock;
    };
    return {.scale = scale,
            .shift = Vec2f{kPadding, kPadding} - piece.low.as<float>() * scale,
            .size = {side(extent.x), side(extent.y)}};
}

/// Makes a page of as many of the waiting pieces as fit, tallest first, and leaves the others waiting.
void fillPage(Layout& layout, std::vector<int>& waiting, int pageSize) {
    std::vector<Placement>& all = layout.placements;
    std::stable_sort(waiting.begin(), waiting.end(),
                     [&](int a, int b) { return all[a].size.y > all[b].size.y; });
    double area = 0;
    int widest = 0;
    for (const int piece : waiting) {
        area += areaOf(all[piece]);
        widest = maxOf(widest, all[piece].size.x);
    }
    const int width = minOf(pageSize, int(std::bit_ceil(unsigned(maxOf(widest, int(std::sqrt(area)))))));
    std::vector<Vec2i> shelves;  // Where the next piece on each would go.
    int height = 0;
    std::erase_if(waiting, [&](int piece) {
        Placement& place = all[piece];
        auto shelf = std::find_if(shelves.begin(), shelves.end(),
                                  [&](Vec2i next) { return next.x + place.size.x <= width; });
        if (shelf == shelves.end()) {
            if (height + place.size.y > pageSize) return false;
            shelf = shelves.insert(shelf, {0, height});
            height += place.size.y;
        }
        place.page = int(layout.pageSizes.size());
        place.corner = *shelf;
        place.shift += shelf->as<float>();
        shelf->x += place.size.x;
        return true;
    });
    layout.pageSizes.push_back({width, height});
}

Layout packAtScale(const std::vector<Piece>& pieces, const std::vector<int>& order, float scale,
                   int pageSize) {
    Layout layout{.scale = scale};
    for (const Piece& piece : pieces) layout.placements.push_back(sized(piece, scale, pageSize));
    std::vector<int> waiting;
    for (auto next = order.begin(); next != order.end() || !waiting.empty();) {
        double area = 0;
        for (const int piece : waiting) area += areaOf(layout.placements[piece]);
        for (; next != order.end() && area < square(double(pageSize)); ++next) {
            waiting.push_back(*next);
            area += areaOf(layout.placements[*next]);
        }
        fillPage(layout, waiting, pageSize);
    }
    return layout;
}

}  // namespace

Layout packPieces(const std::vector<Piece>& pieces, int pageSize, int maxPages) {
    pageSize -= pageSize % kBlock;
    std::vector<int> order(pieces.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return pieces[a].view < pieces[b].view; });
    for (float scale = 1;;) {
        Layout layout = packAtScale(pieces, order, scale, pageSize);
        if (int(layout.pageSizes.size()) <= maxPages || scale <= kSmallestScale) return layout;
        double area = 0;
        for (const Vec2i size : layout.pageSizes) area += double(size.x) * size.y;
        constexpr float kSpare = 0.97f;  // The padding does not shrink, and each try must gain.
        scale *= kSpare * float(std::sqrt(minOf(1.0, maxPages * square(double(pageSize)) / area)));
    }
}

}  // namespace maquette::texture
