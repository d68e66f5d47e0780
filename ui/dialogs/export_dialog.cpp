#include "ui/dialogs/export_dialog.h"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLineEdit>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QSettings>

#include "core/base/listing.h"
#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {

namespace {

QString shellWord(QString word) {
    const auto isPlain = [](QChar letter) {
        return letter.isLetterOrNumber() || QString("/._-+:,").contains(letter);
    };
    return std::all_of(word.begin(), word.end(), isPlain) ? word : '\'' + word.replace('\'', "'\\''") + '\'';
}

/// A list that follows the extension of the path, and changes it.
QComboBox* makeFormatChooser(QLineEdit& path, const std::vector<std::string>& formats, const QString& name) {
    auto* list = new QComboBox;
    for (const std::string& format : formats) list->addItem(toQt(format));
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

/// Those that suit the project. The models, which have the most formats to choose from, come first.
std::vector<const Export*> exportsFor(const Workspace& workspace) {
    std::vector<const Export*> exports;
    for (const Export& one : allExports())
        if (one.suits(workspace.captures())) exports.push_back(&one);
    std::ranges::stable_sort(exports, std::greater(), [](const Export* one) { return one->formats.size(); });
    return exports;
}

/// As a shell would read it: "~" is the home folder.
QString absolutePath(const QString& text) {
    return QFileInfo(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text).absoluteFilePath();
}

constexpr const char* kFormatsKey = "export/formats";

QString choicesKey(const Project& project) {
    return "export/" + toQt(hashOf({project.folder.string()}));
}

}  // namespace

ExportDialog::ExportDialog(Session& session, QWidget* parent)
    : QDialog(parent),
      session_(session),
      up_(new QComboBox),
      command_(new QPlainTextEdit),
      problem_(makeWrappedLabel("", "warning")),
      export_(makeButton(
          "Export", [this] { confirm(); }, "primary")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Export");
    setMinimumWidth(640);
    auto* form = new QWidget;
    auto* grid = new QGridLayout(form);
    grid->setContentsMargins({});
    for (const Export* product : exportsFor(*session.workspace())) addRow(*grid, *product);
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
    recall();
    connect(up_, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    refresh();
}

void ExportDialog::addRow(QGridLayout& grid, const Export& product) {
    const Workspace& workspace = *session_.workspace();
    const QString stem = toQt(std::filesystem::path(workspace.project().folder).replace_extension().string());
    const Row row{&product, new QCheckBox(toQt(product.title)), new QLineEdit(stem + toQt(product.suffix))};
    row.path->setAccessibleName(toQt(product.title) + " path");
    QWidget* place = layRow(nullptr, {row.path});
    if (!product.formats.empty())
        place->layout()->addWidget(
            makeFormatChooser(*row.path, product.formats, toQt(product.title) + " format"));
    place->layout()->addWidget(makeIconButton("folder", "Choose", [this, row] { browse(row); }));
    int column = 0;
    for (QWidget* widget : {static_cast<QWidget*>(row.wanted), place}) {
        widget->setEnabled(product.isReadyIn(workspace));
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

/// A project's last paths and ticks; for one that has none, the last formats of any. Nothing takes the place
/// of a result that is stale.
void ExportDialog::recall() {
    const QSettings settings;
    const QVariantMap choices = settings.value(choicesKey(session_.workspace()->project())).toMap();
    const QVariantMap formats = settings.value(kFormatsKey).toMap();
    for (const Row& row : rows_) {
        const QString name = toQt(row.product->name);
        if (choices.contains(name))
            row.path->setText(choices[name].toString());
        else if (formats.contains(name))
            row.path->setText(
                toQt(toPath(row.path->text()).replace_extension(toPath(formats[name].toString())).string()));
        const bool isWanted =
            choices.isEmpty() ? &row == &rows_.front() : choices["ticks"].toStringList().contains(name);
        row.wanted->setChecked(isWanted && row.wanted->isEnabled());
        if (isWanted && !row.wanted->isEnabled()) stale_ << toQt(row.product->title);
    }
    up_->setCurrentIndex(choices.value("up").toInt());
}

void ExportDialog::remember(const ExportRequest& wanted) const {
    QSettings settings;
    const QString key = choicesKey(session_.workspace()->project());
    QVariantMap choices = settings.value(key).toMap(), formats = settings.value(kFormatsKey).toMap();
    QStringList ticks;
    for (const Row& row : rows_) {
        const QString name = toQt(row.product->name);
        if (!wanted.paths.contains(row.product->name)) continue;
        const std::filesystem::path& path = wanted.paths.at(row.product->name);
        ticks << name;
        choices[name] = toQt(path.string());
        if (!row.product->formats.empty()) formats[name] = toQt(path.extension().string());
    }
    choices["ticks"] = ticks;
    choices["up"] = int(wanted.up);
    settings.setValue(key, choices);
    settings.setValue(kFormatsKey, formats);
}

void ExportDialog::browse(const Row& row) {
    const QString path =
        !row.product->isFolder()
            ? QFileDialog::getSaveFileName(this, toQt(row.product->title), row.path->text())
            : QFileDialog::getExistingDirectory(this, toQt(row.product->title), row.path->text());
    if (!path.isEmpty()) row.path->setText(path);
}

ExportRequest ExportDialog::request() const {
    ExportRequest wanted{.up = UpAxis(up_->currentIndex())};
    for (const Row& row : rows_)
        if (row.wanted->isChecked() && !row.path->text().isEmpty())
            wanted.paths[row.product->name] = toPath(absolutePath(row.path->text()));
    return wanted;
}

void ExportDialog::refresh() {
    const Project& project = session_.workspace()->project();
    const ExportRequest wanted = request();
    QStringList words, replaced;
    for (const Row& row : rows_) {
        if (!wanted.paths.contains(row.product->name)) continue;
        const QString path = toQt(wanted.paths.at(row.product->name).string());
        words << "--" + toQt(row.product->name) << shellWord(path);
        if (QFileInfo::exists(path)) replaced << QFileInfo(path).fileName();
    }
    const bool hasResult =
        std::any_of(rows_.begin(), rows_.end(), [](const Row& row) { return row.wanted->isEnabled(); });
    export_->setEnabled(!words.isEmpty());
    problem_->setText(!hasResult            ? "Nothing is up to date. Run the project first."
                      : !replaced.isEmpty() ? "This replaces " + replaced.join(" and ") + "."
                      : !stale_.isEmpty()
                          ? "Not up to date: " + stale_.join(", ") + ". Run the project first."
                          : "");
    try {
        // What is in the way takes a while to tell, and is asked about at the end.
        checkExport(project, {wanted.paths, wanted.up, Overwrite::Anything});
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

void ExportDialog::confirm() {
    const Project& project = session_.workspace()->project();
    ExportRequest wanted = request();
    const Export::Paths files = filesAtRisk(project, wanted);
    if (files.empty()) return start(wanted);
    std::vector<std::string> names;
    for (const std::filesystem::path& file : files)
        names.push_back(file.lexically_proximate(project.folder.parent_path()));
    auto* box = new QMessageBox(QMessageBox::NoIcon, "Replace files",
                                "Replace " + toQt(someOf(names)) + "?\n\nThis cannot be undone.",
                                QMessageBox::NoButton, this);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    // Only a file that is not itself named needs more than the usual leave.
    const auto isNamed = [&](const auto& file) {
        return std::ranges::count(wanted.paths, file, [](const auto& one) { return one.second; }) > 0;
    };
    if (!std::ranges::all_of(files, isNamed)) wanted.overwrite = Overwrite::Anything;
    connect(box->addButton("Replace", QMessageBox::AcceptRole), &QPushButton::clicked, this,
            [this, wanted] { start(wanted); });
    box->setDefaultButton(box->addButton("Cancel", QMessageBox::RejectRole));
    box->open();
}

void ExportDialog::start(const ExportRequest& wanted) {
    remember(wanted);
    QStringList paths;
    for (const auto& [name, path] : wanted.paths) paths << toQt(path.string());
    session_.submit(
        {.title = kExportJobTitle, .urgent = true}, &session_,
        [&session = session_, workspace = session_.workspace(), wanted, paths](JobControl& control) -> Reply {
            return [&session, paths, warnings = exportResults(*workspace, wanted, &control)] {
                for (const Warning& warning : warnings)
                    session.tell(Severity::Warning, toQt(warning.message));
                session.tell(Severity::Note, "Exported " + paths.join(", ") + ".");
            };
        });
    accept();
}

}  // namespace maquette
