#include "app/gui/arguments.h"

#include <QCommandLineParser>

#include "core/base/error.h"

namespace maquette::gui {
namespace {

void check(bool condition, const QString& cause) {
    if (!condition)
        throw Error({.code = "usage",
                     .subject = "maquette open",
                     .cause = cause.toStdString(),
                     .remedy = "See \"maquette open --help\"."});
}

int wholeNumber(const QCommandLineParser& parser, const QString& name) {
    bool isNumber = false;
    const int value = parser.value(name).toInt(&isNumber);
    check(isNumber && value >= 0, "--" + name + " takes a whole number, 0 or more");
    return value;
}

QString helpText(const QList<QCommandLineOption>& options) {
    QString text =
        "Opens a project, or a folder of photos, in the window\nUsage: maquette open [PROJECT] [OPTIONS]\n\n";
    for (const QCommandLineOption& option : options)
        text += ("  --" + option.names().back() + ' ' + option.valueName()).leftJustified(28) +
                option.description() + '\n';
    return text;
}

}  // namespace

Arguments parseArguments(const QStringList& words) {
    const QList<QCommandLineOption> options{
        {"run", "Computes what is not done, at once"},
        {"view", "A view or its stage, such as keypoints, cameras, depth, icp, mesh, map or splats", "NAME"},
        {"step", "Shows this step of the view's stage; they count from 0", "N"},
        {"screenshot", "Saves the window and exits", "FILE.png"},
        {"movie", "Saves the replay of the view's stage and exits", "FILE.mp4"},
        {"backend", "Where to compute; auto takes CUDA if it can", "auto|cpu|cuda", "auto"},
        {"threads", "How many processor threads to use; all by default", "N", "0"},
        {"json", "Prints one JSON document on standard output"},
        {"quiet", "Prints errors only"},
        {QStringList{"h", "help"}, "Prints this help"}};
    QCommandLineParser parser;
    parser.addOptions(options);
    const bool isParsed = parser.parse(words);
    check(isParsed, parser.errorText().chopped(isParsed ? 0 : 1));
    if (parser.isSet("help")) return {.help = helpText(options)};

    Arguments arguments{.paths = parser.positionalArguments(),
                        .backend = parser.value("backend"),
                        .threads = wholeNumber(parser, "threads"),
                        .runs = parser.isSet("run"),
                        .isJson = parser.isSet("json"),
                        .view = parser.value("view"),
                        .screenshot = parser.value("screenshot"),
                        .movie = parser.value("movie")};
    if (arguments.paths.startsWith("open")) arguments.paths.removeFirst();
    if (parser.isSet("step")) arguments.step = std::min(wholeNumber(parser, "step"), 1'000'000'000);
    check(QStringList{"auto", "cpu", "cuda"}.contains(arguments.backend),
          "--backend takes auto, cpu or cuda");
    check(!parser.isSet("screenshot") || arguments.screenshot.endsWith(".png", Qt::CaseInsensitive),
          "--screenshot takes a name that ends in .png");
    check(!parser.isSet("movie") || arguments.movie.endsWith(".mp4", Qt::CaseInsensitive),
          "--movie takes a name that ends in .mp4");
    for (const QString name : {"run", "view", "step", "movie"})
        check(!parser.isSet(name) || !arguments.paths.isEmpty(), "--" + name + " needs a project");
    return arguments;
}

}  // namespace maquette::gui
