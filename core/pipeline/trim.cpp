#include "core/pipeline/trim.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stage.h"

namespace maquette {
namespace {

using Flags = std::vector<std::uint8_t>;

bool isInBox(const std::vector<double>& box, Vec3d p) {
    return p.x >= box[0] && p.y >= box[1] && p.z >= box[2] && p.x <= box[3] && p.y <= box[4] && p.z <= box[5];
}

/// By the parity of the outline's crossings to the right of the point.
bool isInLasso(const std::vector<double>& n, Vec3d p) {
    const auto row = [&](int i) {
        return dot(Vec3d{n[4 * i], n[4 * i + 1], n[4 * i + 2]}, p) + n[4 * i + 3];
    };
    const double w = row(2), x = row(0) / w, y = row(1) / w;
    bool inside = false;
    for (std::size_t a = n.size() - 2, b = 12; w > 0 && b + 1 < n.size(); a = b, b += 2)
        if ((n[a + 1] > y) != (n[b + 1] > y) &&
            x < n[a] + (n[b] - n[a]) * (y - n[a + 1]) / (n[b + 1] - n[a + 1]))
            inside = !inside;
    return inside;
}

Flags survivors(const StageContext& context, const std::vector<Vec3f>& positions) {
    Flags keep(positions.size(), 1);
    for (const Edit* edit : context.edits()) {
        const bool isCrop = edit->kind == "crop";
        require(edit->numbers.size() >= (isCrop ? 6U : 18U), "an edit has its numbers");
        const Similarity frame = editFromWorld(context.workspace(), *edit);
        parallelRanges(positions.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) {
                const Vec3d p = frame * positions[i].as<double>();
                if (isCrop ? !isInBox(edit->numbers, p) : isInLasso(edit->numbers, p)) keep[i] = 0;
            }
        });
    }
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

DeviceCloud kept(const DeviceCloud& cloud, const Flags& keep) {
    requireSomething(keep);
    return {kept(cloud.positions, keep), kept(cloud.normals, keep), kept(cloud.colors, keep),
            kept(cloud.footprints, keep), kept(cloud.weights, keep)};
}

DeviceCloud trimmed(const StageContext& context, const DeviceCloud& cloud) {
    return kept(cloud, survivors(context, cloud.positions.download()));
}

DeviceMesh trimmed(const StageContext& context, const DeviceMesh& mesh) {
    const Flags allowed = survivors(context, mesh.positions.download());
    std::vector<Vec3i> faces = mesh.faces.download();
    std::erase_if(faces,
                  [&](Vec3i face) { return (allowed[face.x] & allowed[face.y] & allowed[face.z]) == 0; });
    Flags used(allowed.size());
    for (const Vec3i face : faces) used[face.x] = used[face.y] = used[face.z] = 1;
    requireSomething(used);
    std::vector<int> newIndex(used.size());
    for (std::size_t i = 1; i < used.size(); ++i) newIndex[i] = newIndex[i - 1] + used[i - 1];
    for (Vec3i& face : faces) face = {newIndex[face.x], newIndex[face.y], newIndex[face.z]};
    return {kept(mesh.positions, used), kept(mesh.normals, used), kept(mesh.colors, used),
            Buffer<Vec3i>(context.backend(), faces)};
}

template <class T>
std::shared_ptr<const T> outputTrimmed(StageContext& context, const std::function<T()>& compute) {
    Key key = context.unitKey().add(context.inputDigest());
    std::shared_ptr<const T> result = context.find<T>(key);
    if (!result) result = context.save(key, compute());
    if (!context.edits().empty())
        result = context.save(key.add(context.recipeKey()), trimmed(context, *result));
    context.outputFor(-1, key);
    return result;
}

}  // namespace

DeviceCloud pointsWhere(const DeviceCloud& cloud, const std::function<bool(Vec3f)>& isWanted) {
    const std::vector<Vec3f> positions = cloud.positions.download();
    Flags keep(positions.size());
    parallelRanges(positions.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) keep[i] = isWanted(positions[i]) ? 1 : 0;
    });
    return kept(cloud, keep);
}

void outputCloud(StageContext& context, const std::function<DeviceCloud()>& compute) {
    context.note("points", outputTrimmed(context, compute)->positions.count());
}

void outputMesh(StageContext& context, const std::function<DeviceMesh()>& compute) {
    const auto mesh = outputTrimmed(context, compute);
    context.note("vertices", mesh->positions.count());
    context.note("faces", mesh->faces.count());
}

}  // namespace maquette
