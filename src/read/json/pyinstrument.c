/* pyinstrument's session, JSON and HTML page, which scripts/pyinstrument.py reads.
 *
 *   {"frame_records": [[["main\u0000app.py\u00009", "sleep\u0000<built-in>\u00000"], 0.001]]}
 *   {"root_frame": {"function": "main", "file_path": "app.py", "time": 2.0, "children": []}}
 *   const sessionData = {"frame_tree": {"identifier": "main\u0000app.py\u00009", ...}}; */
#include "read/json/script.h"
#include "read/paste.h"

static bool read_session(struct hp_reading *in, struct hp_error *err) {
    return hp_read_json_stacks(in, "pyinstrument", err);
}

/* The page's data follows its viewer, which can be longer than a probe sees. */
static enum hp_match probe(struct hp_str head) {
    head = hp_after_fence(head);
    if (hp_glob("<!DOCTYPE html*|<!doctype html*|<html*", head))
        return hp_str_has(head, "pyinstrumentHTMLRenderer") ||
                       hp_str_has(head, "window.profileSession")
                   ? HP_YES
                   : HP_NO;
    return hp_glob("{*\"frame_records\":*|{*\"root_frame\":*|{*\"frame_tree\":*", head) ? HP_YES
                                                                                        : HP_NO;
}

const struct hp_reader hp_pyinstrument_reader = {
    .name = "pyinstrument", .probe = probe, .read = read_session};
