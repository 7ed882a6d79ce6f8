/* A mediator is an input such as the random seed or the address layout. Once it reaches the output,
 * any input that changes which of its values a program gets changes the output too. */
#pragma once

#include "search/state.h"

bool mediators_include(InputId id);

/* Whether the builds that confirm a cause also vary this input. They vary each mediator that is not
 * itself a cause, since a true cause acts the same for all of its values. */
bool mediators_is_randomized(const CauseSearch *search, InputId id);

/* The assignment with the `index`-th value of each such mediator. */
InputAssignment mediators_randomize(const CauseSearch *search, InputAssignment assignment,
                                    unsigned index);

/* Sets the cause's `mediator`, and withdraws its confirmation, if it changes nothing but what
 * another cause through which it can act changes anyway. */
StepStatus mediators_test_cause(CauseSearch *search, Cause *cause);
