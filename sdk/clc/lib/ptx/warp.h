#pragma once

#define WARP_SIZE 32
#define WHOLE_WARP 0xFFFFFFFFu
