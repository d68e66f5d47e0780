#include "ui/model/coverage.h"

#include "core/mend/sight.h"

namespace maquette {

Paint Coverage::paintOf(const DrawnGeometry& mesh) {
    // More photos than this add little, so the scale ends here and what lacks some stands out.
    constexpr float kPlenty = 8;
    const auto cameras = session_.results().cameras();
    if (!cameras || !mesh.faces || !mesh.normals) return {};
    if (std::exchange(positions_, mesh.positions) != mesh.positions) {
        counts_.reset();
        Transfer& transfer = session_.transfer();
        const auto shape =
            std::make_shared<const Geometry>(Geometry{.positions = transfer.read<Vec3f>(mesh.positions),
                                                      .normals = transfer.read<Vec3f>(mesh.normals),
                                                      .faces = transfer.read<Vec3i>(mesh.faces)});
        session_.submit({.title = "Count the photos",
                         .urgent = true,
                         .replaceKey = "coverage " + session_.selection().stage},
                        this, [this, shape, cameras, positions = positions_](JobControl& control) -> Reply {
                            std::vector<float> counts(shape->positions.size());
                            for (const CameraGlyph& camera : cameras->glyphs) {
                                control.checkpoint();
                                mend::countSightings(counts, *shape, camera.lens.as<double>(),
                                                     camera.cameraFromWorld.as<double>());
                            }
                            return [this, positions, array = hostArray(std::move(counts))] {
                                if (positions != positions_) return;
                                counts_ = array;
                                onReady_();
                            };
                        });
    }
    return {.values = {counts_}, .scale = {"Photos that see it", "", 0, kPlenty}};
}

}  // namespace maquette
