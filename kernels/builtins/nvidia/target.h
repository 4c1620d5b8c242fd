#ifndef CRULLER_NVIDIA_TARGET_H
#define CRULLER_NVIDIA_TARGET_H

#include "../builtins.h"

// The back end supplies the compute capability, times ten.
PURE uint __cruller_capability(void);

#endif
