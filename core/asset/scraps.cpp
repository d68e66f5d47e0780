#include "core/asset/scraps.h"

#include "core/base/parallel.h"
#include "core/mend/links.h"
#include "core/mend/parts.h"

namespace maquette::asset {
namespace {

/// A scrap has less area than this many faces, and is shorter than that many of their edges.
constexpr double kScrapFaces = 2, kScrapEdges = 3;

/// Of a face with equal sides.
double edgeOf(double faceArea) {
    return std::sqrt(faceArea * 4 / std::sqrt(3.0));
}

struct LoosePiece {
    Vec3f low, high;
    double area = 0;
    bool stays = false;
};

Tidied withoutSmallPieces(const Geometry& mesh, const std::vector<std::uint8_t>& pinned, double faceArea) {
    const std::vector<int> roots = mend::piecesOf(mesh.positions.size(), mesh.faces);
    std::vector<int> places(roots.size());
    std::vector<LoosePiece> pieces;
    for (int vertex = 0; vertex < int(roots.size()); ++vertex) {
        const Vec3f own = mesh.positions[vertex];
        places[vertex] = roots[vertex] == vertex ? int(pieces.size()) : places[roots[vertex]];
        LoosePiece& piece =
            roots[vertex] == vertex ? pieces.emplace_back(LoosePiece{own, own}) : pieces[places[vertex]];
        piece.low = lowest(piece.low, own);
        piece.high = highest(piece.high, own);
        piece.stays = piece.stays || (!pinned.empty() && pinned[vertex] != 0);
    }
    for (const Vec3i face : mesh.faces)
        pieces[places[face.x]].area += norm(mend::areaVectorOf(mesh.positions, face)) / 2;
    std::ranges::max_element(pieces, {}, &LoosePiece::area)->stays = true;

    Tidied result;
    for (LoosePiece& piece : pieces) {
        piece.stays = piece.stays || piece.area >= kScrapFaces * faceArea ||
                      norm(piece.high - piece.low) >= kScrapEdges * edgeOf(faceArea);
        if (!piece.stays) result.droppedArea += piece.area;
    }
    std::vector<int> newIndices(roots.size(), -1);
    for (std::size_t vertex = 0; vertex < roots.size(); ++vertex) {
        if (!pieces[places[vertex]].stays) continue;
        newIndices[vertex] = int(result.mesh.positions.size());
        result.mesh.positions.push_back(mesh.positions[vertex]);
        if (!mesh.colors.empty()) result.mesh.colors.push_back(mesh.colors[vertex]);
        if (!pinned.empty()) result.pinned.push_back(pinned[vertex]);
    }
    result.mesh.faces.reserve(mesh.faces.size());
    for (const Vec3i face : mesh.faces)
        if (newIndices[face.x] >= 0)
            result.mesh.faces.push_back({newIndices[face.x], newIndices[face.y], newIndices[face.z]});
    return result;
}

/// A fan round its middle will do, since the simplifier takes it all away.
void closeHole(Tidied& tidied, const std::vector<int>& rim) {
    Geometry& mesh = tidied.mesh;
    Vec3f sum;
    for (const int vertex : rim) sum += mesh.positions[vertex] - mesh.positions[rim.front()];
    for (std::size_t i = 0; i < rim.size(); ++i)
        mesh.faces.push_back({rim[i], rim[(i + 1) % rim.size()], int(mesh.positions.size())});
    mesh.positions.push_back(mesh.positions[rim.front()] + sum / float(rim.size()));
    if (!mesh.colors.empty()) mesh.colors.push_back(mesh.colors[rim.front()]);
    if (!tidied.pinned.empty()) tidied.pinned.push_back(0);
}

void closeSmallHoles(Tidied& tidied, double longestRim) {
    const std::vector<Vec3f>& positions = tidied.mesh.positions;
    const mend::Links links(positions.size(), tidied.mesh.faces);
    std::vector<int> next(positions.size());
    parallelRanges(next.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
        for (std::size_t vertex = begin; vertex < end; ++vertex)
            next[vertex] =
                tidied.pinned.empty() || tidied.pinned[vertex] == 0 ? links.nextOnRim(int(vertex)) : -1;
    });
    for (int first = 0; first < int(next.size()); ++first) {
        std::vector<int> rim;
        double length = 0;
        int vertex = first;
        for (; next[vertex] >= 0; vertex = std::exchange(next[vertex], -1)) {
            rim.push_back(vertex);
            length += norm(positions[next[vertex]] - positions[vertex]);
        }
        if (vertex == first && rim.size() >= 3 && length < longestRim) closeHole(tidied, rim);
    }
}

}  // namespace

Tidied withoutScraps(const Geometry& mesh, const std::vector<std::uint8_t>& pinned, double faceArea) {
    Tidied result = withoutSmallPieces(mesh, pinned, faceArea);
    closeSmallHoles(result, 3 * edgeOf(faceArea));  // One face's outline.
    return result;
}

}  // namespace maquette::asset
