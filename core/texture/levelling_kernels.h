#pragma once

#include "core/base/sums.h"
#include "core/texture/scene.h"

// Each face gets an offset to its colour. Neighbours of one label want the same offset; across a seam they
// want offsets that cancel the step between their photos.
namespace maquette::texture {

/// A labelled scene with its offsets.
struct Coloring {
    Scene scene;
    Span<const int> labels;
    Span<const Vec3f> offsets;

    /// Without the offset. A face that no view shows starts from the mesh's own colour.
    MAQUETTE_HD Vec3f start(int face) const {
        return labels[face] == kUnseen ? scene.ownFaceColor(face) : shownBy(face, labels[face]);
    }
    MAQUETTE_HD Vec3f finished(int face) const { return start(face) + offsets[face]; }
    /// As the photo has it.
    MAQUETTE_HD Vec3f raw(int face) const {
        const Candidates& own = scene.candidates[face];
        return labels[face] == kUnseen ? finished(face) : toFloats(own.colors[own.slotOf(labels[face])]);
    }
    MAQUETTE_HD Vec3f shownBy(int face, int view) const {
        return scene.levelled(face, scene.candidates[face].slotOf(view));
    }
    MAQUETTE_HD bool isSeam(int face, int other) const {
        return other >= 0 && labels[face] != kUnseen && labels[other] != kUnseen &&
               labels[face] != labels[other];
    }

    struct Step {
        Vec3f rise;
        float weight = 0;
    };
    /// How much brighter the other face's view is. It is measured on the faces that both views show; failing
    /// that, the two faces are taken to be alike. Weights are low so that a seam is averaged along its
    /// length.
    MAQUETTE_HD Step stepTo(int face, int other) const {
        const int own = labels[face], theirs = labels[other];
        Vec3f sum;
        float count = 0;
        for (int side = 0; side < 2; ++side) {
            const int both = side == 0 ? face : other;
            if (scene.candidates[both].slotOf(side == 0 ? theirs : own) < 0) continue;
            sum += shownBy(both, theirs) - shownBy(both, own);
            count += 1;
        }
        constexpr float kMeasuredWeight = 0.25f, kAssumedWeight = 0.05f;
        constexpr float kOutlierStep = 50;  // In levels; a larger step more likely shows another thing.
        const Vec3f rise = count > 0 ? sum / count : start(other) - start(face);
        return {rise, (count > 0 ? kMeasuredWeight : kAssumedWeight) /
                          (1 + squaredNorm(rise) / square(kOutlierStep))};
    }
};

/// A face's wish: `pull` plus the mean of its neighbours' offsets under `weights`.
struct Links {
    Vec3f weights, pull;
};

struct LinkFaces {
    Coloring coloring;
    float retention = 1;  ///< Below 1, so that offsets fade with the distance from a seam.
    Span<Links> links;

    MAQUETTE_HD void operator()(int face) const {
        Links sum;
        const int label = coloring.labels[face];
        for (int k = 0; k < 3 && label != kUnseen; ++k) {
            const int other = coloring.scene.neighbours[face][k];
            if (coloring.isSeam(face, other)) {
                const Coloring::Step step = coloring.stepTo(face, other);
                sum.weights[k] = step.weight;
                sum.pull += step.rise * step.weight;
            } else if (other >= 0 && coloring.labels[other] == label) {
                sum.weights[k] = 1;
            }
        }
        const float total = sum.weights.x + sum.weights.y + sum.weights.z;
        const float scale = total > 0 ? retention / total : 0;
        links[face] = {sum.weights * scale, sum.pull * scale};
    }
};

/// One of Chebyshev's iterations, which need no sums. It overwrites the iterate before the current one.
struct RelaxOffsets {
    Span<const Vec3i> neighbours;
    Span<const Links> links;
    Span<const Vec3f> current;
    float momentum = 1;
    Span<Vec3f> older;

    MAQUETTE_HD void operator()(int face) const {
        const Vec3i around = highest(neighbours[face], Vec3i{});
        const Links own = links[face];
        const Vec3f wish = own.pull + current[around.x] * own.weights.x + current[around.y] * own.weights.y +
                           current[around.z] * own.weights.z;
        older[face] += (wish - older[face]) * momentum;
    }
};

/// The steps in colour that are left across the seams, and their number.
struct MeasureSeams {
    using Sum = Sums<double, 2>;
    Coloring coloring;

    MAQUETTE_HD void operator()(int face, Sum& sum) const {
        for (int k = 0; k < 3; ++k) {
            const int other = coloring.scene.neighbours[face][k];
            if (other < face || !coloring.isSeam(face, other)) continue;
            const Vec3f left =
                coloring.stepTo(face, other).rise + coloring.offsets[other] - coloring.offsets[face];
            sum[0] += std::sqrt(squaredNorm(left) / 3);
            sum[1] += 1;
        }
    }
};

struct MarkUnseen {
    Span<const int> labels;
    Span<std::uint32_t> marks;

    MAQUETTE_HD void operator()(int face) const { marks[face] = labels[face] == kUnseen ? 1 : 0; }
};

/// A colour, and in w the number of faces from the nearest that a view shows, plus 1; 0 while there is none.
struct StartFill {
    Coloring coloring;
    Span<Vec4f> fill;

    MAQUETTE_HD void operator()(int face) const {
        const Vec3f color = coloring.finished(face);
        fill[face] = coloring.labels[face] == kUnseen ? Vec4f{} : Vec4f{color.x, color.y, color.z, 1};
    }
};

/// Carries the known colours one face farther, and smooths those behind.
struct SpreadFill {
    Span<const int> unseen;
    Span<const Vec3i> neighbours;
    Span<const Vec4f> fill;
    Span<Vec4f> next;
    Span<int> grew;

    MAQUETTE_HD void operator()(int i) const {
        const int face = unseen[i];
        const Vec4f own = fill[face];
        Vec3f sum = own.xyz();
        float count = own.w > 0 ? 1 : 0, distance = own.w;
        for (int k = 0; k < 3; ++k) {
            const int other = neighbours[face][k];
            if (other < 0 || fill[other].w == 0) continue;
            sum += fill[other].xyz();
            count += 1;
            if (own.w == 0) distance = fill[other].w + 1;
        }
        if (count == 0) return;
        if (own.w == 0) fetchOr(grew[0], 1);
        next[face] = {sum.x / count, sum.y / count, sum.z / count, distance};
    }
};

/// Far from what the views show, the mesh's own colours take over.
struct AdoptFill {
    static constexpr float kFadeStart = 8, kFadeLength = 20;  ///< In faces.

    Scene scene;
    Span<const int> unseen;
    Span<const Vec4f> fill;
    Span<Vec3f> offsets;

    MAQUETTE_HD void operator()(int i) const {
        const int face = unseen[i];
        const Vec4f spread = fill[face];
        const float fade =
            scene.vertexColors.empty() ? 0 : clampTo((spread.w - kFadeStart) / kFadeLength, 0.0f, 1.0f);
        offsets[face] = (spread.xyz() - scene.ownFaceColor(face)) * (spread.w > 0 ? 1 - fade : 0);
    }
};

/// For snapshots: each vertex stands for its first face.
struct ColorVertices {
    Coloring coloring;
    Span<Rgba8> photoColors, rawColors, colors;

    MAQUETTE_HD void operator()(int vertex) const {
        const surface::Fan fan = coloring.scene.fans[vertex];
        const int face = fan.count() > 0 ? fan.first->face : 0, label = coloring.labels[face];
        photoColors[vertex] = colorOfPhoto(label == kUnseen ? -1 : coloring.scene.views[label].photo);
        rawColors[vertex] = toBytes(coloring.raw(face));
        colors[vertex] = toBytes(coloring.finished(face));
    }
};

/// For snapshots of the survey: the best view of each face so far.
struct LabelBest {
    Span<const Candidates> candidates;
    Span<int> labels;

    MAQUETTE_HD void operator()(int face) const {
        const Candidates& own = candidates[face];
        int best = 0;
        for (int slot = 1; slot < own.count(); ++slot)
            if (own.costs[slot] < own.costs[best]) best = slot;
        labels[face] = own.views[best];
    }
};

}  // namespace maquette::texture
