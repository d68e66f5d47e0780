#include "core/io/distance_map.h"

#include <algorithm>

#include "core/base/transform.h"
#include "core/io/output_format.h"

namespace maquette {

Geometry readToCompare(const std::filesystem::path& path, double scale, std::vector<Warning>& warnings) {
    // Squares of squares of lengths must fit a float.
    constexpr double kLargest = 1e9;
    GeometryExtras extras;
    Geometry shape = readGeometry(path, &extras);
    warnings.insert(warnings.end(), extras.warnings.begin(), extras.warnings.end());
    if (scale != 1) transform(shape, {.scale = scale});
    const auto isFar = [](Vec3f position) { return !(norm(position.as<double>()) < kLargest); };
    if (shape.positions.empty() || std::ranges::any_of(shape.positions, isFar) ||
        !(norm(shape.origin) < kLargest * kLargest))
        throw Error({.code = "bad_geometry",
                     .subject = path.string(),
                     .cause = shape.positions.empty() ? "it has no points"
                                                      : "its points lie over a billion units apart",
                     .remedy = "Export it again from the program that made it."});
    return shape;
}

void checkDistanceMapOutput(const std::filesystem::path& path,
                            const std::vector<std::filesystem::path>& inputs) {
    requireExtension(path, {".ply"}, "only PLY can hold the distances");
    for (const std::filesystem::path& input : inputs)
        if (std::error_code ignored; std::filesystem::equivalent(path, input, ignored))
            throw Error({.code = "bad_output",
                         .subject = path.string(),
                         .cause = "it is one of the files that are compared",
                         .remedy = "Choose another name."});
}

void writeDistanceMap(const std::filesystem::path& path, Geometry shape, std::vector<Rgba8> colors,
                      std::vector<float> distances) {
    shape.colors = std::move(colors);
    writeGeometry(path, shape, {.distances = std::move(distances)});
}

}  // namespace maquette
