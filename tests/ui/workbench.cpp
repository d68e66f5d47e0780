#include "tests/ui/workbench.h"

#include <QAbstractItemView>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QLockFile>
#include <QMenu>
#include <QMimeData>
#include <QSettings>
#include <clocale>

#include "app/uploaders.h"
#include "core/pipeline/new_project.h"
#include "core/pipeline/sample.h"
#include "core/project/inputs.h"
#include "core/project/project_file.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/window/capture.h"
#include "ui/window/opening.h"

namespace maquette::test {
namespace {

namespace fs = std::filesystem;

QObject* makeWindowApplication(int& argc, char** argv) {
    static const QTemporaryDir home;
    for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
        qputenv(name, home.path().toUtf8());
    qputenv("QT_QPA_PLATFORM", "xcb");
    requestOpenGl();
    QApplication::setOrganizationName("maquette");
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    auto* application = new QApplication(argc, argv);
    QApplication::setQuitOnLastWindowClosed(false);
    std::setlocale(LC_NUMERIC, "C");
    theme::apply();
    return application;
}

[[maybe_unused]] const bool kMakesWindows = (makeApplication = makeWindowApplication) != nullptr;

/// Kept beside the test program, since every test file runs in a process of its own.
fs::path makeSharedProject() {
    const QString folder = QApplication::applicationDirPath() + "/test-ui-project";
    QLockFile lock(folder + ".lock");
    lock.setStaleLockTime(0);
    lock.lock();
    const fs::path project = toPath(folder) / "town.maquette";
    JobControl control;
    if (!isProject(project)) {
        const fs::path photos = writeSample(
            toPath(folder), {.photoCount = Workbench::kPhotoCount, .width = 400, .height = 300}, control);
        createProject(
            recipeFor(project, findInputs({photos}), {{"quality", "draft"}, {"depth.max_size", "200"}}));
    }
    runProject(loadProject(project), std::make_shared<ResultStore>(project, cpu()), {}, control);
    return toPath(folder);
}

QWindow* windowOf(const QWidget& widget) {
    return widget.window()->windowHandle();
}

QPoint inWindow(const QWidget& widget, QPointF position) {
    return widget.mapTo(widget.window(), position.toPoint());
}

/// Without a window manager, nothing else hands over the focus.
void activate(QWidget& window) {
    if (QApplication::focusWindow() == window.windowHandle() || window.windowType() == Qt::Popup) return;
    window.activateWindow();
    QVERIFY(QTest::qWaitFor([&] { return QApplication::focusWindow() == window.windowHandle(); }));
}

template <class Counts>
double shareOf(const QImage& picture, const Counts& counts) {
    int count = 0;
    for (int y = 0; y < picture.height(); y += 2)
        for (int x = 0; x < picture.width(); x += 2) count += counts(x, y) ? 1 : 0;
    return 4.0 * count / (picture.width() * picture.height());
}

}  // namespace

bool isNamed(const QWidget& widget, const QString& name) {
    return widget.accessibleName() == name || widget.property("text").toString() == name;
}

void failToFind(const QString& name) {
    throw std::runtime_error("nothing on show is called " + name.toStdString());
}

QString labelsOf(const QWidget& root) {
    QStringList lines;
    for (const QLabel* label : root.findChildren<QLabel*>())
        if (label->isVisible()) lines << label->text();
    return lines.join('\n');
}

double changedShare(const QImage& a, const QImage& b) {
    if (a.size() != b.size()) return 1;
    return shareOf(a, [&](int x, int y) {
        const QRgb p = a.pixel(x, y), q = b.pixel(x, y);
        return qAbs(qRed(p) - qRed(q)) + qAbs(qGreen(p) - qGreen(q)) + qAbs(qBlue(p) - qBlue(q)) > 12;
    });
}

double drawnShare(const QImage& picture) {
    return shareOf(picture, [&](int x, int y) { return qGray(picture.pixel(x, y)) > 75; });
}

Workbench::Workbench(Backend& backend) : Workbench(backend, uploaderFor(backend)) {}

Workbench::Workbench(Backend& backend, std::unique_ptr<Uploader> uploader)
    : transfer(std::move(uploader)), session(backend, transfer), window(session, "it was asked for") {
    QObject::connect(&session, &Session::failed, &window,
                     [this](const ErrorInfo& error) { errors << toQt(error.code); });
    window.show();
    QVERIFY(QTest::qWaitForWindowExposed(&window));
    activate(window);
}

Workbench::~Workbench() {
    QSettings().clear();
}

fs::path Workbench::copyProject(bool withResults) {
    static const fs::path shared = makeSharedProject();
    fs::copy(shared, scratch / "", fs::copy_options::recursive);
    if (!withResults) fs::remove_all(scratch / "town.maquette/results");
    return scratch / "town.maquette";
}

void Workbench::openFinished() {
    openPaths(session, {toQt(copyProject().string())});
    settle();
}

void Workbench::openUnfinished() {
    openPaths(session, {toQt(copyProject(false).string())});
    settle();
}

void Workbench::settle() {
    maquette::settle(session);
}

void Workbench::afterAction() {
    waits ? settle() : QApplication::processEvents();
}

void Workbench::showView(const QString& name) {
    maquette::showView(session, name.toStdString());
    afterAction();
}

Project Workbench::saved() const {
    return loadProject(workspace().project().folder);
}

QStringList Workbench::finishedStages() const {
    QStringList names;
    for (const StageStatus& status : workspace().stages())
        if (status.manifest) names << toQt(status.name);
    return names;
}

Workbench::Spot Workbench::spotOnModel(QPointF offset) const {
    Viewport& view = viewport();
    const QPointF wanted = view.rect().center() + offset * view.height();
    QPointF nearest(1e6, 1e6);
    for (const Vec3f& point : view.sampleModel()) {
        const QPointF position = view.project(point).value_or(nearest).toPoint();
        if (QLineF(position, wanted).length() < QLineF(nearest, wanted).length()) nearest = position;
    }
    return {nearest, view.pick(nearest).value()};
}

QWidget& Workbench::frontWindow() {
    if (QWidget* popup = QApplication::activePopupWidget()) return *popup;
    return QApplication::activeModalWidget() != nullptr ? *QApplication::activeModalWidget() : window;
}

void Workbench::click(const QString& buttonName) {
    auto& button = shown<QAbstractButton>(buttonName, &frontWindow());
    click(button, {std::min(button.width(), button.height()) / 2.0, button.height() / 2.0});
}

void Workbench::click(QWidget& widget, QPointF position, Qt::MouseButton button) {
    activate(*widget.window());
    QTest::mouseClick(windowOf(widget), button, {}, inWindow(widget, position));
    afterAction();
}

void Workbench::doubleClick(QWidget& widget, QPointF position) {
    activate(*widget.window());
    QTest::mouseDClick(windowOf(widget), Qt::LeftButton, {}, inWindow(widget, position));
    afterAction();
}

void Workbench::hover(QWidget& widget, QPointF position) {
    QTest::mouseMove(windowOf(widget), inWindow(widget, position));
    afterAction();
}

void Workbench::drag(QWidget& widget, const QList<QPointF>& path, Qt::MouseButton button,
                     Qt::KeyboardModifiers modifiers) {
    activate(*widget.window());
    QTest::mousePress(windowOf(widget), button, modifiers, inWindow(widget, path.front()));
    for (const QPointF& position : path.mid(1))
        QTest::mouseEvent(QTest::MouseMove, windowOf(widget), Qt::NoButton, modifiers,
                          inWindow(widget, position));
    QTest::mouseRelease(windowOf(widget), button, modifiers, inWindow(widget, path.back()));
    afterAction();
}

void Workbench::wheel(QWidget& widget, QPointF position, int notches) {
    QWheelEvent event(inWindow(widget, position), widget.mapToGlobal(position), {}, {0, 120 * notches},
                      Qt::NoButton, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(windowOf(widget), &event);
    afterAction();
}

void Workbench::press(const QString& keys) {
    activate(frontWindow());
    QTest::keySequence(windowOf(frontWindow()), QKeySequence(keys));
    afterAction();
}

void Workbench::type(QWidget& field, const QString& text) {
    click(field, field.rect().center());
    press("Ctrl+A");
    QTest::keyClicks(&field, text);
}

void Workbench::choose(const QString& item) {
    auto& menu = shown<QMenu>({}, &frontWindow());
    for (QAction* action : menu.actions())
        if (action->iconText().section('\t', 0, 0) == item)
            return click(menu, menu.actionGeometry(action).center());
    failToFind(item);
}

void Workbench::drop(const std::vector<fs::path>& paths) {
    QList<QUrl> urls;
    for (const fs::path& path : paths) urls << QUrl::fromLocalFile(toQt(path.string()));
    QMimeData data;
    data.setUrls(urls);
    const QPoint at = window.rect().center();
    QDragEnterEvent enter(at, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QDropEvent release(at, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(windowOf(window), &enter);
    QApplication::sendEvent(windowOf(window), &release);
    afterAction();
}

void Workbench::onDialog(std::function<void(QWidget&)> answer) {
    auto* watch = new QTimer(&window);
    QObject::connect(watch, &QTimer::timeout,
                     [this, watch, answer = std::move(answer), old = &frontWindow()] {
                         if (&frontWindow() == old || &frontWindow() == &window) return;
                         watch->stop();
                         const bool waited = std::exchange(waits, false);
                         answer(frontWindow());
                         waits = waited;
                     });
    watch->start(10);
}

void Workbench::onFileDialog(const fs::path& path) {
    onDialog([this, path](QWidget& dialog) {
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(toQt(path.string()));
        press("Return");
    });
}

void Workbench::keepPicture(const QString& name) {
    const QString folder = qEnvironmentVariable("MAQUETTE_TEST_PICTURES");
    if (!folder.isEmpty()) frontWindow().grab().save(folder + '/' + name + ".png");
}

void clickRow(Workbench& bench, const QString& name, int row) {
    auto& list = shown<QAbstractItemView>(name);
    bench.click(*list.viewport(), list.visualRect(list.model()->index(row, 0)).center());
}

}  // namespace maquette::test
