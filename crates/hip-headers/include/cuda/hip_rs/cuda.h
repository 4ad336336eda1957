// What CUDA source has besides the prelude.
#pragma once
