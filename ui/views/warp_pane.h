#pragma once

#include <QWidget>

#include "core/refine/pair.h"
#include "ui/render/image_canvas.h"
#include "ui/views/algorithm_view.h"
#include "ui/views/fetch.h"

class QComboBox;

namespace maquette {

/// One pair of the refinement: the photo, the neighbour warped into it through the mesh, and their ZNCC.
class WarpPane final : public QWidget {
public:
    explicit WarpPane(Session& session);

    /// Follows the selected photos. `mesh` is a snapshot of the kind "refine", or null.
    void refresh(const std::shared_ptr<const Snapshot>& mesh);

private:
    using Photos = std::array<RefinePhoto, 2>;
    struct Warp {
        std::shared_ptr<const Snapshot> mesh;  ///< Held, so that its address stays a key.
        refine::PairImages images;
    };

    /// The selected pair or, if that is none of `pairs_`, the nearest thing to it. Fills the two lists.
    Vec2i choosePair();
    void draw(const LoadedPhoto& photo);
    void paintOverlay(QPainter& painter) const;

    Session& session_;
    QComboBox *photoList_, *neighbourList_;
    ImageCanvas* canvas_;
    Fetch<Photos> photos_;
    Fetch<Warp> warp_;
    Memo meshMemo_, listMemo_, drawnMemo_;
    std::vector<Vec2i> pairs_;
    std::vector<QRectF> tiles_;
};

}  // namespace maquette
