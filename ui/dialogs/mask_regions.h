#pragma once

#include <QImage>

// Regions of a photo for a mask. Each is a grey image of the photo's size: 255 inside, and 0 outside.
namespace maquette {

/// What joins the seed with no channel further than `tolerance`, of 255, from the seed's.
[[nodiscard]] QImage wandRegion(const QImage& photo, QPoint seed, int tolerance);

/// The object in a box, by GrabCut. The grey image `hints` is white on the object, black off it, and any
/// other grey where nothing is known. Null if nothing stands out, or a side is too small to learn its colours
/// from.
[[nodiscard]] QImage objectRegion(const QImage& photo, const QRect& box, const QImage& hints);

}  // namespace maquette
