#include "core/mend/repair.h"

#include "core/base/color.h"
#include "core/base/partition.h"
#include "core/mend/links.h"
#include "core/mend/paint.h"
#include "core/mend/patch.h"
#include "core/mend/screen.h"

namespace maquette::mend {
namespace {

/// A loose piece is a crumb if it has no more faces than this, nor than that share of the mesh.
constexpr int kCrumbFaces = 32;
constexpr double kCrumbShare = 0.01;

bool hasAny(const Flags& flags) {
    return std::ranges::find(flags, 1) != flags.end();
}

template <class T>
void dropWhere(std::vector<T>& values, const Flags& isDropped) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
        if (isDropped[i] == 0) std::swap(values[count++], values[i]);
    values.resize(count);
}

/// The index that each element has after `dropWhere`.
std::vector<int> placesAfter(const Flags& isDropped) {
    std::vector<int> places(isDropped.size());
    for (std::size_t i = 1; i < places.size(); ++i) places[i] = places[i - 1] + 1 - isDropped[i - 1];
    return places;
}

/// Their vertices stay, and are marked as touched.
void dropFaces(TexturedMesh& mesh, const Flags& isDropped, Flags& touched) {
    const Flags more = verticesOf(mesh.geometry, isDropped);
    for (std::size_t i = 0; i < more.size(); ++i) touched[i] |= more[i];
    dropWhere(mesh.geometry.faces, isDropped);
    dropWhere(mesh.faces, isDropped);
}

void dropUnused(TexturedMesh& mesh) {
    Geometry& shape = mesh.geometry;
    Flags isUnused(shape.positions.size(), 1), isBlank(mesh.pages.size(), 1);
    for (const Vec3i face : shape.faces) isUnused[face.x] = isUnused[face.y] = isUnused[face.z] = 0;
    const std::vector<int> places = placesAfter(isUnused);
    for (Vec3i& face : shape.faces) face = {places[face.x], places[face.y], places[face.z]};
    dropWhere(shape.positions, isUnused);
    dropWhere(shape.normals, isUnused);
    dropWhere(shape.colors, isUnused);
    dropWhere(shape.deviations, isUnused);
    if (mesh.pages.empty()) return;
    for (const FaceTexture& face : mesh.faces) isBlank[face.page] = 0;
    const std::vector<int> pages = placesAfter(isBlank);
    for (FaceTexture& face : mesh.faces) face.page = pages[face.page];
    dropWhere(mesh.pages, isBlank);
}

/// Where several fans of faces meet in a touched vertex, the faces of all but the largest.
Flags pinchedFaces(const Geometry& mesh, const Flags& touched) {
    const Links links(mesh.positions.size(), mesh.faces);
    Flags isPinched(mesh.faces.size());
    for (int vertex = 0; vertex < int(touched.size()); ++vertex) {
        if (touched[vertex] == 0 || links.nextOnRim(vertex) < 0) continue;
        const auto corners = links.around(vertex);
        const int count = int(corners.size());
        Partition fans(count);
        for (int a = 0; a < count; ++a)
            for (int b = 0; b < count; ++b)
                if (corners[a].next == corners[b].last) fans.join(a, b);
        std::vector<int> sizes(count);
        for (int a = 0; a < count; ++a) ++sizes[fans.rootOf(a)];
        const int largest = int(std::ranges::max_element(sizes) - sizes.begin());
        for (int a = 0; a < count; ++a)
            if (int(fans.rootOf(a)) != largest) isPinched[corners[a].face] = 1;
    }
    return isPinched;
}

/// Leaves plain rims around the touched vertices.
void tidy(TexturedMesh& mesh, Flags& touched) {
    const Geometry& shape = mesh.geometry;
    for (Flags faces; hasAny(faces = pinchedFaces(shape, touched));) dropFaces(mesh, faces, touched);
    const std::vector<int> pieces = piecesOf(shape.positions.size(), shape.faces);
    const Links links(shape.positions.size(), shape.faces);
    std::vector<int> sizes(pieces.size());
    Flags isCut(pieces.size()), isCrumb(shape.faces.size());
    for (const Vec3i face : shape.faces) ++sizes[pieces[face.x]];
    for (int vertex = 0; vertex < int(pieces.size()); ++vertex)
        if (touched[vertex] != 0 && links.nextOnRim(vertex) >= 0) isCut[pieces[vertex]] = 1;
    const int largest = minOf(kCrumbFaces, int(kCrumbShare * double(shape.faces.size())));
    for (std::size_t i = 0; i < isCrumb.size(); ++i) {
        const int piece = pieces[shape.faces[i].x];
        isCrumb[i] = sizes[piece] <= largest ? isCut[piece] : 0;
    }
    dropFaces(mesh, isCrumb, touched);
}

/// Of those vertices, from the faces around them.
void renewNormals(Geometry& mesh, const Flags& vertices) {
    std::vector<Vec3f> sums(mesh.positions.size());
    for (const Vec3i face : mesh.faces)
        for (int k = 0; k < 3; ++k)
            if (vertices[face[k]] != 0) sums[face[k]] += areaVectorOf(mesh.positions, face);
    for (std::size_t i = 0; i < sums.size(); ++i)
        if (norm(sums[i]) > 0) mesh.normals[i] = normalized(sums[i]);
}

std::vector<std::vector<int>> rimsAmong(const Links& links, const Flags& touched) {
    std::vector<std::vector<int>> rims;
    Flags isWalked(touched.size());
    for (int first = 0; first < int(touched.size()); ++first) {
        if (touched[first] == 0) continue;
        std::vector<int> rim;
        std::size_t chosen = 0;
        int vertex = first;
        for (; vertex >= 0 && isWalked[vertex] == 0; vertex = links.nextOnRim(vertex)) {
            isWalked[vertex] = 1;
            chosen += touched[vertex];
            rim.push_back(vertex);
        }
        if (vertex == first && rim.size() >= 3 && 2 * chosen > rim.size()) rims.push_back(std::move(rim));
    }
    return rims;
}

void addPatch(Geometry& mesh, std::vector<int> vertices, const Patch& patch) {
    // A negative deviation marks what was filled in; how wrong it may be is told by the hole's width.
    float width = 0;
    for (const int vertex : vertices) width = maxOf(width, norm(mesh.positions[vertex] - patch.positions[0]));
    for (std::size_t i = vertices.size(); i < patch.positions.size(); ++i) {
        vertices.push_back(int(mesh.positions.size()));
        mesh.positions.push_back(patch.positions[i]);
        mesh.normals.push_back({0, 0, 1});
        if (!mesh.colors.empty()) mesh.colors.push_back(toBytes(patch.colors[i]));
        if (!mesh.deviations.empty()) mesh.deviations.push_back(-width / 2);
    }
    for (const Vec3i face : patch.faces)
        mesh.faces.push_back({vertices[face.x], vertices[face.y], vertices[face.z]});
}

/// The direction in which a scatter matrix is thinnest: squaring leaves only that of its complement.
Vec3d thinnestAxis(const Mat3d& scatter) {
    constexpr int kSquarings = 40;
    Mat3d rest = Mat3d::identity() * trace(scatter) - scatter;
    for (int i = 0; i < kSquarings && trace(rest) > 0; ++i) {
        rest = rest * (1 / trace(rest));
        rest = rest * rest;
    }
    return normalized(std::ranges::max(rest.rows, {}, [](Vec3d row) { return squaredNorm(row); }));
}

}  // namespace

bool removeFaces(TexturedMesh& mesh, const Flags& selected) {
    if (!hasAny(selected)) return false;
    Flags touched(mesh.geometry.positions.size());
    dropFaces(mesh, selected, touched);
    tidy(mesh, touched);
    dropUnused(mesh);
    return true;
}

bool fillHoles(TexturedMesh& mesh, const Flags& selected, Image<Rgba8>& page, const PageDecoder& decode) {
    TexturedMesh mended = mesh;
    Geometry& shape = mended.geometry;
    Flags touched = verticesOf(shape, selected);
    tidy(mended, touched);
    const Links links(shape.positions.size(), shape.faces);
    const std::vector<std::vector<int>> rims = rimsAmong(links, touched);
    if (rims.empty()) return false;
    std::vector<Patch> patches(rims.size());
    std::vector<std::optional<Graft>> grafts(rims.size());
    parallelFor(rims.size(), [&](std::size_t hole) {
        const std::vector<int>& rim = rims[hole];
        for (const int vertex : rim) {
            patches[hole].positions.push_back(shape.positions[vertex]);
            patches[hole].colors.push_back(shape.colors.empty() ? Vec3f{128, 128, 128}
                                                                : colorOf(shape, {vertex, vertex, vertex}));
        }
        span(patches[hole],
             [&](int a, int b) { return links.leads(rim[a], rim[b]) || links.leads(rim[b], rim[a]); });
        if (decode && !mended.pages.empty()) grafts[hole] = Graft::find(shape, links, rim, patches[hole]);
    });
    Flags isNew(shape.faces.size());
    for (std::size_t hole = 0; hole < rims.size(); ++hole) addPatch(shape, rims[hole], patches[hole]);
    isNew.resize(shape.faces.size(), 1);
    renewNormals(shape, verticesOf(shape, isNew));
    dropUnused(mended);
    if (!mended.pages.empty()) page = paintPatches(mended, patches, grafts, decode);
    mesh = std::move(mended);
    return true;
}

// Taubin's filter: each step that shrinks is followed by one that swells.
bool smooth(Geometry& mesh, const Flags& selected) {
    constexpr int kRounds = 15;
    constexpr float kShrink = 0.6f, kSwell = -0.62f;
    const Links links(mesh.positions.size(), mesh.faces);
    const Flags touched = verticesOf(mesh, selected), isHeld = verticesOf(mesh, selected, false);
    std::vector<int> free;
    for (int vertex = 0; vertex < int(touched.size()); ++vertex)
        if (touched[vertex] > isHeld[vertex] && links.nextOnRim(vertex) < 0) free.push_back(vertex);
    std::vector<Vec3f>& p = mesh.positions;
    const std::vector<Vec3f> before = p;
    std::vector<Vec3f> pulls(free.size());
    for (int pass = 0; pass < 2 * kRounds; ++pass) {
        forAll(free.size(), [&](std::size_t i) {
            Vec3f sum;
            for (const Links::Corner& corner : links.around(free[i])) sum += p[corner.next] - p[free[i]];
            pulls[i] = sum / float(links.around(free[i]).size());
        });
        forAll(free.size(),
               [&](std::size_t i) { p[free[i]] += pulls[i] * (pass % 2 == 0 ? kShrink : kSwell); });
    }
    // What a vertex has slid along the surface is taken back, or the texture would slide with it.
    renewNormals(mesh, touched);
    for (const int i : free) p[i] = before[i] + mesh.normals[i] * dot(p[i] - before[i], mesh.normals[i]);
    renewNormals(mesh, touched);
    return !free.empty();
}

// Least squares, in which what stands out from the plane counts less each round.
bool flatten(Geometry& mesh, const Flags& selected) {
    constexpr int kRounds = 12;
    const Flags touched = verticesOf(mesh, selected);
    std::vector<double> areas(touched.size());
    for (const Vec3i face : facesAmong(mesh.faces, selected))
        for (int k = 0; k < 3; ++k) areas[face[k]] += norm(areaVectorOf(mesh.positions, face));
    std::vector<int> vertices;
    for (int vertex = 0; vertex < int(areas.size()); ++vertex)
        if (areas[vertex] > 0) vertices.push_back(vertex);
    if (vertices.empty()) return false;
    Vec3d centre = mesh.positions[vertices[0]].as<double>(), normal;
    double variance = 0;
    for (int round = 0; round < kRounds && (round == 0 || variance > 0); ++round) {
        double total = 0;
        Vec3d mean;
        Mat3d scatter{};
        for (const int vertex : vertices) {
            const Vec3d offset = mesh.positions[vertex].as<double>() - centre;
            const double weight =
                areas[vertex] / (round == 0 ? 1 : 1 + square(dot(offset, normal)) / variance);
            total += weight;
            mean += offset * weight;
            scatter = scatter + outer(offset, offset) * weight;
        }
        mean = mean / total;
        scatter = scatter * (1 / total) - outer(mean, mean);
        centre += mean;
        normal = thinnestAxis(scatter);
        variance = dot(normal, scatter * normal);
    }
    for (const int vertex : vertices)
        mesh.positions[vertex] -=
            (normal * dot(mesh.positions[vertex].as<double>() - centre, normal)).as<float>();
    renewNormals(mesh, touched);
    return true;
}

}  // namespace maquette::mend
