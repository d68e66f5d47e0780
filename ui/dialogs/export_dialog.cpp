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
#include <QScreen>
#include <QScrollArea>
#include <QSettings>

#include "core/base/listing.h"
#include "core/pipeline/frames.h"
#include "ui/session/titles.h"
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
    list->setFixedWidth(92);
    QObject::connect(list, &QComboBox::textActivated, &path, [&path](const QString& format) {
        path.setText(toQt(toPath(path.text()).replace_extension(toPath(format.toLower())).string()));
    });
    QObject::connect(&path, &QLineEdit::textChanged, list, [list](const QString& text) {
        list->setCurrentIndex(list->findText(QFileInfo(text).suffix().toUpper()));
    });
    return list;
}

struct Group {
    QString title;
    std::vector<std::string> names;  ///< In their order. The last group also takes all that none names.
    std::vector<const Export*> exports;
};

/// Of those that suit the project.
std::vector<Group> groupsFor(const Workspace& workspace) {
    std::vector<Group> groups{{"MODELS", {"mesh", "solid", "asset", "cloud", "splats", "tiles"}},
                              {"MAPS", {"ortho", "dsm", "dtm", "contours"}},
                              {"CAMERAS AND RECORDS"}};
    std::vector<const Export*> others;
    for (const Export& one : allExports())
        if (one.suits(workspace.captures())) others.push_back(&one);
    for (Group& group : groups)
        for (const std::string& name : group.names)
            if (const auto found = std::ranges::find(others, name, &Export::name); found != others.end()) {
                group.exports.push_back(*found);
                others.erase(found);
            }
    groups.back().exports = others;
    std::erase_if(groups, [](const Group& group) { return group.exports.empty(); });
    return groups;
}

/// Whether exporting it would first compute its stage, which a plain run leaves out.
bool isMadeOnRequest(const Export& product, const Workspace& workspace) {
    const StageStatus& target = workspace.stage(product.target(workspace.graph()));
    return target.stage->isOnRequest && target.state != StageState::Skipped && !product.isReadyIn(workspace);
}

void submitExport(Session& session, const ExportRequest& wanted) {
    QStringList paths;
    for (const auto& [name, path] : wanted.paths) paths << toQt(path.string());
    session.submit({.title = kExportJobTitle, .urgent = true}, &session,
                   [&session, workspace = session.workspace(), wanted, paths](JobControl& control) -> Reply {
                       return [&session, paths, warnings = exportResults(*workspace, wanted, &control)] {
                           for (const Warning& warning : warnings) session.warn(warning);
                           session.tell(Severity::Note, "Exported " + paths.join(", ") + ".");
                       };
                   });
}

/// The run is an ordinary one, so it can be watched, paused and cancelled.
void runAndExport(Session& session, const ExportRequest& wanted) {
    const JobId run = session.run({.targets = targetsOf(session.workspace()->graph(), wanted)});
    auto* waiter = new QObject(&session);
    const auto stop = [&session, waiter] {
        QObject::disconnect(&session, nullptr, waiter, nullptr);
        waiter->deleteLater();
    };
    QObject::connect(&session, &Session::opened, waiter, stop);
    QObject::connect(&session, &Session::progressed, waiter, [&session, run, wanted, stop] {
        const JobInfo job = session.jobs().info(run);
        if (!job.ended()) return;
        stop();
        if (job.state != JobState::Done)
            return session.tell(Severity::Warning, "Nothing was exported, since its run did not finish.");
        session.edit({}, [&session, wanted] { submitExport(session, wanted); });
    });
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
      unit_(new QComboBox),
      coordinates_(new QComboBox),
      command_(new QPlainTextEdit),
      problem_(makeWrappedLabel("", "warning")),
      export_(makeButton(
          "Export", [this] { confirm(); }, "primary")) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Export");
    setMinimumWidth(640);
    QWidget* const form = makeList();
    auto* list = new QScrollArea;
    list->setWidget(form);
    list->setWidgetResizable(true);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setFocusPolicy(Qt::NoFocus);
    up_->addItems({"Z, as in Blender and CAD", "Y, as in game engines"});
    up_->setAccessibleName("Up axis");
    up_->setToolTip("GLB always has Y up.");
    unit_->addItem("Metres; mm for a solid to print");
    for (const LengthUnit& unit : kLengthUnits) unit_->addItem(titleOf(unit.plural), unit.symbol);
    unit_->setAccessibleName("Unit");
    if (!isInMetres(*session.workspace())) unit_->setItemText(0, "The model's; it has no scale");
    coordinates_->addItems(
        {"The model's, about its own origin", "The map's", "The map's, less an offset that a file gives"});
    coordinates_->setAccessibleName("Coordinates");
    coordinates_->setToolTip("Of meshes, clouds and cameras. LAS, LAZ and E57 always have the map's.");
    QWidget* const place = layRow(nullptr, {makeLabel("Coordinates"), coordinates_, nullptr}, 10);
    if (!isWorldOnTheMap(*session.workspace())) {
        coordinates_->setEnabled(false);
        place->hide();
    }
    command_->setReadOnly(true);
    command_->setProperty("role", "code");
    command_->setFixedHeight(60);
    command_->setFocusPolicy(Qt::ClickFocus);
    QWidget* copy = makeIconButton("copy", "Copy the command",
                                   [this] { QApplication::clipboard()->setText(command_->toPlainText()); });
    layColumn(
        this,
        {list,
         layRow(nullptr, {makeLabel("Up axis"), up_, nullptr, makeLabel("Unit"), unit_}, 10, {0, 8, 0, 0}),
         place,
         layRow(nullptr, {makeLabel("The same from a script", "muted"), nullptr, copy}, 0, {0, 6, 0, 0}),
         command_, problem_,
         layRow(nullptr, {nullptr, makeButton("Cancel", [this] { reject(); }), export_}, 8, {0, 6, 0, 0})},
        6, {16, 16, 16, 16});
    export_->setDefault(true);
    recall();
    for (const QComboBox* choice : {up_, unit_, coordinates_})
        connect(choice, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    refresh();
    // The list scrolls only where the screen has no room for it.
    constexpr int kWidth = 680, kRoomForTitleBar = 48;
    ensurePolished();
    const int height = sizeHint().height() - list->sizeHint().height() + form->sizeHint().height() + 2;
    resize(kWidth, minOf(height, screen()->availableSize().height() - kRoomForTitleBar));
}

QWidget* ExportDialog::makeList() {
    auto* form = new QWidget;
    auto* grid = new QGridLayout(form);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(1);
    grid->setColumnStretch(1, 1);
    for (const Group& group : groupsFor(*session_.workspace())) {
        QLabel* heading = makeLabel(group.title, "heading");
        heading->setContentsMargins(0, rows_.empty() ? 0 : 8, 0, 0);
        grid->addWidget(heading, grid->rowCount(), 0, 1, 2);
        for (const Export* product : group.exports) addRow(*grid, *product);
    }
    grid->setRowStretch(grid->rowCount(), 1);
    return form;
}

void ExportDialog::addRow(QGridLayout& grid, const Export& product) {
    const Workspace& workspace = *session_.workspace();
    const QString stem = outputStem(workspace.project());
    const Row row{&product, new QCheckBox(toQt(product.title)), new QLineEdit(stem + toQt(product.suffix))};
    row.path->setAccessibleName(toQt(product.title) + " path");
    QWidget* place = layRow(nullptr, {row.path});
    if (!product.formats.empty())
        place->layout()->addWidget(
            makeFormatChooser(*row.path, product.formats, toQt(product.title) + " format"));
    place->layout()->addWidget(makeIconButton("folder", "Choose", [this, row] { browse(row); }));
    const bool isMade = isMadeOnRequest(product, workspace),
               isOffered = isMade || product.isReadyIn(workspace);
    const int line = grid.rowCount();
    for (int column = 0; QWidget * widget : {static_cast<QWidget*>(row.wanted), place}) {
        widget->setEnabled(isOffered);
        widget->setToolTip(!isOffered
                               ? "This result is not up to date. Run the project first."
                               : plainTip(toQt(product.help) + (isMade ? ". It is computed first." : "")));
        grid.addWidget(widget, line, column++);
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
    unit_->setCurrentIndex(maxOf(unit_->findData(choices.value("unit").toString()), 0));
    if (coordinates_->isEnabled()) coordinates_->setCurrentIndex(choices.value("coordinates").toInt());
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
    choices["coordinates"] = int(wanted.coordinates);
    choices["unit"] = unit_->currentData().toString();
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
    ExportRequest wanted{.up = UpAxis(up_->currentIndex()),
                         .coordinates = ExportCoordinates(maxOf(coordinates_->currentIndex(), 0)),
                         .unit = lengthUnitNamed(unit_->currentData().toString().toStdString())};
    for (const Row& row : rows_)
        if (row.wanted->isChecked() && !row.path->text().isEmpty())
            wanted.paths[row.product->name] = toPath(absolutePath(row.path->text()));
    return wanted;
}

bool ExportDialog::needsRun() const {
    return std::ranges::any_of(rows_, [this](const Row& row) {
        return row.wanted->isChecked() && !row.path->text().isEmpty() &&
               isMadeOnRequest(*row.product, *session_.workspace());
    });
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
    export_->setToolTip(needsRun() ? "First computes what is missing" : "");
    problem_->setText(!hasResult            ? "Nothing is up to date. Run the project first."
                      : !replaced.isEmpty() ? "This replaces " + replaced.join(" and ") + "."
                      : !stale_.isEmpty()
                          ? "Not up to date: " + stale_.join(", ") + ". Run the project first."
                          : "");
    try {
        // What is in the way takes a while to tell, and is asked about at the end.
        checkExport(project, {wanted.paths, wanted.up, Overwrite::Anything, wanted.coordinates, wanted.unit});
    } catch (const Error& error) {
        export_->setEnabled(false);
        problem_->setText(error.what());
    }
    if (wanted.up == UpAxis::Y)
        words << "--up"
              << "y";
    if (wanted.unit) words << "--unit" << wanted.unit->symbol;
    if (wanted.coordinates != ExportCoordinates::Model)
        words << "--coordinates" << kExportCoordinateNames[int(wanted.coordinates)];
    if (needsRun()) words << "--run";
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
    needsRun() ? runAndExport(session_, wanted) : submitExport(session_, wanted);
    accept();
}

}  // namespace maquette
