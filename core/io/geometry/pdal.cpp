#include "core/io/geometry/pdal.h"

#include "core/base/platform/child_process.h"
#include "core/base/text.h"
#include "core/io/file.h"

namespace maquette::geometry_io {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInstall =
    "Install it (conda install -c conda-forge pdal) and put it on the PATH, or use LAS or PLY.";

/// A folder of the user's alone, which goes with the object.
class TemporaryFolder {
public:
    TemporaryFolder() {
        std::error_code error;
        path_ = fs::temp_directory_path(error) / temporaryName();
        if (!error && !fs::create_directory(path_, error) && !error)
            error = make_error_code(std::errc::file_exists);
        if (!error) fs::permissions(path_, fs::perms::owner_all, error);
        if (error) failToWrite(path_, error);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    [[nodiscard]] fs::path operator/(const char* name) const { return path_ / name; }

private:
    fs::path path_;
};

void requireStarted(const ChildProcess& pdal, const fs::path& path) {
    if (!pdal.started())
        throw Error({.code = "no_pdal",
                     .subject = path.string(),
                     .cause = "LAZ, COPC and E57 need the program pdal, which is not installed",
                     .remedy = kInstall});
}

/// Nothing if it succeeds, and else its first message. `subject` is the user's file.
std::optional<std::string> failureOfTranslating(const fs::path& in, const fs::path& out,
                                                const std::vector<std::string>& options,
                                                const fs::path& subject) {
    std::vector<std::string> words{"pdal", "translate", in, out};
    words.insert(words.end(), options.begin(), options.end());
    ChildProcess pdal(words);
    requireStarted(pdal, subject);
    static_cast<void>(pdal.readAll());
    if (pdal.succeeded()) return {};
    return pdal.firstMessage();
}

}  // namespace

void requirePdal(const fs::path& path) {
    requireStarted(ChildProcess({"pdal", "--version"}), path);
}

std::string encodeWithPdal(const Output& output, const char* outName,
                           const std::vector<std::string>& options) {
    const TemporaryFolder folder;
    AtomicFile plain(folder / "in.las");
    writeLas({output.geometry, output.extras, plain, output.path});
    plain.commit();
    const auto failure = failureOfTranslating(folder / "in.las", folder / outName, options, output.path);
    if (!failure) return readFile(folder / outName);
    const std::string& message = *failure;
    if (message.find("writer driver") != std::string::npos ||
        message.find("create writer") != std::string::npos)
        throw Error({.code = "no_pdal",
                     .subject = output.path.string(),
                     .cause = "the program pdal that is installed lacks the writer for it",
                     .remedy = kInstall});
    throw Error(
        {.code = "pdal_failed",
         .subject = output.path.string(),
         .cause = "the program pdal failed to write it" + (message.empty() ? "" : " (" + message + ')'),
         .remedy = "Check that memory and the temporary folder have room for its points, or write LAS.",
         .fault = Fault::Job});
}

void writeLaz(const Output& output) {
    if (!lowerCase(output.path.filename().string()).ends_with(".copc.laz"))
        return output.file.write(
            encodeWithPdal(output, "out.laz", {"--writers.las.forward=header,scale,offset"}));
    // Else it samples at random, and its chunks are in the order in which its threads end.
    output.file.write(encodeWithPdal(output, "out.copc.laz",
                                     {"--writers.copc.forward=header,scale,offset",
                                      "--writers.copc.fixed_seed=true", "--writers.copc.threads=1"}));
}

std::string translateWithPdal(const Source& source, const char* inName, const char* outName,
                              const std::vector<std::string>& options) {
    const TemporaryFolder folder;
    // PDAL takes some names for patterns, addresses or JSON, so it never sees the user's.
    std::error_code error;
    fs::create_symlink(fs::absolute(source.path), folder / inName, error);
    if (error) failToWrite(folder / inName, error);
    const auto refuse = [&](const char* code, const std::string& cause, const char* remedy) {
        throw Error({.code = code, .subject = source.path.string(), .cause = cause, .remedy = remedy});
    };
    const auto failure = failureOfTranslating(folder / inName, folder / outName, options, source.path);
    if (!failure) return readFile(folder / outName);
    const std::string& message = *failure;
    if (message.find("reader driver") != std::string::npos ||
        message.find("create reader") != std::string::npos)
        refuse("no_pdal", "the program pdal that is installed lacks the reader for it", kInstall);
    // It may have been killed, or have filled the disk, which says nothing about the file.
    if (message.find("readers.") == std::string::npos && message.find("E57") == std::string::npos)
        refuse("pdal_failed", "the program pdal failed on it" + (message.empty() ? "" : " (" + message + ')'),
               "Check that the file is whole, and that memory and the temporary folder have room for its "
               "points.");
    source.refuse("it is damaged or cut off (" + message + ')');
}

}  // namespace maquette::geometry_io
