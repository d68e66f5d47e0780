#include "core/pipeline/graph/manifest.h"

#include <algorithm>

#include "core/project/hash.h"
#include "core/project/transfers.h"

namespace maquette {

static void transfer(Archive& archive, Manifest::File& file) {
    archive(file.name, file.checksum);
}

static void transfer(Archive& archive, Manifest::Output& output) {
    archive(output.port, output.format, output.photos, output.files, output.digest);
}

static void transfer(Archive& archive, Manifest::Source& source) {
    archive(source.stage, source.port, source.digest);
}

static void transfer(Archive& archive, Manifest::Test& test) {
    archive(test.name, test.passed, test.message, test.photos);
}

void transfer(Archive& archive, Manifest& manifest) {
    constexpr int kFormat = 3;
    int format = kFormat;
    archive(format);
    if (format > kFormat) return;
    archive(manifest.key, manifest.outputs, manifest.spares, manifest.madeFrom, manifest.digest,
            manifest.photos, manifest.unreached, manifest.stepCount, manifest.backend, manifest.seconds,
            manifest.warnings, manifest.leftOut, manifest.figures);
    if (format >= 3) archive(manifest.audit);
}

void transfer(Archive& archive, Attempt& attempt) {
    archive(attempt.process, attempt.errorCode, attempt.errorMessage);
}

const Manifest::Output* Manifest::find(const std::string& port) const {
    const auto found = std::ranges::find(outputs, port.substr(0, port.find('<')), &Output::port);
    return found == outputs.end() ? nullptr : &*found;
}

std::vector<Manifest::File> Manifest::allFiles() const {
    std::vector<File> files = spares;
    for (const Output& output : outputs) files.insert(files.end(), output.files.begin(), output.files.end());
    return files;
}

void Manifest::seal() {
    Key whole("digest");
    for (Output& output : outputs) {
        Key own("digest");
        own.add(output.port).add(output.format);
        for (const std::string& photo : output.photos) own.add(photo);
        for (const File& file : output.files) own.add(file.checksum);
        whole.add(output.digest = own.name());
    }
    digest = whole.name();
}

}  // namespace maquette
