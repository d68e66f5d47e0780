#pragma once

#include "core/pipeline/maps.h"
#include "ui/render/layers.h"

// What the map view draws. All of it is made on another thread.
namespace maquette {

enum class MapLook { Photo, Seams, Surface, Terrain };

/// A project's finished maps, and what stands on them.
struct MapScene {
    struct Mark {
        Vec2d place;
        QString name;
        QColor color;
        int photo = -1;
    };

    explicit MapScene(std::shared_ptr<const Workspace> finished);

    std::shared_ptr<const Workspace> workspace;
    ProjectMaps maps;
    std::vector<Mark> cameras, control;
    std::vector<Vec2d> boundary;
    LinesLayer contours, majorContours;  ///< On the sheet.
};

/// A picture of a part of the sheet.
struct MapPicture {
    ArrayRef pixels;
    RasterGrid grid;
    ProjectMaps::Part<float> heights;  ///< Those that go with it.
};

[[nodiscard]] MapPicture pictureOfMap(const ProjectMaps& maps, MapLook look, const RasterGrid& window);

/// A step's picture of the whole, and of the block that it has just made, if any.
struct MapStepPictures {
    MapPicture whole, block;
};
[[nodiscard]] MapStepPictures picturesOfStep(const Snapshot& snapshot);

}  // namespace maquette
