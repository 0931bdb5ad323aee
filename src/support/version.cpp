#include "support/version.hpp"

const char* comd::version() { return COMD_VERSION; }
