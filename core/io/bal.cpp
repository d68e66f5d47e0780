#include "core/io/bal.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <iterator>

#include "core/base/camera_axes.h"
#include "core/base/error.h"
#include "core/io/file.h"
#include "core/io/text_file.h"

namespace maquette {
namespace {

class BalText {
public:
    explicit BalText(const std::filesystem::path& path) : path_(path), text_(readText(path)) {}

    [[nodiscard]] std::size_t bytes() const { return text_.size(); }

    template <class T>
    T next(const char* what) {
        if (atEnd()) fail(fmt::format("the file ends before {}", what));
        T value{};
        const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
        if (error != std::errc() || !isBlank(*end) || !std::isfinite(value))
            fail(fmt::format("{} is not a {} number", what, std::is_integral_v<T> ? "whole" : "finite"));
        at_ = end - text_.data();
        return value;
    }

    int nextIndex(const char* what, int count) {
        const int index = next<int>(what);
        if (index < 0 || index >= count)
            fail(fmt::format("{} is {}, but the header promises {}", what, index, count));
        return index;
    }

    Vec3d nextVector(const char* what) {
        return {next<double>(what), next<double>(what), next<double>(what)};
    }

    bool atEnd() {
        while (at_ < text_.size() && isBlank(text_[at_])) ++at_;
        return at_ == text_.size();
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw Error({.code = "bad_bal",
                     .subject = fmt::format("{}, line {}", path_.string(),
                                            1 + std::count(text_.data(), text_.data() + at_, '\n')),
                     .cause = cause,
                     .remedy = "Give a whole, uncompressed BAL problem, or a folder with a COLMAP model."});
    }

private:
    static bool isBlank(char c) { return static_cast<unsigned char>(c) <= ' '; }

    std::filesystem::path path_;
    std::string text_;
    std::size_t at_ = 0;
};

Rigid3d halfTurned(const Rigid3d& cameraFromWorld) {
    return Rigid3d{kHalfTurnAboutX} * cameraFromWorld;
}

}  // namespace

BundleProblem readBal(const std::filesystem::path& path) {
    BalText text(path);
    const int cameras = text.next<int>("the count of cameras"),
              points = text.next<int>("the count of points");
    const int observations = text.next<int>("the count of observations");
    const double numbers = 9.0 * cameras + 3.0 * points + 4.0 * observations;
    if (std::min({cameras, points, observations}) < 0) text.fail("a count is negative");
    if (2 * numbers > double(text.bytes())) text.fail("the file is too short for the counts in its header");

    BundleProblem problem;
    problem.observations.resize(observations);
    for (BundleObservation& o : problem.observations)
        o = {text.nextIndex("an observation's camera", cameras),
             text.nextIndex("an observation's point", points),
             {text.next<double>("a pixel"), -text.next<double>("a pixel")}};
    for (int i = 0; i < cameras; ++i) {
        const Rigid3d pose{rotationFromAxisAngle(text.nextVector("a camera's rotation")),
                           text.nextVector("a camera's translation")};
        const Vec3d lens = text.nextVector("a camera's lens");
        problem.cameras.push_back({halfTurned(pose), i});
        problem.lenses.push_back(
            {{.fx = lens.x, .fy = lens.x, .k1 = lens.y, .k2 = lens.z, .model = LensModel::Radial}});
    }
    problem.points.resize(points);
    for (Vec3d& point : problem.points) point = text.nextVector("a point's position");
    if (!text.atEnd()) text.fail("there is more than the header promises");
    return problem;
}

void writeBal(const std::filesystem::path& path, const BundleProblem& problem) {
    std::string text =
        fmt::format("{} {} {}\n", problem.cameras.size(), problem.points.size(), problem.observations.size());
    const auto out = std::back_inserter(text);
    const auto append = [&](Vec3d v) { fmt::format_to(out, "{}\n{}\n{}\n", v.x, v.y, v.z); };
    for (const BundleObservation& o : problem.observations) {
        const Lensd& lens = problem.lenses[problem.cameras[o.camera].lens].lens;
        fmt::format_to(out, "{} {} {} {}\n", o.camera, o.point, o.pixel.x - lens.cx, lens.cy - o.pixel.y);
    }
    for (const BundleCamera& camera : problem.cameras) {
        const Rigid3d pose = halfTurned(camera.cameraFromWorld);
        const Lensd& lens = problem.lenses[camera.lens].lens;
        append(axisAngleOf(pose.rotation));
        append(pose.translation);
        append({lens.fx, lens.k1, lens.k2});
    }
    for (const Vec3d& point : problem.points) append(point);
    writeFile(path, text);
}

}  // namespace maquette
