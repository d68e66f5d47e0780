#include "core/geo/crs.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <memory>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/geo/proj_context.h"
#include "core/geo/utm.h"

namespace maquette::geo {
namespace {

constexpr double kFootM = 0.3048;

/// The definition as PROJ wants it.
std::string spelledOut(const std::string& definition) {
    std::string packed = lowerCase(definition);
    std::erase_if(packed, [](char letter) { return letter == ' ' || letter == '\t' || letter == '/'; });
    int number = 0;
    char half = 0;
    for (const char* form : {"wgs84utm%2d%c", "wgs84utmzone%2d%c"})
        if (std::sscanf(packed.c_str(), form, &number, &half) == 2 && number >= 1 && number <= 60 &&
            (half == 'n' || half == 's'))
            return UtmZone{number, half == 'n'}.code();
    if (packed == "wgs84") return "EPSG:4326";
    if (packed.starts_with("epsg")) return "EPSG:" + packed.substr(packed.starts_with("epsg:") ? 5 : 4);
    return packed.starts_with('+') ? definition + " +type=crs" : definition;
}

/// A reference system, and the way from it to WGS 84.
class Source {
public:
    Source(const std::string& definition, std::string subject)
        : subject_(std::move(subject)), definition_(definition) {
        const auto wgs84 = context_.create("EPSG:4326");
        if (!wgs84)
            throw Error({.code = "missing_library",
                         .subject = "proj.db",
                         .cause = "PROJ's database is needed for control points, but it is not installed",
                         .remedy = "Install PROJ's data, or name their folder in the variable PROJ_DATA.",
                         .fault = Fault::Job});
        system_ = checked(context_.create(spelledOut(definition)));
        findHeightUnit();
        const auto way =
            checked(ProjContext::owned(MAQUETTE_LOADED(projLibrary(), proj_create_crs_to_crs_from_pj)(
                context_.get(), level_.get(), wgs84.get(), nullptr, nullptr)));
        toDegrees_ = checked(ProjContext::owned(
            MAQUETTE_LOADED(projLibrary(), proj_normalize_for_visualization)(context_.get(), way.get())));
    }

    /// Longitude and latitude.
    [[nodiscard]] Vec2d degreesOf(Vec3d point) const {
        const PJ_COORD result = MAQUETTE_LOADED(projLibrary(), proj_trans)(
            toDegrees_.get(), PJ_FWD, {{point.x, point.y, point.z, HUGE_VAL}});
        if (!(std::abs(result.xy.x) <= 360 && std::abs(result.xy.y) <= 90))
            refuse(fmt::format("{} {} is no place in \"{}\"", point.x, point.y, definition_),
                   "Give the easting or the longitude first, and check the first line.");
        return {result.xy.x, result.xy.y};
    }

    /// The metres up that a height of 1 stands for, if the system has an axis for heights.
    [[nodiscard]] std::optional<double> heightUnitM() const { return heightUnitM_; }

    /// The system that holds the points once their heights are in metres; nothing if it names another unit,
    /// and cannot be parted from that.
    [[nodiscard]] std::optional<Crs> withHeightsInMetres() const {
        const std::string code = spelledOut(definition_);
        const bool isCode = code.starts_with("EPSG:");
        if (heightUnitM_.value_or(1) == 1) return Crs{isCode ? code : definition_, wktOf(*system_)};
        if (level_ == system_) return {};
        const char* name = MAQUETTE_LOADED(projLibrary(), proj_get_name)(level_.get());
        const bool isSum = isCode && code.find('+') != std::string::npos;
        return Crs{isSum ? code.substr(0, code.find('+')) : (name != nullptr ? name : ""), wktOf(*level_)};
    }

private:
    [[nodiscard]] std::string wktOf(const PJ& system) const {
        constexpr std::array<const char*, 2> kOptions{"MULTILINE=NO", nullptr};
        const char* wkt = MAQUETTE_LOADED(projLibrary(), proj_as_wkt)(context_.get(), &system, PJ_WKT1_GDAL,
                                                                      kOptions.data());
        return wkt != nullptr ? wkt : "";
    }

    /// A system may come bound to a datum shift or a geoid.
    [[nodiscard]] std::shared_ptr<PJ> unbound(const std::shared_ptr<PJ>& system) const {
        if (MAQUETTE_LOADED(projLibrary(), proj_get_type)(system.get()) != PJ_TYPE_BOUND_CRS) return system;
        return checked(ProjContext::owned(
            MAQUETTE_LOADED(projLibrary(), proj_get_source_crs)(context_.get(), system.get())));
    }

    /// Heights are the second part of a compound system, or a third axis.
    void findHeightUnit() {
        std::shared_ptr<PJ> holder = unbound(level_ = system_);
        int axis = 2;
        if (MAQUETTE_LOADED(projLibrary(), proj_get_type)(holder.get()) == PJ_TYPE_COMPOUND_CRS) {
            const auto part = [&](int index) {
                return checked(ProjContext::owned(MAQUETTE_LOADED(projLibrary(), proj_crs_get_sub_crs)(
                    context_.get(), holder.get(), index)));
            };
            level_ = part(0);
            holder = unbound(part(1));
            axis = 0;
        }
        const auto axes = ProjContext::owned(
            MAQUETTE_LOADED(projLibrary(), proj_crs_get_coordinate_system)(context_.get(), holder.get()));
        const char* direction = nullptr;
        double unitM = 1;
        if (axes && MAQUETTE_LOADED(projLibrary(), proj_cs_get_axis_info)(
                        context_.get(), axes.get(), axis, nullptr, nullptr, &direction, &unitM, nullptr,
                        nullptr, nullptr) != 0)
            heightUnitM_ = std::string_view(direction) == "down" ? -unitM : unitM;
    }

    std::shared_ptr<PJ> checked(std::shared_ptr<PJ> object) const {
        if (!object)
            refuse(fmt::format("PROJ does not know the coordinate system \"{:.80}\"", definition_),
                   "Start the file with a line such as \"EPSG:25832\" or \"WGS84 UTM 32N\".");
        return object;
    }

    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const {
        throw Error({.code = "bad_control", .subject = subject_, .cause = cause, .remedy = remedy});
    }

    std::string subject_, definition_;
    ProjContext context_;
    std::shared_ptr<PJ> system_, toDegrees_;
    std::shared_ptr<PJ> level_;  ///< The system without its vertical part, if it is compound.
    std::optional<double> heightUnitM_;
};

}  // namespace

// A small step along each axis shows what the system's units and axes are, whatever kind of system it is.
Crs convertToMetres(const std::string& definition, std::vector<Vec3d>& points, const std::string& subject) {
    const Source source(definition, subject);
    const Vec3d first = points.at(0);
    const Vec2d place = source.degreesOf(first);
    const UtmZone zone = UtmZone::at(place.y, place.x);
    const auto inZone = [&](Vec3d point) {
        const Vec2d degrees = source.degreesOf(point);
        return zone.project(degrees.y, degrees.x);
    };
    constexpr double kStep = 0.01;
    const Vec2d alongX = (inZone(first + Vec3d{kStep, 0, 0}) - inZone(first)) / kStep;
    const Vec2d alongY = (inZone(first + Vec3d{0, kStep, 0}) - inZone(first)) / kStep;
    const auto hasUnit = [&](double metres) {
        return std::abs(norm(alongX) / metres - 1) < 0.003 && std::abs(norm(alongY) / metres - 1) < 0.003;
    };
    const double heightUnitM = source.heightUnitM().value_or(hasUnit(kFootM) ? kFootM : 1);
    const std::optional<Crs> own =
        hasUnit(1) && alongX.x > 0 && alongY.y > 0 ? source.withHeightsInMetres() : std::nullopt;
    for (Vec3d& point : points) {
        const Vec2d position = own ? Vec2d{point.x, point.y} : inZone(point);
        point = {position.x, position.y, point.z * heightUnitM};
    }
    return own.value_or(Crs{zone.code(), zone.wkt()});
}

}  // namespace maquette::geo
