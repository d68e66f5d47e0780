#pragma once

#include "ui/session/session.h"

class QMenu;
class QWidget;

// The File menu's questions about where things are, and what follows from the answers.
namespace maquette {

inline constexpr const char* kCopyJobTitle = "Save a copy";

/// Asks for a folder of inputs, and then for the project's name and place.
void askForNamedProject(Session& session, QWidget& window);
/// With `packs`, the copy holds the inputs too.
void askForCopy(Session& session, QWidget& window, bool packs);
void askForRecipe(Session& session, QWidget& window);
void askForFolderToAdd(Session& session, QWidget& window);
void askForMovedInputs(Session& session, QWidget& window);

/// Keeps the menu filled. `mayLeave` is asked before another project opens.
void listRecentProjects(QMenu& menu, Session& session, std::function<bool()> mayLeave);

}  // namespace maquette
