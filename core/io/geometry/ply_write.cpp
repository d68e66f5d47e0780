#include <fmt/core.h>

#include "core/io/geometry/writing.h"

namespace maquette::geometry_io {
namespace {

/// For the fields of `PointRecords`.
constexpr const char* kFieldNames[] = {"intensity",     "classification",    "class_flags",
                                       "return_number", "number_of_returns", "scan_angle",
                                       "user_data",     "point_source_id"};

std::string headerOf(const Output& output, bool doubles) {
    const Geometry& geometry = output.geometry;
    const PointRecords& records = output.extras.records;
    std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment {2}\nelement vertex {0}\nproperty {1} "
        "x\nproperty {1} y\nproperty {1} z\n",
        geometry.positions.size(), doubles ? "double" : "float", output.mark());
    if (!geometry.normals.empty()) header += "property float nx\nproperty float ny\nproperty float nz\n";
    if (!geometry.colors.empty()) header += "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    for (int field = 0; field < PointRecords::kFieldCount; ++field)
        if (!records.fields[field].empty()) header += fmt::format("property float {}\n", kFieldNames[field]);
    if (!records.times.empty()) header += "property double gps_time\n";
    if (!geometry.deviations.empty()) header += "property float deviation\n";
    if (!output.extras.distances.empty()) header += "property float distance\n";
    if (!geometry.faces.empty())
        header +=
            fmt::format("element face {}\nproperty list uchar int vertex_indices\n", geometry.faces.size());
    return header + "end_header\n";
}

}  // namespace

void writePly(const Output& output) {
    const Geometry& geometry = output.geometry;
    const bool doubles = output.needsDoubles(output.extras.steps);
    const PointRecords& records = output.extras.records;
    output.file.write(headerOf(output, doubles));
    output.writeRecords(geometry.positions.size(), [&](std::size_t i, std::string& bytes) {
        if (doubles)
            put(bytes, output.position(i));
        else
            put(bytes, output.position(i).as<float>());
        if (!geometry.normals.empty()) put(bytes, geometry.normals[i]);
        if (!geometry.colors.empty()) put(bytes, geometry.colors[i], 3);
        for (const std::vector<float>& field : records.fields)
            if (!field.empty()) put(bytes, field[i]);
        if (!records.times.empty()) put(bytes, records.times[i]);
        if (!geometry.deviations.empty()) put(bytes, geometry.deviations[i]);
        if (!output.extras.distances.empty()) put(bytes, output.extras.distances[i]);
    });
    output.writeRecords(geometry.faces.size(), [&](std::size_t i, std::string& bytes) {
        bytes += char{3};
        put(bytes, geometry.faces[i]);
    });
}

}  // namespace maquette::geometry_io
