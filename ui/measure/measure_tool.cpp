#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGuiApplication>

#include "core/pipeline/edits/measurement.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/measuring.h"
#include "ui/measure/drawing.h"
#include "ui/measure/tools.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

using measure::Kind;

/// In the order of `Kind`.
constexpr const char* kHints[] = {"Click a point.",
                                  "Click two points, or more along a path.",
                                  "Click three points, with the corner second.",
                                  "Click the corners, in their order.",
                                  "Click around the foot of the heap.",
                                  "Click two points for an upright cut, or three for any plane."};

class MeasureTool final : public EditTool {
public:
    explicit MeasureTool(Context context)
        : EditTool(std::move(context)),
          worker_(1, [this](const ErrorInfo& error) { session().tell(error); }) {
        for (const char* name : measure::kKindNames) kind_->addItem(titleOf(name));
        kind_->setAccessibleName("What to measure");
        kind_->setCurrentIndex(int(Kind::Distance));
        connect(kind_, &QComboBox::currentIndexChanged, this, [this] { restart(); });
        value_->setAccessibleName("Measured value");
        value_->setToolTip(
            "The truth lies within this in about 95 % of cases. Zoom in before you click to narrow it.");
        table_->setHeaderHidden(true);
        connect(table_, &QTreeWidget::itemSelectionChanged, this, [this] { present(); });
        connect(table_, &QTreeWidget::itemChanged, this,
                [this](QTreeWidgetItem* item) { rename(table_->indexOfTopLevelItem(item), item->text(0)); });
        whole_ = makeButton("Whole model", [this] { restart(true); });
        back_ = keyedButton(
            "Back", {Qt::Key_Backspace}, [this] { takeBack(); }, "");
        keep_ = keyedButton("Keep", {Qt::Key_Return, Qt::Key_Enter}, [this] { keep(); });
        save_ = makeIconButton("export", "Save the profile", [this] { saveSection(); });
        copy_ = makeIconButton("copy", "Copy as text", [this] { copy(); });
        delete_ = makeIconButton("trash", "Delete the measurement", [this] { rename(selectedRow(), ""); });
        layColumn(this,
                  {layRow(nullptr, {kind_, whole_, back_, nullptr, save_, delete_, copy_, keep_}, 4), value_,
                   detail_, profile_, table_},
                  4, {0, 4, 0, 4});
        setFixedWidth(380);
        connect(&session(), &Session::workspaceChanged, this, [this] { load(); });
        load();
        fillTable();
    }
    ~MeasureTool() override { worker_.abandon(); }

    void click(QPointF position) override {
        const std::optional<Vec3f> point = viewport().pick(position);
        if (!point) return detail_->setText("Nothing of the model is there."), detail_->show();
        if (picked_.size() >= 3 ? !takes(kind(), picked_.size() + 1) : kind() == Kind::Point) picked_.clear();
        clickings_.resize(picked_.size());
        clickings_.push_back(clickDeviationOf(viewport(), *point));
        picked_.push_back(*point);
        isWhole_ = false;
        table_->clearSelection();
        measureDraft();
    }

    void paint(QPainter& painter) override {
        for (int row = 0; row < int(kept_.size()); ++row)
            paintReading(painter, kept_[row], row == selectedRow() ? theme::kWarning : theme::kAccent,
                         toQt(kept_[row].name));
        paintReading(painter, draft_, theme::kWarning, toQt(draft_.reading.text));
    }

private:
    [[nodiscard]] Session& session() const { return context_.session; }
    [[nodiscard]] Kind kind() const { return Kind(kind_->currentIndex()); }
    [[nodiscard]] int selectedRow() const {
        return table_->selectedItems().empty() ? -1
                                               : table_->indexOfTopLevelItem(table_->selectedItems().front());
    }
    [[nodiscard]] const KeptReading& shownReading() const {
        return selectedRow() < 0 ? draft_ : kept_[selectedRow()];
    }

    void paintReading(QPainter& painter, const KeptReading& one, QColor color, const QString& tag) const {
        const measure::Section& section = one.reading.section;
        for (const auto& line : section.lines) {
            std::vector<Vec3d> places;
            for (const Vec2d point : line) places.push_back(section.place(point));
            paintPath(painter, viewport(), places, color, {});
        }
        std::vector<Vec3d> points = one.points;
        if (points.size() > 2 && (one.kind == Kind::Area || one.kind == Kind::Volume))
            points.push_back(points[0]);
        if (section.lines.empty()) return paintPath(painter, viewport(), points, color, tag);
        for (const Vec3d& point : points)
            paintPath(painter, viewport(), {point}, color, &point == &points.back() ? tag : "");
    }

    void load() {
        const auto workspace = session().workspace();
        if (!workspace || !posesStage(*workspace).manifest) return;
        worker_.start([this, workspace]() -> Reply {
            const auto gauge = std::make_shared<const measure::Gauge>(gaugeOf(*workspace));
            return
                [this, gauge, frame = modelFromWorld(*workspace), kept = keptReadings(*workspace, *gauge)] {
                    table_->clearSelection();
                    gauge_ = gauge;
                    modelFromWorld_ = frame;
                    kept_ = kept;
                    fillTable();
                    measureDraft();
                };
        });
    }

    void fillTable() {
        const QSignalBlocker quiet(table_);
        table_->clear();
        for (const KeptReading& one : kept_) {
            auto* item = new QTreeWidgetItem(table_, {toQt(one.name), toQt(one.text())});
            item->setFlags(item->flags() | Qt::ItemIsEditable);
            item->setToolTip(0, "Double-click to rename");
        }
        fitToRows(*table_);
        table_->scrollToBottom();
        present();
    }

    void restart(bool isWhole = false) {
        picked_.clear();
        isWhole_ = isWhole;
        table_->clearSelection();
        viewport().setFocus();
        measureDraft();
    }

    void takeBack() {
        if (!picked_.empty()) picked_.pop_back();
        measureDraft();
    }

    void measureDraft() {
        draft_ = {.kind = kind()};
        for (const Vec3f point : picked_) draft_.points.push_back(modelFromWorld_ * point.as<double>());
        for (std::size_t i = 0; i < picked_.size(); ++i)
            draft_.clicking = std::hypot(
                draft_.clicking, modelFromWorld_.scale * clickings_[i] / std::sqrt(double(picked_.size())));
        present();
        const int number = ++draftNumber_;
        if (!gauge_ || !takes(kind(), picked_.size()) || (picked_.empty() && !isWhole_)) return;
        worker_.start([this, number, gauge = gauge_, draft = draft_]() mutable -> Reply {
            try {
                draft.reading = read(*gauge, draft.kind, draft.points, draft.clicking);
            } catch (const Error& error) {
                draft.problem = error.what();
            }
            return [this, number, draft] {
                if (number == draftNumber_) draft_ = draft;
                present();
            };
        });
    }

    void present() {
        const KeptReading& one = shownReading();
        const bool hasValue = !one.reading.text.empty();
        value_->setText(toQt(one.reading.text));
        value_->setVisible(hasValue);
        const QString details =
            hasValue ? toQt(one.reading.detailText(gauge_->isInMetres) + '\n' + one.reading.note)
                     : toQt(one.problem);
        detail_->setText(hasValue || !details.isEmpty() ? details.trimmed() : kHints[int(kind())]);
        detail_->setHidden(detail_->text().isEmpty());
        profile_->setSection(one.reading.section);
        whole_->setVisible(takes(kind(), 0) && picked_.empty());
        back_->setVisible(!picked_.empty());
        keep_->setEnabled(hasValue && selectedRow() < 0);
        save_->setVisible(!one.reading.section.lines.empty());
        copy_->setEnabled(hasValue || !kept_.empty());
        delete_->setVisible(selectedRow() >= 0);
        viewport().updateOverlay();
    }

    void keep() {
        session().edit([draft = draft_](Project& project, const Workspace& workspace) {
            project.apply(measurementEdit(project, frameOfResults(workspace), "", draft.kind, draft.points,
                                          draft.clicking));
        });
        restart();
    }

    void rename(int row, const QString& name) {
        if (row < 0 || toQt(kept_[row].name) == name) return;
        session().edit(
            [old = kept_[row].name, name = name.toStdString()](Project& project, const Workspace&) {
                project.apply(renameMeasurementEdit(project, old, name));
            });
    }

    /// The one on show, or else all that are kept.
    void copy() {
        const bool showsOne = !shownReading().reading.text.empty();
        QGuiApplication::clipboard()->setText(
            toQt(readingsText(showsOne ? std::vector{shownReading()} : kept_, gauge_->isInMetres)));
    }

    void saveSection() {
        const measure::Section section = shownReading().reading.section;
        const auto gauge = gauge_;
        const auto workspace = session().workspace();
        auto* dialog =
            new QFileDialog(window(), "Save the profile",
                            toQt((workspace->project().folder.parent_path() / "section.csv").string()),
                            "Table or drawing (*.csv *.dxf)");
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix("csv");
        connect(dialog, &QFileDialog::fileSelected, this, [=, this](const QString& path) {
            worker_.start([=]() -> Reply {
                return writeSection(workspace->project(), toPath(path), section, *gauge), [] {};
            });
        });
        dialog->open();
    }

    QComboBox* kind_ = new QComboBox;
    QLabel* value_ = makeWrappedLabel("", "title");
    QLabel* detail_ = makeWrappedLabel("");
    ProfilePlot* profile_ = new ProfilePlot;
    QTreeWidget* table_ = makeTable("Kept measurements", {"Name", "Value"});
    QWidget *whole_, *back_, *keep_, *save_, *copy_, *delete_;
    std::shared_ptr<const measure::Gauge> gauge_;
    Similarity modelFromWorld_;
    std::vector<Vec3f> picked_;      ///< In the world.
    std::vector<double> clickings_;  ///< The deviation of each.
    bool isWhole_ = false;
    KeptReading draft_;
    int draftNumber_ = 0;
    std::vector<KeptReading> kept_;
    Worker worker_;
};

}  // namespace

EditTool* makeMeasureTool(EditTool::Context context) {
    return new MeasureTool(std::move(context));
}

}  // namespace maquette
