/* Classifies a module's origin by the call stack that loads the module. */
#ifndef TRACES_CAPTURE_INJECT_MODULE_ORIGIN_H
#define TRACES_CAPTURE_INJECT_MODULE_ORIGIN_H

#include "traces/trace.h"

/* Must be called from the module-loaded callback. */
enum module_origin module_origin_detect(void);

#endif
