#pragma once

#include "core/base/photo_info.h"
#include "core/geo/survey.h"

// What shows before any solve that a list of control points does not belong to the photos. `subject` names
// the list in the Error `bad_control`.
namespace maquette::geo {

/// Drops a stray mark that lies outside its photo, with a warning. Throws if many do, as the rest are then
/// wrong too. A photo whose size is 0 is passed over.
void checkMarks(Survey& survey, const std::vector<PhotoInfo>& infos, const std::string& subject,
                std::vector<Warning>& warnings);

/// Throws if the points lie out of sight of where the photos' GPS is.
void checkPlace(const Survey& survey, const std::string& subject);

}  // namespace maquette::geo
