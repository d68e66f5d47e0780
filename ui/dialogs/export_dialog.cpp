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
    const char* stage;  ///< That it needs; also its flag.
    const char* title;
    const char* suffix;  ///< Of the suggested name. One without a dot is a folder.
    std::filesystem::path ExportRequest::*field;
};

namespace {

QString shellWord(QString word) {
    const auto isPlain = [](QChar letter) {
        return letter.isLetterOrNumber() || QString("/._-+:,").contains(letter);
    };
    return std::all_of(word.begin(), word.end(), isPlain) ? word : '\'' + word.replace('\'', "'\\''") + '\'';
}

}  // namespace

ExportDialog::ExportDialog(Session& session, QWidget* parent)
    : QDialog(parent),
      session_(session),
      up_(new QComboBox),
      command_(new QPlainTextEdit),
      problem_(makeWrappedLabel("", "warning")),
      export_(makeButton(
          "Export", [this] { start(); }, "primary")) {
    static constexpr Product kProducts[] = {
        {"mesh", "Mesh", ".ply", &ExportRequest::mesh},
        {"cloud", "Point cloud", "-cloud.ply", &ExportRequest::cloud},
        {"cameras", "Cameras (COLMAP)", "-cameras", &ExportRequest::cameras}};
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Export");
    setMinimumWidth(640);
    auto* form = new QWidget;
    auto* grid = new QGridLayout(form);
    grid->setContentsMargins({});
    for (const Product& product : kProducts)
        if (findStage(*session.workspace(), product.stage) != nullptr) addRow(*grid, product);
    up_->addItems({"Z, as in Blender and CAD", "Y, as in game engines"});
    up_->setAccessibleName("Up axis");
    grid->addWidget(makeLabel("Up axis"), int(rows_.size()), 0);
    grid->addWidget(up_, int(rows_.size()), 1, Qt::AlignLeft);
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
    const Row row{&product, new QCheckBox(product.title), new QLineEdit(stem + product.suffix)};
    row.path->setAccessibleName(QString(product.title) + " path");
    int column = 0;
    for (QWidget* widget : std::initializer_list<QWidget*>{
             row.wanted, row.path, makeIconButton("folder", "Choose", [this, row] { browse(row); })}) {
        widget->setEnabled(workspace.stage(product.stage).manifest != nullptr);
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
    const QString path = QString(row.product->suffix).contains('.')
                             ? QFileDialog::getSaveFileName(this, row.product->title, row.path->text())
                             : QFileDialog::getExistingDirectory(this, row.product->title, row.path->text());
    if (!path.isEmpty()) row.path->setText(path);
}

ExportRequest ExportDialog::request() const {
    ExportRequest wanted{.up = UpAxis(up_->currentIndex())};
    for (const Row& row : rows_)
        if (row.wanted->isChecked() && !row.path->text().isEmpty())
            wanted.*row.product->field = toPath(QFileInfo(row.path->text()).absoluteFilePath());
    return wanted;
}

void ExportDialog::refresh() {
    const Project& project = session_.workspace()->project();
    const ExportRequest wanted = request();
    QStringList words, replaced;
    for (const Row& row : rows_) {
        const QString path = toQt((wanted.*row.product->field).string());
        if (!path.isEmpty()) words << QString("--") + row.product->stage << shellWord(path);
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
                     paths](JobControl&) -> Reply {
                        exportResults(*workspace, wanted);
                        return [&session, paths] {
                            session.tell(Severity::Note, "Exported " + paths.join(", ") + ".");
                        };
                    });
    accept();
}

}  // namespace maquette
