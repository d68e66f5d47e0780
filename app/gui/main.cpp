#include <QApplication>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMessageBox>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <future>

#include "app/backends.h"
#include "app/cards.h"
#include "app/exit_status.h"
#include "app/gui/arguments.h"
#include "app/uploaders.h"
#include "core/base/parallel.h"
#include "core/base/platform/process.h"
#include "ui/render/canvas.h"
#include "ui/render/warm_up.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/window/capture.h"
#include "ui/window/main_window.h"
#include "ui/window/opening.h"

namespace maquette::gui {
namespace {

constexpr int kInterruptPollMs = 50;

volatile std::sig_atomic_t isInterrupted = 0;

void printJson(const QJsonObject& document) {
    std::puts(QJsonDocument(document).toJson(QJsonDocument::Compact).constData());
}

int fail(const ErrorInfo& info, bool isJson) {
    const Error error(info);
    std::fprintf(stderr, "Error: %s\n", error.what());
    if (isJson) printJson({{"error", QJsonObject{{"code", toQt(info.code)}, {"message", error.what()}}}});
    return exitStatusOf(info.fault);
}

ErrorInfo noDisplay() {
    return {.code = "no_display",
            .subject = "The window",
            .cause = "there is no display to open it on",
            .remedy =
                "Put xvfb-run before the command to save a screenshot or a movie, or use \"maquette "
                "reconstruct\", which needs no display."};
}

/// Qt aborts when it cannot reach the display, after several lines about plug-ins.
std::unique_ptr<QApplication> startQt(int& argc, char** argv, bool isJson) {
    static bool failsInJson = false;
    failsInJson = isJson;
    const QtMessageHandler usual =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString&) {
            if (type != QtFatalMsg) return;
            const int status = fail(noDisplay(), failsInJson);
            std::fflush(stdout);
            std::_Exit(status);
        });
    requestOpenGl();
    QApplication::setOrganizationName("maquette");
    QApplication::setApplicationName("maquette");
    auto application = std::make_unique<QApplication>(argc, argv);
    qInstallMessageHandler(usual);
    std::setlocale(LC_NUMERIC, "C");  // Qt takes the user's locale, and files must not.
    theme::apply();
    return application;
}

void requireOpenGl(const Arguments& arguments) {
    if (hasOpenGl()) return;
    const Error error({.code = "no_opengl",
                       .subject = "The window",
                       .cause = "this display has no OpenGL 3.3",
                       .remedy = "Install the graphics driver, or Mesa (libgl1-mesa-dri). The command "
                                 "\"maquette reconstruct\" works without it.",
                       .fault = Fault::Job});
    const bool isOnScreen =
        QApplication::platformName() == "xcb" || QApplication::platformName().startsWith("wayland");
    if (isOnScreen && !arguments.isCapture()) {
        QMessageBox box(QMessageBox::NoIcon, "Maquette", "This display has no OpenGL 3.3.",
                        QMessageBox::Close);
        box.setInformativeText(QString::fromStdString(error.info().remedy));
        box.exec();
    }
    throw Error(error.info());
}

/// Does what the options ask for. With nobody at the window, an error that it would show ends the program.
void obey(const Arguments& arguments, Session& session, MainWindow& window) {
    std::optional<ErrorInfo> failure;
    const QObject scope;
    QObject::connect(&session, &Session::failed, &scope, [&](const ErrorInfo& error) { failure = error; });
    const auto finish = [&] {
        settle(session);
        if (failure && arguments.isCapture()) throw Error(*failure);
    };
    if (!arguments.paths.isEmpty()) openPaths(session, arguments.paths);
    finish();
    if (session.workspace() && arguments.runs) runAndFollow(session);
    if (session.workspace() && !arguments.view.isEmpty()) showView(session, arguments.view.toStdString());
    if (session.workspace() && arguments.step) showStep(session, window, *arguments.step);
    if (arguments.isCapture()) finish();
    if (!arguments.screenshot.isEmpty()) saveScreenshot(session, window, arguments.screenshot);
    if (!arguments.movie.isEmpty()) saveMovie(session, window, arguments.movie);
}

int runWindow(const Arguments& arguments, char** argv) {
    loadKernelsAtStart();
    if (arguments.device) useCard(*arguments.device);
    const ThreadLimit threads(arguments.threads);
    // CUDA and OpenGL each take a few tenths of a second to start.
    std::future<ChosenBackend> starting =
        std::async(std::launch::async, [&] { return chooseBackend(arguments.backend.toStdString()); });
    int programOnly = 1;
    const std::unique_ptr<QApplication> application = startQt(programOnly, argv, arguments.isJson);
    requireOpenGl(arguments);
    warmUpOpenGl();
    const ChosenBackend chosen = starting.get();
    Transfer transfer(uploaderFor(*chosen.backend));
    Session session(*chosen.backend, transfer);
    MainWindow window(session, toQt(chosen.reason));

    onInterrupt([](int) { isInterrupted = 1; });
    surviveFileSizeLimit();
    QTimer interrupts;
    QObject::connect(&interrupts, &QTimer::timeout, [] {
        if (isInterrupted != 0) QApplication::exit(kInterruptedStatus);
    });
    interrupts.start(kInterruptPollMs);
    window.show();
    try {
        obey(arguments, session, window);
    } catch (const Cancelled&) {
        return kInterruptedStatus;
    }
    const int status = arguments.isCapture() || !window.isVisible() ? 0 : QApplication::exec();
    if (arguments.isJson) printJson({{"backend", nameOf(chosen.backend->kind())}});
    return status;
}

int run(int argc, char** argv) {
    QStringList words;
    for (int i = 0; i < argc; ++i) words << QString::fromUtf8(argv[i]);
    try {
        const Arguments arguments = parseArguments(words);
        if (arguments.help.isEmpty()) return runWindow(arguments, argv);
        std::fputs(arguments.help.toUtf8().constData(), stdout);
        return 0;
    } catch (...) {
        return fail(currentError(), words.contains("--json"));
    }
}

}  // namespace
}  // namespace maquette::gui

int main(int argc, char** argv) {
    return maquette::gui::run(argc, argv);
}
