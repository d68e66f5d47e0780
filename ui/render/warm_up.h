#pragma once

namespace maquette {

/// Loads the driver and compiles the shaders, which would otherwise stall the window when it first draws.
void warmUpOpenGl();

}  // namespace maquette
