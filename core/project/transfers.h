#pragma once

#include "core/project/archive.h"

// How the shared types of core/base are stored. After changing one, raise the format of the ports that hold
// it and the version of their stages, and keep reading the older form; see `Archive::readsOlderThan`.
namespace maquette {

struct DepthMap;
struct DeviceCloud;
struct DeviceMesh;
struct Features;
struct PhotoInfo;
struct PhotoPair;
struct SparseModel;
struct TexturedMesh;
struct Warning;

void transfer(Archive& archive, Features& features);
void transfer(Archive& archive, PhotoPair& pair);
void transfer(Archive& archive, SparseModel& model);
void transfer(Archive& archive, DepthMap& map);
void transfer(Archive& archive, DeviceCloud& cloud);
void transfer(Archive& archive, DeviceMesh& mesh);
void transfer(Archive& archive, TexturedMesh& mesh);
void transfer(Archive& archive, PhotoInfo& info);
void transfer(Archive& archive, Warning& warning);

}  // namespace maquette
