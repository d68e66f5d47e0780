#pragma once

#include <QStringList>
#include <optional>

namespace maquette::gui {

struct Arguments {
    QStringList paths;  ///< A project, or inputs to make one of.
    QString backend = "auto";
    std::optional<int> device;
    int threads = 0;
    bool runs = false, isJson = false;
    QString view, screenshot, movie;
    std::optional<int> step;
    QString help;  ///< If it is set, the program only prints it.

    /// The window saves a file and closes.
    [[nodiscard]] bool isCapture() const { return !screenshot.isEmpty() || !movie.isEmpty(); }
};

/// Needs no display. Throws the Error `usage`.
[[nodiscard]] Arguments parseArguments(const QStringList& words);

}  // namespace maquette::gui
