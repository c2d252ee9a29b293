#include "record/recorder.h"

#include "base/asset.h"
#include "base/buffer.h"

static const struct {
    const char *asset, *name;
} files[] = {
    {"record/scripts/hook.py", "sitecustomize.py"},
    {"record/scripts/trace.py", "hotpickle_trace.py"},
    {"record/scripts/totals.py", "hotpickle_totals.py"},
};

/* Python imports sitecustomize by itself, and so does every Python that it starts. */
static void put_first_on_python_path(const char *directory) {
    const char *before = getenv("PYTHONPATH");
    char *path = before && *before ? hp_format("%s:%s", directory, before) : NULL;
    setenv("PYTHONPATH", path ? path : directory, 1);
    free(path);
}

bool hp_recorder_install(const struct hp_recording *r, struct hp_error *err) {
    for (size_t i = 0; i < HP_COUNT(files); i++)
        if (!hp_recording_hide(r, files[i].name, hp_asset(files[i].asset), err))
            return false;
    put_first_on_python_path(r->hidden);
    return true;
}
