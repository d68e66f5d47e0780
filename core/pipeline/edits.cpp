#include "core/pipeline/edits.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/pipeline/frames.h"
#include "core/project/inputs.h"
#include "core/project/video_frames.h"

namespace maquette {
namespace {

void check(bool condition, const std::string& subject, const std::string& cause, const std::string& remedy) {
    if (!condition) throw Error({.code = "bad_edit", .subject = subject, .cause = cause, .remedy = remedy});
}

Edit anchored(const Workspace& workspace, const std::string& kind, std::vector<double> numbers) {
    Edit edit{.kind = kind, .numbers = std::move(numbers), .anchors = currentAnchors(workspace)};
    check(!edit.anchors.empty() || kind == "crop", kind,
          "the cameras are not solved, so its positions mean nothing yet", "Run the project first.");
    return edit;
}

/// The pixel of the upright photo that shows the stored pixel (u, v); all are shares of the sides.
Vec2d uprightPosition(double u, double v, int orientation) {
    if (orientation >= 5) std::swap(u, v);
    const bool flipX = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool flipY = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    return {flipX ? 1 - u : u, flipY ? 1 - v : v};
}

bool hasShape(int width, int height, const PhotoInfo& photo) {
    return std::abs(double(width) * photo.height / (double(height) * photo.width) - 1) < 0.02;
}

}  // namespace

Edit settingsEdit(const Project& project, const SettingValues& values) {
    return {.kind = "set", .values = checkedSettings(project.kind, values)};
}

Edit photosEdit(const Project& project, const std::string& kind, const std::vector<std::string>& names) {
    check(!names.empty(), kind, "no input is named",
          "Give one or more names that \"maquette status\" lists.");
    Edit edit{.kind = kind};
    for (const std::string& name : names) edit.photos.push_back(project.input(name).name);
    return edit;
}

std::size_t addInputs(Project& project, std::vector<Input> found) {
    if (project.kind == "photos") found = withVideosAsFrames(found, project.folder);
    const std::vector<std::string> names = mergeInputs(project, std::move(found));
    if (!names.empty()) project.apply({.kind = "add", .photos = names});
    return names.size();
}

Edit maskEdit(const Project& project, const std::string& name, const Image<std::uint8_t>& mask) {
    const Input& input = project.input(name);
    Edit edit{.kind = "mask", .photos = {input.name}};
    if (mask.pixels.empty()) return edit;
    check(hasShape(mask.width, mask.height, readPhotoInfo(input.path)), name,
          "the mask has another shape than the photo", "Make the mask from this photo.");
    const std::string png = encodePng(mask.view());
    edit.values["hash"] = hashOf({png});
    writeFile(project.maskPath(edit.values["hash"]), png);
    return edit;
}

Edit maskEdit(const Project& project, const std::string& name, const std::filesystem::path& file) {
    const PhotoInfo photo = readPhotoInfo(project.input(name).path);
    const Image<Rgba8> drawn = readPhoto(file);
    // Paint programs show a photo upright, so a mask is upright unless only the stored shape fits it.
    const bool turned = photo.orientation >= 5 && hasShape(drawn.height, drawn.width, photo);
    const int orientation = photo.orientation >= 5 && !turned ? 1 : photo.orientation;
    const bool byAlpha =
        std::any_of(drawn.pixels.begin(), drawn.pixels.end(), [](Rgba8 pixel) { return pixel.a == 0; });
    Image<std::uint8_t> mask(turned ? drawn.height : drawn.width, turned ? drawn.width : drawn.height);
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            const Vec2d at = uprightPosition((x + 0.5) / mask.width, (y + 0.5) / mask.height, orientation);
            const Rgba8 pixel = drawn(int(at.x * drawn.width), int(at.y * drawn.height));
            mask(x, y) = byAlpha ? pixel.a : luma(pixel) >= 128 ? 255 : 0;
        }
    }
    return maskEdit(project, name, mask);
}

Edit cropEdit(const Workspace& workspace, Vec3d corner, Vec3d oppositeCorner, double turnDegrees) {
    const Vec3d low = lowest(corner, oppositeCorner), high = highest(corner, oppositeCorner);
    check(low.x < high.x && low.y < high.y && low.z < high.z, "crop", "the box has no volume",
          "Give two opposite corners as X0,Y0,Z0,X1,Y1,Z1.");
    Edit edit = anchored(workspace, "crop", {low.x, low.y, low.z, high.x, high.y, high.z});
    if (turnDegrees == 0) return edit;
    check(!edit.anchors.empty(), "crop", "the cameras are not solved, so the box cannot be turned yet",
          "Run the project first.");
    const Similarity turnedFromModel{.rotation = rotationFromAxisAngle(Vec3d{0, 0, -radians(turnDegrees)})};
    for (Anchor& anchor : edit.anchors)
        anchor.cameraFromFrame = movedCamera(anchor.cameraFromFrame, turnedFromModel);
    return edit;
}

Edit uncropEdit() {
    return {.kind = "crop"};
}

Edit eraseEdit(const Workspace& workspace, EraseTarget target, const Lasso& lasso) {
    check(lasso.outline.size() >= 3, "erase", "the outline has fewer than three corners", "Enclose an area.");
    std::vector<double> numbers;
    for (int row = 0; row < 3; ++row)
        numbers.insert(numbers.end(),
                       {lasso.linear(row, 0), lasso.linear(row, 1), lasso.linear(row, 2), lasso.offset[row]});
    for (const Vec2d corner : lasso.outline) numbers.insert(numbers.end(), {corner.x, corner.y});
    return anchored(workspace, target == EraseTarget::Points ? "erase_points" : "erase_faces",
                    std::move(numbers));
}

Edit groundEdit(const Workspace& workspace, Vec3d a, Vec3d b, Vec3d c) {
    check(norm(cross(normalized(b - a), normalized(c - a))) > 1e-3, "ground",
          "the three points lie on one line", "Choose points that are spread over the ground.");
    return anchored(workspace, "ground", {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z});
}

Edit scaleEdit(const Workspace& workspace, Vec3d a, Vec3d b, double lengthM) {
    check(norm(b - a) > 0 && lengthM > 0, "scale", "a length is not above 0",
          "Give two different points and their distance in metres.");
    return anchored(workspace, "scale", {a.x, a.y, a.z, b.x, b.y, b.z, lengthM});
}

Edit tieEdit(const Project& project, const std::vector<std::pair<std::string, Vec2d>>& sightings) {
    check(sightings.size() >= 2, "tie", "the point is marked in fewer than two photos",
          "Mark it in the photo to attach and in two placed ones.");
    Edit edit{.kind = "tie"};
    for (const auto& [name, pixel] : sightings) {
        const Input& input = project.input(name);
        const PhotoInfo info = readPhotoInfo(input.path);
        check(std::count(edit.photos.begin(), edit.photos.end(), input.name) == 0, name,
              "the point is marked twice in this photo", "Mark it once.");
        check(pixel.x >= 0 && pixel.y >= 0 && pixel.x <= info.width && pixel.y <= info.height, name,
              "the point lies outside the photo",
              "Give pixels as the file stores them, before any EXIF turn.");
        edit.photos.push_back(input.name);
        edit.numbers.insert(edit.numbers.end(), {pixel.x, pixel.y});
    }
    return edit;
}

void startBranch(Project& project, Branch branch) {
    check(!branch.name.empty() && !branch.changes.empty(), "branch", "it needs a name and a change",
          "Give a name, a step and KEY=VALUE.");
    const std::vector<DeclaredSetting> own =
        stagesOf(project.kind)[stageIndex(project.kind, branch.stage)].declaredSettings();
    for (BranchChange& change : branch.changes) {
        change.value = checkedSettings(project.kind, {{change.key, change.value}}).at(change.key);
        const bool isOwn = std::any_of(own.begin(), own.end(), [&](const DeclaredSetting& declared) {
            return declared.setting.key == change.key;
        });
        check(isOwn, change.key, "it is not a setting of the stage " + branch.stage,
              "Branch the stage that it belongs to.");
        check(change.step >= 0, change.key, "its step is negative", "Steps count from 0.");
    }
    std::erase_if(project.branches,
                  [&](const Branch& old) { return old.name == branch.name && old.stage == branch.stage; });
    project.branches.push_back(branch);
    project.apply(followEdit(project, branch.stage, branch.name));
}

Edit followEdit(const Project& project, const std::string& stage, const std::string& branchName) {
    static_cast<void>(stageIndex(project.kind, stage));
    const bool known =
        std::any_of(project.branches.begin(), project.branches.end(),
                    [&](const Branch& branch) { return branch.name == branchName && branch.stage == stage; });
    check(known || branchName.empty(), branchName, "the stage " + stage + " has no branch of this name",
          "\"maquette status\" lists the branches.");
    return {.kind = "follow", .values = {{"stage", stage}, {"branch", branchName}}};
}

std::string describe(const Edit& edit) {
    if (edit.kind == "crop" && edit.numbers.empty()) return "uncrop";
    std::vector<std::string> words{edit.kind};
    std::replace(words[0].begin(), words[0].end(), '_', ' ');
    if (!edit.photos.empty())
        words.push_back(edit.photos.size() == 1 ? edit.photos.front() : counted(edit.photos.size(), "photo"));
    if (edit.kind != "mask")
        for (const auto& [key, value] : edit.values) words.push_back(key + '=' + value);
    return joined(words, " ");
}

}  // namespace maquette
