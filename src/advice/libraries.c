/* The advice for libraries outside Python's own. */
#include "advice/rule.h"

#define GENERATED_CLIENT(names)                                                                    \
    { .name = (names), .file = "*/api_client.py", .witness = "*" }
#define MARSHMALLOW(names)                                                                         \
    {                                                                                              \
        .name = (names), .file = "marshmallow/schema.py",                                          \
        .witness = "schema.py:_init_fields|_do_load|_serialize"                                    \
    }
#define DRF(names)                                                                                 \
    {                                                                                              \
        .name = (names), .file = "rest_framework/serializers.py",                                  \
        .witness = "serializers.py:to_representation"                                              \
    }

static const struct hp_advice_rule rules[] = {
    {
        .id = "kubernetes-raw",
        .categories = "deserialize",
        .signs = {GENERATED_CLIENT("__deserialize|__deserialize_model")},
        .text = "Skip the client's models: pass _preload_content=False to the API call{in origin}, "
                "and read json.loads(response.data).",
        .unsafe = "if callers need models: you get dicts, camelCase keys and dates as text",
        .measured = "70x",
    },
    {
        .id = "kubernetes-configuration",
        .categories = "deserialize",
        .signs = {{.name = "__init__|get_default_copy",
                   .file = "kubernetes/client/configuration.py",
                   .witness = "api_client.py:__deserialize_model"}},
        .needs = GENERATED_CLIENT("__deserialize_model"),
        .text = "The client builds a new Configuration for every model. Upgrade to kubernetes 36, "
                "which shares one.",
        .unsafe = "if code changes one model's local_vars_configuration",
        .measured = "3x",
    },
    {
        .id = "iso-dateutil",
        .categories = "deserialize",
        .signs = {{.name = "parse",
                   .file = "dateutil/parser/_parser.py|dateutil/parser.py",
                   .witness = "_parser.py:get_token|_parse_numeric_token"},
                  {.name = "isoparse", .file = "dateutil/parser/isoparser.py", .witness = "*"}},
        .text = "dateutil parses each timestamp in Python. For ISO 8601 use "
                "datetime.fromisoformat in its place.",
        .unsafe = "for other formats, and for a final Z before Python 3.11",
        .measured = "200x",
    },
    {
        .id = "yaml-c-loader",
        .categories = "deserialize",
        .signs = {{.name = "get_single_node|get_node|compose_*",
                   .file = "yaml/composer.py",
                   .witness = "*"}},
        .text = "PyYAML is parsing in Python. Use yaml.load(text, yaml.CSafeLoader).",
        .unsafe = "if PyYAML lacks libyaml, or custom tags are registered on another loader",
        .measured = "7x",
    },
    {
        .id = "yaml-c-dumper",
        .categories = "serialize",
        .signs = {{.name = "serialize|serialize_node|emit",
                   .file = "yaml/serializer.py|yaml/emitter.py",
                   .witness = "emitter.py:emit"}},
        .text = "PyYAML is writing in Python. Use yaml.dump(data, Dumper=yaml.CSafeDumper).",
        .unsafe = "if PyYAML lacks libyaml, or long lines must fold exactly as before",
        .measured = "3.5x",
    },
    {
        .id = "botocore-raw",
        .categories = "deserialize",
        .signs = {{.name = "_parse_shape", .file = "botocore/parsers.py", .witness = "*"}},
        .text = "botocore walks every field of a response in Python. Ask for fewer fields, or for "
                "a JSON service take the body with json.loads in a before-parse handler.",
        .unsafe = "if responses hold blobs or timestamps: they stay as the service sent them",
        .measured = "8x",
    },
    {
        .id = "pydantic-validate",
        .categories = "deserialize",
        .signs = {{.name = "__init__|model_validate", .file = "pydantic/main.py"}},
        .unless = {.name = "validate_model", .file = "pydantic/main.py"},
        .text = "Validate the whole payload in one call, from its text: keep one "
                "TypeAdapter(list[Model]) and use validate_json, with no json.loads before it.",
        .unsafe = "if one bad item must not fail the rest, or models define __init__",
        .measured = "1.5x",
    },
    {
        .id = "pydantic-dump",
        .categories = "serialize",
        .signs = {{.name = "model_dump", .file = "pydantic/main.py", .witness = "*"}},
        .text = "If the dicts of model_dump only become JSON, skip them: use model_dump_json, or "
                "TypeAdapter(list[Model]).dump_json for a list.",
        .unsafe = "if the output must match json.dumps: NaN, dates and spacing differ",
        .measured = "5x",
    },
    {
        .id = "pydantic-2",
        .categories = "deserialize",
        .signs = {{.name = "validate_model",
                   .file = "pydantic/main.py|pydantic/v1/main.py",
                   .witness = "*"}},
        .text = "These are pydantic 1 models. Move them to pydantic 2, which validates in Rust.",
        .unsafe = "without tests: version 2 coerces less, and validators are written differently",
        .measured = "5x",
    },
    {
        .id = "marshmallow-reuse",
        .categories = "deepcopy|serialize|deserialize",
        .signs = {MARSHMALLOW("__init__")},
        .signs_are_callers = true,
        .text = "Each new marshmallow Schema copies its fields. Build it once, at module level, "
                "and pass many=True for lists.",
        .unsafe = "if a call sets the schema's context, only or exclude",
        .measured = "7x",
    },
    {
        .id = "marshmallow-dump",
        .categories = "serialize",
        .signs = {MARSHMALLOW("dump|_serialize")},
        .text = "marshmallow makes several calls for every field. For the hottest schema, build "
                "the dict in a plain function.",
        .unsafe = "if the schema converts types or has hooks that the function leaves out",
        .measured = "12x",
    },
    {
        .id = "marshmallow-load",
        .categories = "deserialize",
        .signs = {MARSHMALLOW("_do_load|_deserialize")},
        .text = "marshmallow validates field by field in Python. For the hottest schema, use a "
                "compiled validator such as pydantic's TypeAdapter.",
        .unsafe = "if clients rely on marshmallow's error messages or coercions",
        .measured = "28x",
    },
    {
        .id = "django-values",
        .categories = "deserialize",
        .signs = {{.name = "from_db", .file = "django/db/models/base.py", .witness = "*"}},
        .text = "Django builds a model instance for every row. Where rows are only read, ask for "
                "values() or values_list() of the fields that are used.",
        .unsafe = "if the code needs model methods, related objects or save()",
        .measured = "9x",
    },
    {
        .id = "drf-many",
        .categories = "serialize|deepcopy|deserialize",
        .signs = {DRF("get_fields")},
        .signs_are_callers = true,
        .text = "Each new REST framework serializer builds its fields again. Make one with "
                "many=True, not one for each object or inside a method field.",
        .unsafe = "if the fields or the context differ from object to object",
        .measured = "27x",
    },
    {
        .id = "drf-values",
        .categories = "serialize",
        .signs = {DRF("to_representation")},
        .unless = DRF("get_fields"),
        .text = "REST framework's serializers make several calls for every field. For a read-only "
                "list, return queryset.values(...) instead.",
        .unsafe = "if the serializer hides, renames or formats fields",
        .measured = "7x",
    },
};

const struct hp_advice_rule *hp_library_advice_at(size_t index) {
    return index < HP_COUNT(rules) ? &rules[index] : NULL;
}
