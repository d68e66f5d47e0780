#pragma once

#include "core/surface/trim.h"

// No camera can see the back of a solid's surface. A stretch that shows the cameras its back more often than
// its front either floats in the room, or was closed around nothing.
namespace maquette::surface {

/// For each vertex, how much the cameras see of its front and of its back, when the faces that are dropped
/// hide nothing.
[[nodiscard]] Buffer<Vec2f> countSides(Backend& backend, const Contour& contour, Fans fans,
                                       Span<const Evidence> evidence, Span<const DepthView> views,
                                       Span<const int> droppedIn);

/// The faces that are dropped get no area.
struct ListLivingFaces {
    Span<const Vec3i> faces;
    Span<const int> droppedIn;
    Span<Vec3i> living;

    MAQUETTE_HD void operator()(int i) const {
        living[i] = droppedIn[i] == kNeverDropped ? faces[i] : Vec3i{};
    }
};

/// Adds what one camera says about each vertex: to x if it sees the front, and to y if it sees the back or
/// looks through.
struct CountSides {
    DepthView measured, drawn;
    ImageView<const int> drawnFaces;
    Span<const Vec3f> positions;
    Span<const Vec3i> faces;
    Span<const Evidence> evidence;
    Span<Vec2f> sides;
    /// Stereo often misses a thin part, so looking through counts for less than seeing.
    static constexpr float kThroughWorth = 0.4f;
    /// A camera that is much nearer than those which made the vertex counts for up to so many.
    static constexpr float kMostSay = 16;

    MAQUETTE_HD void operator()(int vertex) const {
        constexpr float kReachPx = 3, kUsualCellPx = 4;
        constexpr float kSameDepth = 0.01f, kFarBehind = 0.1f;  // As shares of the depth.
        const Rigid3f& pose = drawn.cameraFromWorld;
        const Vec3f p = pose * positions[vertex];
        if (p.z <= 0) return;
        const Vec2f pixel = drawn.camera.project(p), at = measured.camera.project(p);
        if (!drawn.camera.contains(pixel)) return;
        const Evidence& own = evidence[vertex];
        const float say = clampTo(own.grain * measured.camera.fx / (kUsualCellPx * p.z), 1.0f, kMostSay);
        const float gap = measured.depth.clamped(int(at.x), int(at.y)) - p.z;
        const bool through = gap > kFarBehind * p.z + 2 * std::abs(own.deviation);
        // Seen from behind, the rim of any solid lies before what is beyond it.
        const bool facing = dot(pose.rotation * own.normal, p) < 0;
        if (through && (facing || say > 1)) sides[vertex].y += say * kThroughWorth;

        const int x = int(pixel.x), y = int(pixel.y);
        const float nearest = drawn.depth(x, y);
        if (nearest == 0 || p.z > nearest + kReachPx * p.z / drawn.camera.fx) return;
        if (facing) {
            if (!through) sides[vertex].x += say;
            return;
        }
        const Vec3i face = faces[drawnFaces(x, y)];
        const Vec3f a = positions[face.x], normal = cross(positions[face.y] - a, positions[face.z] - a);
        if (dot(pose.rotation * normal, pose * a) < 0) return;  // The far side of something thin.
        // A sheet that this camera measured too is real, whichever way it faces.
        if (std::abs(gap) > kSameDepth * p.z) sides[vertex].y += say;
    }
};

struct BlurSides {
    Fans fans;
    Span<const Vec2f> sides;
    Span<Vec2f> blurred;

    MAQUETTE_HD void operator()(int vertex) const {
        Vec2f sum = sides[vertex];
        for (const Wedge& wedge : fans[vertex]) sum += sides[wedge.next];
        blurred[vertex] = sum / float(1 + fans[vertex].count());
    }
};

struct DropBackFaces {
    Span<const Vec3i> faces;
    Span<const Evidence> evidence;
    Span<const Vec2f> sides;
    Span<int> droppedIn;
    /// Against one view of the back. The margin spares what a single camera glimpses at its outline.
    static constexpr float kFrontWorth = 1;
    static constexpr float kFilledFrontWorth = 0.3f;
    static constexpr float kBackMargin = 0.5f;

    MAQUETTE_HD float excess(int vertex) const {
        const bool measured =
            evidence[vertex].standing == Standing::Measured && evidence[vertex].deviation > 0;
        return sides[vertex].y - (measured ? kFrontWorth : kFilledFrontWorth) * sides[vertex].x - kBackMargin;
    }
    MAQUETTE_HD void operator()(int i) const {
        if (excess(faces[i].x) + excess(faces[i].y) + excess(faces[i].z) > 0) droppedIn[i] = 0;
    }
};

}  // namespace maquette::surface
