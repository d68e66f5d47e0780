#include <fmt/core.h>

#include <iterator>

#include "core/io/geometry/writing.h"

// The formats that are little more than a list: OBJ, STL and XYZ.
namespace maquette::geometry_io {
namespace {

void putPosition(std::string& text, Vec3d p, Vec3i decimals) {
    fmt::format_to(std::back_inserter(text), "{:.{}f} {:.{}f} {:.{}f}", p.x, decimals.x, p.y, decimals.y, p.z,
                   decimals.z);
}

void putDirection(std::string& text, Vec3f v) {
    fmt::format_to(std::back_inserter(text), " {:.6f} {:.6f} {:.6f}", v.x, v.y, v.z);
}

Vec3f normalOf(const Output& output, Vec3i face) {
    const Vec3d corner = output.position(face.x);
    return normalized(cross(output.position(face.y) - corner, output.position(face.z) - corner)).as<float>();
}

void writeTextStl(const Output& output) {
    const Vec3i decimals = output.decimals();
    output.file.write("solid " + output.mark() + '\n');
    output.writeRecords(output.geometry.faces.size(), [&](std::size_t i, std::string& text) {
        const Vec3i face = output.geometry.faces[i];
        putDirection(text += "facet normal", normalOf(output, face));
        text += "\nouter loop";
        for (int corner = 0; corner < 3; ++corner)
            putPosition(text += "\nvertex ", output.position(face[corner]), decimals);
        text += "\nendloop\nendfacet\n";
    });
    output.file.write("endsolid " + output.mark() + '\n');
}

}  // namespace

void writeObj(const Output& output) {
    const Geometry& geometry = output.geometry;
    const Vec3i decimals = output.decimals();
    output.file.write("# " + output.mark() + '\n');
    output.writeRecords(geometry.positions.size(), [&](std::size_t i, std::string& text) {
        putPosition(text += "v ", output.position(i), decimals);
        if (!geometry.colors.empty()) {
            const Rgba8 color = geometry.colors[i];
            putDirection(text, Vec3i{color.r, color.g, color.b}.as<float>() / 255);
        }
        text += '\n';
    });
    output.writeRecords(geometry.normals.size(), [&](std::size_t i, std::string& text) {
        putDirection(text += "vn", geometry.normals[i]);
        text += '\n';
    });
    output.writeRecords(geometry.faces.size(), [&](std::size_t i, std::string& text) {
        const Vec3i face = geometry.faces[i] + Vec3i{1, 1, 1};
        if (geometry.normals.empty())
            fmt::format_to(std::back_inserter(text), "f {} {} {}\n", face.x, face.y, face.z);
        else
            fmt::format_to(std::back_inserter(text), "f {0}//{0} {1}//{1} {2}//{2}\n", face.x, face.y,
                           face.z);
    });
}

void writeStl(const Output& output) {
    // Binary STL has only floats.
    if (output.needsDoubles({})) return writeTextStl(output);
    std::string header = output.mark();
    header.resize(80);
    put(header, std::uint32_t(output.geometry.faces.size()));
    output.file.write(header);
    output.writeRecords(output.geometry.faces.size(), [&](std::size_t i, std::string& bytes) {
        const Vec3i face = output.geometry.faces[i];
        put(bytes, normalOf(output, face));
        for (int corner = 0; corner < 3; ++corner) put(bytes, output.position(face[corner]).as<float>());
        put(bytes, std::uint16_t{0});
    });
}

void writeXyz(const Output& output) {
    const Geometry& geometry = output.geometry;
    const Vec3i decimals = output.decimals();
    output.writeRecords(geometry.positions.size(), [&](std::size_t i, std::string& text) {
        putPosition(text, output.position(i), decimals);
        if (!geometry.colors.empty()) {
            const Rgba8 color = geometry.colors[i];
            fmt::format_to(std::back_inserter(text), " {} {} {}", color.r, color.g, color.b);
        }
        if (!geometry.normals.empty()) putDirection(text, geometry.normals[i]);
        text += '\n';
    });
}

}  // namespace maquette::geometry_io
