#include "cuda.h"

enum { NO_DRIVER = 34 };

DRIVER_CALL(Init) { return NO_DRIVER; }
DRIVER_CALL(DeviceGet) { return NO_DRIVER; }
DRIVER_CALL(GetErrorString) { return NO_DRIVER; }
DRIVER_CALL(LaunchKernel) { return NO_DRIVER; }
DRIVER_CALL(MemCreate) { return NO_DRIVER; }
DRIVER_CALL(MemMap) { return NO_DRIVER; }
DRIVER_CALL(MemRelease) { return NO_DRIVER; }
