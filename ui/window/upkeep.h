#pragma once

#include "ui/session/session.h"

class QWidget;

// Looking after the open project, in jobs that report among the messages.
namespace maquette {

inline constexpr const char* kCheckJobTitle = "Check the inputs";

/// Says what is wrong with the inputs and what a run will need. A run or an edit cancels it.
void checkInputs(Session& session);
/// Does that again whenever the quality changes, for as long as `owner` lives.
void renewEstimates(Session& session, QObject& owner);

/// Says how much the results that the current recipe does not use take, and offers to delete them.
void freeDiskSpace(Session& session, QWidget& window);

/// Takes in what other programs do to the project, for as long as `owner` lives.
void watchProject(Session& session, QObject& owner);

}  // namespace maquette
