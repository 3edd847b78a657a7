#pragma once

// All of the logging SDK, but for protobuf.h, which needs your libprotobuf.

#include "tailrace/fields.h"
#include "tailrace/global.h"
#include "tailrace/recording.h"
#include "tailrace/types.h"
