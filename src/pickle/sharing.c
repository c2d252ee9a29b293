#include "pickle/sharing.h"

#include "model/path.h"

static const char immutable_types[] =
    "complex|range|datetime.date|datetime.time|datetime.datetime|datetime.timedelta|"
    "datetime.timezone|decimal.Decimal|fractions.Fraction|uuid.UUID|uuid.SafeUUID|re.Pattern|"
    "pathlib.*Path|ipaddress.IPv*|zoneinfo.ZoneInfo|pytz.timezone|pandas.Timestamp|pandas."
    "Timedelta";

static const char container_types[] =
    "collections.OrderedDict|collections.defaultdict|collections.Counter|collections.deque";

static enum hp_sharing sharing_of_type(const struct hp_names_table *names, uint32_t type) {
    struct hp_str name = hp_type_name(names, type);
    unsigned traits = names->types.at[type].traits;
    if (type <= HP_T_SET)
        return type >= HP_T_LIST || type == HP_T_BYTEARRAY ? HP_MUTABLE_VALUES
                                                           : HP_IMMUTABLE_VALUES;
    if (type == HP_T_GLOBAL || traits & HP_NUMPY_SCALAR || hp_glob(immutable_types, name))
        return HP_IMMUTABLE_VALUES;
    if (hp_glob(container_types, name))
        return HP_MUTABLE_VALUES;
    if (traits & HP_MODEL || !names->types.at[type].module_len)
        return HP_LIBRARY_OBJECTS;
    struct hp_str package = hp_str_field(&name, '.');
    char *file = hp_format("%.*s/__init__.py", HP_STR_ARG(package));
    bool own = hp_path_place(hp_str(file)).owner == HP_OWNER_USER;
    free(file);
    return own ? HP_OWN_CLASS : HP_LIBRARY_OBJECTS;
}

/* Privacy is the nearest object's, however many lists and dicts lie between. */
static void find_internals(const struct hp_anatomy *a, struct hp_node_sharing *judged) {
    bool *in_library = HP_NEW(bool, a->nodes.len);
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        enum hp_sharing own = judged[n].sharing;
        bool is_yours = own == HP_OWN_CLASS || a->names.types.at[node->type].traits & HP_MODEL;
        bool is_private = hp_glob("._*|.<arg*|.<state>", a->steps.strings.at[node->step]);
        /* Generated clients keep every field under a private name, with public objects beneath. */
        bool is_public_object = node->type >= HP_BUILTIN_TYPE_COUNT && !is_private &&
                                a->nodes.at[node->parent].type >= HP_BUILTIN_TYPE_COUNT;
        judged[n].is_internal =
            !is_yours && !is_public_object &&
            (judged[node->parent].is_internal || (is_private && in_library[node->parent]));
        in_library[n] = node->type <= HP_T_SET
                            ? in_library[node->parent]
                            : own == HP_LIBRARY_OBJECTS || own == HP_IMMUTABLE_VALUES;
    }
    free(in_library);
}

/* A value is no safer to share than what it includes. */
static void inherit_from_contents(const struct hp_anatomy *a, struct hp_node_sharing *judged) {
    for (size_t n = a->nodes.len - 1; n; n--) {
        const struct hp_pickle_node *node = &a->nodes.at[n];
        bool has_unknown_contents = hp_str_is(a->steps.strings.at[node->step], "..*") &&
                                    (node->type == HP_T_TUPLE || node->type == HP_T_FROZENSET);
        if (has_unknown_contents)
            judged[n].sharing = HP_MUTABLE_VALUES;
        enum hp_sharing *above = &judged[node->parent].sharing;
        if (judged[n].sharing == HP_LIBRARY_OBJECTS)
            *above = HP_LIBRARY_OBJECTS;
        else if (judged[n].sharing != HP_IMMUTABLE_VALUES && *above == HP_IMMUTABLE_VALUES)
            *above = HP_MUTABLE_VALUES;
    }
}

struct hp_node_sharing *hp_judge_sharing(const struct hp_anatomy *a) {
    struct hp_node_sharing *judged = HP_NEW(struct hp_node_sharing, a->nodes.len);
    uint32_t *by_type = hp_new_ids(a->names.types.len);
    for (uint32_t n = 1; n < a->nodes.len; n++) {
        uint32_t type = a->nodes.at[n].type;
        if (by_type[type] == HP_NONE)
            by_type[type] = sharing_of_type(&a->names, type);
        judged[n].sharing = by_type[type];
    }
    free(by_type);
    find_internals(a, judged);
    inherit_from_contents(a, judged);
    return judged;
}
