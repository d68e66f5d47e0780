#include <QPainter>
#include <QSlider>

#include "core/pipeline/stages/refine_stage.h"
#include "ui/model/model_view.h"
#include "ui/render/renderer.h"
#include "ui/views/marks.h"
#include "ui/views/views.h"
#include "ui/views/warp_pane.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

enum Colouring { kMovement, kConsistency, kPlain };
constexpr int kSliderSteps = 100;

/// Draws the mesh as it was on the left of the canvas, and as it is on the right.
struct WipeLayer : MeshLayer {
    MeshLayer before;
    float share = 0;  ///< Of the canvas's width.

    void draw(Renderer& renderer) const override {
        if (share == 0) return MeshLayer::draw(renderer);
        std::array<GLint, 4> area{};
        renderer.glGetIntegerv(GL_VIEWPORT, area.data());
        const int split = qRound(share * float(area[2]));
        renderer.glEnable(GL_SCISSOR_TEST);
        renderer.glScissor(0, 0, split, area[3]);
        before.draw(renderer);
        renderer.glScissor(split, 0, area[2] - split, area[3]);
        MeshLayer::draw(renderer);
        renderer.glDisable(GL_SCISSOR_TEST);
    }
};

/// The mesh as it sharpens, beside one pair of photos as they look through it.
class RefineView final : public ModelView {
public:
    RefineView(Session& session, const std::string& stage)
        : ModelView(session, stage),
          wipe_(new QSlider(Qt::Horizontal)),
          pair_(new WarpPane(session)),
          result_(session, *this, "Load the refined mesh") {
        toolBar().addSeparator();
        addChoice({"Movement", "Consistency", "Plain"}, [this](int index) {
            colouring_ = index;
            redraw();
        });
        wipe_->setAccessibleName("Before and after");
        wipe_->setToolTip("The mesh before refinement is shown to the left of this place");
        wipe_->setRange(0, kSliderSteps);
        connect(wipe_, &QSlider::valueChanged, this, [this] { redraw(); });
        addSidePane(layColumn(
            nullptr,
            {layRow(nullptr, {makeLabel("Before and after", "muted"), wipe_}, 10, {8, 8, 8, 0}), pair_}, 0));
        viewport().paintOverlay = [this, usual = viewport().paintOverlay](QPainter& painter) {
            usual(painter);
            paintWipe(painter);
        };
    }

    std::vector<PlotSpec> plots() const override {
        return {
            {"energy", "Energy"}, {"movement_px", "Mean movement, px"}, {"faces", "Faces", PlotAxis::Total}};
    }

private:
    void refresh() override {
        std::shared_ptr<const Snapshot> mesh = session().shownStep().snapshot;
        if (const auto& manifest = workspace().stage(stage()).manifest; !mesh && manifest) {
            result_.want(versionOf(workspace().stage(stage())),
                         [current = session().workspace()](JobControl&) { return refineResultOf(*current); });
            if (const auto stored = result_.valueFor(versionOf(workspace().stage(stage())))) mesh = *stored;
        }
        if (std::exchange(mesh_, mesh) != mesh) redraw();
        ModelView::refresh();
        if (!isCompanion()) pair_->refresh(mesh_);
    }

    void showStep(const StepRecord& step) override {
        ModelView::showStep(step);
        showDetails();
    }

    void showResult() override {
        ModelView::showResult();
        showDetails();
    }

    /// Takes the shading from the usual layer, and replaces it.
    void showDetails() {
        const auto* usual = dynamic_cast<const MeshLayer*>(viewport().layer(kMesh));
        if (!mesh_ || usual == nullptr || (showsUncertainty() && usual->paint.values)) return;
        WipeLayer layer;
        layer.shading = usual->shading == Shading::Color ? Shading::Lit : usual->shading;
        layer.faces = arrayOf(mesh_, "faces");
        layer.before = static_cast<const MeshLayer&>(layer);
        layer.before.positions = {arrayOf(mesh_, "positions_before")};
        layer.before.normals = {arrayOf(mesh_, "normals_before")};
        layer.positions = {arrayOf(mesh_, "positions")};
        layer.normals = {arrayOf(mesh_, "normals")};
        layer.share = float(wipe_->value()) / kSliderSteps;
        if (colouring_ == kMovement)
            layer.paint = {.values = {arrayOf(mesh_, "movement")},
                           .scale = {"Moved outward", "px", -1, 1, Ramp::Diverging}};
        if (colouring_ == kConsistency)
            layer.paint = {.values = {arrayOf(mesh_, "consistency")},
                           .scale = {"Photo-consistency", "", 0.5f, 1, Ramp::Sequential}};
        viewport().setLayer(kMesh, layer);
    }

    void paintWipe(QPainter& painter) const {
        if (!mesh_ || wipe_->value() == 0) return;
        const double x = double(viewport().width() * wipe_->value()) / kSliderSteps;
        painter.setPen(QPen(Qt::white, 1.5));
        painter.drawLine(QPointF(x, 0), QPointF(x, viewport().height()));
        paintTag(painter, {x - painter.fontMetrics().horizontalAdvance("Before") - 22, 36}, "Before");
        paintTag(painter, {x + 6, 36}, "After");
    }

    QSlider* wipe_;
    WarpPane* pair_;
    Fetch<std::shared_ptr<const Snapshot>> result_;
    std::shared_ptr<const Snapshot> mesh_;
    int colouring_ = kMovement;
};

}  // namespace

AlgorithmView* makeRefineView(Session& session, const std::string& stage) {
    return new RefineView(session, stage);
}

}  // namespace maquette
