#include "core/project/input_contents.h"

#include "core/base/listing.h"
#include "core/base/parallel.h"
#include "core/base/platform/file_stamp.h"
#include "core/io/file.h"
#include "core/project/file_hash.h"
#include "core/project/hash.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// File systems keep time in ticks of up to this length, so a file that is younger can change unnoticed.
constexpr std::chrono::seconds kLongestTick{2};
/// A photo or a frame is read into memory whole.
constexpr std::uint64_t kMostBytesInMemory = std::uint64_t{2} << 30;

struct Stamp {
    std::uint64_t bytes = 0;
    std::string text;  ///< Empty if it cannot be trusted yet.
};

/// Nothing if the input's own file is missing.
std::optional<Stamp> stampOf(const Input& input) {
    std::vector<fs::path> files{input.path};
    for (const auto& [role, path] : input.companions) files.push_back(path);
    Stamp stamp;
    Key key("files");
    bool isSettled = true;
    for (const fs::path& file : files) {
        const std::optional<FileStamp> own = maquette::stampOf(file);
        if (!own && file == input.path) return {};
        if (!own) continue;
        stamp.bytes += own->bytes;
        for (const std::int64_t number :
             {std::int64_t(own->bytes), own->modified.count(), own->touched.count()})
            key.add(std::to_string(number));
        const auto age = std::chrono::system_clock::now().time_since_epoch() - own->touched;
        isSettled = isSettled && std::chrono::abs(age) > kLongestTick;
    }
    if (isSettled) stamp.text = hashOf({key.name()}).substr(0, kContentsLength);
    return stamp;
}

InputContents readCompanions(const Input& input) {
    InputContents contents;
    for (const auto& [role, path] : input.companions)
        if (std::error_code ignored; fs::is_regular_file(path, ignored)) contents[role] = readFile(path);
    return contents;
}

std::string hashWith(std::string hashOfOwnFile, const Input& input, const InputContents& companions) {
    std::string hash = std::move(hashOfOwnFile);
    for (const auto& [name, value] : input.facts) hash = hashOf({hash, name, value});
    for (const auto& [role, bytes] : companions) hash = hashOf({hash, role, bytes});
    return hash;
}

std::string contentHash(const Input& input) {
    return hashWith(hashOfFile(input.path), input, readCompanions(input));
}

template <class Hash>
void verify(const Input& input, const Hash& hashNow) {
    try {
        if (hashNow() == input.hash) return;
    } catch (const Error& error) {
        ErrorInfo info = error.info();
        info.code = "missing_input";
        throw Error(info);
    }
    throw Error({.code = "changed_input",
                 .subject = input.path.string(),
                 .cause = "it has changed since the project was opened",
                 .remedy = "Wait until nothing writes to it, and run the project again.",
                 .fault = Fault::Job});
}

}  // namespace

void refreshHashes(std::vector<Input>& inputs) {
    parallelFor(inputs.size(), [&](std::size_t index) {
        Input& input = inputs[index];
        const std::optional<Stamp> now = stampOf(input);
        if (!now || (!now->text.empty() && now->text == input.stamp && !input.hash.empty() &&
                     !input.contents.empty()))
            return;
        try {
            const std::string own = hashOfFile(input.path);
            input.hash = hashWith(own, input, readCompanions(input));
            if (!own.starts_with(input.contents)) input.formerContents = input.contents;
            input.contents = own.substr(0, kContentsLength);
            input.bytes = now->bytes;
            input.stamp = now->text;
        } catch (const Error&) {
            // The stage that needs the file reports it, with the cause.
        }
    });
}

InputContents readInput(const Input& input) {
    if (input.bytes > kMostBytesInMemory)
        throw Error({.code = "unreadable",
                     .subject = input.path.string(),
                     .cause = "the file is larger than 2 GiB",
                     .remedy = "Save it as JPEG or PNG."});
    InputContents contents;
    verify(input, [&] {
        std::string own = readFile(input.path, kMostBytesInMemory);
        contents = readCompanions(input);
        std::string hash = hashWith(hashOf({own}), input, contents);
        contents[""] = std::move(own);
        return hash;
    });
    return contents;
}

void requireUnchanged(const Input& input) {
    verify(input, [&] { return contentHash(input); });
}

bool isOutOfReach(const Error& error) {
    return error.info().code == "missing_input" || error.info().code == "changed_input";
}

bool isInReach(const Input& input) try {
    static_cast<void>(contentHash(input));
    return true;
} catch (const Error&) {
    return false;
}

void refuseMissing(const std::vector<std::string>& names) {
    throw Error({.code = "missing_input",
                 .subject = someOf(names),
                 .cause = "the file is no longer where it was",
                 .remedy = "Find it with \"maquette relink PROJECT FOLDER\", or disable it."});
}

}  // namespace maquette
