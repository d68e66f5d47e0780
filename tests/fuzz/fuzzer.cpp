// The libFuzzer program that tests/fuzz/run builds. FUZZ_PARSER names the parser and FUZZ_FOLDER its working
// folder; without them it lists the parsers.
#include <cstdio>
#include <cstdlib>

#include "core/base/error.h"
#include "core/io/file.h"
#include "tests/fuzz/parsers.h"

namespace {

const maquette::test::Parser* chosen = nullptr;
std::filesystem::path files;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
    const char *name = std::getenv("FUZZ_PARSER"), *folder = std::getenv("FUZZ_FOLDER");
    for (const maquette::test::Parser& parser : maquette::test::allParsers()) {
        if (name == nullptr) std::puts(parser.name.c_str());
        if (name != nullptr && parser.name == name) chosen = &parser;
    }
    if (chosen == nullptr || folder == nullptr) std::exit(name == nullptr ? 0 : 2);
    files = std::filesystem::path(folder) / "files";
    std::filesystem::create_directories(files);
    int number = 0;
    for (const std::string& seed : chosen->seeds(files))
        maquette::writeFile(std::filesystem::path(folder) / "corpus" / ("seed-" + std::to_string(++number)),
                            seed);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        chosen->read({data, size}, files);
    } catch (const maquette::Error&) {
        // A refusal is a right answer.
    }
    return 0;
}
