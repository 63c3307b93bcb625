/* A made-up driver interface: only the names are CUDA's. */
#pragma once

#define DRIVER_CALL(name) int cu##name(long *handle)

DRIVER_CALL(Init);
DRIVER_CALL(DeviceGet);
DRIVER_CALL(GetErrorString);
DRIVER_CALL(LaunchKernel);
DRIVER_CALL(MemCreate);
DRIVER_CALL(MemMap);
DRIVER_CALL(MemRelease);
