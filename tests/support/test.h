#pragma once

#include <QObject>
#include <QTest>
#include <string>

#include "core/base/backend.h"
#include "core/base/error.h"

namespace maquette::test {

/// Enters a test class under its file's name, which is how the program's first argument picks it.
bool enter(const char* file, QObject* (*make)());

/// Adds the column "backendName" with a row for each back end. Call it from `initTestCase_data` to run every
/// function of the class on both.
void addBackendRows();

/// Shared by the program's tests. Null if there is no such device; with MAQUETTE_REQUIRE_GPU set, that
/// fails the test instead of skipping it.
[[nodiscard]] Backend* backendNamed(const QString& name);
[[nodiscard]] Backend& cpu();

/// A path below MAQUETTE_TEST_DATA, or empty if the real captures are not there.
[[nodiscard]] std::string dataPath(const std::string& relative);

/// The code of the Error that `action` throws, or empty.
template <class Action>
[[nodiscard]] std::string errorCodeOf(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.info().code;
    }
    return {};
}

/// A program that needs more than a QCoreApplication sets this from a static initialiser.
extern QObject* (*makeApplication)(int& argc, char** argv);

}  // namespace maquette::test

/// Goes after the class, inside its namespace.
#define MAQUETTE_TEST(Class)                        \
    [[maybe_unused]] const bool k##Class##Entered = \
        ::maquette::test::enter(__FILE__, []() -> QObject* { return new Class; });

/// Declares `Backend& backend` for the current row of `addBackendRows`, or skips the test.
#define FETCH_BACKEND()                                                                     \
    QFETCH_GLOBAL(QString, backendName);                                                    \
    ::maquette::Backend* const backendOrNull = ::maquette::test::backendNamed(backendName); \
    if (backendOrNull == nullptr) QSKIP("No CUDA device");                                  \
    ::maquette::Backend& backend = *backendOrNull
