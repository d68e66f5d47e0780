#pragma once

#include "core/surface/trim.h"

// The volume decides where a gap is closed, but only coarsely what shape it has. Here the normals of its rim
// spread across it, and its vertices move until they agree with them: planes and spheres come out exactly.
namespace maquette::surface {

/// Shapes and colours the vertices that were not measured.
void fairGaps(Backend& backend, TrimmedMesh& mesh, Fans fans);

/// Evens out the triangles and the border, and takes `smoothing` passes of noise off without shrinking.
void polish(Backend& backend, Buffer<Vec3f>& positions, Fans fans, int smoothing);

/// Carries this share of each sweep's change into the next, which speeds diffusion up about tenfold.
inline constexpr float kMomentum = 0.88f;

/// How far a vertex must move along its normal for the chord to a neighbour to be that of a circle.
MAQUETTE_HD float riseTowards(Vec3f chord, Vec3f normal, Vec3f otherNormal) {
    return dot(chord, normal + otherNormal) / 2;
}

struct StartFairing {
    Span<const Evidence> evidence;
    Span<Vec3f> normals, colors;
    Span<std::uint32_t> loose;

    MAQUETTE_HD void operator()(int vertex) const {
        normals[vertex] = evidence[vertex].normal;
        colors[vertex] = toFloats(evidence[vertex].color);
        loose[vertex] = evidence[vertex].standing == Standing::Measured ? 0 : 1;
    }
};

/// One sweep. `older` holds the sweep before `values`, and gets the one after.
struct Diffuse {
    Fans fans;
    Span<const int> loose;
    Span<const Vec3f> values;
    Span<Vec3f> older;

    MAQUETTE_HD void operator()(int i) const {
        const int vertex = loose[i];
        Vec3f sum;
        for (const Wedge& wedge : fans[vertex]) sum += values[wedge.next] + values[wedge.previous];
        older[vertex] = sum / float(2 * fans[vertex].count()) + (values[vertex] - older[vertex]) * kMomentum;
    }
};

/// Where the rim's normals contradict each other or the contour, the contour's stay.
struct AdoptDiffused {
    Span<const int> loose;
    Span<const Vec3f> colors;
    Span<Vec3f> normals;
    Span<Evidence> evidence;

    MAQUETTE_HD void operator()(int i) const {
        const int vertex = loose[i];
        const float trust = clampTo(4 * dot(normals[vertex], evidence[vertex].normal) - 2, 0.0f, 1.0f);
        normals[vertex] = normalized(normals[vertex] * trust + evidence[vertex].normal * (1 - trust));
        evidence[vertex].color = toBytes(colors[vertex]);
    }
};

/// One sweep, with `older` as in `Diffuse`.
struct FollowNormals {
    Fans fans;
    Span<const int> loose;
    Span<const Vec3f> normals, positions;
    Span<Vec3f> older;

    MAQUETTE_HD void operator()(int i) const {
        const int vertex = loose[i];
        const Vec3f position = positions[vertex], normal = normals[vertex];
        float rise = 0;
        for (const Wedge& wedge : fans[vertex]) {
            for (const int other : {wedge.next, wedge.previous}) {
                const float agreement = maxOf(1 + dot(normal, normals[other]), 0.0f) / 2;
                rise += agreement * riseTowards(positions[other] - position, normal, normals[other]);
            }
        }
        older[vertex] = position + normal * (rise / float(2 * fans[vertex].count())) +
                        (position - older[vertex]) * kMomentum;
    }
};

struct PolishVertices {
    Fans fans;
    Span<const Vec3f> positions, normals;
    float evening, smoothing;  ///< The shares of a whole step along the surface, and across it.
    Span<Vec3f> results;

    MAQUETTE_HD void operator()(int vertex) const {
        const Fan fan = fans[vertex];
        const Vec3f position = positions[vertex], normal = normals[vertex];
        if (const Vec2i border = fan.borderNeighbours(); border.x >= 0) {
            const Vec3f middle = (positions[border.x] + positions[border.y]) / 2;
            results[vertex] = position + (middle - position) * (evening / 2);
            return;
        }
        Vec3f pull;
        float rise = 0, flatness = 1;
        for (const Wedge& wedge : fan) {
            const Vec3f chord = positions[wedge.next] - position;
            pull += chord;
            rise += riseTowards(chord, normal, normals[wedge.next]);
            flatness = minOf(flatness, dot(normal, normals[wedge.next]));
        }
        // Sliding far along the tangent plane would lift a vertex off a sharp bend.
        constexpr float kLeastSlide = 0.3f;
        const Vec3f slide = (pull - normal * dot(pull, normal)) * (evening * maxOf(flatness, kLeastSlide));
        results[vertex] = position + (slide + normal * (rise * smoothing)) / float(fan.count());
    }
};

struct DescribeVertices {
    Span<const Evidence> evidence;
    Span<Rgba8> colors;
    Span<float> deviations;

    MAQUETTE_HD void operator()(int vertex) const {
        const Evidence& own = evidence[vertex];
        colors[vertex] = own.color;
        deviations[vertex] =
            own.standing == Standing::Measured ? own.deviation : -maxOf(std::abs(own.deviation), 1e-20f);
    }
};

}  // namespace maquette::surface
