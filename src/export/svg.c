/* A flame graph without scripts, so that it shows wherever an image does. Its titles are spelled
 * as flamegraph.pl's are, which lets other tools, and this one, read it back. */
#include "base/utf8.h"
#include "export/export.h"
#include "export/flame.h"
#include "export/names.h"
#include "words/phrase.h"

enum { WIDTH = 1200, MARGIN = 10, ROW = 16, HEADER = 72, LETTER = 7, USUAL_BOXES = 3000 };

static void write_text(FILE *out, double x, double y, const char *style, struct hp_phrase text) {
    fprintf(out, "<text x=\"%.1f\" y=\"%.0f\"%s>", x, y, style);
    hp_write_markup(out, hp_str(text.at));
    fputs("</text>", out);
}

static void write_header(const struct hp_exporting *e, unsigned height) {
    const struct hp_profile *p = e->stacks.profile;
    fprintf(e->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
            "viewBox=\"0 0 %d %u\" font-family=\"monospace\" font-size=\"11.5\" fill=\"#1c1f24\">\n"
            "<style>g:hover rect { stroke: #1c1f24 }</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            WIDTH, height, WIDTH, height);
    write_text(e->out, MARGIN, 22, " font-size=\"15\" font-weight=\"bold\"",
               hp_phrase("%s: %s", e->title, hp_amount(p, p->total).at));
    double x = MARGIN;
    HP_EACH (category, e->diagnosis->categories) {
        struct hp_phrase entry =
            hp_phrase("%s %s", category->name,
                      hp_cost_in_brief(e->diagnosis->profile, category->set.cost).at);
        double end = x + (double)(hp_width(hp_str(entry.at)) + 4) * LETTER;
        if (end > WIDTH || hp_share(p, category->set.cost.value) < 0.0005)
            break;
        fprintf(e->out, "\n<circle cx=\"%.0f\" cy=\"38\" r=\"5\" fill=\"#%06x\"/>", x + 5,
                hp_category_color(e->diagnosis, category->name, 1));
        write_text(e->out, x + 14, 42, "", entry);
        x = end;
    }
    if (hp_stacks_caveat(&e->stacks))
        write_text(e->out, MARGIN, 60, " fill=\"#5c6370\"",
                   hp_phrase("%s", hp_stacks_caveat(&e->stacks)));
    putc('\n', e->out);
}

static struct hp_phrase box_name(const struct hp_profile *p, const struct hp_box *box) {
    if (box->frame == HP_NONE)
        return hp_phrase(box->others ? "[other]" : "all");
    const struct hp_frame *frame = &p->frames.at[box->frame];
    return hp_phrase("%s%s%s", hp_step_of(p, frame).at, hp_step_of(p, frame).len ? ": " : "",
                     hp_short_name(p, frame->function).at);
}

static struct hp_phrase cut_to(struct hp_phrase name, size_t width) {
    struct hp_str rest = hp_str(name.at);
    if (hp_width(rest) <= width)
        return name;
    while (--width)
        hp_utf8_next(&rest);
    return hp_phrase("%.*s\u2026", (int)(rest.at - name.at), name.at);
}

static void write_title(const struct hp_exporting *e, const struct hp_box *box, hp_buffer *text) {
    const struct hp_profile *p = e->stacks.profile;
    text->len = 0;
    if (box->frame != HP_NONE)
        hp_frame_label(p, box->frame, hp_line_of(p, p->frames.at[box->frame].function), text);
    else
        hp_buffer_add(text, hp_str(box_name(p, box).at));
    hp_buffer_printf(text, box->total == floor(box->total) ? " (%.0f " : " (%.4f ", box->total);
    hp_add_printable(text, hp_str(hp_is_timed(p) ? "ns" : p->measure.unit));
    hp_buffer_printf(text, box->depth ? ", %.2f%%)" : ", %.0f%%)", 100 * hp_share(p, box->total));
    fputs("<title>", e->out);
    hp_write_markup(e->out, hp_buffer_str(text));
    fputs("</title>", e->out);
}

static void write_box(const struct hp_exporting *e, const struct hp_box *box, unsigned y,
                      hp_buffer *text) {
    const struct hp_profile *p = e->stacks.profile;
    double x = MARGIN + (WIDTH - 2 * MARGIN) * hp_share(p, box->start);
    double width = (WIDTH - 2 * MARGIN) * hp_share(p, box->total);
    fputs("<g>", e->out);
    write_title(e, box, text);
    fprintf(e->out, "<rect x=\"%.4f\" y=\"%u\" width=\"%.4f\" height=\"%d\" fill=\"#%06x\"%s/>", x,
            y, width, ROW - 1,
            hp_category_color(e->diagnosis, box->category, box->member ? 0.75 : 0.35),
            width > 3 ? " stroke=\"#fff\" stroke-width=\"0.5\"" : "");
    if (width > 4 * LETTER + 6) {
        bool scaled =
            box->frame != HP_NONE && p->functions.at[p->frames.at[box->frame].function].scaled;
        write_text(e->out, x + 3, y + ROW - 4, scaled ? " font-style=\"italic\"" : "",
                   cut_to(box_name(p, box), (size_t)(width - 6) / LETTER));
    }
    fputs("</g>\n", e->out);
}

static void write_svg(const struct hp_exporting *e) {
    hp_boxes boxes = hp_flame_of(&e->stacks, hp_stacks_can_fold(&e->stacks),
                                 e->limit < 0 ? USUAL_BOXES : (size_t)e->limit);
    unsigned depth = 0;
    HP_EACH (box, boxes)
        depth = box->depth > depth ? box->depth : depth;
    write_header(e, HEADER + (depth + 1) * ROW + MARGIN);
    hp_buffer text = {0};
    HP_EACH (box, boxes)
        write_box(e, box, HEADER + (depth - box->depth) * ROW, &text);
    fputs("</svg>\n", e->out);
    free(text.at);
    free(boxes.at);
}

const struct hp_exporter hp_svg_exporter = {"svg", write_svg, .needs_stacks = true};
