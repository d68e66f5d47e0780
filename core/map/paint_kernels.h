#pragma once

#include "core/base/atomic.h"
#include "core/map/ortho_kernels.h"

namespace maquette::maps {

/// The photos that a cell or a pixel takes its colour from.
struct ViewMix {
    static constexpr int kMost = 4;
    std::uint16_t views[kMost] = {kNoView, kNoView, kNoView, kNoView};
    float weights[kMost] = {};

    MAQUETTE_HD bool isEmpty() const { return views[0] == kNoView; }
    /// A fifth photo is passed over.
    MAQUETTE_HD void add(std::uint16_t view, float weight) {
        MAQUETTE_UNROLL
        for (int slot = 0; slot < kMost; ++slot) {
            if (views[slot] != view && views[slot] != kNoView) continue;
            views[slot] = view;
            weights[slot] += weight;
            return;
        }
    }
    MAQUETTE_HD float weightOf(int view) const {
        float weight = 0;
        for (int slot = 0; slot < kMost; ++slot) weight += views[slot] == view ? weights[slot] : 0;
        return weight;
    }
};

/// The cells of a block in which a photo is used. The ends are negated, so that bytes of `kNoLowByte` start
/// all.
struct ViewUse {
    int left, top, minusRight, minusBottom;
};

/// Gives each cell of the surface the plan's photos that show it, or else the best one that does.
struct ChooseViews {
    PlanCells plan;
    ImageView<const std::uint16_t> labels;
    Relief relief;
    int halo = 0;  ///< By which `relief.near` exceeds `mixes`.
    ImageView<ViewMix> mixes;
    Span<ViewUse> uses;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Vec2f flat = relief.near.cells.centre(x + halo, y + halo);
        const Vec3f place{flat.x, flat.y, relief.near.values(x + halo, y + halo)};
        const ViewMix mix = std::isnan(place.z) ? ViewMix{} : mixAt(place);
        mixes(x, y) = mix;
        for (const std::uint16_t view : mix.views) {
            if (view == kNoView) break;
            ViewUse& use = uses[view];
            lower(use.left, x);
            lower(use.top, y);
            lower(use.minusRight, -x);
            lower(use.minusBottom, -y);
        }
    }

    static MAQUETTE_HD void lower(int& target, int value) {
#ifdef __CUDA_ARCH__
        if (target <= value) return;  // Nearly always, and atomics on one address wait for each other.
#endif
        fetchMin(target, value);
    }

    MAQUETTE_HD ViewMix mixAt(Vec3f place) const {
        const Vec3f inWorld = plan.worldFromSheet(place);
        const Vec2f at = plan.heights.cells.at({place.x, place.y});
        const auto frames = [&](int view) {
            Vec2f pixel;
            return plan.cameras[view].frames(inWorld, pixel);
        };
        const CellQuad quad(at, labels.width, labels.height);
        ViewMix planned, mix;
        for (int corner = 0; corner < 4; ++corner)
            if (quad.in(labels, corner) != kNoView)
                planned.add(quad.in(labels, corner), quad.share(corner) + 1e-3f);
        const Candidates& others = plan.candidates.clamped(int(at.x), int(at.y));
        // What no photo shows is a narrow gap, or a fault of the surface, and is painted all the same.
        enum Demand { Clear, Shown, Framed };
        for (int demand = Clear; demand <= Framed && mix.isEmpty(); ++demand) {
            const auto serves = [&](int view) {
                return frames(view) &&
                       (demand == Framed || relief.shows(place, plan.cameras[view].eye, demand == Clear));
            };
            for (int slot = 0; slot < ViewMix::kMost && planned.views[slot] != kNoView; ++slot)
                if (demand != Framed && serves(planned.views[slot]))
                    mix.add(planned.views[slot], planned.weights[slot]);
            for (int slot = 0; slot < kCandidates && others.views[slot] != kUnseen && mix.isEmpty(); ++slot)
                if (serves(others.views[slot])) mix.add(std::uint16_t(others.views[slot]), 1);
        }
        float total = 0;
        for (const float weight : mix.weights) total += weight;
        for (float& weight : mix.weights) weight /= maxOf(total, 1e-6f);
        return mix;
    }
};

/// Gives each pixel a height and its photos, from the cells around it. At the edge of a roof it goes with one
/// side alone: a height between the two would show the wall.
struct PlacePixels {
    Field surface;  ///< On the cells of `mixes`.
    ImageView<const ViewMix> mixes;
    Cells pixels;
    ImageView<float> heights;
    ImageView<ViewMix> pixelMixes;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr float kStepInCells = 4;
        const CellQuad quad(surface.cells.at(pixels.centre(x, y)), mixes.width, mixes.height);
        float around[4];
        for (int corner = 0; corner < 4; ++corner) around[corner] = quad.in(surface.values, corner);
        const auto joins = [&](float a, float b) {
            return std::abs(a - b) < kStepInCells * surface.cells.size;
        };
        // Nearly all pixels lie on one slope, in one photo.
        const ViewMix& first = quad.in(mixes, 0);
        bool isPlain = true;
        float rise = 0;
        for (int corner = 0; corner < 4; ++corner) {
            const ViewMix& own = quad.in(mixes, corner);
            isPlain = isPlain && own.views[0] == first.views[0] && own.views[1] == kNoView &&
                      joins(around[0], around[corner]);
            rise += quad.share(corner) * (around[corner] - around[0]);
        }
        if (isPlain || (std::isnan(around[0]) && std::isnan(around[1]) && std::isnan(around[2]) &&
                        std::isnan(around[3]))) {
            heights(x, y) = around[0] + rise;
            pixelMixes(x, y) = first;
            return;
        }
        float side = kNoHeight, most = 0, known = 0;
        for (int corner = 0; corner < 4; ++corner) {
            float share = 0;
            for (int other = 0; other < 4; ++other)
                share += joins(around[corner], around[other]) ? quad.share(other) : 0;
            known += std::isnan(around[corner]) ? 0 : quad.share(corner);
            if (share > most) side = around[corner];
            most = maxOf(most, share);
        }
        ViewMix mix;
        float height = 0;
        for (int corner = 0; corner < 4 && known >= 0.5f; ++corner) {
            if (!joins(side, around[corner])) continue;
            const float share = quad.share(corner) / most;
            const ViewMix& own = quad.in(mixes, corner);
            height += share * (around[corner] - side);
            for (int slot = 0; slot < ViewMix::kMost && own.views[slot] != kNoView; ++slot)
                mix.add(own.views[slot], share * own.weights[slot]);
        }
        heights(x, y) = side + height;
        pixelMixes(x, y) = mix;
    }
};

/// Adds one photo's share of the colour, and its weight.
struct PaintPhoto {
    Span<const MapCamera> cameras;
    int view = 0;
    ImageView<const Rgba8> photo;
    MapWarpf worldFromSheet;
    Cells pixels;
    Vec2i first;
    ImageView<const float> heights;
    ImageView<const ViewMix> mixes;
    ImageView<Vec4f> sums;

    MAQUETTE_HD void operator()(int column, int row) const {
        const int x = first.x + column, y = first.y + row;
        const float weight = mixes(x, y).weightOf(view);
        if (weight == 0) return;
        const MapCamera& camera = cameras[view];
        const Vec2f flat = pixels.centre(x, y);
        const Vec2f pixel = camera.view.project(worldFromSheet(Vec3f{flat.x, flat.y, heights(x, y)}));
        const Vec2f at = camera.inImage(pixel, photo);
        if (photo.clamped(int(at.x), int(at.y)).a != 255) return;
        const Vec3f color = camera.levelled(bicubic(at), pixel) * weight;
        const Vec4f sum = sums(x, y);
        sums(x, y) = {sum.x + color.x, sum.y + color.y, sum.z + color.z, sum.w + weight};
    }

    /// Catmull and Rom's, which keeps the sharpness that bilinear sampling would lose.
    MAQUETTE_HD Vec3f bicubic(Vec2f at) const {
        const Vec2f low{std::floor(at.x - 0.5f), std::floor(at.y - 0.5f)};
        const auto weigh = [](float t, float(&weights)[4]) {
            weights[0] = -0.5f * t * square(1 - t);
            weights[1] = 1 + t * t * (1.5f * t - 2.5f);
            weights[3] = -0.5f * t * t * (1 - t);
            weights[2] = 1 - weights[0] - weights[1] - weights[3];
        };
        float across[4], down[4];
        weigh(at.x - 0.5f - low.x, across);
        weigh(at.y - 0.5f - low.y, down);
        Vec3f color;
        MAQUETTE_UNROLL
        for (int i = 0; i < 16; ++i)
            color += toFloats(photo.clamped(int(low.x) + i % 4 - 1, int(low.y) + i / 4 - 1)) *
                     (across[i % 4] * down[i / 4]);
        return color;
    }
};

struct FinishPixels {
    ImageView<const Vec4f> sums;
    ImageView<Rgba8> colors;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Vec4f sum = sums(x, y);
        colors(x, y) = sum.w > 0 ? toBytes(sum.xyz() / sum.w) : Rgba8{0, 0, 0, 0};
    }
};

}  // namespace maquette::maps
