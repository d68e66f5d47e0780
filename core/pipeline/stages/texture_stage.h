#pragma once

#include "core/base/textured_mesh.h"
#include "core/pipeline/stages.h"
#include "core/project/archive.h"

// The stage "texture" simplifies the mesh of the stage before it, and textures it. Its result is a
// `TexturedMesh`, which has no pages if the project has no colour pictures.
namespace maquette {

[[nodiscard]] Stage textureStage();

void transfer(Archive& archive, TexturedMesh& mesh);

}  // namespace maquette
