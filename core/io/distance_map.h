#pragma once

#include "core/io/geometry_file.h"

// The files of a comparison.
namespace maquette {

/// A mesh or a cloud with at least one point, with its lengths multiplied by `scale`. Throws as
/// `readGeometry`.
[[nodiscard]] Geometry readToCompare(const std::filesystem::path& path, double scale,
                                     std::vector<Warning>& warnings);

/// Throws unless the path names a PLY file that is none of the inputs.
void checkDistanceMapOutput(const std::filesystem::path& path,
                            const std::vector<std::filesystem::path>& inputs);

/// Writes the shape with these colours, and the distances as the property `distance`.
void writeDistanceMap(const std::filesystem::path& path, Geometry shape, std::vector<Rgba8> colors,
                      std::vector<float> distances);

}  // namespace maquette
