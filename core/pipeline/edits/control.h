#pragma once

#include "core/io/control_list.h"
#include "core/pipeline/edits/action.h"

namespace maquette {

/// Changes to the control points, on top of those of `control.file`.
struct ControlChange {
    static constexpr const char* kKind = "control";

    struct Row {
        enum Verb { Place, PlaceWithoutHeight, Mark, Unmark, Drop };
        double verb = Place;
        double point = 0;  ///< Among `names`.
        Vec3d value;       ///< The coordinates, or a pixel.
        std::string photo;
        void fields(EditFields& field) {
            field(verb, point, value);
            if (verb == double(Mark) || verb == double(Unmark)) field(photo);
        }
    };
    std::string names;   ///< With commas between them.
    std::string system;  ///< Empty unless it places a point.
    std::vector<Row> rows;

    void fields(EditFields& field) {
        field.text("points", names);
        field.text("system", system);
        field(rows);
    }
    void add(Row::Verb verb, const std::string& name, Vec3d value = {}, const std::string& photo = {});
};

struct CheckPointOptions {
    std::string names;

    [[nodiscard]] std::vector<Setting> settings();
    [[nodiscard]] std::vector<std::string> list() const;
};

/// The points of the file, if one is named, after the changes. Marks count `photoNames`. Throws `unreadable`
/// or `bad_control`.
[[nodiscard]] ControlList controlListOf(const std::string& file, const std::vector<ControlChange>& changes,
                                        const std::vector<std::string>& photoNames);
/// Marks count the workspace's photos.
[[nodiscard]] ControlList controlListOf(const Workspace& workspace);
[[nodiscard]] std::vector<std::string> photoNamesOf(const Workspace& workspace);
/// Throws `bad_edit` if there is none of that name.
void requireControlPoint(const Workspace& workspace, const std::string& name);
[[nodiscard]] std::vector<std::string> checkPointsOf(const Project& project);

/// Adds the points with their marks; one that is there already moves. With no system it takes theirs.
[[nodiscard]] Edit controlPointsEdit(const Workspace& workspace, ControlList added);
/// The same from a file, which is read now and not again. `warnings` gets the lines that were passed over.
[[nodiscard]] Edit controlImportEdit(const Workspace& workspace, const std::filesystem::path& file,
                                     const std::string& system, std::vector<Warning>& warnings);
/// Without a pixel, the mark in that photo is removed.
using NamedMark = std::pair<std::string, std::optional<Vec2d>>;
[[nodiscard]] Edit controlMarksEdit(const Workspace& workspace, const std::string& point,
                                    const std::vector<NamedMark>& marks);
[[nodiscard]] Edit controlRoleEdit(const Project& project, const std::string& point, bool isCheck);
void dropControlPoint(Project& project, const Workspace& workspace, const std::string& point);

}  // namespace maquette
