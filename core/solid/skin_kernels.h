#pragma once

#include "core/raster/raster.h"
#include "core/solid/skin.h"
#include "core/surface/cube_cases.h"
#include "core/surface/grid.h"

namespace maquette::solid {

inline constexpr int kWordBits = 32;

/// A bit for each node that is inside, in words along x. The border is outside, which closes the surface.
struct Insides {
    Lattice words;  ///< Its x counts words.
    Span<const std::uint32_t> bits;

    /// The bits of the nodes that lie at this corner of the cubes of a word's nodes.
    MAQUETTE_HD std::uint32_t at(Vec3i word, int corner) const {
        word += Vec3i{0, corner >> 1 & 1, corner >> 2};
        if (word.y >= words.size.y || word.z >= words.size.z) return 0;
        const int index = words.indexOf(word);
        if ((corner & 1) == 0) return bits[index];
        return bits[index] >> 1 | (word.x + 1 < words.size.x ? bits[index + 1] << (kWordBits - 1) : 0);
    }
    /// The word's nodes whose edge along the axis has a vertex.
    MAQUETTE_HD std::uint32_t crossings(Vec3i word, int axis) const {
        return at(word, 0) ^ at(word, 1 << axis);
    }
    /// Calls `visit(node, corners inside)` for the word's cubes that the surface passes through.
    template <class Visit>
    MAQUETTE_HD void visitCubes(Vec3i word, const Visit& visit) const {
        std::uint32_t corners[8], mixed = 0;
        for (int corner = 0; corner < 8; ++corner) {
            corners[corner] = at(word, corner);
            mixed |= corners[corner] ^ corners[0];
        }
        for (; mixed != 0; mixed &= mixed - 1) {
            const int bit = surface::lowestBit(mixed);
            int inside = 0;
            for (int corner = 0; corner < 8; ++corner) inside |= int(corners[corner] >> bit & 1) << corner;
            visit(Vec3i{word.x * kWordBits + bit, word.y, word.z}, inside);
        }
    }
};

struct PackInsides {
    Lattice lattice, words;
    Span<const float> values;
    Span<std::uint32_t> bits;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i word = words.nodeAt(i);
        std::uint32_t packed = 0;
        for (int bit = 0; bit < kWordBits; ++bit) {
            const Vec3i node{word.x * kWordBits + bit, word.y, word.z};
            if (!lattice.isOnBorder(node) && values[lattice.indexOf(node)] > kHalf) packed |= 1U << bit;
        }
        bits[i] = packed;
    }
};

struct CountSkin {
    Insides insides;
    Span<const surface::CubeCase> cases;
    Span<std::uint32_t> vertices, faces;

    MAQUETTE_HD void operator()(int i) const {
        const Vec3i word = insides.words.nodeAt(i);
        for (int axis = 0; axis < 3; ++axis) vertices[i] += surface::bitCount(insides.crossings(word, axis));
        insides.visitCubes(word, [&](Vec3i, int inside) { faces[i] += cases[inside].triangleCount; });
    }
};

struct CrossedEdge {
    Vec3i node;
    int axis = 0;
};

/// A word's vertices are numbered by axis, and then by node.
struct ListSkin {
    Insides insides;
    Span<const surface::CubeCase> cases;
    Span<const std::uint32_t> firstVertices, firstFaces;
    Span<CrossedEdge> edges;
    Span<Vec3i> faces;

    MAQUETTE_HD int vertexOn(Vec3i node, int axis) const {
        const Vec3i word{node.x / kWordBits, node.y, node.z};
        int vertex = int(firstVertices[insides.words.indexOf(word)]);
        for (int earlier = 0; earlier < axis; ++earlier)
            vertex += surface::bitCount(insides.crossings(word, earlier));
        return vertex + surface::bitCount(insides.crossings(word, axis) & ((1U << node.x % kWordBits) - 1));
    }

    MAQUETTE_HD void operator()(int i) const {
        std::uint32_t vertex = firstVertices[i], face = firstFaces[i];
        if (face == firstFaces[i + 1]) return;
        const Vec3i word = insides.words.nodeAt(i);
        for (int axis = 0; axis < 3; ++axis)
            for (std::uint32_t left = insides.crossings(word, axis); left != 0; left &= left - 1)
                edges[vertex++] = {{word.x * kWordBits + surface::lowestBit(left), word.y, word.z}, axis};
        insides.visitCubes(word, [&](Vec3i node, int inside) {
            for (int triangle = 0; triangle < cases[inside].triangleCount; ++triangle, ++face)
                for (int k = 0; k < 3; ++k) {
                    const int edge = cases[inside].edges[triangle][k];
                    faces[face][k] = vertexOn(node + surface::octantAt(edge % 8), edge / 8);
                }
        });
    }
};

/// A visitor that finds where a line last leaves the mesh, within one step.
struct LastExit {
    static constexpr float kSlack = 0.01f;  ///< So that no line slips between two faces.
    const ShapeView& shape;
    Vec3f start, step;
    float squaredReach;
    int item = -1;
    float along = -kSlack;
    Vec3f weights;

    MAQUETTE_HD void operator()(int candidate) {
        const Triangle face = shape.triangle(candidate);
        const float facing = dot(face.areaVector(), step);
        if (!(facing > 0)) return;
        const float share = dot(face.areaVector(), face.a - start) / facing;
        if (share <= along || share > 1 + kSlack) return;
        const Vec3f found = barycentricAlong(face.a, face.b, face.c, start, step);
        if (minOf(found.x, minOf(found.y, found.z)) < -kSlack) return;
        item = candidate;
        along = share;
        weights = found;
    }
};

struct PlaceSkinVertices {
    /// Keeps the vertices around one node apart, by far more than a file's rounding.
    static constexpr float kLeastShare = 0.04f;
    /// Over this many cells, invented surface fades from the nearest colour to the mean.
    static constexpr float kFadeCells = 10;
    /// From an edge's middle to its ends, with more than the slack of `LastExit`.
    static constexpr float kHalfEdgeCells = 0.52f;

    Winding winding;
    Lattice lattice;
    Span<const float> values;
    Span<const CrossedEdge> edges;
    Coat coat;
    Span<Vec3f> positions;
    Span<Rgba8> colors;
    Span<float> deviations;
    Span<Source> sources;

    MAQUETTE_HD Vec3f colorOn(int item, Vec3f weights) const {
        if (coat.colors.empty()) return coat.meanColor;
        Vec3f sum;
        for (int k = 0; k < 3; ++k) {
            const Rgba8 color = coat.colors[coat.faces[winding.shape.given[item]][k]];
            sum += Vec3i{color.r, color.g, color.b}.as<float>() * weights[k];
        }
        return sum;
    }
    /// That of the nearest corner, since a blend could lose the sign.
    MAQUETTE_HD float deviationOn(int item, Vec3f w) const {
        const int corner = w.x >= maxOf(w.y, w.z) ? 0 : w.y >= w.z ? 1 : 2;
        return coat.deviations.empty() ? 0 : coat.deviations[coat.faces[winding.shape.given[item]][corner]];
    }
    MAQUETTE_HD Vec3f inventedColor(Vec3f position) const {
        const proximity::Foot foot = winding.shape.nearest(position, kFadeCells * lattice.cell);
        if (foot.item < 0) return coat.meanColor;
        const Vec3f nearest = colorOn(foot.item, Vec3f{1, 1, 1} / 3);
        return nearest + (coat.meanColor - nearest) * (norm(foot.offset) / (kFadeCells * lattice.cell));
    }

    MAQUETTE_HD void operator()(int i) const {
        const int axis = edges[i].axis;
        const Vec3i low = edges[i].node, high = low + surface::octantAt(1 << axis);
        const bool rises = !lattice.isOnBorder(low) && values[lattice.indexOf(low)] > kHalf;
        const Vec3i inner = rises ? low : high, outer = rises ? high : low;
        const Vec3f start = lattice.placeOf(inner), step = (outer - inner).as<float>() * lattice.cell;
        const bool isOnFloor = winding.hasFloor && outer.z == 0;
        LastExit exit{winding.shape, start, step, square(kHalfEdgeCells * lattice.cell)};
        if (!isOnFloor) winding.shape.visit(start + step / 2, exit);

        const float within = values[lattice.indexOf(inner)], beyond = values[lattice.indexOf(outer)];
        const float along = exit.item >= 0   ? exit.along
                            : beyond < kHalf ? (within - kHalf) / (within - beyond)
                                             : kHalf;
        Vec3f position = start + step * clampTo(along, kLeastShare, 1 - kLeastShare);
        if (isOnFloor) position.z = 0;
        // Pressing the lowest cubes flat gives the base a sharp edge, in place of a bevel with the grid's
        // steps.
        if (winding.hasFloor && axis != 2 && inner.z == 1) position.z = kLeastShare * lattice.cell;
        const Vec3f color = exit.item >= 0 ? colorOn(exit.item, exit.weights) : inventedColor(position);
        const auto level = [](float value) { return std::uint8_t(clampTo(value + 0.5f, 0.0f, 255.0f)); };
        positions[i] = position;
        colors[i] = {level(color.x), level(color.y), level(color.z)};
        deviations[i] = exit.item >= 0 ? deviationOn(exit.item, exit.weights) : -lattice.cell;
        sources[i] = exit.item >= 0 ? Source::Mesh : isOnFloor ? Source::Floor : Source::Span;
    }
};

}  // namespace maquette::solid
