/* Loads configs/model.yaml. A new constant is a field of struct model_constants, a row of the table
 * in model_loader.c, and a line in that file. */
#ifndef SIM_CONFIG_MODEL_LOADER_H
#define SIM_CONFIG_MODEL_LOADER_H

#include "base/error.h"
#include "models/model_constants.h"

#define MODEL_FILE_STEM "model"

/* Reads the file in the data directory. If $WARPSTEP_HOME has no such file, reads the installed
 * one. Fails on a key that is unknown, missing, out of range or without a source. */
bool model_constants_load(struct model_constants *model, struct error *err);

#endif
