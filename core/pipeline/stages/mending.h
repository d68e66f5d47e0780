#pragma once

#include "core/pipeline/edits/mend.h"
#include "core/pipeline/graph/context.h"

// Edits of the finished model. It is stored as it was after each, so the next one costs only its own time.
namespace maquette {

/// False if it changes nothing. Throws `empty_crop` if it leaves nothing.
bool applyMend(TexturedMesh& mesh, const Mend& edit, const Similarity& editFromWorld);
/// What the selection of an edit that changes nothing holds.
[[nodiscard]] std::string whyIdle(const Mend& edit);

/// Deletes the state that the newest edit has pushed out of the last eight. It can be made again from the
/// unmended model.
void dropOldMendedState(const Workspace& current);

/// Adds them to the declaration of the stage that finishes the model.
[[nodiscard]] Stage mendedByEdits(Stage stage);

/// Writes what `compute` makes after those edits, and notes its faces. `compute` is called unless there are
/// edits and its result is stored.
template <class T>
void writeMended(StageContext& context, const Port<T>& port, const std::function<T()>& compute,
                 const Roster& roster = {});

}  // namespace maquette
