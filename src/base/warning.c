#include "base/warning.h"

#include "base/buffer.h"
#include "base/intern.h"

void hp_warn(hp_warnings *warnings, const char *id, const char *format, ...) {
    hp_buffer message = {0};
    va_list args;
    va_start(args, format);
    hp_buffer_vprintf(&message, format, args);
    va_end(args);
    HP_PUSH(*warnings, {hp_str_copy(hp_str(id)), message.at});
}

hp_warnings hp_warnings_copy(const hp_warnings *warnings) {
    hp_warnings copy = {0};
    HP_EACH (warning, *warnings)
        hp_warn(&copy, warning->id, "%s", warning->message);
    return copy;
}

void hp_warnings_adopt(hp_warnings *warnings, const hp_warnings *other, const char *label) {
    struct hp_interner said = {0};
    HP_EACH (warning, *warnings)
        hp_intern(&said, hp_str(warning->message));
    HP_EACH (warning, *other)
        if (hp_interned(&said, hp_str(warning->message)) == HP_NONE)
            hp_warn(warnings, warning->id, "%s: %s", label, warning->message);
    hp_interner_free(&said);
}

void hp_warnings_clear(hp_warnings *warnings) {
    HP_EACH (warning, *warnings) {
        free(warning->id);
        free(warning->message);
    }
    free(warnings->at);
    *warnings = (hp_warnings){0};
}
