#include <fmt/core.h>

#include <algorithm>

#include "core/base/color.h"
#include "core/io/image_file.h"
#include "core/io/model_file.h"
#include "core/pipeline/exports/html.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/exports/report.h"
#include "core/pipeline/frames.h"
#include "core/texture/draw.h"

namespace maquette::report {
namespace {

constexpr int kWidth = 960, kHeight = 640;
constexpr float kFocal = 1500;
constexpr Pinhole kCamera{kFocal, kFocal, kWidth / 2.0f, kHeight / 2.0f, kWidth, kHeight};
constexpr Vec3f kBackdrop{34, 37, 44};
constexpr std::size_t kFittedPoints = 4000, kMaxGlyphs = 400;

/// The mesh, or else the dense cloud, or else the tie points.
TexturedMesh furthestGeometry(const Workspace& workspace, const SparseModel& model) {
    if (const StageStatus* status = furthestMeshStage(workspace)) return meshOf(workspace, *status);
    if (const auto cloud = workspace.results().read(kCloud)) return {download(*cloud)};
    TexturedMesh points;
    for (const TiePoint& point : model.points) {
        points.geometry.positions.push_back(point.position.as<float>());
        points.geometry.colors.push_back(point.color);
    }
    return points;
}

/// A sample without the farthest few, which are usually strays.
std::vector<Vec3f> coreOf(const std::vector<Vec3f>& positions) {
    constexpr std::size_t kPointsPerStray = 30;
    std::vector<Vec3f> sample;
    Vec3f sum;
    for (std::size_t i = 0; i < positions.size(); i += 1 + positions.size() / kFittedPoints)
        sum += sample.emplace_back(positions[i]);
    const Vec3f mean = sum / float(maxOf<std::size_t>(1, sample.size()));
    std::ranges::sort(sample, {}, [&](Vec3f point) { return squaredNorm(point - mean); });
    sample.resize(sample.size() - sample.size() / kPointsPerStray);
    return sample;
}

/// An upright camera that sees all the points, from `elevation` above the horizon.
Rigid3f viewOf(const std::vector<Vec3f>& points, float heading, float elevationDegrees) {
    const float elevation = radians(elevationDegrees);
    const Vec3f right{std::sin(heading), -std::cos(heading), 0};
    const Vec3f forward{std::cos(heading) * std::cos(elevation), std::sin(heading) * std::cos(elevation),
                        -std::sin(elevation)};
    const Mat3f rotation{{right, cross(forward, right), forward}};
    Vec3f low = rotation * points.front(), high = low;
    for (const Vec3f point : points) {
        low = lowest(low, rotation * point);
        high = highest(high, rotation * point);
    }
    const Vec3f middle = (low + high) / 2;
    constexpr float kFrameInReaches = 2.25f;  // At 2 the points would touch its edges.
    float distance = 1e-6f;
    for (const Vec3f point : points) {
        const Vec3f p = rotation * point - middle;
        distance =
            maxOf(distance,
                  kFrameInReaches * kFocal * maxOf(std::abs(p.x) / kWidth, std::abs(p.y) / kHeight) - p.z);
    }
    return {rotation, Vec3f{0, 0, distance} - middle};
}

/// The way that the cameras look on the whole, or that the first does if they surround the model.
float headingOf(const std::vector<Rigid3f>& poses) {
    Vec3f sum = poses.front().rotation.rows[2] * 0.2f;
    for (const Rigid3f& pose : poses) sum += pose.rotation.rows[2] / float(poses.size());
    return std::atan2(sum.y, sum.x);
}

/// A little above the cameras' own, since what they could not see is missing.
float elevationOf(const std::vector<Rigid3f>& poses) {
    constexpr float kAboveDegrees = 6, kSteepestDegrees = 50;
    float down = 0;
    for (const Rigid3f& pose : poses) down -= pose.rotation.rows[2].z / float(poses.size());
    return clampTo(degrees(std::asin(clampTo(down, -1.0f, 1.0f))) + kAboveDegrees, 0.0f, kSteepestDegrees);
}

std::string pictureUrl(const ModelPainter& painter, const Rigid3f& view, ModelPainter::Look look) {
    const Image<Rgba8> fine = painter.draw(kCamera.resized(2 * kWidth, 2 * kHeight), view, look, true);
    Image<Rgba8> image(kWidth, kHeight);
    for (int y = 0; y < kHeight; ++y) {
        for (int x = 0; x < kWidth; ++x) {
            Vec3f sum;
            for (int k = 0; k < 4; ++k) {
                const Rgba8 color = fine(2 * x + (k & 1), 2 * y + (k >> 1));
                sum += color.a == 0 ? kBackdrop : toFloats(color);
            }
            image(x, y) = toBytes(sum / 4);
        }
    }
    return html::dataUrl(encodeJpeg(image.view(), {.quality = 85}));
}

/// A pyramid for each camera, as the path of an SVG.
std::string glyphs(const std::vector<Rigid3f>& poses, const Rigid3f& view) {
    const float size = 22 / kFocal * (view * poses.front().centre()).z;
    std::string path;
    for (std::size_t i = 0; i < poses.size(); i += 1 + poses.size() / kMaxGlyphs) {
        const Rigid3f viewFromCamera = view * inverse(poses[i]);
        const auto add = [&](char command, Vec3f point) {
            const Vec2f at = kCamera.project(viewFromCamera * (point * size));
            path += fmt::format("{}{:.1f} {:.1f}", command, at.x, at.y);
        };
        const auto corner = [](int k) {
            return Vec3f{(k + 1) & 2 ? 0.5f : -0.5f, k & 2 ? 0.35f : -0.35f, 1};
        };
        for (int k = 0; k < 4; ++k) {
            add('M', {});
            add('L', corner(k));
            add('L', corner(k + 1));
        }
    }
    return path;
}

std::string figure(const std::string& content, const char* caption) {
    return fmt::format(R"(<figure class="picture">{}<figcaption>{}</figcaption></figure>)", content, caption);
}

}  // namespace

std::string pictures(const Workspace& workspace) {
    const std::optional<SparseModel> model = posesOf(workspace);
    if (!model || model->placedCount() == 0) return {};
    const Similarity frame = modelFromWorld(workspace);
    TexturedMesh mesh = furthestGeometry(workspace, *model);
    transform(mesh.geometry, frame);
    // Positions leave the origin out, so the cameras must too.
    const Similarity localFromWorld = Similarity{.translation = -mesh.geometry.origin} * frame;
    std::vector<Rigid3f> poses;
    for (const PhotoPose& photo : model->photos)
        if (photo.placed) poses.push_back(movedCamera(photo.cameraFromWorld, localFromWorld).as<float>());

    const ModelPainter painter(mesh, decodePages(mesh));
    const float heading = headingOf(poses);
    std::vector<Vec3f> points = coreOf(mesh.geometry.positions);
    std::string markup;
    const auto addModel = [&](ModelPainter::Look look, const char* caption) {
        const std::string url = pictureUrl(painter, viewOf(points, heading + 0.2f, elevationOf(poses)), look);
        markup += figure(fmt::format(R"(<img alt="{}" src="{}">)", caption, url), caption);
    };
    if (!points.empty()) addModel(ModelPainter::Look::Colors, "The model");
    if (!mesh.geometry.faces.empty()) addModel(ModelPainter::Look::Clay, "Its shape alone");

    for (const Rigid3f& pose : poses) points.push_back(pose.centre());
    for (const auto& [elevation, caption] :
         {std::pair{90.0f, "The cameras, from above"}, {25.0f, "The cameras, from the side"}}) {
        const Rigid3f view = viewOf(points, elevation == 90 ? heading : heading + 0.7f, elevation);
        markup +=
            figure(fmt::format(R"(<svg viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img">)"
                               R"(<image width="{0}" height="{1}" href="{2}"/><path d="{3}" fill="none" )"
                               R"(stroke="#ffb454" stroke-width="1.5" stroke-linejoin="round"/></svg>)",
                               kWidth, kHeight, pictureUrl(painter, view, ModelPainter::Look::Colors),
                               glyphs(poses, view)),
                   caption);
    }
    return markup;
}

}  // namespace maquette::report
