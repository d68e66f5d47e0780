#include "core/geo/geotiff_keys.h"

#include <geotiff/geo_normalize.h>
#include <geotiff/geo_simpletags.h>
#include <geotiff/geo_tiffp.h>
#include <geotiff/geotiff.h>
#include <geotiff/geovalues.h>
#include <proj_experimental.h>

#include <map>

#include "core/geo/proj_context.h"

namespace maquette::geo {
namespace {

using System = std::shared_ptr<PJ>;

constexpr int kDirectoryTag = 34735, kDoublesTag = 34736;
/// A key, the tag that has its value or 0, a count, and the value or its place.
constexpr std::size_t kEntrySize = 4;

/// Without the entries that point nowhere, which some writers pad the directory with.
GeoKeys soundPartOf(const GeoKeys& keys) {
    GeoKeys sound{{1, 1, 0, 0}, keys.doubles};
    const std::vector<std::uint16_t>& all = keys.directory;
    for (std::size_t at = kEntrySize; at + kEntrySize <= all.size(); at += kEntrySize) {
        const std::size_t end = all[at + 2] + all[at + 3];
        const bool fits = all[at + 1] == kDoublesTag ? all[at + 2] == 1 && end <= keys.doubles.size()
                                                     : all[at + 1] == 0 && all[at + 2] == 1;
        if (all[at] == 0 || !fits) continue;
        sound.directory.insert(sound.directory.end(), &all[at], &all[at] + kEntrySize);
        ++sound.directory[3];
    }
    return sound;
}

void sayNothing(GTIF*, int, const char*, ...) {}

/// A system that the keys spell out, parameter by parameter, as a PROJ string.
std::string spelledOut(GeoKeys keys, const ProjContext& context) {
    static const SharedLibrary library("libgeotiff.so.5", "coordinate systems without an EPSG code");
    const std::shared_ptr<ST_TIFF> tags(MAQUETTE_LOADED(library, ST_Create)(),
                                        MAQUETTE_LOADED(library, ST_Destroy));
    const auto setTag = MAQUETTE_LOADED(library, ST_SetKey);
    setTag(tags.get(), kDirectoryTag, int(keys.directory.size()), STT_SHORT, keys.directory.data());
    if (!keys.doubles.empty())
        setTag(tags.get(), kDoublesTag, int(keys.doubles.size()), STT_DOUBLE, keys.doubles.data());
    TIFFMethod methods{};
    MAQUETTE_LOADED(library, GTIFSetSimpleTagsMethods)(&methods);
    const std::shared_ptr<GTIF> file(
        MAQUETTE_LOADED(library, GTIFNewWithMethodsEx)(tags.get(), &methods, sayNothing, nullptr),
        MAQUETTE_LOADED(library, GTIFFree));
    GTIFDefn definition{};
    if (!file) return {};
    MAQUETTE_LOADED(library, GTIFAttachPROJContext)(file.get(), context.get());
    if (MAQUETTE_LOADED(library, GTIFGetDefn)(file.get(), &definition) == 0) return {};
    const std::shared_ptr<char> text(MAQUETTE_LOADED(library, GTIFGetProj4Defn)(&definition),
                                     MAQUETTE_LOADED(library, GTIFFreeMemory));
    return text ? text.get() + std::string(" +type=crs") : "";
}

/// Files often give a system in metres by its code, and feet by a key of their own.
System inUnit(const ProjContext& context, const System& system, int unit) {
    const std::string code = std::to_string(unit);
    const char* name = nullptr;
    double metres = 0, own = 0;
    if (!system || MAQUETTE_PROJ(proj_uom_get_info_from_database)(context.get(), "EPSG", code.c_str(), &name,
                                                                  &metres, nullptr) == 0)
        return system;
    const std::string unitName = name;
    const System axes = MAQUETTE_PROJ_OBJECT(proj_crs_get_coordinate_system, context.get(), system.get());
    if (axes) MAQUETTE_PROJ(proj_cs_get_axis_info)
    (context.get(), axes.get(), 0, nullptr, nullptr, nullptr, &own, nullptr, nullptr, nullptr);
    if (std::abs(own - metres) < 1e-12) return system;
    return MAQUETTE_PROJ_OBJECT(proj_crs_alter_cs_linear_unit, context.get(), system.get(), unitName.c_str(),
                                metres, "EPSG", code.c_str());
}

std::string wktOf(const GeoKeys& keys, std::map<int, int>& values) {
    const ProjContext context;
    const auto isCode = [&](int key) { return values[key] > 0 && values[key] < KvUserDefined; };
    const auto byCode = [&](int key) {
        return isCode(key) ? context.create("EPSG:" + std::to_string(values[key])) : nullptr;
    };
    const bool isProjected =
        values[GTModelTypeGeoKey] == ModelTypeProjected || values[ProjectedCSTypeGeoKey] > 0;
    System system = isProjected
                        ? inUnit(context, byCode(ProjectedCSTypeGeoKey), values[ProjLinearUnitsGeoKey])
                        : byCode(GeographicTypeGeoKey);
    if (!system && (!isProjected || values[ProjCoordTransGeoKey] > 0 || isCode(ProjectionGeoKey)))
        system = context.create(spelledOut(keys, context));
    if (!system) return {};
    const System heights = byCode(VerticalCSTypeGeoKey);
    if (heights && MAQUETTE_PROJ(proj_get_type)(heights.get()) == PJ_TYPE_VERTICAL_CRS) {
        const auto nameOf = MAQUETTE_PROJ(proj_get_name);
        const std::string name = nameOf(system.get()) + std::string(" + ") + nameOf(heights.get());
        if (const System both =
                MAQUETTE_PROJ_OBJECT(proj_create_compound_crs, context.get(), name.c_str(), system.get(),
                                     inUnit(context, heights, values[VerticalUnitsGeoKey]).get()))
            system = both;
    }
    return context.wktOf(system, PJ_WKT1_GDAL);
}

}  // namespace

std::string wktOf(const GeoKeys& keys, const std::string& subject, std::vector<Warning>& warnings) {
    const GeoKeys sound = soundPartOf(keys);
    std::map<int, int> values;
    for (std::size_t at = kEntrySize; at < sound.directory.size(); at += kEntrySize)
        if (sound.directory[at + 1] == 0) values[sound.directory[at]] = sound.directory[at + 3];
    if (values[ProjectedCSTypeGeoKey] == 0 && values[GeographicTypeGeoKey] == 0) return {};
    std::string problem = "Its GeoTIFF keys name no system that PROJ knows.";
    try {
        if (std::string wkt = wktOf(sound, values); !wkt.empty()) return wkt;
    } catch (const Error& error) {
        problem = error.what();
    }
    warnings.push_back({"crs_dropped", subject + ": its coordinate system is not kept. " + problem});
    return {};
}

}  // namespace maquette::geo
