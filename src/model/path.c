#include "model/path.h"

/* Samplers and strip_dirs drop the install prefix, and then only the first name can tell. */
static const char stdlib_names[] =
    "ConfigParser|Queue|SocketServer|StringIO|UserDict|__future__|_abcoll|_collections_abc|"
    "_compat_pickle|_compression|_py_*|_pydatetime|_pydecimal|_pyio|_pylong|_pyrepl|_sitebuiltins|"
    "_strptime|_threading_local|_weakrefset|abc|argparse|ast|asyncio|base64|bisect|bz2|cProfile|"
    "calendar|codecs|collections|compression|concurrent|configparser|contextlib|contextvars|copy|"
    "copy_reg|copyreg|csv|ctypes|dataclasses|datetime|decimal|difflib|dis|email|encodings|enum|"
    "fnmatch|fractions|functools|genericpath|gettext|glob|gzip|hashlib|heapq|hmac|html|http|"
    "httplib|importlib|inspect|io|ipaddress|json|keyword|linecache|locale|logging|lzma|mimetypes|"
    "multiprocessing|ntpath|numbers|opcode|operator|optparse|os|pathlib|pickle|pkgutil|platform|"
    "plistlib|posixpath|pprint|profile|profiling|pstats|queue|random|re|reprlib|runpy|selectors|"
    "shelve|shlex|shutil|signal|site|smtplib|socket|socketserver|sqlite3|sre_*|ssl|stat|"
    "statistics|string|struct|subprocess|sysconfig|tarfile|tempfile|textwrap|threading|timeit|"
    "tokenize|tomllib|traceback|types|typing|unittest|urllib|urllib2|urlparse|uuid|warnings|"
    "weakref|wsgiref|xml|xmlrpc|zipfile|zipimport|zoneinfo";

static const char package_names[] =
    "IPython|PIL|_pytest|aiobotocore|aiohttp|anyio|asgiref|attr|attrs|billiard|boto3|botocore|bs4|"
    "bson|cattr|cattrs|celery|click|cloudpickle|cryptography|dacite|dask|dataclasses_json|"
    "dateutil|dill|distributed|django|eventlet|fastapi|flask|gevent|google|grpc|gunicorn|h11|"
    "httpcore|httpx|ipykernel|jax|jinja2|joblib|jsonpickle|jsonschema|keystoneauth1|kombu|"
    "kubernetes|lxml|marshmallow|matplotlib|msgpack|networkx|numba|numpy|openpyxl|openstack|"
    "oslo_*|pandas|pkg_resources|pluggy|psycopg*|pyarrow|pydantic|pydantic_core|pymongo|pymysql|"
    "pyparsing|pyspark|pytest|pytz|ray|redis|requests|rest_framework|ruamel|s3transfer|scipy|"
    "setuptools|simplejson|six|sklearn|sqlalchemy|starlette|sympy|tensorflow|tomli|torch|tornado|"
    "tqdm|transformers|twisted|typing_extensions|urllib3|uvicorn|werkzeug|xmltodict|yaml";

#define INSTALLED_IN "site-packages|dist-packages|pyshared|*.egg|*.whl"
#define SHIPPED_IN                                                                                 \
    "runtime|task|python|vendor|_vendor|vendored|third_party|lib|libs|deps|*.zip|pypi_*"

static bool is_slash(char c) {
    return c == '/' || c == '\\';
}

struct hp_str hp_place_package(struct hp_place place) {
    bool of_library = place.owner == HP_OWNER_PACKAGE || place.owner == HP_OWNER_STDLIB;
    size_t len = 0;
    while (of_library && len < place.relative.len && !strchr("/\\.|*", place.relative.at[len]))
        len++;
    return hp_str_head(place.relative, len);
}

struct hp_str hp_path_base(struct hp_str path) {
    size_t start = path.len;
    while (start && !is_slash(path.at[start - 1]))
        start--;
    return hp_str_from(path, start);
}

struct hp_str hp_path_directory(struct hp_str path) {
    size_t len = path.len - hp_path_base(path).len;
    return hp_str_head(path, len ? len - 1 : 0);
}

static struct hp_str take_component(struct hp_str *rest) {
    size_t len = 0;
    while (len < rest->len && !is_slash(rest->at[len]))
        len++;
    struct hp_str component = hp_str_head(*rest, len);
    /* JSON and repr double a backslash. */
    while (len < rest->len && is_slash(rest->at[len]))
        len++;
    *rest = hp_str_from(*rest, len);
    return component;
}

static bool starts_with_one_of(const char *names, struct hp_str path) {
    struct hp_str first = take_component(&path);
    if (!path.len)
        hp_str_drop(&first, ".py");
    return hp_glob(names, first);
}

static bool is_version_directory(struct hp_str name) {
    hp_str_drop(&name, "t");
    return name.len && hp_is_digit(name.at[name.len - 1]) && hp_glob("python2.*|python3.*", name);
}

/* Directories that anyone might have, unless a library's own name follows: `lib` of an environment
 * on Windows, a path cut short, and packages that are shipped beside a program. */
static enum hp_owner owner_by_content(struct hp_str directory, struct hp_str rest,
                                      bool on_windows) {
    if (((on_windows && hp_str_is(directory, "lib")) || is_version_directory(directory)) &&
        starts_with_one_of(stdlib_names, rest))
        return HP_OWNER_STDLIB;
    return hp_glob(SHIPPED_IN, directory) && starts_with_one_of(package_names, rest)
               ? HP_OWNER_PACKAGE
               : HP_OWNER_USER;
}

static bool is_stdlib_directory(struct hp_str parent, struct hp_str name, bool on_windows) {
    if (hp_str_starts(parent, "lib") && hp_glob("lib|lib64|lib-python", parent))
        return hp_glob("python2*|python3*|pypy*|2.7|3", name);
    return hp_str_is(name, "Lib") ||
           (hp_str_starts(name, "python3") && hp_str_ends(name, ".zip")) ||
           (on_windows && hp_str_is(name, "lib") && hp_glob("python*|Python*|*conda*", parent));
}

static struct hp_place place_of_relative(struct hp_str path) {
    enum hp_owner owner = starts_with_one_of(stdlib_names, path)    ? HP_OWNER_STDLIB
                          : starts_with_one_of(package_names, path) ? HP_OWNER_PACKAGE
                                                                    : HP_OWNER_USER;
    return (struct hp_place){owner, path};
}

struct hp_place hp_path_place(struct hp_str path) {
    if (hp_str_starts(path, "<frozen "))
        return (struct hp_place){HP_OWNER_STDLIB, path};
    if (!path.len || path.at[0] == '<') {
        bool typed_in = hp_glob("<ipython-input-*|<stdin>|<python-input-*|<cell*|<timed *", path);
        return (struct hp_place){typed_in ? HP_OWNER_USER : HP_OWNER_NOBODY, path};
    }
    struct hp_place place = {HP_OWNER_USER, path};
    struct hp_str parent = {0};
    bool has_drive = path.len > 1 && path.at[1] == ':';
    bool on_windows = has_drive || hp_str_has(path, "\\");
    /* Most paths have this, and nothing before it matters. */
    ptrdiff_t installed = hp_str_find(path, "/site-packages/");
    for (struct hp_str rest = hp_str_from(path, (size_t)(installed + 1)); rest.len;) {
        struct hp_str name = take_component(&rest);
        enum hp_owner owner;
        if (!rest.len)
            break;
        if (hp_glob(INSTALLED_IN, name))
            place = (struct hp_place){HP_OWNER_PACKAGE, rest};
        else if (place.owner != HP_OWNER_PACKAGE && is_stdlib_directory(parent, name, on_windows))
            place = (struct hp_place){HP_OWNER_STDLIB, rest};
        else if (place.owner == HP_OWNER_USER &&
                 (owner = owner_by_content(name, rest, on_windows)) != HP_OWNER_USER)
            place = (struct hp_place){owner, rest};
        parent = name;
    }
    bool absolute = is_slash(path.at[0]) || has_drive;
    return place.owner == HP_OWNER_USER && !absolute ? place_of_relative(path) : place;
}

void hp_path_normalize(struct hp_str path, hp_buffer *out) {
    bool frozen = hp_str_skip(&path, "<frozen ") && hp_str_drop(&path, ">");
    out->len = 0;
    hp_buffer_add(out, path);
    size_t len = 0;
    for (size_t i = 0; i < path.len; i++) {
        if (!is_slash(path.at[i]) && !(frozen && path.at[i] == '.'))
            out->at[len++] = path.at[i];
        else if (!len || out->at[len - 1] != '/')
            out->at[len++] = '/';
    }
    out->len = len;
    hp_buffer_add(out, hp_str(frozen ? ".py" : ""));
}
