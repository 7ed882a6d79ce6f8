#include "model/common.h"

InconclusiveReason *inconclusive_reasons_add(InconclusiveReasonArray *doubts, const char *kind,
                                             const char *text)
{
    if (!ARRAY_FIND(*doubts, text, text))
        ARRAY_APPEND(doubts, MODEL_NEW(InconclusiveReason, .kind = kind, .text = text));
    return ARRAY_FIND(*doubts, text, text);
}
