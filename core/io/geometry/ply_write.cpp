#include <fmt/core.h>

#include "core/io/geometry/writing.h"

namespace maquette::geometry_io {
namespace {

std::string headerOf(const Geometry& geometry, bool doubles, const std::string& mark) {
    std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment {2}\nelement vertex {0}\nproperty {1} "
        "x\nproperty {1} y\nproperty {1} z\n",
        geometry.positions.size(), doubles ? "double" : "float", mark);
    if (!geometry.normals.empty()) header += "property float nx\nproperty float ny\nproperty float nz\n";
    if (!geometry.colors.empty()) header += "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    if (!geometry.faces.empty())
        header +=
            fmt::format("element face {}\nproperty list uchar int vertex_indices\n", geometry.faces.size());
    return header + "end_header\n";
}

}  // namespace

void writePly(const Output& output) {
    const Geometry& geometry = output.geometry;
    const bool doubles = output.needsDoubles();
    output.file.write(headerOf(geometry, doubles, output.mark()));
    output.writeRecords(geometry.positions.size(), [&](std::size_t i, std::string& bytes) {
        if (doubles)
            put(bytes, output.position(i));
        else
            put(bytes, output.position(i).as<float>());
        if (!geometry.normals.empty()) put(bytes, geometry.normals[i]);
        if (!geometry.colors.empty()) put(bytes, geometry.colors[i], 3);
    });
    output.writeRecords(geometry.faces.size(), [&](std::size_t i, std::string& bytes) {
        bytes += char{3};
        put(bytes, geometry.faces[i]);
    });
}

}  // namespace maquette::geometry_io
