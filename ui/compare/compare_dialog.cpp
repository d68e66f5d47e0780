#include "ui/compare/compare_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QScreen>
#include <QScrollArea>

#include "core/io/distance_map.h"
#include "core/measure/units.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/solid_stage.h"
#include "ui/compare/distance_chart.h"
#include "ui/render/gl_surface.h"
#include "ui/render/viewport.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr const char *kDialogName = "compare", *kSubject = "Model", *kReference = "Reference";

/// Both in the frame and the unit of the exports.
struct Shapes {
    Geometry subject, reference;
    std::filesystem::path referencePath;
    std::vector<Warning> warnings;
};

struct Measured {
    Buffer<float> onDevice;
    std::vector<float> distances;
    Rigid3d referenceFromSubject;
    bool isAligned = false;
};

Geometry resultOf(const Workspace& workspace, const std::string& stage, JobControl& control) {
    std::vector<Warning> none;
    Similarity frame = ExportJob{workspace, {}, UpAxis::Z, control, none}.exportFromWorld();
    const StageStatus& status = workspace.stage(stage);
    if (!status.manifest)
        throw Error({.code = "stale",
                     .subject = "The comparison",
                     .cause = "the stage " + stage + " is not up to date",
                     .remedy = "Run the project first.",
                     .fault = Fault::Job});
    Geometry shape;
    if (status.stage->makes(kSolid)) {
        const auto body = workspace.results().read(kSolid);
        shape = body->shape;
        frame = frame * body->worldFromShape;
    } else {
        shape = makesMesh(*status.stage) ? meshOf(workspace, status).geometry
                                         : download(*workspace.results().read(kCloud));
    }
    transform(shape, frame);
    return shape;
}

MeshLayer layerOf(const Geometry& shape) {
    MeshLayer layer;
    layer.positions = {hostArray(shape.positions)};
    layer.normals = {hostArray(shape.normals)};
    layer.faces = hostArray(shape.faces);
    layer.shading = shape.faces.empty() && shape.normals.empty() ? Shading::Color : Shading::Lit;
    layer.sizePx = pointSizeFor(int(shape.positions.size()));
    return layer;
}

class CompareDialog final : public QDialog {
public:
    CompareDialog(Session& session, QWidget& window)
        : QDialog(&window), session_(session), viewport_(new Viewport(session.transfer())) {
        GlSurface::announce(*this);
        setObjectName(kDialogName);
        setWindowTitle("Compare with a reference");
        viewport_->setPlaceholder("Choose a drawing or another scan as the reference.");
        viewport_->setMinimumSize(320, 240);
        viewport_->setLayerVisible(kReference, false);
        auto* side = new QScrollArea;
        side->setWidget(makePanel());
        side->setWidgetResizable(true);
        side->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        side->setFixedWidth(320);
        layRow(this, {viewport_, side}, 0);
        resize(QSize(1100, 700).boundedTo(screen()->availableSize() - QSize(20, 40)));
        connect(&session, &Session::opened, this, &QWidget::close);
        connect(&session, &Session::workspaceChanged, this, &CompareDialog::listResults);
        connect(&session, &Session::progressed, this, &CompareDialog::showProgress);
        connect(this, &QDialog::finished, this, [this] { session_.jobs().cancel(job_); });
        listResults();
    }

private:
    QWidget* makePanel() {
        for (const LengthUnit& unit : kLengthUnits) unit_->addItem(titleOf(unit.plural));
        path_->setPlaceholderText("A mesh or a cloud");
        tolerance_->setPlaceholderText("Such as 0.5 mm");
        auto* form = new QWidget;
        auto* rows = new QFormLayout(form);
        rows->setContentsMargins({});
        const auto add = [rows](const QString& name, QWidget* field, QWidget* beside = nullptr) {
            field->setAccessibleName(name);
            rows->addRow(makeLabel(name, "muted"),
                         beside != nullptr ? layRow(nullptr, {field, beside}) : field);
        };
        add("Measure", result_);
        add("Reference", path_, makeIconButton("folder", "Choose the reference", [this] { browse(); }));
        add("Its unit", unit_);
        add("Tolerance", tolerance_);
        chart_->setMinimumHeight(110);
        chart_->setMaximumHeight(220);
        save_->setEnabled(false);
        save_->setAutoDefault(false);
        start_->setDefault(true);
        connect(path_, &QLineEdit::textChanged, this, &CompareDialog::showProgress);
        connect(tolerance_, &QLineEdit::textEdited, this, &CompareDialog::summariseAgain);
        connect(showsReference_, &QCheckBox::toggled, this,
                [this](bool isOn) { viewport_->setLayerVisible(kReference, isOn); });
        QWidget* panel =
            layColumn(nullptr,
                      {form, layRow(nullptr, {aligns_, nullptr, start_}), within_, chart_, figures_, problem_,
                       nullptr, layRow(nullptr, {showsReference_, nullptr, save_})},
                      8, {14, 14, 14, 14});
        static_cast<QBoxLayout*>(panel->layout())->setStretchFactor(chart_, 3);
        return panel;
    }

    void listResults() {
        if (!session_.workspace()) return;
        const Workspace& workspace = *session_.workspace();
        const QString chosen = result_->currentText();
        result_->clear();
        if (const StageStatus* mesh = furthestMeshStage(workspace))
            result_->addItem("Mesh", toQt(mesh->name));
        for (const auto& [stage, title] : {std::pair{"solid", "Solid"}, {"cloud", "Point cloud"}})
            if (const StageStatus* status = findStage(workspace, stage);
                status != nullptr && status->manifest)
                result_->addItem(title, stage);
        result_->setCurrentIndex(maxOf(result_->findText(chosen), 0));
        if (result_->count() == 0) within_->setText("Run the project first");
        showProgress();
    }

    void showProgress() {
        const JobInfo job = session_.jobs().info(job_);
        start_->setEnabled(result_->count() > 0 && !path_->text().isEmpty());
        if (!job.ended()) within_->setText(QString("Comparing: %1 %").arg(int(100 * job.progress)));
        if (!job.error) return;
        within_->clear();
        problem_->setText(Error(*job.error).what());
    }

    void browse() {
        const QString path = QFileDialog::getOpenFileName(this, "Reference", path_->text());
        if (!path.isEmpty()) path_->setText(path);
    }

    void submit(std::function<Reply(JobControl&)> work) {
        job_ = session_.submit({.title = "Compare", .urgent = true, .replaceKey = kDialogName}, this,
                               std::move(work));
    }

    void load() {
        measured_.reset();
        save_->setEnabled(false);
        chart_->setSummary({}, {});
        figures_->clear();
        problem_->clear();
        viewport_->clearLayers();
        submit([this, workspace = session_.workspace(),
                stage = result_->currentData().toString().toStdString(), path = toPath(path_->text()),
                unit = kLengthUnits.at(unit_->currentIndex())](JobControl& control) -> Reply {
            const auto shapes = std::make_shared<Shapes>(Shapes{.referencePath = path});
            shapes->reference = readToCompare(path, unit.metres, shapes->warnings);
            shapes->subject = resultOf(*workspace, stage, control);
            return [this, shapes, isMetric = isInMetres(*workspace)] {
                shapes_ = shapes;
                viewport_->setDisplayFrame({.isInMetres = isMetric});
                subject_ = layerOf(shapes->subject);
                MeshLayer reference = layerOf(shapes->reference);
                reference.paint.color = theme::kGood;
                showLayer(kReference, reference);
                measure();
            };
        });
    }

    /// Shows the model where each step leaves it.
    void measure() {
        submit([this, &session = session_, alive = QPointer(this), shapes = shapes_,
                aligns = aligns_->isChecked()](JobControl& control) -> Reply {
            DistanceSolver solver(session.backend(), shapes->subject, shapes->reference, aligns);
            while (!solver.finished()) {
                control.checkpoint();
                control.report("Comparing", solver.step(Watch::None).progress);
                QMetaObject::invokeMethod(&session, [alive, shapes, pose = solver.localPose()] {
                    if (alive && alive->shapes_ == shapes) alive->place(pose);
                });
            }
            const auto measured = std::make_shared<Measured>(
                Measured{solver.takeDistances(), {}, solver.referenceFromSubject(), aligns});
            measured->distances = measured->onDevice.download();
            return [this, measured] {
                measured_ = measured;
                summariseAgain();
            };
        });
    }

    void summariseAgain() {
        if (!measured_) return;
        const std::optional<double> given = measure::parseLength(tolerance_->text().toStdString());
        constexpr double kLargest = 1e12;
        if (!tolerance_->text().trimmed().isEmpty() && !(given && *given >= 0 && *given < kLargest))
            return problem_->setText("Give the tolerance as a length, such as 0.5 mm.");
        submit([this, shapes = shapes_, measured = measured_, given](JobControl&) -> Reply {
            const DistanceSummary summary =
                summarise(measured->onDevice, given.value_or(usualTolerance(shapes->reference)));
            std::vector<Warning> doubts =
                doubtsAbout(shapes->subject, shapes->reference, summary, measured->isAligned);
            doubts.insert(doubts.end(), shapes->warnings.begin(), shapes->warnings.end());
            return [this, summary, doubts, colors = hostArray(summary.colorsOf(measured->distances))] {
                subject_.paint.colors = {colors};
                showLayer(kSubject, subject_);
                present(summary, doubts);
            };
        });
    }

    void present(const DistanceSummary& summary, const std::vector<Warning>& doubts) {
        summary_ = summary;
        job_ = 0;
        const auto length = [this](double value) {
            return viewport_->displayFrame().lengthText(QString::number(value, 'g', 3).toFloat());
        };
        const auto percent = [](double share) { return QString::number(100 * share, 'f', 1) + " %"; };
        within_->setText(percent(summary.within) + " within " + length(summary.tolerance));
        chart_->setSummary(summary, length(summary.range));
        figures_->setText(
            QString("Beyond that, %1 outside and %2 inside.\nRMS %3, median %4.\n95 % within %5; at most %6.")
                .arg(percent(summary.above), percent(summary.below), length(summary.rms),
                     length(summary.median), length(summary.p95), length(summary.max)));
        QStringList lines;
        for (const Warning& doubt : doubts) lines << toQt(doubt.message);
        problem_->setText(lines.join('\n'));
        save_->setEnabled(true);
    }

    void place(const Rigid3d& pose) {
        subject_.worldFromModel = toQt(pose.as<float>());
        showLayer(kSubject, subject_);
    }

    void showLayer(const QString& name, const MeshLayer& layer) {
        layer.faces ? viewport_->setLayer(name, layer) : viewport_->setLayer(name, PointsLayer(layer));
    }

    void save() {
        std::filesystem::path path = session_.workspace()->project().folder;
        path.replace_extension() += "-distances.ply";
        path = toPath(QFileDialog::getSaveFileName(this, "Save the map", toQt(path.string()), "PLY (*.ply)"));
        if (path.empty() || !measured_) return;
        session_.submit({.title = "Save the map", .urgent = true}, &session_,
                        [&session = session_, workspace = session_.workspace(), path, shapes = shapes_,
                         measured = measured_, summary = summary_](JobControl&) -> Reply {
                            checkDistanceMapOutput(path, {shapes->referencePath});
                            checkFileTargets(workspace->project(), {path});
                            Geometry moved = shapes->subject;
                            const auto& [turn, shift] = measured->referenceFromSubject;
                            if (measured->isAligned) transform(moved, {1, turn, shift});
                            writeDistanceMap(path, std::move(moved), summary.colorsOf(measured->distances),
                                             measured->distances);
                            return [&session, path] {
                                session.tell(Severity::Note, "Saved " + toQt(path.string()) + '.');
                            };
                        });
    }

    Session& session_;
    JobId job_ = 0;
    std::shared_ptr<const Shapes> shapes_;
    std::shared_ptr<const Measured> measured_;
    DistanceSummary summary_;
    MeshLayer subject_;

    Viewport* viewport_;
    QComboBox *result_ = new QComboBox, *unit_ = new QComboBox;
    QLineEdit *path_ = new QLineEdit, *tolerance_ = new QLineEdit;
    QCheckBox *aligns_ = new QCheckBox("Align first"), *showsReference_ = new QCheckBox("Show the reference");
    QPushButton* start_ = makeButton(
        "Compare", [this] { load(); }, "primary");
    QPushButton* save_ = makeButton("Save the map…", [this] { save(); });
    QLabel *within_ = makeLabel("", "title"), *figures_ = makeWrappedLabel("");
    QLabel* problem_ = makeWrappedLabel("", "warning");
    DistanceChart* chart_ = new DistanceChart;
};

}  // namespace

void showCompareDialog(Session& session, QWidget& window) {
    auto* dialog = window.findChild<QDialog*>(kDialogName);
    if (dialog == nullptr) {
        dialog = new CompareDialog(session, window);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
    }
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
}

}  // namespace maquette
