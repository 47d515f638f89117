/* warpstep: replay a CUDA program on a card that you do not have.
 *
 * No function prints or exits, though running out of memory aborts. One that can fail returns NULL
 * or false and fills `err`, which may be NULL. Other pointers may be NULL only where documented.
 *
 * Any function may be called from several threads at once. Traces, cards and results may be shared
 * between them while nobody changes or frees them. Callbacks may come from the library's threads.
 *
 * What is returned by a pointer that is not const is the caller's, to release with its free
 * function. Free functions accept NULL. Strings live as long as the object that they came from.
 */
#ifndef WARPSTEP_WARPSTEP_H
#define WARPSTEP_WARPSTEP_H

#include "warpstep/capture.h"
#include "warpstep/card.h"
#include "warpstep/file.h"
#include "warpstep/measure.h"
#include "warpstep/simulate.h"
#include "warpstep/trace.h"
#include "warpstep/validate.h"

#endif
