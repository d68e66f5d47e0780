#include <QBoxLayout>
#include <QComboBox>
#include <QPainter>
#include <QSplitter>
#include <QStackedWidget>

#include "core/io/image_file.h"
#include "core/mend/parts.h"
#include "core/pipeline/edits/mend.h"
#include "core/pipeline/stages/asset_stage.h"
#include "core/texture/color.h"
#include "ui/model/explanations.h"
#include "ui/model/model_view.h"
#include "ui/render/image_canvas.h"
#include "ui/render/mapped_layer.h"
#include "ui/text.h"
#include "ui/views/fetch.h"
#include "ui/views/marks.h"
#include "ui/views/views.h"

namespace maquette {
namespace {

enum Look { kLit, kClay, kFaces, kCharts };
constexpr int kMargin = 9;
constexpr QPointF kTagCorner{kMargin, 42};

struct DrawnAsset {
    MappedLayer layer;
    ArrayRef chartColors;
    float error = 0;  ///< 0 in a step.
};

ArrayRef decoded(const std::string& file) {
    return hostArray(decodePhoto(file, "A map of the asset"));
}

DrawnAsset drawnLevel(const LitMesh& mesh) {
    PageMesh page = splitByPage(mesh.textured).front();
    const std::vector<int> charts = mend::piecesOf(page.positions.size(), page.faces);
    std::vector<Rgba8> colors;
    for (int vertex = 0, count = 0; vertex < int(page.positions.size()); ++vertex)
        colors.push_back(charts[vertex] == vertex ? texture::colorOfPhoto(count++) : colors[charts[vertex]]);
    DrawnAsset drawn{.chartColors = hostArray(std::move(colors)), .error = mesh.error};
    MappedLayer& layer = drawn.layer;
    layer.tangents = {hostArray(mesh.tangentsOf(page))};
    layer.positions = {hostArray(std::move(page.positions))};
    layer.normals = {hostArray(std::move(page.normals))};
    layer.uvs = {hostArray(std::move(page.uvs))};
    layer.faces = hostArray(std::move(page.faces));
    layer.atlas = decoded(mesh.textured.pages.front());
    layer.normalMap = decoded(mesh.normalMap);
    layer.occlusionMap = decoded(mesh.occlusionMap);
    return drawn;
}

DrawnAsset drawnStep(const std::shared_ptr<const Snapshot>& snapshot) {
    const auto array = [&](const char* name) { return arrayOf(snapshot, name); };
    DrawnAsset drawn{.chartColors = array("chart_colors")};
    MappedLayer& layer = drawn.layer;
    layer.positions = {array("positions")};
    layer.normals = {array("normals")};
    layer.faces = array("faces");
    layer.uvs = {array("uvs")};
    layer.tangents = {array("tangents")};
    layer.atlas = array("color_map");
    layer.normalMap = array("normal_map");
    layer.occlusionMap = array("occlusion_map");
    return drawn;
}

/// The finished model under the asset's lights, with its texture if it is given the pages.
struct FullModelLayer : TexturedLayer {
    void draw(Renderer& renderer) const override {
        if (pages.empty()) return MeshLayer::draw(renderer);
        for (const DrawnPage& page : pages) {
            MeshLayer part = page.layer();
            part.shading = Shading::Lit;
            part.draw(renderer);
        }
    }
};

/// The asset, lit; beside it the full model from the same place, or one of the maps.
class AssetView final : public ModelView {
public:
    AssetView(Session& session, const std::string& stage)
        : ModelView(session, stage),
          full_(new Viewport(session.transfer())),
          map_(new ImageCanvas(session.transfer())),
          level_(new QComboBox),
          beside_(new QComboBox),
          result_(session, *this, "Load the asset") {
        // The tools come first in the bar. They edit the full model, which is not the one under the pointer.
        for (QAction* action : toolBar().actions()) {
            action->setVisible(false);
            if (action->isSeparator()) break;
        }
        toolBar().addSeparator();
        addChoice({"Lit", "Clay", "Faces", "Charts"}, [this](int index) {
            look_ = index;
            redraw();
        });
        level_->setAccessibleName("Level of detail");
        level_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        static_cast<QBoxLayout*>(viewport().layout())->insertWidget(0, level_, 0, Qt::AlignRight);
        level_->hide();
        connect(level_, &QComboBox::currentIndexChanged, this, [this] { redraw(); });

        full_->setAccessibleName("Full model");
        map_->setAccessibleName("Map");
        map_->setPlaceholder("This map is not baked yet.");
        auto* stack = new QStackedWidget;
        stack->addWidget(full_);
        stack->addWidget(map_);
        beside_->setAccessibleName("Beside the asset");
        beside_->addItems({"Full model", "Colour map", "Normal map", "Occlusion map"});
        connect(beside_, &QComboBox::currentIndexChanged, this, [this, stack](int index) {
            stack->setCurrentIndex(minOf(index, 1));
            beside_->raise();
            redraw();
        });
        // It floats, so that the two pictures have one size.
        beside_->setParent(stack);
        beside_->adjustSize();
        beside_->move(kMargin, kMargin);
        addSidePane(stack);
        static_cast<QSplitter*>(stack->parentWidget())->setSizes({1000, 1000});
        viewport().paintOverlay = [this, usual = viewport().paintOverlay](QPainter& painter) {
            usual(painter);
            if (!summary_.isEmpty()) paintTag(painter, kTagCorner, summary_);
        };
        full_->paintOverlay = [this](QPainter& painter) {
            if (fullModel_) paintTag(painter, kTagCorner, countText(countOf(fullModel_->faces)) + " faces");
        };
    }

    std::vector<PlotSpec> plots() const override {
        return {{"faces", "Faces", PlotAxis::Total}, {"charts", "Charts", PlotAxis::Total}};
    }

private:
    void refresh() override {
        if (const StageStatus& status = workspace().stage(stage()); status.manifest)
            result_.want(versionOf(status), [current = session().workspace()](JobControl&) {
                std::vector<DrawnAsset> levels;
                const auto asset = current->results().read(kAsset);
                for (const LitMesh& level : asset->levels) levels.push_back(drawnLevel(level));
                return levels;
            });
        fullModel_ = session().results().geometry(mendedStage(workspace()).name);
        if (loaded_.changes({result_.value(), fullModel_})) redraw();
        ModelView::refresh();
        if (full_->isVisible()) viewport().link(*full_);
    }

    void showStep(const StepRecord& step) override {
        level_->hide();
        const bool isBare = step.snapshot->find("uvs") == nullptr || step.phase == "pack";
        present(drawnStep(step.snapshot), !isBare ? look_ : step.phase == "simplify" ? kFaces : kCharts);
        explain(explanationOf(stage(), step.phase));
    }

    void showResult() override {
        const auto& levels = result_.value();
        const int count = levels ? int(levels->size()) : 0;
        const QSignalBlocker quiet(level_);
        while (level_->count() < count) level_->addItem(QString("Level %1").arg(level_->count()));
        while (level_->count() > count) level_->removeItem(count);
        level_->setVisible(count > 1);
        present(count > 0 ? (*levels)[level_->currentIndex()] : DrawnAsset(), look_);
        explain(explanationOf(stage(), ""));
    }

    void present(const DrawnAsset& drawn, int look) {
        MappedLayer layer = drawn.layer;
        showMap(std::array{ArrayRef(), layer.atlas, layer.normalMap,
                           layer.occlusionMap}[beside_->currentIndex()]);
        showFullModel(look);
        layer.shading = look == kFaces ? Shading::Wireframe : Shading::Lit;
        if (look != kLit) layer.atlas = nullptr;
        if (look == kCharts) {
            layer.uvs = {};
            layer.paint.colors = {drawn.chartColors};
        }
        layer.positions ? viewport().setLayer(kMesh, layer) : viewport().removeLayer(kMesh);
        const int faces = layer.faces ? countOf(layer.faces) : countOf(layer.positions.array) / 3;
        summary_ = faces > 0 ? countText(faces) + " faces" : "";
        if (drawn.error > 0) summary_ += ", within " + viewport().displayFrame().lengthText(drawn.error);
    }

    void showFullModel(int look) {
        full_->setDisplayFrame(viewport().displayFrame());
        if (!fullModel_) return full_->clearLayers();
        FullModelLayer layer;
        layer.positions = {fullModel_->positions};
        layer.normals = {fullModel_->normals};
        layer.faces = fullModel_->faces;
        layer.shading = look == kFaces ? Shading::Wireframe : Shading::Lit;
        if (look == kLit) {
            layer.pages = fullModel_->pages;
            layer.paint.colors = {fullModel_->colors};
        }
        full_->setLayer(kMesh, std::move(layer));
    }

    void showMap(const ArrayRef& pixels) {
        if (!pixels) return map_->clearLayers();
        ImageLayer layer;
        layer.pixels = pixels;
        layer.area = {0, 0, 1024, 1024};  // The same for all, so that the view stays where it is.
        map_->setWorld(layer.area);
        map_->setLayer("Map", layer);
    }

    Viewport* full_;
    ImageCanvas* map_;
    QComboBox *level_, *beside_;
    Fetch<std::vector<DrawnAsset>> result_;
    std::shared_ptr<const DrawnGeometry> fullModel_;
    Memo loaded_;
    int look_ = kLit;
    QString summary_;
};

}  // namespace

AlgorithmView* makeAssetView(Session& session, const std::string& stage) {
    return new AssetView(session, stage);
}

}  // namespace maquette
