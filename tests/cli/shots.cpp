#include "tests/cli/shots.h"

#include <map>

#include "core/base/error.h"
#include "core/io/colmap.h"
#include "core/io/image_file.h"
#include "core/sfm/similarity_fit.h"
#include "core/synthetic/sample_scenes.h"

namespace maquette::test {

synthetic::Camera shotCamera(int index) {
    return synthetic::sampleCameras({.count = 30, .width = kShotWidth, .height = kShotHeight}).at(index);
}

Image<Rgba8> photoOfSample(const synthetic::Camera& camera) {
    return synthetic::render(synthetic::sampleScene(), camera).color;
}

const Image<Rgba8>& shot(int index) {
    static std::map<int, Image<Rgba8>> rendered;
    if (!rendered.contains(index)) rendered[index] = photoOfSample(shotCamera(index));
    return rendered[index];
}

void writeShots(const std::filesystem::path& folder, int count) {
    for (int index = 0; index < count; ++index)
        writeJpeg(folder / (std::to_string(index) + ".jpg"), shot(index));
}

Outcome Desk::must(const QString& line) const {
    Outcome outcome = run(line);
    require(outcome.status == 0, qPrintable(line + ": " + outcome.messages));
    return outcome;
}

QString warningsOf(const Outcome& outcome, const QString& code) {
    QStringList messages;
    for (const auto& warning : outcome.json["warnings"].toArray())
        if (warning.toObject()["code"] == code) messages << warning.toObject()["message"].toString();
    return messages.join('\n');
}

QStringList unusedInputs(const Outcome& outcome) {
    QStringList names;
    for (const auto& input : outcome.json["inputs"].toArray())
        if (!input.toObject()["used"].toBool()) names << input.toObject()["name"].toString();
    return names;
}

double worstCameraErrorM(const std::filesystem::path& model) {
    std::vector<Vec3d> found, truth;
    for (const ColmapModel::Image& image : readColmap(model).images) {
        found.push_back(image.cameraFromWorld.centre());
        truth.push_back(
            shotCamera(image.name[image.name.find_last_of("0123456789")] - '0').cameraFromWorld.centre());
    }
    const Similarity fit = fitSimilarity(found, truth);
    double worst = 0;
    for (std::size_t i = 0; i < found.size(); ++i) worst = maxOf(worst, norm(fit * found[i] - truth[i]));
    return worst;
}

}  // namespace maquette::test
