#include "core/map/boundary.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "core/base/color.h"
#include "core/base/parallel.h"

namespace maquette {
namespace {

/// An edge is listed in every band that it crosses, so more bands would cost memory by their square.
constexpr std::size_t kMostBands = 512;
constexpr std::size_t kGrain = 1 << 14;
/// A vertex this close to the line, as a share of a face's edge, counts as on it: a cut would leave a sliver.
constexpr double kLeastCut = 1e-3;

}  // namespace

std::vector<double> crossingsOf(const std::vector<Vec2d>& polygon, Vec2d from, Vec2d to) {
    const Vec2d along = to - from, across{-along.y, along.x};
    std::vector<double> crossings;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec2d a = polygon[i] - from, b = polygon[(i + 1) % polygon.size()] - from;
        const double sideA = dot(a, across), sideB = dot(b, across);
        if ((sideA > 0) != (sideB > 0))
            crossings.push_back(dot(a + (b - a) * (sideA / (sideA - sideB)), along) / squaredNorm(along));
    }
    std::ranges::sort(crossings);
    return crossings;
}

void keepFlagged(Geometry& geometry, const std::vector<std::uint8_t>& flags) {
    keepFlagged(geometry.positions, flags);
    keepFlagged(geometry.normals, flags);
    keepFlagged(geometry.colors, flags);
    keepFlagged(geometry.deviations, flags);
}

BoundaryPrism::BoundaryPrism(const MapWarp& sheetFromWorld, std::vector<Vec2d> polygon)
    : sheetFromWorld_(sheetFromWorld),
      corners_(std::move(polygon)),
      edgesOfBands_(minOf(corners_.size(), kMostBands)) {
    const auto [lowest, highest] = std::ranges::minmax(corners_, {}, &Vec2d::y);
    bottom_ = lowest.y;
    if (highest.y > lowest.y) bandHeight_ = (highest.y - lowest.y) / double(edgesOfBands_.size());
    corners_.push_back(corners_.front());
    for (int edge = 0; edge + 1 < int(corners_.size()); ++edge) {
        const int a = bandOf(corners_[edge].y), b = bandOf(corners_[edge + 1].y);
        for (int band = minOf(a, b); band <= maxOf(a, b); ++band) edgesOfBands_[band].push_back(edge);
    }
}

Vec2d BoundaryPrism::placeOf(Vec3f position) const {
    const Vec3d place = sheetFromWorld_(position.as<double>());
    return {place.x, place.y};
}

int BoundaryPrism::bandOf(double y) const {
    return int(minOf(maxOf(0.0, (y - bottom_) / bandHeight_), double(edgesOfBands_.size() - 1)));
}

bool BoundaryPrism::contains(Vec2d place) const {
    bool isInside = false;
    for (const int edge : edgesOfBands_[bandOf(place.y)]) {
        const Vec2d a = corners_[edge] - place, b = corners_[edge + 1] - place;
        if ((a.y > 0) != (b.y > 0) && (a.x * b.y > a.y * b.x) == (b.y > 0)) isInside = !isInside;
    }
    return isInside;
}

std::vector<int> BoundaryPrism::edgesNear(Vec2d low, Vec2d high) const {
    std::vector<int> edges;
    for (int band = bandOf(low.y); band <= bandOf(high.y); ++band)
        for (const int edge : edgesOfBands_[band]) {
            const Vec2d first = lowest(corners_[edge], corners_[edge + 1]),
                        last = highest(corners_[edge], corners_[edge + 1]);
            if (first.x <= high.x && last.x >= low.x && first.y <= high.y && last.y >= low.y)
                edges.push_back(edge);
        }
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    return edges;
}

std::vector<std::uint8_t> BoundaryPrism::flagsOf(const std::vector<Vec3f>& positions) const {
    std::vector<std::uint8_t> flags(positions.size());
    parallelRanges(positions.size(), kGrain, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) flags[i] = contains(placeOf(positions[i])) ? 1 : 0;
    });
    return flags;
}

/// Splits each face along the edges that pass through it, which leaves convex pieces that lie wholly within
/// or without. Two faces share the vertex at which their common side is cut.
class BoundaryPrism::Cutter {
public:
    Cutter(const BoundaryPrism& prism, TexturedMesh mesh)
        : prism_(prism),
          mesh_(std::move(mesh)),
          faces_(std::exchange(mesh_.geometry.faces, {})),
          textures_(std::exchange(mesh_.faces, {})) {
        for (const Vec3f position : mesh_.geometry.positions) places_.push_back(prism.placeOf(position));
    }

    TexturedMesh run() {
        std::vector<Piece> pieces;
        for (std::size_t face = 0; face < faces_.size(); ++face) {
            const FaceTexture texture = textures_.empty() ? FaceTexture{} : textures_[face];
            const auto [a, b, c] = faces_[face];
            pieces.resize(1);
            pieces[0] = {{a, texture.uvs[0]}, {b, texture.uvs[1]}, {c, texture.uvs[2]}};
            for (const int edge : prism_.edgesNear(lowest(places_[a], lowest(places_[b], places_[c])),
                                                   highest(places_[a], highest(places_[b], places_[c]))))
                for (std::size_t piece = pieces.size(); piece-- > 0;) split(pieces, piece, edge);
            for (const Piece& piece : pieces) keepIfWithin(piece, texture);
        }
        dropUnusedVertices();
        return std::move(mesh_);
    }

private:
    struct Corner {
        int vertex = 0;
        Vec2f uv;
    };
    using Piece = std::vector<Corner>;

    void split(std::vector<Piece>& pieces, std::size_t index, int edge) {
        const Vec2d from = prism_.corners_[edge], along = prism_.corners_[edge + 1] - from;
        const auto sideOf = [&](const Corner& corner) {
            const Vec2d offset = places_[corner.vertex] - from;
            return along.x * offset.y - along.y * offset.x;
        };
        const Piece& piece = pieces[index];
        const auto [least, most] = std::ranges::minmax(piece, {}, sideOf);
        const double slack = kLeastCut * (sideOf(most) - sideOf(least));
        if (sideOf(least) >= -slack || sideOf(most) <= slack) return;
        Piece left, right;
        for (std::size_t i = 0; i < piece.size(); ++i) {
            const Corner &a = piece[i], &b = piece[(i + 1) % piece.size()];
            const double sideA = sideOf(a), sideB = sideOf(b);
            if (sideA >= -slack) left.push_back(a);
            if (sideA <= slack) right.push_back(a);
            if (minOf(sideA, sideB) >= -slack || maxOf(sideA, sideB) <= slack) continue;
            const auto share = float(sideA / (sideA - sideB));
            left.push_back({vertexBetween(a.vertex, b.vertex, share, edge), a.uv + (b.uv - a.uv) * share});
            right.push_back(left.back());
        }
        pieces[index] = std::move(left);
        pieces.push_back(std::move(right));
    }

    int vertexBetween(int a, int b, float share, int edge) {
        const auto [entry, isNew] = cuts_.try_emplace({minOf(a, b), maxOf(a, b), edge}, int(places_.size()));
        if (!isNew) return entry->second;
        const auto mix = [share](auto first, auto second) { return first + (second - first) * share; };
        auto& [origin, positions, normals, colors, faces, deviations] = mesh_.geometry;
        places_.push_back(mix(places_[a], places_[b]));
        positions.push_back(mix(positions[a], positions[b]));
        const int nearer = share < 0.5f ? a : b;
        if (!normals.empty()) normals.push_back(normals[nearer]);
        if (!deviations.empty()) deviations.push_back(deviations[nearer]);
        if (!colors.empty()) colors.push_back(toBytes(mix(toFloats(colors[a]), toFloats(colors[b]))));
        return entry->second;
    }

    void keepIfWithin(const Piece& piece, FaceTexture texture) {
        Vec2d middle;
        for (const Corner& corner : piece) middle += places_[corner.vertex] / double(piece.size());
        if (!prism_.contains(middle)) return;
        for (std::size_t i = 2; i < piece.size(); ++i) {
            mesh_.geometry.faces.push_back({piece[0].vertex, piece[i - 1].vertex, piece[i].vertex});
            std::ranges::copy(std::array{piece[0].uv, piece[i - 1].uv, piece[i].uv}, texture.uvs);
            if (!textures_.empty()) mesh_.faces.push_back(texture);
        }
    }

    void dropUnusedVertices() {
        std::vector<std::uint8_t> isUsed(places_.size());
        for (const Vec3i face : mesh_.geometry.faces) isUsed[face.x] = isUsed[face.y] = isUsed[face.z] = 1;
        std::vector<int> numbers(isUsed.size());
        std::exclusive_scan(isUsed.begin(), isUsed.end(), numbers.begin(), 0);
        for (Vec3i& face : mesh_.geometry.faces) face = {numbers[face.x], numbers[face.y], numbers[face.z]};
        keepFlagged(mesh_.geometry, isUsed);
    }

    const BoundaryPrism& prism_;
    TexturedMesh mesh_;
    std::vector<Vec3i> faces_;
    std::vector<FaceTexture> textures_;
    std::vector<Vec2d> places_;
    std::map<std::array<int, 3>, int> cuts_;  ///< By the ends of a face's side, and the polygon's edge.
};

TexturedMesh BoundaryPrism::cut(TexturedMesh mesh) const {
    mesh = Cutter(*this, std::move(mesh)).run();
    std::vector<std::uint8_t> isUsed(mesh.pages.size());
    for (const FaceTexture& face : mesh.faces) isUsed[face.page] = 1;
    for (FaceTexture& face : mesh.faces)
        face.page = int(std::count(isUsed.begin(), isUsed.begin() + face.page, 1));
    keepFlagged(mesh.pages, isUsed);
    return mesh;
}

}  // namespace maquette
