#include "core/surface/cut.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace maquette {
namespace {

using Flags = std::vector<std::uint8_t>;

Flags wantedAmong(const Buffer<Vec3f>& buffer, const IsWanted& isWanted) {
    const std::vector<Vec3f> positions = buffer.download();
    Flags keep(positions.size());
    parallelRanges(positions.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) keep[i] = isWanted(positions[i]) ? 1 : 0;
    });
    return keep;
}

void requireSomething(const Flags& keep) {
    if (std::find(keep.begin(), keep.end(), 1) != keep.end()) return;
    throw Error({.code = "empty_crop",
                 .subject = "The edits",
                 .cause = "the crop box and the erasures leave nothing of the model",
                 .remedy = "Undo the last one; positions are those of the exported files, with z up.",
                 .fault = Fault::Job});
}

template <class T>
Buffer<T> kept(const Buffer<T>& buffer, const Flags& keep) {
    std::vector<T> values = buffer.download();
    std::size_t count = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
        if (keep[i] != 0) values[count++] = values[i];
    values.resize(count);
    return values.empty() ? Buffer<T>() : Buffer<T>(*buffer.backend(), values);
}

}  // namespace

bool Box::contains(Vec3d p) const {
    return p.x >= low.x && p.y >= low.y && p.z >= low.z && p.x <= high.x && p.y <= high.y && p.z <= high.z;
}

// By the parity of the outline's crossings to the right of the point.
bool Lasso::contains(Vec3d position) const {
    const Vec3d projected = linear * position + offset;
    if (!(projected.z > 0)) return false;
    const double x = projected.x / projected.z, y = projected.y / projected.z;
    bool inside = false;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vec2d a = outline[(i == 0 ? outline.size() : i) - 1], b = outline[i];
        if ((a.y > y) != (b.y > y) && x < a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y)) inside = !inside;
    }
    return inside;
}

DeviceCloud partWhere(const DeviceCloud& cloud, const IsWanted& isWanted) {
    return flaggedPart(cloud, wantedAmong(cloud.positions, isWanted));
}

DeviceCloud flaggedPart(const DeviceCloud& cloud, const Flags& keep) {
    requireSomething(keep);
    return {kept(cloud.positions, keep),  kept(cloud.normals, keep), kept(cloud.colors, keep),
            kept(cloud.footprints, keep), kept(cloud.weights, keep), kept(cloud.deviations, keep)};
}

DeviceMesh partWhere(const DeviceMesh& mesh, const IsWanted& isWanted) {
    return flaggedPart(mesh, wantedAmong(mesh.positions, isWanted));
}

DeviceMesh flaggedPart(const DeviceMesh& mesh, const Flags& keep) {
    std::vector<Vec3i> faces = mesh.faces.download();
    std::erase_if(faces, [&](Vec3i face) { return (keep[face.x] & keep[face.y] & keep[face.z]) == 0; });
    Flags used(keep.size());
    for (const Vec3i face : faces) used[face.x] = used[face.y] = used[face.z] = 1;
    requireSomething(used);
    std::vector<int> newIndex(used.size());
    for (std::size_t i = 1; i < used.size(); ++i) newIndex[i] = newIndex[i - 1] + used[i - 1];
    for (Vec3i& face : faces) face = {newIndex[face.x], newIndex[face.y], newIndex[face.z]};
    return {kept(mesh.positions, used), kept(mesh.normals, used), kept(mesh.colors, used),
            Buffer<Vec3i>(*mesh.faces.backend(), faces), kept(mesh.deviations, used)};
}

}  // namespace maquette
