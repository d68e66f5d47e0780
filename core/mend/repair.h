#pragma once

#include "core/base/image.h"
#include "core/base/textured_mesh.h"
#include "core/mend/select.h"

// Each changes the selected faces of a mesh with normals, and keeps the texture of all that remain. It
// returns whether there was anything to do.
namespace maquette::mend {

/// Crumbs that the cut sets loose go too, and faces that it leaves hanging by one corner.
bool removeFaces(TexturedMesh& mesh, const Flags& selected);

/// Closes each hole that has more than half of its rim in the selection. The new faces blend the rim's
/// colours. If the mesh has pages they get a new one, which is returned as `page` for the caller to add.
bool fillHoles(TexturedMesh& mesh, const Flags& selected, Image<Rgba8>& page);

/// Takes out roughness a few faces wide, without shrinking. The selection's edge and open rims stay.
bool smooth(Geometry& mesh, const Flags& selected);

/// Presses the faces onto the plane that most of them lie near.
bool flatten(Geometry& mesh, const Flags& selected);

}  // namespace maquette::mend
