#include "core/io/ply_writer.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "core/base/parallel.h"
#include "core/io/file.h"

namespace maquette {
namespace {

static_assert(std::endian::native == std::endian::little);

bool needsDoubles(const Geometry& geometry) {
    float reach = 0;
    for (const Vec3f position : geometry.positions) reach = maxOf(reach, squaredNorm(position));
    return squaredNorm(geometry.origin) > square(16.0) * reach;
}

std::string headerOf(const Geometry& geometry, bool doubles) {
    std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment Made by Maquette\nelement vertex {0}\nproperty {1} "
        "x\nproperty {1} y\nproperty {1} z\n",
        geometry.positions.size(), doubles ? "double" : "float");
    if (!geometry.normals.empty()) header += "property float nx\nproperty float ny\nproperty float nz\n";
    if (!geometry.colors.empty()) header += "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    if (!geometry.faces.empty())
        header +=
            fmt::format("element face {}\nproperty list uchar int vertex_indices\n", geometry.faces.size());
    return header + "end_header\n";
}

template <class T>
char* put(char* out, const T& value, std::size_t bytes = sizeof(T)) {
    std::memcpy(out, &value, bytes);
    return out + bytes;
}

/// `pack(i, out)` fills one record. They are packed on all threads, a batch at a time.
template <class Pack>
void writeRecords(AtomicFile& file, std::size_t count, std::size_t recordBytes, const Pack& pack) {
    constexpr std::size_t kBatch = 1 << 18;
    std::string bytes;
    for (std::size_t first = 0; first < count; first += kBatch) {
        bytes.resize(minOf(kBatch, count - first) * recordBytes);
        parallelRanges(bytes.size() / recordBytes, 1 << 14, [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end; ++i) pack(first + i, bytes.data() + i * recordBytes);
        });
        file.write(bytes);
    }
}

}  // namespace

void writePly(const std::filesystem::path& path, const Geometry& geometry) {
    const bool doubles = needsDoubles(geometry), normals = !geometry.normals.empty(),
               colors = !geometry.colors.empty();
    AtomicFile file(path);
    file.write(headerOf(geometry, doubles));
    const std::size_t vertexBytes =
        (doubles ? sizeof(Vec3d) : sizeof(Vec3f)) + (normals ? sizeof(Vec3f) : 0) + (colors ? 3 : 0);
    writeRecords(file, geometry.positions.size(), vertexBytes, [&](std::size_t i, char* out) {
        const Vec3d position = geometry.origin + geometry.positions[i].as<double>();
        out = doubles ? put(out, position) : put(out, position.as<float>());
        if (normals) out = put(out, geometry.normals[i]);
        if (colors) put(out, geometry.colors[i], 3);
    });
    writeRecords(file, geometry.faces.size(), 1 + sizeof(Vec3i),
                 [&](std::size_t i, char* out) { put(put(out, char{3}), geometry.faces[i]); });
    file.commit();
}

}  // namespace maquette
