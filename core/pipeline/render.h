#pragma once

#include "core/pipeline/workspace.h"

namespace maquette {

enum class Rendered { Mesh, Splats };

struct RenderRequest {
    std::string photo;  ///< Its name, or the end of it after a slash.
    int view = 0;       ///< Among those that a wide photo is cut into.
    /// By default the splats if they are there, and else the mesh.
    std::optional<Rendered> what;
};

struct Rendering {
    Image<Rgba8> image;  ///< Opaque; black where there is nothing.
    Rendered what = Rendered::Mesh;
    std::string photo;
    int viewCount = 1;
};

/// The model from where a photo was taken, framed as a data set has that photo. Splats get the photo's
/// exposure. Throws `unknown_photo`, or `stale` if the result is not there.
[[nodiscard]] Rendering renderPhoto(const Workspace& workspace, const RenderRequest& request);

}  // namespace maquette
