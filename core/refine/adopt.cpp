#include "core/refine/adopt.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/mend/parts.h"
#include "core/raster/raster.h"
#include "core/refine/work_mesh.h"
#include "core/stereo/undistort.h"

namespace maquette {
namespace {

constexpr int kVotingSide = 160;  ///< Votes are summed over whole pieces, so a coarse picture serves.

void weld(Geometry& mesh) {
    std::vector<int> order(mesh.positions.size()), first(order.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int i) {
        return std::tuple(mesh.positions[i].x, mesh.positions[i].y, mesh.positions[i].z);
    });
    for (std::size_t i = 0; i < order.size(); ++i)
        first[order[i]] = i > 0 && mesh.positions[order[i]] == mesh.positions[order[i - 1]]
                              ? first[order[i - 1]]
                              : order[i];
    for (Vec3i& face : mesh.faces) face = {first[face.x], first[face.y], first[face.z]};
    std::erase_if(mesh.faces,
                  [](Vec3i face) { return face.x == face.y || face.y == face.z || face.z == face.x; });
}

/// For each edge, numbered 3 · face + corner, the only other face's edge between the same vertices, or -1.
std::vector<int> twinsOf(const std::vector<Vec3i>& faces) {
    std::vector<std::pair<std::uint64_t, int>> edges;
    for (int edge = 0; edge < 3 * int(faces.size()); ++edge) {
        const int from = faces[edge / 3][edge % 3], to = faces[edge / 3][(edge + 1) % 3];
        edges.emplace_back(std::uint64_t(minOf(from, to)) << 32 | unsigned(maxOf(from, to)), edge);
    }
    std::sort(edges.begin(), edges.end());
    std::vector<int> twins(edges.size(), -1);
    for (std::size_t begin = 0, end = 0; begin < edges.size(); begin = end) {
        while (end < edges.size() && edges[end].first == edges[begin].first) ++end;
        if (end - begin != 2) continue;
        twins[edges[begin].second] = edges[begin + 1].second;
        twins[edges[begin + 1].second] = edges[begin].second;
    }
    return twins;
}

/// Turns the faces of each piece like its first one, and returns that first face for each.
std::vector<int> orientPieces(std::vector<Vec3i>& faces) {
    const std::vector<int> twins = twinsOf(faces);
    std::vector<int> pieces(faces.size(), -1), open;
    std::vector<bool> turned(faces.size());
    for (int start = 0; start < int(faces.size()); ++start) {
        if (pieces[start] >= 0) continue;
        pieces[start] = start;
        for (open = {start}; !open.empty();) {
            const int face = open.back();
            open.pop_back();
            for (int corner = 0; corner < 3; ++corner) {
                const int twin = twins[3 * face + corner];
                if (twin < 0 || pieces[twin / 3] >= 0) continue;
                pieces[twin / 3] = start;
                turned[twin / 3] = turned[face] != (faces[face][corner] == faces[twin / 3][twin % 3]);
                open.push_back(twin / 3);
            }
        }
    }
    for (std::size_t face = 0; face < faces.size(); ++face)
        if (turned[face]) std::swap(faces[face].y, faces[face].z);
    return pieces;
}

/// Turns the pieces that show the cameras more of their back than of their front. Returns whether any is
/// seen.
bool faceCameras(Backend& backend, Geometry& mesh, const std::vector<int>& pieces,
                 const SparseModel& cameras) {
    const Buffer<Vec3f> positions(backend, mesh.positions);
    const Buffer<Vec3i> faces(backend, mesh.faces);
    std::vector<int> votes(pieces.size());
    bool seen = false;
    for (int photo = 0; photo < int(cameras.photos.size()); ++photo) {
        if (!cameras.photos[photo].placed) continue;
        const Rigid3f pose = cameras.photos[photo].cameraFromWorld.as<float>();
        const Pinhole camera = undistortedCamera(cameras.lensOf(photo), kVotingSide);
        for (const int face : rasterise(backend, positions, faces, camera, pose).faces.pixels.download()) {
            if (face < 0) continue;
            const Vec3f toCamera = pose.centre() - mesh.positions[mesh.faces[face].x];
            votes[pieces[face]] +=
                dot(mend::areaVectorOf(mesh.positions, mesh.faces[face]), toCamera) > 0 ? 1 : -1;
            seen = true;
        }
    }
    for (std::size_t face = 0; face < pieces.size(); ++face)
        if (votes[pieces[face]] < 0) std::swap(mesh.faces[face].y, mesh.faces[face].z);
    return seen;
}

}  // namespace

DeviceMesh adoptMesh(Backend& backend, Geometry mesh, const SparseModel& cameras) {
    weld(mesh);
    const std::vector<int> pieces = orientPieces(mesh.faces);
    if (!faceCameras(backend, mesh, pieces, cameras)) return {};
    refine::WorkMesh work(backend,
                          {{backend, mesh.positions}, {}, {backend, mesh.colors}, {backend, mesh.faces}});
    work.compact();
    return work.toMesh();
}

}  // namespace maquette
