#pragma once

#include "core/base/random.h"
#include "core/map/map_camera.h"
#include "core/texture/survey_kernels.h"

// The "plan" is a coarse grid over the whole map, on which each photo's share is decided. A "view" is a
// photo's place among those that the solver was given.
namespace maquette::maps {

using texture::Candidates;
using texture::kCandidates;
using texture::kUnseen;

/// What is left of a photo's exposure after the smooth model: the logarithms of its gains, on a lattice.
struct GainLattice {
    static constexpr int kSide = 12;
    Vec3f nodes[kSide * kSide];

    static MAQUETTE_HD CellQuad quadAt(Vec2f pixel, const Lensf& lens) {
        return {{pixel.x / float(lens.width) * kSide, pixel.y / float(lens.height) * kSide}, kSide, kSide};
    }
    MAQUETTE_HD Vec3f at(const CellQuad& quad) const {
        Vec3f gain;
        for (int corner = 0; corner < 4; ++corner)
            gain += quad.in(ImageView<const Vec3f>{nodes, kSide, kSide, kSide}, corner) * quad.share(corner);
        return gain;
    }
};

struct MapCamera : SheetCamera {
    GainLattice lattice;

    MAQUETTE_HD Vec3f smoothGain(Vec2f pixel) const {
        return view.exposure.base + view.exposure.slopes * view.termsAt(pixel);
    }
    MAQUETTE_HD Vec3f levelled(Vec3f color, Vec2f pixel) const {
        const Vec3f gain = smoothGain(pixel) + lattice.at(GainLattice::quadAt(pixel, view.lens));
        const auto channel = [](float value, float logGain) {
            return (value + texture::kBlackOffset) * std::exp(-logGain) - texture::kBlackOffset;
        };
        return {channel(color.x, gain.x), channel(color.y, gain.y), channel(color.z, gain.z)};
    }
};

/// Brings the surface model's heights onto the sheet, and gives the margin and the canopy the terrain's.
struct ExtendSurface {
    Cells cells;
    float zero = 0, unit = 1;
    Field terrain, margin, canopy;
    ImageView<float> heights;

    MAQUETTE_HD void operator()(int x, int y) const {
        const Vec2f place = cells.centre(x, y);
        constexpr float kUnderCanopy = 0.15f;  // A cell beyond its edge, which an overview has blurred.
        const bool isKnown = !std::isnan(heights(x, y));
        const bool isGrounded = isKnown ? canopy.smooth(place) > kUnderCanopy : margin.smooth(place) >= 0.5f;
        heights(x, y) = isGrounded ? terrain.smooth(place) : (heights(x, y) - zero) * unit;
    }
};

/// The surface, as far as it can hide a place from a camera.
struct Relief {
    /// An edge of the surface may be off by so many cells.
    static constexpr int kDoubtInCells = 2;

    Field near;  ///< Fine, around the block in hand; the plan's again while there is none.
    ImageView<const float> widened;  ///< The same, with all that stands up made wider by that doubt.
    Field plan;
    Field ceiling;  ///< Above all that stands within reach.

    /// A view that grazes the edge of a roof may paint that edge on the ground, so it does not count if
    /// `clearly`.
    MAQUETTE_HD bool shows(Vec3f place, Vec3f eye, bool clearly = false) const {
        // The ray starts clear of the surface's own roughness, and far things are met with longer strides.
        constexpr float kLiftInCells = 2, kGrowth = 0.06f;
        const Vec2f from{place.x, place.y}, way{eye.x - place.x, eye.y - place.y};
        const float length = norm(way), cell = near.cells.size, start = place.z + kLiftInCells * cell;
        if (length <= cell) return true;
        const Vec2f step = way / length;
        const float rise = (eye.z - place.z) / length, top = ceiling.nearest(from) + 2 * plan.cells.size;
        const float clearFrom = clearly ? (1.5f * kDoubtInCells + 1) * cell : HUGE_VALF;
        const float end = minOf(length, (top - start) / rise);
        for (float along = cell; along < end;) {
            const Vec2f at = from + step * along;
            const float height = Field{near.cells, along < clearFrom ? near.values : widened}.nearest(at);
            if ((std::isnan(height) ? plan.nearest(at) : height) > start + rise * along) return false;
            along += maxOf(cell, along * kGrowth);
        }
        return true;
    }
};

/// Added to the cost of a photo in which a cell is hidden: it serves only if no other does.
inline constexpr float kHiddenCost = 100;
/// The tangent of the flattest view that is used.
inline constexpr float kMostLean = 4;

/// Enters one photo among the best views of the plan's cells.
struct SurveyPhoto {
    Span<const MapCamera> cameras;
    int view = 0;
    ImageView<const Rgba8> photo;  ///< With pixels about as large as the cells.
    Relief relief;
    MapWarpf worldFromSheet;
    Vec2i first;
    ImageView<Candidates> candidates;

    MAQUETTE_HD void operator()(int column, int row) const {
        const int x = first.x + column, y = first.y + row;
        const MapCamera& camera = cameras[view];
        const Vec2f flat = relief.plan.cells.centre(x, y);
        const Vec3f place{flat.x, flat.y, relief.plan.values(x, y)}, ray = camera.eye - place;
        const float across = norm(Vec2f{ray.x, ray.y});
        Vec2f pixel;
        if (!(across < kMostLean * ray.z) || !camera.frames(worldFromSheet(place), pixel)) return;
        const texture::PixelQuad quad(photo, camera.inImage(pixel, photo));
        if (quad.masked()) return;

        // Lean turns an error of height into a shift, distance costs detail, and a lens is worst at its rim.
        constexpr float kRim = 0.1f, kRimCost = 0.5f;
        const Vec3f terms = camera.view.termsAt(pixel);
        const float rim = maxOf(0.0f, 1 - (1 - maxOf(std::abs(terms.x), std::abs(terms.y))) / kRim);
        const float cost = across / ray.z +
                           std::log(norm(ray) / camera.view.lens.fx / relief.plan.cells.size) +
                           kRimCost * rim + (relief.shows(place, camera.eye) ? 0 : kHiddenCost);
        Candidates& own = candidates(x, y);
        int slot = minOf(own.count(), kCandidates - 1);
        if (own.views[slot] != kUnseen && own.costs[slot] <= cost) return;
        for (; slot > 0 && own.costs[slot - 1] > cost; --slot) {  // They are kept in order.
            own.views[slot] = own.views[slot - 1];
            own.costs[slot] = own.costs[slot - 1];
            own.colors[slot] = own.colors[slot - 1];
        }
        own.views[slot] = view;
        own.costs[slot] = cost;
        own.colors[slot] = toBytes(quad.color());
    }
};

struct PlanCells {
    Field heights;
    MapWarpf worldFromSheet;
    Span<const MapCamera> cameras;
    ImageView<const Candidates> candidates;

    MAQUETTE_HD Vec3f inWorld(int x, int y) const {
        const Vec2f flat = heights.cells.centre(x, y);
        return worldFromSheet(Vec3f{flat.x, flat.y, heights.values(x, y)});
    }
    MAQUETTE_HD Vec3f colorOf(int x, int y, int slot) const {
        const MapCamera& camera = cameras[candidates(x, y).views[slot]];
        return camera.levelled(toFloats(candidates(x, y).colors[slot]), camera.view.project(inWorld(x, y)));
    }
};

/// Cells for the fit of the exposures, without the photos in which they are hidden.
struct SamplePlan {
    PlanCells plan;
    Span<texture::FaceSample> samples;

    MAQUETTE_HD void operator()(int i) const {
        const int width = plan.candidates.width;
        const std::size_t cells = std::size_t(width) * plan.candidates.height;
        const int cell = int(i * cells / samples.size) + Random(1, i).below(int(cells / samples.size));
        Candidates seen = plan.candidates(cell % width, cell / width);
        for (int slot = 0; slot < kCandidates; ++slot)
            if (seen.views[slot] != kUnseen && seen.costs[slot] > kHiddenCost / 2) seen.views[slot] = kUnseen;
        samples[i] = {plan.inWorld(cell % width, cell / width), seen};
    }
};

inline constexpr std::uint16_t kNoView = 0xffff;

/// What the search for seams knows of a cell. Costs are in hundredths.
struct SeamCell {
    /// A photo may run on, to get round an object, until it costs this much more than the best.
    static constexpr int kSlack = 70;

    std::uint16_t views[kCandidates];  ///< The best first; `kNoView` for those beyond the slack.
    std::uint8_t excess[kCandidates];  ///< Over the cost of the best.
    std::int16_t cost;                 ///< Of the best.
    std::uint8_t conspicuity;          ///< Of a seam here, in levels of colour.
    bool isRaised;
};

struct JudgeSeams {
    PlanCells plan;
    Field terrain;
    float objectHeight = 1;
    ImageView<SeamCell> cells;

    MAQUETTE_HD void operator()(int x, int y) const {
        constexpr float kOfObjects = 70, kMostOfColors = 70;
        constexpr int kCompared = 4;
        const Candidates& own = plan.candidates(x, y);
        const int count = own.count();
        SeamCell cell{};
        for (int slot = 0; slot < kCandidates; ++slot) {
            const float excess = slot < count ? 100 * (own.costs[slot] - own.costs[0]) : HUGE_VALF;
            cell.views[slot] = excess <= SeamCell::kSlack ? std::uint16_t(own.views[slot]) : kNoView;
            cell.excess[slot] = toByte(excess);
        }
        if (count > 0) {
            // Photos differ where something has moved, or where the surface is wrong.
            const Vec3f best = plan.colorOf(x, y, 0);
            float difference = 0;
            for (int slot = 1; slot < kCompared && cell.views[slot] != kNoView; ++slot)
                difference = maxOf(difference, norm(plan.colorOf(x, y, slot) - best) / 1.732f);
            const float rise =
                (plan.heights.values(x, y) - terrain.smooth(plan.heights.cells.centre(x, y))) / objectHeight;
            cell.cost = std::int16_t(100 * own.costs[0]);
            cell.conspicuity =
                toByte(minOf(difference, kMostOfColors) + kOfObjects * clampTo(2 * rise - 1, 0.0f, 1.0f));
            cell.isRaised = rise > 1;
        }
        cells(x, y) = cell;
    }
};

/// The plan in the colours of the chosen photos, or of the best ones; tinted by the photo if `tint` is set.
struct PicturePlan {
    PlanCells plan;
    ImageView<const std::uint16_t> labels;  ///< May be empty.
    bool tint = false;
    ImageView<Rgba8> picture;

    MAQUETTE_HD void operator()(int x, int y) const {
        picture(x, y) = {0, 0, 0, 0};
        const Candidates& own = plan.candidates(x, y);
        if (own.views[0] == kUnseen) return;
        const int view = labels.empty() ? own.views[0] : labels(x, y) == kNoView ? kUnseen : labels(x, y);
        const Vec3f color = plan.colorOf(x, y, view == kUnseen ? 0 : own.slotOf(view));
        picture(x, y) = toBytes(tint ? (color + toFloats(texture::colorOfPhoto(view))) / 2 : color);
    }
};

}  // namespace maquette::maps
