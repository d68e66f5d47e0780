#pragma once

#include "core/raster/face_runs.h"
#include "core/texture/scene.h"

namespace maquette::texture {

/// Only an edge with one face each way joins them, so that the relation is mutual on any mesh.
struct FindNeighbours {
    surface::Fans fans;
    Span<const Vec3i> faces;
    Span<Vec3i> neighbours;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i face = faces[i];
        neighbours[i] = {across(face.x, face.y), across(face.y, face.z), across(face.z, face.x)};
    }
    MAQUETTE_HD int across(int from, int to) const {
        int other = -1, along = 0, against = 0;
        for (const surface::Wedge& wedge : fans[from]) {
            along += wedge.next == to ? 1 : 0;
            against += wedge.previous == to ? 1 : 0;
            if (wedge.previous == to) other = wedge.face;
        }
        return along == 1 && against == 1 ? other : -1;
    }
};

struct SmoothNormals {
    surface::Fans fans;
    Span<const Vec3f> normals;
    Span<Vec3f> smoothed;

    MAQUETTE_HD void operator()(int vertex) const {
        Vec3f sum = normals[vertex];
        for (const surface::Wedge& wedge : fans[vertex]) sum += normals[wedge.next];
        smoothed[vertex] = normalized(sum);
    }
};

/// Enters one view among the candidates of the faces that it shows whole.
struct SurveyFaces {
    static constexpr float kMinCosine = 0.05f;  ///< Nearly edge on, which is still better than no photo.
    static constexpr int kMaxSamplesPerEdge = 16;
    static constexpr float kSampleStepPx = 3;
    static constexpr int kOutlineReachPx = 3;

    Scene scene;
    raster::FaceList list;
    int index = 0;
    View view;
    ImageView<const Rgba8> photo;
    DepthView depth;
    Span<Candidates> candidates;
    Span<int> skyCounts;  ///< For each face, the views that show sky in its place.

    /// A face in the camera's frame.
    struct Sighting {
        Vec3f corners[3], centre;
        float cosine = 0;
        float depthPerPixel = 0;  ///< How much its depth may change from one pixel of the map to the next.
    };

    MAQUETTE_HD void operator()(int place) const {
        const int face = list[place];
        Sighting seen;
        Vec2f pixels[3];
        if (!sight(face, seen, pixels)) return;
        const float longestPx =
            std::sqrt(maxOf(squaredNorm(pixels[1] - pixels[0]),
                            maxOf(squaredNorm(pixels[2] - pixels[1]), squaredNorm(pixels[0] - pixels[2]))));
        const int steps = clampTo(int(longestPx / kSampleStepPx), 2, kMaxSamplesPerEdge);
        Vec3f color;
        float detail = 0;
        for (int i = 0; i < steps; ++i) {
            for (int j = 0; i + j < steps; ++j) {
                const float s = (float(i) + 1.0f / 3) / float(steps),
                            t = (float(j) + 1.0f / 3) / float(steps);
                const Vec3f point = seen.corners[0] * (1 - s - t) + seen.corners[1] * s + seen.corners[2] * t;
                const PixelQuad quad(photo, view.lens.project(point));
                if (quad.touchesSky()) ++skyCounts[face];
                if (quad.masked() || isHidden(point, seen)) return;
                color += quad.color();
                detail += quad.detail();
            }
        }
        const float share = 2 / float(steps * (steps + 1));
        Rgba8 mean = toBytes(color * share);
        mean.a = toByte(kDetailScale * detail * share);
        candidates[face].enter(index, -std::log(merit(seen, pixels[0])), mean);
    }

    MAQUETTE_HD bool sight(int face, Sighting& seen, Vec2f (&pixels)[3]) const {
        MAQUETTE_UNROLL
        for (int k = 0; k < 3; ++k) {
            const Vec3f corner = seen.corners[k] =
                view.cameraFromWorld * scene.positions[scene.faces[face][k]];
            // The map's frame keeps out what a lens's polynomial would fold back into the picture.
            if (!(corner.z > 0) || !depth.camera.contains(depth.camera.project(corner))) return false;
            pixels[k] = view.lens.project(corner);
            if (!(distanceToEdge(pixels[k]) >= 0)) return false;
        }
        seen.centre = (seen.corners[0] + seen.corners[1] + seen.corners[2]) * (1.0f / 3);
        const Vec3f toCamera = -normalized(seen.centre);
        const float ownCosine =
            dot(toCamera,
                normalized(cross(seen.corners[1] - seen.corners[0], seen.corners[2] - seen.corners[0])));
        // Smoothing bends the normals near a sharp edge, so the face's own has a say.
        constexpr float kOwnSay = 0.25f;
        constexpr float kLeastOwnCosine = -0.1f;  // Noise may turn a face slightly away.
        constexpr float kFlattest = 0.15f;        // Bounds the slack, so that a slanting face can be hidden.
        seen.cosine = (1 - kOwnSay) * dot(toCamera, view.cameraFromWorld.rotation * scene.normal(face)) +
                      kOwnSay * ownCosine;
        if (seen.cosine < kMinCosine || ownCosine < kLeastOwnCosine) return false;
        seen.depthPerPixel =
            seen.centre.z / (depth.camera.fx * maxOf(kFlattest, minOf(seen.cosine, ownCosine)));
        return !isHidden(seen.corners[0], seen) && !isHidden(seen.corners[1], seen) &&
               !isHidden(seen.corners[2], seen);
    }

    MAQUETTE_HD float distanceToEdge(Vec2f pixel) const {
        return minOf(minOf(pixel.x, float(photo.width) - pixel.x),
                     minOf(pixel.y, float(photo.height) - pixel.y));
    }

    MAQUETTE_HD bool isHidden(Vec3f point, const Sighting& seen) const {
        const Vec2f at = depth.camera.project(point);
        const float nearest = depth.depth.clamped(int(at.x), int(at.y));
        return nearest > 0 && nearest < point.z - 2 * seen.depthPerPixel;
    }

    /// Pixels for each unit of area, less for a slanting view, at the picture's edge, and beside an outline,
    /// where a small error in the mesh brings in the colour of something else.
    MAQUETTE_HD float merit(const Sighting& seen, Vec2f pixel) const {
        constexpr float kAtEdge = 0.1f, kEdgeBand = 0.02f;  // The band is a share of the width.
        // What stands in front may cover the face itself, and so is worse than what lies behind.
        constexpr float kBesideNearer = 0.05f, kBesideFarther = 0.3f;
        const float z = seen.centre.z;
        const float density = square(view.lens.fx / z) * seen.cosine * norm(seen.centre) / z;
        const float inside = minOf(1.0f, kAtEdge + distanceToEdge(pixel) / (kEdgeBand * float(photo.width)));
        const Vec2f at = depth.camera.project(seen.centre);
        float clear = 1;
        for (int k = 0; k < 4; ++k) {
            const float beside =
                depth.depth.clamped(int(at.x) + (k & 1 ? kOutlineReachPx : -kOutlineReachPx),
                                    int(at.y) + (k & 2 ? kOutlineReachPx : -kOutlineReachPx));
            if (std::abs(beside - z) > 4 * kOutlineReachPx * seen.depthPerPixel)
                clear = minOf(clear, beside > 0 && beside < z ? kBesideNearer : kBesideFarther);
        }
        return density * seen.cosine * inside * clear;
    }
};

struct MarkSighted {
    Span<const Candidates> candidates;
    Span<const int> skyCounts;
    Span<std::uint32_t> marks;

    MAQUETTE_HD void operator()(int face) const {
        marks[face] = candidates[face].views[0] != kUnseen || skyCounts[face] > 0 ? 1 : 0;
    }
};

struct ListSightings {
    Span<const Candidates> candidates;
    Span<const int> skyCounts;
    Span<const std::uint32_t> slots;
    Span<FaceSighting> sightings;

    MAQUETTE_HD void operator()(int face) const {
        if (slots[face] != slots[face + 1])
            sightings[slots[face]] = {face, skyCounts[face], candidates[face]};
    }
};

struct AddSightings {
    Span<const FaceSighting> sightings;
    Span<Candidates> candidates;
    Span<int> skyCounts;

    MAQUETTE_HD void operator()(int i) const {
        const int face = sightings[i].face;
        const Candidates& offered = sightings[i].candidates;
        skyCounts[face] += sightings[i].skyCount;
        for (int slot = 0; slot < offered.count(); ++slot)
            candidates[face].enter(offered.views[slot], offered.costs[slot], offered.colors[slot]);
    }
};

/// Where most views show sky, the others show something in front of it, such as a tree.
struct ForgetSkyFaces {
    Span<const int> skyCounts;
    Span<Candidates> candidates;

    MAQUETTE_HD void operator()(int face) const {
        if (skyCounts[face] == 0 || skyCounts[face] < 2 * candidates[face].count()) return;
        for (int& view : candidates[face].views) view = kUnseen;
    }
};

/// One face, as the fit of the exposures takes it.
struct FaceSample {
    Vec3f centre;
    Candidates candidates;
};

struct SampleFaces {
    Scene scene;
    Span<FaceSample> samples;

    MAQUETTE_HD void operator()(int i) const {
        const int face = int(std::size_t(i) * scene.faces.size / samples.size);
        samples[i] = {scene.centre(face), scene.candidates[face]};
    }
};

}  // namespace maquette::texture
