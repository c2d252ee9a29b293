#include "report/page/plain.h"

#include "export/names.h"
#include "report/sections.h"

enum { FINDINGS = 3 };

/* Sets `backquoted` parts as code. */
static void write_prose(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    for (struct hp_str rest = hp_str(text); rest.len;) {
        hp_write_markup(out, hp_str_field(&rest, '`'));
        if (!rest.len)
            break;
        fputs("<code>", out);
        hp_write_markup(out, hp_str_field(&rest, '`'));
        fputs("</code>", out);
    }
    fprintf(out, "</%s>", tag);
}

static void write_site(FILE *out, const struct hp_site *site) {
    if (!site || !site->code[0])
        return;
    fputs("<pre><code>", out);
    hp_write_markup(out, hp_str(site->code));
    fputs("</code></pre>", out);
    if (hp_site_caveat(site).at[0])
        write_prose(out, "p", hp_site_caveat(site).at);
}

static void write_details(FILE *out, const struct hp_profile *p,
                          const struct hp_function_finding *finding) {
    write_site(out, finding->at.site);
    write_site(out, finding->your_code.site);
    if (finding->advice.len) {
        char *advice = hp_advice_in_words(p, finding->advice.at);
        write_prose(out, "p", advice);
        free(advice);
    }
}

void hp_page_plain(FILE *out, const char *verdict, const struct hp_diagnosis *d) {
    write_prose(out, "h3", verdict);
    for (size_t i = 0; d && i < d->findings.len && i < FINDINGS; i++) {
        char *heading = hp_format("%zu: %s", i + 1, d->findings.at[i].headline);
        if (i) /* the first one's is the verdict */
            write_prose(out, "h4", heading);
        free(heading);
        write_details(out, d->profile, &d->findings.at[i]);
    }
}
