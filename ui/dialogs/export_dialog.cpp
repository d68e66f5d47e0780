#include "ui/dialogs/export_dialog.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {

struct ExportDialog::Product {
    const char* flag;
    const char* title;
    std::filesystem::path ExportRequest::*field;
    QString suffix;       ///< Of the suggested name. One without a dot is a folder.
    QStringList kinds;    ///< Of project that have it; empty for all.
    std::string stage;    ///< That it needs.
    QStringList formats;  ///< Where there is a choice.
};

namespace {

QString shellWord(QString word) {
    const auto isPlain = [](QChar letter) {
        return letter.isLetterOrNumber() || QString("/._-+:,").contains(letter);
    };
    return std::all_of(word.begin(), word.end(), isPlain) ? word : '\'' + word.replace('\'', "'\\''") + '\'';
}

/// A list that follows the extension of the path, and changes it.
QComboBox* makeFormatChooser(QLineEdit& path, const QStringList& formats, const QString& name) {
    auto* list = new QComboBox;
    list->addItems(formats);
    list->setAccessibleName(name);
    list->setFixedWidth(64);
    QObject::connect(list, &QComboBox::textActivated, &path, [&path](const QString& format) {
        path.setText(toQt(toPath(path.text()).replace_extension(toPath(format.toLower())).string()));
    });
    QObject::connect(&path, &QLineEdit::textChanged, list, [list](const QString& text) {
        list->setCurrentIndex(list->findText(QFileInfo(text).suffix().toUpper()));
    });
    return list;
}

/// As a shell would read it: "~" is the home folder.
QString absolutePath(const QString& text) {
    return QFileInfo(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text).absoluteFilePath();
}

}  // namespace

std::vector<ExportDialog::Product> ExportDialog::productsOf(const Workspace& workspace) {
    const std::string poses = posesStage(workspace).stage->name,
                      first = workspace.stages().front().stage->name;
    std::vector<Product> products{
        {"mesh", "Mesh", &ExportRequest::mesh, ".glb", {}, "mesh", {"GLB", "OBJ", "PLY", "STL"}},
        {"cloud", "Point cloud", &ExportRequest::cloud, "-cloud.ply", {}, "cloud", {"PLY", "LAS", "XYZ"}},
        {"cameras", "Cameras (COLMAP)", &ExportRequest::cameras, "-cameras", {"photos"}, poses},
        {"trajectory", "Trajectory (TUM)", &ExportRequest::trajectory, "-trajectory.txt", {"rgbd"}, poses},
        {"poses", "Poses of the scans", &ExportRequest::poses, "-poses.txt", {"scans"}, poses},
        {"dataset", "Data set for splats", &ExportRequest::dataset, "-dataset", {"photos", "rgbd"}, poses},
        {"report", "Report", &ExportRequest::report, "-report.html", {}, first}};
    std::erase_if(products, [kind = toQt(workspace.project().kind)](const Product& product) {
        return !product.kinds.isEmpty() && !product.kinds.contains(kind);
    });
    return products;
}

ExportDialog::ExportDialog(Session& session, QWidget* parent)
    : QDialog(parent),
      session_(session),
      up_(new QComboBox),
      command_(new QPlainTextEdit),
      problem_(makeWrappedLabel("", "warning")),
      export_(makeButton(
          "Export", [this] { start(); }, "primary")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Export");
    setMinimumWidth(640);
    auto* form = new QWidget;
    auto* grid = new QGridLayout(form);
    grid->setContentsMargins({});
    for (const Product& product : productsOf(*session.workspace())) addRow(*grid, product);
    up_->addItems({"Z, as in Blender and CAD", "Y, as in game engines"});
    up_->setAccessibleName("Up axis");
    grid->addWidget(makeLabel("Up axis"), int(rows_.size()), 0);
    grid->addWidget(layRow(nullptr, {up_, makeLabel("GLB always has Y up.", "help"), nullptr}, 10),
                    int(rows_.size()), 1);
    command_->setReadOnly(true);
    command_->setProperty("role", "code");
    command_->setFixedHeight(76);
    command_->setFocusPolicy(Qt::ClickFocus);
    QWidget* copy = makeIconButton("copy", "Copy the command",
                                   [this] { QApplication::clipboard()->setText(command_->toPlainText()); });
    layColumn(
        this,
        {form,
         layRow(nullptr, {makeLabel("The same from a script", "muted"), nullptr, copy}, 0, {0, 6, 0, 0}),
         command_, problem_, nullptr,
         layRow(nullptr, {nullptr, makeButton("Cancel", [this] { reject(); }), export_}, 8, {0, 6, 0, 0})},
        6, {16, 16, 16, 16});
    export_->setDefault(true);
    const auto first =
        std::find_if(rows_.begin(), rows_.end(), [](const Row& row) { return row.wanted->isEnabled(); });
    if (first != rows_.end()) first->wanted->setChecked(true);
    connect(up_, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    refresh();
}

void ExportDialog::addRow(QGridLayout& grid, const Product& product) {
    const Workspace& workspace = *session_.workspace();
    const QString stem = toQt(std::filesystem::path(workspace.project().folder).replace_extension().string());
    const Row row{std::make_shared<Product>(product), new QCheckBox(product.title),
                  new QLineEdit(stem + product.suffix)};
    row.path->setAccessibleName(QString(product.title) + " path");
    QWidget* place = layRow(nullptr, {row.path});
    if (!product.formats.isEmpty())
        place->layout()->addWidget(
            makeFormatChooser(*row.path, product.formats, QString(product.title) + " format"));
    place->layout()->addWidget(makeIconButton("folder", "Choose", [this, row] { browse(row); }));
    const StageStatus& status = workspace.stage(product.stage);
    const bool explainsFailure =
        product.field == &ExportRequest::report && status.state == StageState::Failed;
    int column = 0;
    for (QWidget* widget : {static_cast<QWidget*>(row.wanted), place}) {
        widget->setEnabled(status.manifest || explainsFailure);
        if (!widget->isEnabled()) widget->setToolTip("This result is not up to date. Run the project first.");
        grid.addWidget(widget, int(rows_.size()), column++);
    }
    connect(row.wanted, &QCheckBox::toggled, this, &ExportDialog::refresh);
    connect(row.path, &QLineEdit::textChanged, this, [this, row] {
        row.wanted->setChecked(true);
        refresh();
    });
    rows_.push_back(row);
}

void ExportDialog::browse(const Row& row) {
    const QString path = row.product->suffix.contains('.')
                             ? QFileDialog::getSaveFileName(this, row.product->title, row.path->text())
                             : QFileDialog::getExistingDirectory(this, row.product->title, row.path->text());
    if (!path.isEmpty()) row.path->setText(path);
}

ExportRequest ExportDialog::request() const {
    ExportRequest wanted{.up = UpAxis(up_->currentIndex())};
    for (const Row& row : rows_)
        if (row.wanted->isChecked() && !row.path->text().isEmpty())
            wanted.*row.product->field = toPath(absolutePath(row.path->text()));
    return wanted;
}

void ExportDialog::refresh() {
    const Project& project = session_.workspace()->project();
    const ExportRequest wanted = request();
    QStringList words, replaced;
    for (const Row& row : rows_) {
        const QString path = toQt((wanted.*row.product->field).string());
        if (!path.isEmpty()) words << QString("--") + row.product->flag << shellWord(path);
        if (QFileInfo::exists(path)) replaced << QFileInfo(path).fileName();
    }
    const bool hasResult =
        std::any_of(rows_.begin(), rows_.end(), [](const Row& row) { return row.wanted->isEnabled(); });
    export_->setEnabled(!words.isEmpty());
    problem_->setText(!hasResult           ? "Nothing is up to date. Run the project first."
                      : replaced.isEmpty() ? ""
                                           : "This replaces " + replaced.join(" and ") + ".");
    try {
        checkExport(project, wanted);
    } catch (const Error& error) {
        export_->setEnabled(false);
        problem_->setText(error.what());
    }
    if (wanted.up == UpAxis::Y)
        words << "--up"
              << "y";
    command_->setPlainText("maquette export " + shellWord(toQt(project.folder.string())) + ' ' +
                           words.join(' '));
}

void ExportDialog::start() {
    QStringList paths;
    for (const Row& row : rows_) paths << toQt((request().*row.product->field).string());
    paths.removeAll("");
    session_.submit({.title = kExportJobTitle, .urgent = true}, &session_,
                    [&session = session_, workspace = session_.workspace(), wanted = request(),
                     paths](JobControl& control) -> Reply {
                        return [&session, paths, warnings = exportResults(*workspace, wanted, &control)] {
                            for (const Warning& warning : warnings)
                                session.tell(Severity::Warning, toQt(warning.message));
                            session.tell(Severity::Note, "Exported " + paths.join(", ") + ".");
                        };
                    });
    accept();
}

}  // namespace maquette
