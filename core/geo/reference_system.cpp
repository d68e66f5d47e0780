#include "core/geo/reference_system.h"

#include <fmt/core.h>
#include <proj_experimental.h>

#include <algorithm>
#include <cstdio>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/geo/utm.h"

namespace maquette::geo {
namespace {

using Object = std::shared_ptr<PJ>;

constexpr double kFootM = 0.3048;
/// The feet of all countries lie within this share of each other.
constexpr double kFootSpread = 0.003;
/// PROJ gives this much to a system that is equivalent to one of its own, under another name.
constexpr int kEquivalentConfidence = 70;

struct Axis {
    double unitM = 1;
    std::string unit, direction;
};

std::optional<Axis> axisOf(const ProjContext& context, const Object& system, int index) {
    const Object axes = MAQUETTE_PROJ_OBJECT(proj_crs_get_coordinate_system, context.get(), system.get());
    const char *direction = nullptr, *unit = nullptr;
    double unitM = 1;
    if (!axes || MAQUETTE_PROJ(proj_cs_get_axis_info)(context.get(), axes.get(), index, nullptr, nullptr,
                                                      &direction, &unitM, &unit, nullptr, nullptr) == 0)
        return {};
    return Axis{unitM, unit, direction};
}

PJ_TYPE typeOf(const Object& object) {
    return MAQUETTE_PROJ(proj_get_type)(object.get());
}

std::string titleOf(const Object& object) {
    const char* const name = object ? MAQUETTE_PROJ(proj_get_name)(object.get()) : nullptr;
    return name != nullptr ? name : "";
}

int ownEpsgOf(const Object& object) {
    const char* const authority = MAQUETTE_PROJ(proj_get_id_auth_name)(object.get(), 0);
    if (authority == nullptr || std::string_view(authority) != "EPSG") return 0;
    return int(parseNumber(MAQUETTE_PROJ(proj_get_id_code)(object.get(), 0)).value_or(0));
}

Vec2d passedLevel(const Object& operation, PJ_DIRECTION direction, Vec2d from) {
    const Vec3d to = passed(operation, direction, {from.x, from.y, 0});
    return {to.x, to.y};
}

std::string siteGridIn(std::string_view unit) {
    const auto grid = [](const char* named) {
        return fmt::format(R"(LOCAL_CS["Site grid",UNIT[{}],AXIS["Easting",EAST],AXIS["Northing",NORTH]])",
                           named);
    };
    if (unit.empty() || unit == "m" || unit == "metres" || unit == "meters")
        return grid(R"("metre",1,AUTHORITY["EPSG","9001"])");
    if (unit == "ft" || unit == "feet") return grid(R"("foot",0.3048,AUTHORITY["EPSG","9002"])");
    if (unit == "us-ft" || unit == "usft")
        return grid(R"("US survey foot",0.304800609601219,AUTHORITY["EPSG","9003"])");
    return {};
}

}  // namespace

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
    if (packed.starts_with("local"))
        if (std::string grid = siteGridIn(packed.substr(5)); !grid.empty()) return grid;
    if (packed.starts_with("epsg")) return "EPSG:" + packed.substr(packed.starts_with("epsg:") ? 5 : 4);
    return packed.starts_with('+') ? definition + " +type=crs" : definition;
}

ReferenceSystem::ReferenceSystem(ProjContext context, const std::string& definition,
                                 const std::string& subject, const char* errorCode)
    : context_(std::move(context)), given_(definition) {
    if (!context_.create("EPSG:4326"))
        throw Error({.code = "missing_library",
                     .subject = "proj.db",
                     .cause = "PROJ's database is needed for coordinate systems, but it is not installed",
                     .remedy = "Install PROJ's data, or name their folder in the variable PROJ_DATA.",
                     .fault = Fault::Job});
    if (!part(spelledOut(definition)))
        throw Error(
            {.code = errorCode,
             .subject = subject,
             .cause = asGiven_
                          ? fmt::format("\"{:.80}\" is no system of a map or of degrees", definition)
                          : fmt::format("PROJ does not know the coordinate system \"{:.80}\"", definition),
             .remedy = "Name one such as \"EPSG:25832\", \"WGS84 UTM 32N\", or \"local\" for a site's "
                       "own grid."});
}

// Heights are the second part of a compound system, or a third axis.
bool ReferenceSystem::part(const std::string& definition) {
    asGiven_ = context_.create(definition);
    if (!asGiven_ || MAQUETTE_PROJ(proj_is_crs)(asGiven_.get()) == 0) return false;
    Object level = asGiven_;
    const Object bare = unbound(asGiven_);
    std::optional<Axis> up;
    if (typeOf(bare) == PJ_TYPE_COMPOUND_CRS) {
        level = MAQUETTE_PROJ_OBJECT(proj_crs_get_sub_crs, context_.get(), bare.get(), 0);
        vertical_ = MAQUETTE_PROJ_OBJECT(proj_crs_get_sub_crs, context_.get(), bare.get(), 1);
        if (!vertical_ || typeOf(unbound(vertical_)) != PJ_TYPE_VERTICAL_CRS) return false;
        up = axisOf(context_, unbound(vertical_), 0);
        // It is there only to name the unit.
        if (titleOf(vertical_) == "unknown" && vertical_ == unbound(vertical_)) vertical_.reset();
    } else if ((up = axisOf(context_, bare, 2))) {
        if (typeOf(bare) != PJ_TYPE_ENGINEERING_CRS)
            level = MAQUETTE_PROJ_OBJECT(proj_crs_demote_to_2D, context_.get(), nullptr, level.get());
        isEllipsoidal_ = typeOf(bare) != PJ_TYPE_ENGINEERING_CRS && !definition.starts_with('+');
    }
    if (!level || !setLevel(level)) return false;
    takeUsualHeightUnit();
    if (!up) return true;
    heightUnitM_ = up->direction == "down" ? -up->unitM : up->unitM;
    heightUnit_ = up->unit;
    return true;
}

bool ReferenceSystem::setLevel(Object level) {
    level_ = std::move(level);
    const Object bare = unbound(level_);
    const PJ_TYPE type = typeOf(bare);
    const std::optional<Axis> axis = axisOf(context_, bare, 0);
    if (!axis || (type != PJ_TYPE_PROJECTED_CRS && type != PJ_TYPE_GEOGRAPHIC_2D_CRS &&
                  type != PJ_TYPE_ENGINEERING_CRS))
        return false;
    kind_ = type == PJ_TYPE_PROJECTED_CRS     ? Kind::Projected
            : type == PJ_TYPE_ENGINEERING_CRS ? Kind::SiteGrid
                                              : Kind::Geographic;
    unitM_ = kind_ == Kind::Geographic ? 1 : axis->unitM;
    unit_ = axis->unit;
    if (kind_ == Kind::SiteGrid) return unitM_ > 0;
    geographic_ = MAQUETTE_PROJ_OBJECT(proj_crs_get_geodetic_crs, context_.get(), bare.get());
    if (!geographic_) return false;
    // Some count in grads.
    const Object inDegrees = MAQUETTE_PROJ_OBJECT(proj_crs_alter_cs_angular_unit, context_.get(),
                                                  geographic_.get(), nullptr, 0, nullptr, nullptr);
    const Object way = MAQUETTE_PROJ_OBJECT(proj_create_crs_to_crs_from_pj, context_.get(), bare.get(),
                                            (inDegrees ? inDegrees : geographic_).get(), nullptr, nullptr);
    toDegrees_ =
        way ? MAQUETTE_PROJ_OBJECT(proj_normalize_for_visualization, context_.get(), way.get()) : way;
    return toDegrees_ != nullptr;
}

void ReferenceSystem::takeUsualHeightUnit() {
    const bool isInFeet = std::abs(unitM_ / kFootM - 1) < kFootSpread;
    const bool follows = isInFeet || kind_ == Kind::SiteGrid;
    heightUnitM_ = follows ? unitM_ : 1;
    heightUnit_ = follows ? unit_ : "metre";
}

/// A system may come bound to a datum shift or a geoid.
Object ReferenceSystem::unbound(const Object& system) const {
    if (typeOf(system) != PJ_TYPE_BOUND_CRS) return system;
    return MAQUETTE_PROJ_OBJECT(proj_get_source_crs, context_.get(), system.get());
}

bool ReferenceSystem::hasHeightsOf(const ReferenceSystem& other) const {
    if (!vertical_ || !other.vertical_) return isEllipsoidal_ && other.isEllipsoidal_;
    const auto datumOf = [&](const Object& vertical) {
        return MAQUETTE_PROJ_OBJECT(proj_crs_get_datum_forced, context_.get(), unbound(vertical).get());
    };
    return titleOf(datumOf(vertical_)) == titleOf(datumOf(other.vertical_));
}

Vec2d ReferenceSystem::degreesOf(Vec2d position) const {
    return passedLevel(toDegrees_, PJ_FWD, position);
}

Vec2d ReferenceSystem::positionOf(Vec2d degrees) const {
    return passedLevel(toDegrees_, PJ_INV, degrees);
}

Ellipsoid ReferenceSystem::ellipsoid() const {
    const Object figure = MAQUETTE_PROJ_OBJECT(proj_get_ellipsoid, context_.get(), geographic_.get());
    double major = 0, minor = 0;
    if (!figure || MAQUETTE_PROJ(proj_ellipsoid_get_parameters)(context_.get(), figure.get(), &major, &minor,
                                                                nullptr, nullptr) == 0)
        return {};
    return {major, 1 - minor / major};
}

double ReferenceSystem::meridianDeg() const {
    const Object meridian = MAQUETTE_PROJ_OBJECT(proj_get_prime_meridian, context_.get(), geographic_.get());
    double longitude = 0, unit = 0;
    if (meridian) MAQUETTE_PROJ(proj_prime_meridian_get_parameters)
    (context_.get(), meridian.get(), &longitude, &unit, nullptr);
    return longitude * unit / radians(1.0);
}

double ReferenceSystem::degreesOutside(Vec2d degrees) const {
    double west = 0, south = 0, east = 0, north = 0;
    if (MAQUETTE_PROJ(proj_get_area_of_use)(context_.get(), unbound(level_).get(), &west, &south, &east,
                                            &north, nullptr) == 0 ||
        west < -360)
        return 0;
    if (east < west) east += 360;
    const double aside = std::abs(std::remainder(degrees.x - (west + east) / 2, 360)) - (east - west) / 2;
    return std::max({0.0, aside, south - degrees.y, degrees.y - north});
}

ReferenceSystem ReferenceSystem::inUtm(Vec2d degrees) const {
    const UtmZone zone = UtmZone::at(degrees.y, std::remainder(degrees.x, 360));
    PJ_CONTEXT* const context = context_.get();
    const std::string title =
        fmt::format("{} / UTM zone {}{}", titleOf(geographic_), zone.number, zone.north ? 'N' : 'S');
    const Object projection =
                     MAQUETTE_PROJ_OBJECT(proj_create_conversion_utm, context, zone.number, zone.north),
                 axes = MAQUETTE_PROJ_OBJECT(proj_create_cartesian_2D_cs, context, PJ_CART2D_EASTING_NORTHING,
                                             nullptr, 0);
    Object level = MAQUETTE_PROJ_OBJECT(proj_create_projected_crs, context, title.c_str(), geographic_.get(),
                                        projection.get(), axes.get());
    if (level_ != unbound(level_)) {
        const Object hub = MAQUETTE_PROJ_OBJECT(proj_get_target_crs, context, level_.get()),
                     shift = MAQUETTE_PROJ_OBJECT(proj_crs_get_coordoperation, context, level_.get());
        level = MAQUETTE_PROJ_OBJECT(proj_crs_create_bound_crs, context, level.get(), hub.get(), shift.get());
    } else if (const int code = epsgOf(level); code != 0) {
        level = context_.create(fmt::format("EPSG:{}", code));
    }
    ReferenceSystem changed = *this;
    changed.asGiven_.reset();
    require(level && changed.setLevel(level), "every datum has its UTM zones");
    return changed;
}

ReferenceSystem ReferenceSystem::withHeightsOf(const ReferenceSystem& other) const {
    ReferenceSystem changed = *this;
    changed.asGiven_.reset();
    changed.vertical_ = other.vertical_;
    changed.isEllipsoidal_ = other.isEllipsoidal_;
    if (!other.vertical_) return changed;
    changed.heightUnitM_ = other.heightUnitM_;
    changed.heightUnit_ = other.heightUnit_;
    return changed;
}

ReferenceSystem ReferenceSystem::withHeightsAbove(bool isEllipsoid) const {
    ReferenceSystem changed = withUnknownHeights(false);
    changed.isEllipsoidal_ = isEllipsoid;
    if (isEllipsoid) return changed;
    changed.vertical_ = context_.create("EPSG:5773");
    if (heightUnitM_ != 1)
        changed.vertical_ =
            MAQUETTE_PROJ_OBJECT(proj_crs_alter_cs_linear_unit, context_.get(), changed.vertical_.get(),
                                 heightUnit_.c_str(), heightUnitM_, nullptr, nullptr);
    return changed;
}

ReferenceSystem ReferenceSystem::withUnknownHeights(bool inMetres) const {
    ReferenceSystem changed = *this;
    changed.asGiven_.reset();
    changed.vertical_.reset();
    changed.isEllipsoidal_ = false;
    changed.heightUnitM_ = inMetres ? 1 : std::abs(heightUnitM_);
    if (inMetres) changed.heightUnit_ = "metre";
    return changed;
}

Object ReferenceSystem::whole() const {
    if (asGiven_ && !axisOf(context_, unbound(asGiven_), 2)) return asGiven_;
    ReferenceSystem usual = *this;
    usual.takeUsualHeightUnit();
    Object vertical = vertical_;
    if (!vertical && heightUnitM_ != usual.heightUnitM_)
        vertical = MAQUETTE_PROJ_OBJECT(proj_create_vertical_crs, context_.get(), "unknown", "unknown",
                                        heightUnit_.c_str(), std::abs(heightUnitM_));
    if (!vertical) return level_;
    const std::string title = titleOf(level_) + " + " + titleOf(vertical);
    const Object both = MAQUETTE_PROJ_OBJECT(proj_create_compound_crs, context_.get(), title.c_str(),
                                             level_.get(), vertical.get());
    return both ? both : level_;
}

Object ReferenceSystem::inThreeDimensions() const {
    return vertical_ ? whole()
                     : MAQUETTE_PROJ_OBJECT(proj_crs_promote_to_3D, context_.get(), nullptr, level_.get());
}

int ReferenceSystem::epsgOf(const Object& system) const {
    if (const int code = ownEpsgOf(unbound(system)); code != 0 || system != unbound(system)) return code;
    if (typeOf(system) != PJ_TYPE_PROJECTED_CRS) return 0;
    int* confidences = nullptr;
    const std::shared_ptr<PJ_OBJ_LIST> matches(
        MAQUETTE_PROJ(proj_identify)(context_.get(), system.get(), "EPSG", nullptr, &confidences),
        MAQUETTE_PROJ(proj_list_destroy));
    const std::shared_ptr<int> owned(confidences, MAQUETTE_PROJ(proj_int_list_destroy));
    const int count = matches ? MAQUETTE_PROJ(proj_list_get_count)(matches.get()) : 0;
    if (count == 0 || confidences[0] < kEquivalentConfidence ||
        (count > 1 && confidences[1] == confidences[0]))
        return 0;
    // A system that names no datum is equivalent to those of every datum on its ellipsoid.
    const Object match = MAQUETTE_PROJ_OBJECT(proj_list_get, context_.get(), matches.get(), 0),
                 datum = MAQUETTE_PROJ_OBJECT(proj_crs_get_datum_forced, context_.get(), system.get());
    return lowerCase(titleOf(datum)).starts_with("unknown") ? 0 : ownEpsgOf(match);
}

MapSystem ReferenceSystem::described() const {
    MapSystem system{.epsg = epsgOf(level_),
                     .verticalEpsg = vertical_ ? epsgOf(vertical_) : 0,
                     .unitM = unitM_,
                     .heightUnitM = heightUnitM_,
                     .unit = unit_,
                     .heightUnit = heightUnit_};
    ReferenceSystem named = *this;
    if (system.epsg != 0 && ownEpsgOf(unbound(level_)) == 0) {
        named.asGiven_.reset();
        named.level_ = context_.create(fmt::format("EPSG:{}", system.epsg));
    }
    const Object all = named.whole();
    system.wkt = context_.wktOf(all, PJ_WKT1_GDAL);
    if (system.wkt.empty()) system.wkt = context_.wktOf(all, PJ_WKT2_2019);
    system.title = titleOf(all);
    if (system.title.starts_with("unknown") && asGiven_) system.title = given_;
    system.name = system.epsg == 0           ? system.title
                  : system.verticalEpsg == 0 ? fmt::format("EPSG:{}", system.epsg)
                                             : fmt::format("EPSG:{}+{}", system.epsg, system.verticalEpsg);
    if (isEllipsoidal_) system.heightsFrom = "the ellipsoid of " + titleOf(geographic_);
    if (vertical_)
        system.heightsFrom =
            "the datum " + titleOf(MAQUETTE_PROJ_OBJECT(proj_crs_get_datum_forced, context_.get(),
                                                        unbound(vertical_).get()));
    return system;
}

}  // namespace maquette::geo
