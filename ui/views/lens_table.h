#pragma once

#include <QTreeWidget>

#include "core/pipeline/photo_table.h"

namespace maquette {

/// Each lens with its values: those of the result, and beside them those of a step.
class LensTable : public QTreeWidget {
public:
    LensTable();

    /// Either may be empty.
    void showLenses(const std::vector<LensRow>& result, const std::vector<LensRow>& step = {});
};

}  // namespace maquette
