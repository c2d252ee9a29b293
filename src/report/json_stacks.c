#include "analyze/source/site.h"
#include "export/names.h"
#include "export/stacks.h"
#include "model/path.h"
#include "report/json.h"

static void write_frame(struct hp_json *j, const struct hp_diagnosis *d,
                        const struct hp_frame *frame) {
    static const char *const places[] = {[HP_OWNER_USER] = "local",
                                         [HP_OWNER_PACKAGE] = "installed",
                                         [HP_OWNER_STDLIB] = "standard",
                                         [HP_OWNER_NOBODY] = NULL};
    const struct hp_profile *p = d->profile;
    hp_buffer builtin = {0};
    hp_json_object(j, NULL);
    hp_json_identity(j, p, frame->function);
    hp_json_number(j, "call_line", frame->line ? (double)frame->line : NAN);
    hp_json_str(j, "bare_name", hp_called_name(p, frame->function, &builtin));
    hp_json_bool(j, "yours", d->context.yours[frame->function]);
    hp_json_string(j, "place", places[hp_path_place(hp_file_of(p, frame->function)).owner]);
    hp_json_object_end(j);
    free(builtin.at);
}

void hp_json_stacks(struct hp_json *j, const struct hp_diagnosis *d) {
    const struct hp_profile *p = d->profile;
    uint32_t *index_of;
    hp_ids frames = hp_used_frames(p, &index_of), path = {0};
    hp_json_array(j, "frames");
    HP_EACH (frame, frames)
        write_frame(j, d, &p->frames.at[*frame]);
    hp_json_array_end(j);
    hp_json_array(j, "stacks");
    for (hp_node_id n = 0; n < p->nodes.len; n++) {
        if (p->nodes.at[n].self <= 0)
            continue;
        hp_stack_path(p, n, &path);
        hp_json_object(j, NULL);
        hp_json_array(j, "frames");
        HP_EACH (frame, path)
            hp_json_number(j, NULL, index_of[*frame]);
        hp_json_array_end(j);
        hp_json_number(j, "value", hp_value(p, p->nodes.at[n].self));
        hp_json_object_end(j);
    }
    hp_json_array_end(j);
    free(path.at);
    free(frames.at);
    free(index_of);
}
