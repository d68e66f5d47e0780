#pragma once

#include "core/base/sparse_model.h"
#include "core/pipeline/workspace.h"
#include "ui/render/display_frame.h"
#include "ui/render/textured_layer.h"
#include "ui/session/worker.h"

namespace maquette {

/// Points or a mesh, ready to draw. All but the positions may be null.
struct DrawnGeometry {
    ArrayRef positions, normals, colors, faces;
    ArrayRef errorsPx;             ///< float; for tie points.
    ArrayRef footprints;           ///< float; for a cloud.
    std::vector<DrawnPage> pages;  ///< For a textured mesh.
};

/// The solved cameras, and what gives their numbers meaning.
struct SolvedCameras {
    std::shared_ptr<const Workspace> workspace;  ///< Its photos are the ones that `model` counts.
    std::shared_ptr<const SparseModel> model;
    std::vector<CameraGlyph> glyphs;
    DrawnGeometry points;
    DisplayFrame display;
};

/// The finished results that the window draws, loaded when first asked for. One that has gone stale stays
/// until there is a new one or the cameras have moved, so that an edit does not empty the view.
class Results {
public:
    Results(std::function<void()> onLoaded, std::function<void(const ErrorInfo&)> onError);
    ~Results() { worker_.abandon(); }

    /// Null forgets everything.
    void setWorkspace(std::shared_ptr<const Workspace> workspace);
    /// These are null until they are loaded.
    [[nodiscard]] std::shared_ptr<const SolvedCameras> cameras() const { return cameras_; }
    /// Of "cloud", "mesh" or a later stage.
    [[nodiscard]] std::shared_ptr<const DrawnGeometry> geometry(const std::string& stage);
    [[nodiscard]] bool isBusy() const { return worker_.isBusy(); }

private:
    struct Entry {
        std::string digest;  ///< Of the newest result asked for.
        std::shared_ptr<const DrawnGeometry> geometry;
    };

    std::function<void()> onLoaded_;
    std::shared_ptr<const Workspace> workspace_;
    std::shared_ptr<const SolvedCameras> cameras_;
    std::string camerasDigest_, frameKey_;
    std::map<std::string, Entry> entries_;
    Worker worker_;
};

/// Null if the project has no such stage.
[[nodiscard]] const StageStatus* findStage(const Workspace& workspace, const std::string& name);
/// The stage that places the photos, frames or scans.
[[nodiscard]] const StageStatus& posesStage(const Workspace& workspace);
/// What shows an input: the photo, or a frame's colour image. A scan has none, and gets an empty path.
[[nodiscard]] Photo pictureOf(const Workspace& workspace, const std::string& inputName);

}  // namespace maquette
