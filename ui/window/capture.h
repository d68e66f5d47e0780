#pragma once

#include <QString>

#include "ui/session/session.h"

class QImage;
class QWidget;

// Drives the window without a user. Each call runs the event loop until it is done, and throws an Error.
namespace maquette {

class Player;

/// Waits until nothing is running or loading, and the views have drawn what arrived.
void settle(Session& session);

/// Selects the stage whose view has this name.
void showView(Session& session, const std::string& name);

[[nodiscard]] Player& playerOf(const QWidget& window);

/// Shows a step of the selected view: from the timeline if it has that snapshot, else by replaying the
/// solver, which is left held after it.
void showStep(Session& session, QWidget& window, int step);

void savePng(const QImage& picture, const QString& path);
void saveScreenshot(Session& session, QWidget& window, const QString& path);

/// Films the selected view's steps, and then its result, through the program ffmpeg. `onFrame` is given the
/// share that is done, and may throw to give up.
void saveMovie(Session& session, QWidget& window, const QString& path,
               const std::function<void(double)>& onFrame = {});

}  // namespace maquette
