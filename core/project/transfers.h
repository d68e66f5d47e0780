#pragma once

#include "core/project/archive.h"

// How the shared types of core/base are stored. After changing one, raise the version of the stages that
// store it.
namespace maquette {

struct DepthMap;
struct DeviceCloud;
struct DeviceMesh;
struct Features;
struct PhotoPair;
struct SparseModel;
struct Warning;

void transfer(Archive& archive, Features& features);
void transfer(Archive& archive, PhotoPair& pair);
void transfer(Archive& archive, SparseModel& model);
void transfer(Archive& archive, DepthMap& map);
void transfer(Archive& archive, DeviceCloud& cloud);
void transfer(Archive& archive, DeviceMesh& mesh);
void transfer(Archive& archive, Warning& warning);

}  // namespace maquette
