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
    ArrayRef errorsPx;              ///< float; for tie points.
    ArrayRef footprints;            ///< float; for a cloud.
    std::vector<DrawnPage> pages;   ///< For a textured mesh.
    std::vector<float> deviations;  ///< Empty, or as in `DeviceMesh`.
};

/// Decodes the pages, so call it off the window's thread.
[[nodiscard]] DrawnGeometry drawnMesh(const TexturedMesh& mesh);

/// The solved cameras, and what gives their numbers meaning.
struct SolvedCameras {
    std::shared_ptr<const Workspace> workspace;  ///< Its photos are the ones that `model` counts.
    int capture = kNone;  ///< The one whose frame this is in, unless that is the world.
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

    /// Null forgets everything. The cameras are in the frame that the stage works in.
    void setWorkspace(std::shared_ptr<const Workspace> workspace, const std::string& stage);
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
    int capture_ = kNone;
    std::string camerasDigest_, frameKey_;
    std::map<std::string, Entry> entries_;
    Worker worker_;
};

/// Null if the project has no such stage.
[[nodiscard]] const StageStatus* findStage(const Workspace& workspace, const std::string& name);
/// The capture whose frame the stage works in, or `kNone` for the world.
[[nodiscard]] int frameOf(const Workspace& workspace, const std::string& stage);
/// The stage that places the photos, frames or scans in the world, or in a capture's frame.
[[nodiscard]] const StageStatus& posesStage(const Workspace& workspace, int capture = kNone);
/// Whether its result is a cloud or a mesh.
[[nodiscard]] bool isDense(const Workspace& workspace, const std::string& stage);
/// Changes with a finished stage's result, and with the places that its photos have in the workspace.
[[nodiscard]] std::string versionOf(const StageStatus& status);
/// What the project calls one input: "photo", "frame", "scan", or with several kinds "input".
[[nodiscard]] std::string inputNoun(const std::vector<Capture>& captures);
/// What shows an input: the photo, or a frame's colour image. A scan has none, and gets an empty path.
[[nodiscard]] Photo pictureOf(const Workspace& workspace, const std::string& inputName);

}  // namespace maquette
