#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>

#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/mend/face_list.h"
#include "core/mend/links.h"
#include "core/pipeline/edits/mend.h"
#include "core/pipeline/exports/mesh.h"
#include "ui/model/edit_tools.h"
#include "ui/render/renderer.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

using mend::Pick;
using Kind = Pick::Kind;

enum class Way { Lasso, Box, Brush, Piece, Color, Small, Uncertain };

/// Tints some faces of the model that is drawn under it.
struct TintLayer final : MeshLayer {
    void draw(Renderer& renderer) const override {
        renderer.glEnable(GL_POLYGON_OFFSET_FILL);
        renderer.glPolygonOffset(-1, -2);
        renderer.glBlendColor(0, 0, 0, 0.6f);
        renderer.glBlendFuncSeparate(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA, GL_ZERO, GL_ONE);
        MeshLayer::draw(renderer);
        renderer.glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
        renderer.glDisable(GL_POLYGON_OFFSET_FILL);
    }
    bool isSolid() const override { return false; }
    std::vector<Vec3f> samplePositions(Transfer&) const override { return {}; }
};

/// The model that is being selected from, and what is wrong with it.
struct Subject {
    std::shared_ptr<const TexturedMesh> mesh;
    ArrayRef positions;
    LinesLayer rims;
    int pieces = 0;
};

Subject subjectOf(const std::shared_ptr<const TexturedMesh>& mesh) {
    const Geometry& shape = mesh->geometry;
    const mend::Links links(shape.positions.size(), shape.faces);
    const std::vector<int> pieces = mend::piecesOf(shape.positions.size(), shape.faces);
    Subject subject{mesh, hostArray(shape.positions)};
    std::vector<Segment> edges;
    for (int vertex = 0; vertex < int(pieces.size()); ++vertex) {
        subject.pieces += pieces[vertex] == vertex && !links.around(vertex).empty() ? 1 : 0;
        for (const mend::Links::Corner& corner : links.around(vertex))
            if (!links.leads(corner.next, vertex))
                edges.emplace_back(shape.positions[vertex], shape.positions[corner.next], theme::kGood);
    }
    subject.rims = linesOf(edges, 2);
    return subject;
}

class SelectTool final : public EditTool {
public:
    explicit SelectTool(Context context)
        : EditTool(std::move(context)),
          way_(new QComboBox),
          amount_(new QDoubleSpinBox),
          through_(new QCheckBox("Right through")),
          status_(makeLabel("")),
          hint_(makeLabel("", "muted")) {
        way_->setAccessibleName("Select by");
        way_->addItems({"Lasso", "Box", "Brush", "Piece", "Colour", "Small pieces", "Uncertainty"});
        way_->setFocusPolicy(Qt::TabFocus);
        amount_->setAccessibleName("Amount");
        amount_->setKeyboardTracking(false);
        amount_->setFixedWidth(110);
        through_->setFocusPolicy(Qt::TabFocus);
        through_->setToolTip("Also select what is hidden behind the surface");
        connect(way_, &QComboBox::currentIndexChanged, this, [this] { wayChanged(); });
        connect(amount_, &QDoubleSpinBox::valueChanged, this, [this] { amountChanged(); });
        actions_ =
            layRow(nullptr,
                   {mendButton("Delete", "delete", Qt::Key_Delete),
                    mendButton("Keep only", "keep", QKeySequence("Shift+Del")),
                    mendButton("Fill holes", "fill", Qt::Key_H), mendButton("Smooth", "smooth", Qt::Key_S),
                    mendButton("Flatten", "flatten", QKeySequence("Shift+F")), nullptr},
                   4);
        layColumn(
            this,
            {layRow(nullptr, {way_, amount_, through_, nullptr, menuButton()}), actions_, status_, hint_}, 4,
            {0, 4, 0, 4});
        Session& session = context_.session;
        connect(&session, &Session::workspaceChanged, this, [this] { follow(); });
        connect(&session, &Session::failed, this, [this] {
            if (std::exchange(isMending_, false)) showSelection();
        });
        wayChanged();
        follow();
    }

    bool press(const QMouseEvent& event) override {
        modifiers_ = event.modifiers();
        if (!isReady() || way() > Way::Brush || modifiers_.testFlag(Qt::AltModifier)) return false;
        path_ = QPolygonF({event.position()});
        return true;
    }

    void drag(QPointF position) override {
        cursor_ = position;
        if (path_.empty()) return;
        if (way() == Way::Box)
            path_ = QPolygonF(QRectF(path_.front(), position));
        else if (QLineF(path_.back(), position).length() > 4)
            path_ << position;
    }

    void hover(QPointF position) override { cursor_ = position; }

    void release(QPointF) override {
        const QPolygonF path = std::exchange(path_, {});
        const bool isBrush = way() == Way::Brush, isThrough = through_->isChecked();
        Pick pick{isBrush ? (isThrough ? Kind::Brush : Kind::VisibleBrush)
                          : (isThrough ? Kind::Lasso : Kind::VisibleLasso)};
        const QMatrix4x4 view = viewport().screenFromWorld();
        for (int i = 0; i < 12; ++i) pick.numbers.push_back(view(i / 4, i % 4));
        if (isBrush) pick.numbers.push_back(amount_->value());
        for (const QPointF& point : path) pick.numbers.insert(pick.numbers.end(), {point.x(), point.y()});
        if (isBrush) modifiers_ |= Qt::ShiftModifier;
        addByMouse(pick);
    }

    void click(QPointF position) override {
        if (!isReady() || (way() != Way::Piece && way() != Way::Color)) return;
        const std::optional<Vec3f> point = viewport().pick(position);
        if (!point || (way() == Way::Color && shape().colors.empty())) return addByMouse({Kind::Piece});
        if (way() == Way::Piece) return addByMouse({Kind::Piece, {point->x, point->y, point->z}});
        const Vec3f color = mend::colorOf(shape(), shape().faces[mend::nearestFace(shape(), *point)]);
        addByMouse({Kind::Color, {color.x, color.y, color.z, amount_->value()}});
    }

    void paint(QPainter& painter) override {
        const QColor fill = theme::withAlpha(theme::kWarning, 0.25f);
        const double radius = amount_->value();
        if (way() == Way::Brush) {
            painter.setPen(QPen(fill, 2 * radius, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
            painter.drawPolyline(path_);
        }
        painter.setPen(QPen(theme::kWarning, 1.5));
        if (way() == Way::Brush) return painter.drawEllipse(cursor_, radius, radius);
        painter.setBrush(fill);
        painter.drawPolygon(path_);
    }

private:
    [[nodiscard]] Way way() const { return Way(way_->currentIndex()); }
    [[nodiscard]] bool isReady() const { return subject_.mesh && !isMending_; }
    [[nodiscard]] const Geometry& shape() const { return subject_.mesh->geometry; }
    [[nodiscard]] const StageStatus& stage() const {
        return context_.session.workspace()->stage(context_.stage);
    }
    /// How many of the units that uncertainty is given in make one of the world.
    [[nodiscard]] double shownPerUnit() const {
        return viewport().displayFrame().scale() * (viewport().displayFrame().isInMetres ? 1000.0 : 1.0);
    }

    QWidget* mendButton(const QString& text, const char* action, const QKeySequence& key) {
        QWidget* button = keyedButton(
            text, {key}, [this, action] { act(action); }, "");
        button->setToolTip(key.toString());
        return button;
    }

    QWidget* menuButton() {
        auto* menu = new QMenu(this);
        const auto step = [&](const char* text, const char* keys, const Pick& pick) {
            addAction(menu->addAction(text, QKeySequence(keys), this, [this, pick] { add(pick); }));
        };
        step("Select all", "Ctrl+A", {Kind::All});
        step("Select none", "Ctrl+Shift+A", {Kind::All, {}, true});
        step("Invert", "Ctrl+I", {Kind::Invert});
        step("Grow", "]", {Kind::Grow});
        step("Shrink", "[", {Kind::Grow, {}, true});
        menu->addSeparator();
        menu->addAction("Mask the photos to the selection", this, [this] { maskPhotos(); })
            ->setVisible(anyHas(context_.session.workspace()->captures(), &CaptureKind::hasPhotos));
        QToolButton* button = makeIconButton("more", "More for the selection", {});
        connect(button, &QToolButton::clicked, menu,
                [button, menu] { menu->popup(button->mapToGlobal(button->rect().bottomLeft())); });
        return button;
    }

    void wayChanged() {
        const auto offer = [this](const char* prefix, const char* suffix, int decimals, double most,
                                  double value) {
            const QSignalBlocker quiet(amount_);
            amount_->setPrefix(prefix);
            amount_->setSuffix(suffix);
            amount_->setDecimals(decimals);
            amount_->setRange(std::pow(10.0, -decimals), most);
            amount_->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
            amount_->setValue(value);
        };
        if (way() == Way::Brush) offer("", " px", 0, 300, 20);
        if (way() == Way::Color) offer("± ", "", 0, 255, 24);
        if (way() == Way::Small) offer("< ", " %", 1, 100, 5);
        if (way() == Way::Uncertain) {
            constexpr std::size_t kSamples = 10'000;
            constexpr double kSpared = 0.9;  // At first it selects the worst tenth.
            const bool isKnown = subject_.mesh && !shape().deviations.empty();
            const bool isMetric = viewport().displayFrame().isInMetres;
            std::vector<float> sample =
                isKnown ? thinned(shape().deviations, kSamples) : std::vector<float>{0};
            offer("> ", isMetric ? " mm" : "", isMetric ? 2 : 5, 1e6,
                  quantile(sample, kSpared) * shownPerUnit());
        }
        amount_->setVisible(way() >= Way::Brush && way() != Way::Piece);
        through_->setVisible(way() <= Way::Brush);
        hint_->setText(way() <= Way::Brush   ? "Shift adds, Ctrl subtracts, Alt orbits."
                       : way() <= Way::Color ? "Click the model. Shift adds, Ctrl subtracts."
                       : way() == Way::Small ? "By area, against the largest piece."
                       : subject_.mesh && shape().deviations.empty()
                           ? "This model's uncertainty is not known."
                           : "With all that was filled in.");
        if (way() >= Way::Small) amountChanged();
    }

    void amountChanged() {
        if (way() == Way::Small) return replace({{Kind::Small, {amount_->value()}}});
        if (way() == Way::Uncertain) return replace({{Kind::Uncertain, {amount_->value() / shownPerUnit()}}});
        if (way() != Way::Color || picks_.empty() || picks_.back().kind != Kind::Color) return;
        picks_.back().numbers.back() = amount_->value();
        replace(picks_);
    }

    /// Loads the model again when something other than this tool has changed it.
    void follow() {
        if (isMending_ || wasLeft() || (recipe_ == stage().recipe && (subject_.mesh || isLoading_))) return;
        subject_ = {};
        picks_.clear();
        recipe_ = stage().recipe;
        isLoading_ = stage().manifest != nullptr;
        showSelection();
        if (!isLoading_) return;
        context_.session.submit(
            {.title = "Prepare to select", .urgent = true, .replaceKey = "select"}, this,
            [this, workspace = context_.session.workspace(), name = context_.stage](JobControl&) -> Reply {
                const StageStatus& status = workspace->stage(name);
                const Subject subject = subjectOf(std::make_shared<TexturedMesh>(meshOf(*workspace, status)));
                return [this, subject, recipe = status.recipe] {
                    if (recipe != recipe_) return;
                    isLoading_ = false;
                    subject_ = subject;
                    replace({});
                };
            });
    }

    /// A tool that was left lives until the event loop deletes it.
    [[nodiscard]] bool wasLeft() const { return isHidden() && testAttribute(Qt::WA_WState_ExplicitShowHide); }

    /// A pick that is not complete, as after a click beside the model, selects nothing.
    void addByMouse(Pick pick) {
        pick.subtracts = modifiers_.testFlag(Qt::ControlModifier);
        if (!pick.subtracts && !modifiers_.testFlag(Qt::ShiftModifier)) replace({});
        if (pick.isComplete()) add(pick);
    }

    void add(const Pick& pick) {
        if (!isReady()) return;
        if (pick.kind == Kind::All) picks_.clear();
        picks_.push_back(pick);
        mend::select(selected_, shape(), pick);
        showSelection();
    }

    void replace(std::vector<Pick> picks) {
        if (!isReady()) return;
        picks_ = std::move(picks);
        selected_ = mend::selectionOf(shape(), picks_);
        showSelection();
    }

    void showSelection() {
        if (wasLeft()) return;
        TintLayer tint;
        tint.positions = {subject_.positions};
        if (const auto list = subject_.mesh ? mend::listFaces(shape().faces, selected_) : mend::FaceList();
            list.count > 0)
            tint.faces = std::make_shared<DrawArray>(
                DrawArray{sizeof(Vec3i), int(list.count), 1, list.faces.get(), true, list.faces});
        tint.paint.color = theme::kWarning;
        tint.shading = Shading::Lit;
        faces_ = tint.faces;
        faces_ ? viewport().setLayer(kSelectionLayer, tint) : viewport().removeLayer(kSelectionLayer);
        viewport().setLayer(kOpenEdgesLayer, subject_.rims);
        actions_->setEnabled(isReady() && faces_);
        if (!subject_.mesh)
            return status_->setText(isLoading_ ? "Loading…" : "The model is out of date: press Run.");
        status_->setText(QString("%1 of %2 faces selected · %3 · %4")
                             .arg(countText(countOf(faces_)), countText(double(shape().faces.size())),
                                  toQt(counted(subject_.pieces, "piece")),
                                  subject_.rims.from
                                      ? toQt(counted(countOf(subject_.rims.from.array), "open edge"))
                                      : "closed"));
    }

    void act(const std::string& action) {
        if (!isReady()) return;
        isMending_ = true;
        actions_->setEnabled(false);
        const auto make = [action, picks = picks_](const Workspace& workspace) {
            SeenFrame world = frameOfResults(workspace);
            world.anchoring.frameFromSolve = {};
            return mendEdit(world, action, picks);
        };
        mendAtOnce(subject_.mesh, make, [this, action](const std::shared_ptr<const TexturedMesh>& mesh) {
            isMending_ = false;
            recipe_ = stage().recipe;
            subject_ = subjectOf(mesh);
            replace(action == "smooth" || action == "flatten" ? picks_ : std::vector<Pick>());
        });
    }

    void maskPhotos() {
        if (!isReady()) return;
        context_.session.edit(
            [mesh = subject_.mesh, selected = selected_](Project& project, const Workspace& workspace) {
                const Geometry& whole = mesh->geometry;
                project.apply(
                    silhouettesEdit(workspace, whole.positions, mend::facesAmong(whole.faces, selected)));
            },
            [&session = context_.session] {
                session.tell(Severity::Note,
                             "The photos are masked to the selection. Press Run to reconstruct it alone.");
            });
    }

    QComboBox* way_;
    QDoubleSpinBox* amount_;
    QCheckBox* through_;
    QLabel* status_;
    QLabel* hint_;
    QWidget* actions_ = nullptr;

    Subject subject_;
    std::string recipe_;  ///< That `subject_` answers.
    bool isLoading_ = false, isMending_ = false;
    std::vector<Pick> picks_;  ///< In the world.
    mend::Flags selected_;
    ArrayRef faces_;
    QPolygonF path_;
    QPointF cursor_{-1000, -1000};
    Qt::KeyboardModifiers modifiers_;
};

}  // namespace

EditTool* makeSelectTool(EditTool::Context context) {
    return new SelectTool(std::move(context));
}

}  // namespace maquette
