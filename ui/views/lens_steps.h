#pragma once

#include <QTreeWidget>

#include "ui/views/camera_scene.h"

namespace maquette {

/// Each lens's values at a step, beside those that it ends with.
class LensSteps : public QTreeWidget {
public:
    LensSteps();

    /// `result` is null while there is none.
    void showLenses(const CameraScene& scene, const SolvedCameras* result, bool isStep,
                    const std::vector<Photo>& photos);
};

}  // namespace maquette
