// hiprtc has cooperative groups built in.
#ifndef HIP_INCLUDE_HIP_AMD_DETAIL_HIP_COOPERATIVE_GROUPS_H
#include <hip_rs/groups.h>
#endif
