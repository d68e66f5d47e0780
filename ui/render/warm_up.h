#pragma once

namespace maquette {

class Transfer;

/// Does the slow first use of OpenGL, which would otherwise stall the window when it first draws: compiles
/// the shaders and, if `transfer` has an uploader, tries interop.
void warmUpOpenGl(Transfer& transfer);

}  // namespace maquette
