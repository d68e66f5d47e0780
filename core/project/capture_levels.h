#pragma once

#include "core/io/image_file.h"
#include "core/project/project.h"

// RAW photos, and those that use little of their 16 bits, are brought to 8 bits between levels that all the
// photos of their camera share. The levels are one of an input's facts.
namespace maquette {

[[nodiscard]] Levels levelsOf(const Input& input);

/// Measures some photos of each camera that needs levels.
void measureCaptureLevels(std::vector<Input>& inputs);

/// Photos that join a project take the levels of its photos where those suit them, and are hashed again.
void adoptLevels(std::vector<Input>& found, const std::vector<Input>& known);

}  // namespace maquette
