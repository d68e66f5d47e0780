#pragma once

#include "core/base/lens.h"
#include "core/base/rigid.h"
#include "core/surface/topology.h"
#include "core/texture/color.h"

// What the kernels of every phase know about the mesh and the photos. A "view" is a photo's place among those
// that the solver was given.
namespace maquette::texture {

/// sRGB is a power law of the light plus this, so a change of exposure multiplies the sum.
inline constexpr float kBlackOffset = 14;

/// How a photo differs from the others: the logarithm of its gain in each channel, as a smooth function over
/// the picture, and that of its sharpness.
struct Exposure {
    Vec3f base;
    Mat3f slopes;  ///< A row for each channel, to multiply `termsAt`.
    float sharpness = 0;
};

struct View {
    Lensf lens;  ///< At the size of the pixels that were loaded.
    Rigid3f cameraFromWorld;
    int photo = 0;
    Exposure exposure;

    MAQUETTE_HD Vec2f project(Vec3f point) const { return lens.project(cameraFromWorld * point); }
    /// x, y and the squared radius, with the picture's edges at -1 and 1.
    MAQUETTE_HD Vec3f termsAt(Vec2f pixel) const {
        const Vec2f p{2 * pixel.x / float(lens.width) - 1, 2 * pixel.y / float(lens.height) - 1};
        return {p.x, p.y, squaredNorm(p)};
    }
    /// The colour that a photo of the common exposure would show.
    MAQUETTE_HD Vec3f levelled(Vec3f color, Vec2f pixel) const {
        const Vec3f gain = exposure.base + exposure.slopes * termsAt(pixel);
        const auto channel = [](float value, float logGain) {
            return (value + kBlackOffset) * std::exp(-logGain) - kBlackOffset;
        };
        return {channel(color.x, gain.x), channel(color.y, gain.y), channel(color.z, gain.z)};
    }
};

inline constexpr int kCandidates = 8;
inline constexpr int kUnseen = -1;
inline constexpr float kDetailScale = 8;  ///< For a detail in a byte.

/// The best views of one face, in no order.
struct Candidates {
    int views[kCandidates];     ///< `kUnseen` in the slots that are empty, which come last.
    float costs[kCandidates];   ///< The lower, the better.
    Rgba8 colors[kCandidates];  ///< The face's mean colour; alpha is its `detail`, scaled.

    /// -1 if the view is not among them.
    MAQUETTE_HD int slotOf(int view) const {
        for (int slot = 0; slot < kCandidates; ++slot)
            if (views[slot] == view) return slot;
        return -1;
    }
    MAQUETTE_HD int count() const {
        const int firstEmpty = slotOf(kUnseen);
        return firstEmpty < 0 ? kCandidates : firstEmpty;
    }
    /// Once all slots are taken, the view takes that of the worst, if it is better.
    MAQUETTE_HD void enter(int view, float cost, Rgba8 color) {
        int slot = slotOf(kUnseen);
        if (slot < 0) {
            slot = 0;
            for (int other = 1; other < kCandidates; ++other)
                if (costs[other] > costs[slot]) slot = other;
            if (cost >= costs[slot]) return;
        }
        views[slot] = view;
        costs[slot] = cost;
        colors[slot] = color;
    }
};

/// What some of the views say about one face.
struct FaceSighting {
    int face = 0;
    int skyCount = 0;
    Candidates candidates;
};

struct Scene {
    Span<const Vec3f> positions;
    Span<const Rgba8> vertexColors;  ///< May be empty.
    Span<const Vec3i> faces;
    Span<const Vec3i> neighbours;  ///< Across the edge that starts at each corner; -1 where there is none.
    Span<const Vec3f> normals;     ///< Of the vertices, smoothed.
    surface::Fans fans;
    Span<const View> views;
    Span<const Candidates> candidates;

    MAQUETTE_HD Vec3f centre(int face) const {
        return (positions[faces[face].x] + positions[faces[face].y] + positions[faces[face].z]) * (1.0f / 3);
    }
    MAQUETTE_HD Vec3f normal(int face) const {
        return normalized(normals[faces[face].x] + normals[faces[face].y] + normals[faces[face].z]);
    }
    /// The face's mean colour in one of its candidates, at the common exposure.
    MAQUETTE_HD Vec3f levelled(int face, int slot) const {
        const View& view = views[candidates[face].views[slot]];
        return view.levelled(toFloats(candidates[face].colors[slot]), view.project(centre(face)));
    }
    /// What the mesh itself says about a vertex's colour.
    MAQUETTE_HD Vec3f ownColor(int vertex) const {
        return vertexColors.empty() ? Vec3f{160, 160, 160} : toFloats(vertexColors[vertex]);
    }
    MAQUETTE_HD Vec3f ownFaceColor(int face) const {
        return (ownColor(faces[face].x) + ownColor(faces[face].y) + ownColor(faces[face].z)) * (1.0f / 3);
    }
};

}  // namespace maquette::texture
