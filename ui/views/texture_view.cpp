#include <QSpinBox>

#include "ui/model/explanations.h"
#include "ui/model/model_view.h"
#include "ui/render/image_canvas.h"
#include "ui/theme.h"
#include "ui/views/views.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

using Look = TexturedLayer::Look;

/// For each look: the array of a snapshot that shows it, and the key of its explanation.
constexpr const char* kLookNames[] = {"colors", "raw_colors", "photo_colors"};

/// The model as it is textured, as its photos have it, or by the photo of each face; beside it, the atlas.
class TextureView final : public ModelView {
public:
    TextureView(Session& session, const std::string& stage)
        : ModelView(session, stage), atlas_(new ImageCanvas(session.transfer())), page_(new QSpinBox) {
        toolBar().addSeparator();
        addChoice({"Final", "Raw", "Photos"}, [this](int index) {
            look_ = Look(index);
            redraw();
        });
        atlas_->setAccessibleName("Atlas");
        atlas_->setPlaceholder("The atlas is painted last.");
        page_->setAccessibleName("Page");
        page_->setPrefix("Page ");
        connect(page_, &QSpinBox::valueChanged, this, [this] { redraw(); });
        pane_ = layColumn(
            nullptr,
            {layRow(nullptr, {makeLabel("Atlas", "muted"), nullptr, page_}, 8, {10, 6, 10, 6}), atlas_}, 0);
        addSidePane(pane_);
        // The finished model is what most people come for, so it has the whole width until they ask, or step
        // to the painting.
        pane_->hide();
        toggle_ = toolBar().addAction(theme::icon("atlas"), "Atlas");
        toggle_->setCheckable(true);
        connect(toggle_, &QAction::toggled, this,
                [this](bool isOn) { pane_->setVisible(isOn && !isCompanion()); });
    }

    std::vector<PlotSpec> plots() const override {
        return {{"seam_edges", "Seam edges", PlotAxis::Total},
                {"seam_step", "Step at seams", PlotAxis::Total}};
    }

private:
    void showStep(const StepRecord& step) override {
        ModelView::showStep(step);
        const auto array = [&](const char* name) { return arrayOf(step.snapshot, name); };
        if (step.snapshot->kind == "texture")
            showGeometry({array("positions"), nullptr, array(kLookNames[int(look_)]), array("faces")});
        const bool isWatched = array("atlas") && session().selection().step != Selection::kNewest;
        if (isWatched && !std::exchange(hasOpenedAtlas_, true)) toggle_->setChecked(true);
        showAtlas(array("atlas"), 0);
    }

    void showResult() override {
        ModelView::showResult();
        const auto* shown = dynamic_cast<const TexturedLayer*>(viewport().layer(kMesh));
        if (shown == nullptr || shown->pages.empty()) return showAtlas(nullptr, 0);
        TexturedLayer layer = *shown;
        layer.look = look_;
        const int count = int(layer.pages.size());
        showAtlas(layer.pages[clampTo(page_->value(), 1, count) - 1].atlas, count);
        viewport().setLayer(kMesh, std::move(layer));
        if (look_ != Look::Texture) explain(explanationOf(stage(), kLookNames[int(look_)]));
    }

    void showAtlas(const ArrayRef& pixels, int pageCount) {
        const QSignalBlocker quiet(page_);
        page_->setVisible(pageCount > 1);
        if (pageCount > 0) page_->setRange(1, pageCount);
        page_->setSuffix(QString(" of %1").arg(pageCount));
        if (!pixels) return atlas_->clearLayers();
        ImageLayer layer;
        layer.pixels = pixels;
        atlas_->setWorld(QRectF(0, 0, pixels->width, pixels->height));
        atlas_->setLayer("Atlas", layer);
    }

    ImageCanvas* atlas_;
    QSpinBox* page_;
    QWidget* pane_ = nullptr;
    QAction* toggle_ = nullptr;
    bool hasOpenedAtlas_ = false;
    Look look_ = Look::Texture;
};

}  // namespace

AlgorithmView* makeTextureView(Session& session, const std::string& stage) {
    return new TextureView(session, stage);
}

}  // namespace maquette
