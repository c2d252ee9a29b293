#include "inside/sampler/code.h"

#include "model/samples_file.h"

enum { HEAD_BYTES = 256, MAX_UNITS = 1 << 21 };

bool hp_code_head_read(hp_address address, struct hp_code_head *head) {
    const struct hp_layout *at = &hp_layout;
    char copy[HEAD_BYTES];
    size_t size = (size_t)(hp_has_light_frames() ? at->code_bytecode : at->code_lines + HP_WORD);
    if (size > sizeof copy || !hp_peek(address, copy, size) ||
        hp_word_in(copy, HP_OBJECT_TYPE) != (hp_address)at->code_type)
        return false;
    *head = (struct hp_code_head){.name = hp_word_in(copy, at->code_name),
                                  .file = hp_word_in(copy, at->code_file),
                                  .lines = hp_word_in(copy, at->code_lines),
                                  .first_line = hp_int_in(copy, at->code_first_line),
                                  .flags = hp_int_in(copy, at->code_flags)};
    hp_address units;
    if (hp_has_light_frames()) {
        head->handlers = hp_word_in(copy, at->code_handlers);
        head->bytecode = address + at->code_bytecode;
        head->local_count = hp_int_in(copy, at->code_local_count);
        units = hp_word_in(copy, HP_OBJECT_BODY);
    } else {
        hp_address bytes = hp_word_in(copy, at->code_bytecode);
        head->bytecode = bytes + at->bytes_data;
        units = hp_peek_word(bytes + HP_OBJECT_BODY) / 2;
    }
    head->unit_count = (int32_t)units;
    return units > 0 && units <= MAX_UNITS;
}

bool hp_code_read(hp_address address, struct hp_code *code) {
    *code = (struct hp_code){0};
    if (hp_code_head_read(address, &code->head) && hp_peek_str(code->head.name, &code->name) &&
        hp_peek_bytes(code->head.lines, &code->lines)) {
        if (!hp_peek_str(code->head.file, &code->file)) /* it may be a subclass of str */
            hp_buffer_add(&code->file, hp_str("<unknown>"));
        return true;
    }
    hp_code_clear(code);
    return false;
}

enum hp_code_role hp_code_role(const struct hp_code *code) {
    struct hp_str file = hp_buffer_str(&code->file);
    if (hp_glob(HP_OWN_FILE "|<shim>|__init__", file))
        return HP_HIDDEN;
    if (hp_str_ends(file, HP_HIDDEN_FOLDER "/sitecustomize.py"))
        return HP_STARTS_RECORDER;
    bool of_pool = hp_glob("*/multiprocessing/process.py|*/billiard/process.py", file);
    return of_pool && hp_str_is(hp_buffer_str(&code->name), "_bootstrap") ? HP_STARTS_WORKER
                                                                          : HP_SHOWN;
}

void hp_code_clear(struct hp_code *code) {
    free(code->name.at);
    free(code->file.at);
    free(code->lines.at);
    free(code->instructions);
    *code = (struct hp_code){0};
}

intptr_t hp_code_position(hp_address code, const void *frame) {
    const struct hp_layout *at = &hp_layout;
    if (hp_has_light_frames())
        return (intptr_t)(hp_word_in(frame, at->frame_position) - code - at->code_bytecode) / 2;
    int32_t last = hp_int_in(frame, at->frame_position);
    return at->minor_version == 9 && last > 0 ? last / 2 : last;
}

uint32_t hp_code_line(const struct hp_code *code, intptr_t position) {
    int64_t line = hp_line_at(hp_buffer_str(&code->lines), code->head.first_line, position);
    return line > 0 && line < INT32_MAX ? (uint32_t)line : 0;
}

struct hp_instruction hp_code_instruction(struct hp_code *code, intptr_t position) {
    size_t count = (size_t)code->head.unit_count;
    if (!code->instructions) {
        uint8_t *bytecode = HP_NEW(uint8_t, 2 * count);
        hp_buffer handlers = {0};
        bool ok = hp_peek(code->head.bytecode, bytecode, 2 * count) &&
                  (!code->head.handlers || hp_peek_bytes(code->head.handlers, &handlers));
        code->instructions = HP_NEW(struct hp_instruction, count);
        for (size_t i = 0; i < count; i++)
            code->instructions[i] = (struct hp_instruction){-1, -1, false};
        if (ok)
            hp_follow_bytecode(bytecode, count, hp_buffer_str(&handlers), code->instructions);
        free(handlers.at);
        free(bytecode);
    }
    return position < 0 ? (struct hp_instruction){-1, -1, false} : code->instructions[position];
}
