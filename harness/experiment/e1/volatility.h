/* The evidence in E1 cells that builds with equal H1 inputs write different bytes. */
#pragma once

#include "model/cell.h"

/* Whether neither the build directory nor a missing SOURCE_DATE_EPOCH explains this cause of the
 * cell. */
bool volatility_is_cause(const Cell *cell, const RecordedCause *cause);

/* Whether the cell has two builds in one directory, with SOURCE_DATE_EPOCH, that differ. */
bool volatility_is_observed(const Cell *cell);

/* Whether `cell` has any evidence that such builds can differ. */
bool volatility_is_suspected(const Cell *cell);
