#pragma once

#include "ui/session/session.h"

// What the commands "check" and "clean" do, as jobs that report among the messages.
namespace maquette {

/// Says what is wrong with the inputs and what a run will need. A run or an edit cancels it.
void checkInputs(Session& session);

/// Deletes the results that the current recipe does not use.
void freeDiskSpace(Session& session);

}  // namespace maquette
