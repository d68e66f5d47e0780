#include <QAction>

#include "core/measure/units.h"
#include "core/solid/solid.h"
#include "ui/model/model_view.h"
#include "ui/render/textured_layer.h"
#include "ui/text.h"
#include "ui/views/views.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// The solid under lights, with what was invented marked, and its volume.
class SolidView final : public ModelView {
public:
    SolidView(Session& session, const std::string& stage) : ModelView(session, stage) {
        toolBar().addSeparator();
        marks_ = toolBar().addAction("Invented", this, [this] { redraw(); });
        marks_->setToolTip("Mark the surface that was not measured");
        marks_->setCheckable(true);
        marks_->setChecked(true);
        makeCard(*card_);
        layRow(card_, {figures_}, 0, {12, 6, 12, 6});
        figures_->setAccessibleName("Figures of the solid");
        static_cast<QBoxLayout*>(viewport().layout())->insertWidget(0, card_, 0, Qt::AlignHCenter);
    }

    std::vector<PlotSpec> plots() const override {
        return {{"cell_size", "Cell size", PlotAxis::Log},
                {"faces", "Faces", PlotAxis::Total},
                {"volume", "Volume", PlotAxis::Total}};
    }

private:
    void refresh() override {
        ModelView::refresh();
        const StageStatus& status = workspace().stage(stage());
        card_->setVisible(status.manifest && position() < 0);
        if (!status.manifest) return;
        std::map<std::string, double> figures(status.manifest->figures.begin(),
                                              status.manifest->figures.end());
        figures_->setText(
            QString("Closed · %1 · %2 faces · %3 % invented")
                .arg(toQt(measure::amountText(figures["volume"], 0, 3, viewport().displayFrame().isInMetres)),
                     countText(figures["faces"]), QString::number(100 * figures["invented"], 'f', 0)));
    }

    void showStep(const StepRecord& step) override {
        ModelView::showStep(step);
        repaintMesh(arrayOf(step.snapshot, "colors"));
    }

    void showResult() override {
        ModelView::showResult();
        const auto solid = session().results().geometry(stage());
        const auto* layer = dynamic_cast<const TexturedLayer*>(viewport().layer(kMesh));
        if (!solid || layer == nullptr || !marks_->isChecked()) return repaintMesh(nullptr);
        std::vector<Rgba8> colors(solid->deviations.size(), rgbaOf(Paint().color));
        if (layer->paint.colors && layer->paint.colors.array == solid->colors)
            std::copy_n(static_cast<const Rgba8*>(solid->colors->data), colors.size(), colors.begin());
        repaintMesh(hostArray(markedColors(std::move(colors), solid->deviations)));
    }

    /// A flat base and a spanned hole have one colour, and show their shape only when they are lit.
    void repaintMesh(const ArrayRef& colors) {
        const auto* shown = dynamic_cast<const TexturedLayer*>(viewport().layer(kMesh));
        if (shown == nullptr || !shown->pages.empty() || shown->paint.values) return;
        TexturedLayer layer = *shown;
        if (colors) layer.paint.colors = {colors};
        if (layer.shading == Shading::Color) layer.shading = Shading::Lit;
        viewport().setLayer(kMesh, std::move(layer));
    }

    QAction* marks_ = nullptr;
    QFrame* card_ = new QFrame;
    QLabel* figures_ = makeLabel("");
};

}  // namespace

AlgorithmView* makeSolidView(Session& session, const std::string& stage) {
    return new SolidView(session, stage);
}

}  // namespace maquette
