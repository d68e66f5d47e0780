#pragma once

#include "core/base/image.h"
#include "core/base/sparse_model.h"

// The dense stages see only pinholes, so a fisheye's or a panorama's photo is cut into several.
namespace maquette {

struct ViewCut {
    int number = 0;  ///< Among those of its photo.
    Lensd lens;      ///< The photo's.
    Mat3d photoFromView;
    Pinhole camera;  ///< Its middle has the photo's resolution.
};

/// Overlapping views that cover all that a wide lens sees. None for any other lens.
[[nodiscard]] std::vector<ViewCut> cutsOf(const Lensd& lens);

struct CutModel {
    SparseModel model;  ///< Has a photo for each view. Tie points are seen by the views that hold them.
    std::vector<int> photoOfView;                      ///< Rising.
    std::vector<std::shared_ptr<const ViewCut>> cuts;  ///< For each view; null where it is the whole photo.
};

/// All the photos must be placed.
[[nodiscard]] CutModel cutIntoViews(SparseModel model);

/// The view, reduced as much as the photo is. Alpha is 0 where the photo is masked or does not reach.
[[nodiscard]] DeviceImage<Rgba8> cutOut(const DeviceImage<Rgba8>& photo, const ViewCut& cut);

}  // namespace maquette
