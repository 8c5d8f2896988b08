#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(Error *error, TalusStatus status, Place place, const char *format, ...) {
    if (error->status != TALUS_OK)
        return;
    error->status = status;
    if (place.line > 0)
        snprintf(error->message, sizeof error->message, "%s:%ld: ", place.source, place.line);
    else
        snprintf(error->message, sizeof error->message, "%s: ", place.source);
    size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}
