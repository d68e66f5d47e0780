#pragma once

#include <functional>

#include "core/base/image.h"
#include "core/base/textured_mesh.h"
#include "core/mend/select.h"

// Each changes the selected faces of a mesh with normals, and keeps the texture of all that remain. It
// returns whether there was anything to do.
namespace maquette::mend {

/// Crumbs that the cut sets loose go too, and faces that it leaves hanging by one corner.
bool removeFaces(TexturedMesh& mesh, const Flags& selected);

using PageDecoder = std::function<Image<Rgba8>(const std::string& page)>;

/// Closes each hole that has more than half of its rim in the selection. The new faces blend the rim's
/// colours. If the mesh has pages they get a new one, which is returned as `page` for the caller to add.
/// With `decode`, that takes its detail from beside each hole where it can.
bool fillHoles(TexturedMesh& mesh, const Flags& selected, Image<Rgba8>& page, const PageDecoder& decode = {});

/// Takes out roughness a few faces wide, without shrinking. The selection's edge and open rims stay.
bool smooth(Geometry& mesh, const Flags& selected);

/// Presses the faces onto the plane that most of them lie near.
bool flatten(Geometry& mesh, const Flags& selected);

}  // namespace maquette::mend
