#pragma once

#include "core/align/align.h"
#include "core/base/similarity.h"
#include "core/pipeline/workspace.h"
#include "ui/render/layers.h"

namespace maquette {

class JobControl;

/// The result of the stage "align", or with a scan for each capture that of "register", ready to draw.
struct AlignedScans {
    struct Scan {
        std::string name;
        int photo = 0;  ///< The input that it is, or that stands for it.
        bool isPlaced = false;
        Vec3d middle;  ///< Of its file or capture, whose axes its own frame has.
        Similarity worldFromScan;
        PointsLayer layer;          ///< In its place, and in its own colour.
        std::vector<Vec3f> points;  ///< In its own frame.
    };
    std::vector<Scan> scans;
    std::vector<ScanOverlap> overlaps;
    float cell = 0;  ///< A distance within which two scans count as touching.
    bool areCaptures = false;
    std::optional<int> jointFrame;  ///< The scan in whose frame the steps that move all scans are shown.

    /// Requires the stage to be done.
    AlignedScans(const Workspace& workspace, const std::string& stage);

    /// The scans of the stage "align" as their files have them, none of them placed. It reads those files.
    AlignedScans(const Workspace& workspace, const std::string& stage, JobControl& control);

    /// The scan that the input is or belongs to; 0 if there is none.
    [[nodiscard]] int indexOf(const Workspace& workspace, int photo) const;
};

}  // namespace maquette
