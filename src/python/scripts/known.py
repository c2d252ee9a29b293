"""What the functions and methods of the standard library do with the values that they get."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STORING_METHODS = words("append appendleft add insert extend extendleft update setdefault put")
CHANGING_METHODS = STORING_METHODS | words(
    """pop popleft popitem remove discard clear sort reverse rotate move_to_end subtract
    difference_update intersection_update symmetric_difference_update
    __setitem__ __delitem__ __setattr__ __delattr__ __iadd__ __ior__"""
)
PURE_METHODS = words(
    """get keys values items copy count index union intersection difference issubset issuperset
    isdisjoint most_common join split rsplit splitlines partition rpartition strip lstrip rstrip
    lower upper title capitalize casefold swapcase startswith endswith replace translate format
    find rfind encode decode zfill ljust rjust center removeprefix removesuffix isdigit isalpha
    isalnum isspace isupper islower bit_length to_bytes hex hexdigest digest isoformat
    match prefixmatch fullmatch search findall finditer sub group groups groupdict span"""
)
READING_METHODS = PURE_METHODS | words("debug info warning error exception critical write")

CHANGING_CALLS = words(
    """setattr delattr random.shuffle heapq.heapify heapq.heappush heapq.heappop heapq.heapreplace
    heapq.heappushpop bisect.insort bisect.insort_left bisect.insort_right operator.setitem
    operator.delitem operator.iadd dict.update dict.pop dict.setdefault dict.clear list.append
    list.extend list.sort list.pop object.__setattr__"""
)
# Return an item of their argument, and a new container with its items.
PICKING_CALLS = words("next min max getattr random.choice")
REGROUPING_CALLS = words(
    """list tuple set frozenset dict sorted reversed iter filter map sum copy.copy itertools.chain
    itertools.islice collections.OrderedDict collections.deque dataclasses.replace random.sample"""
)
PURE_CALLS = words(
    """len str repr ascii int float bool bytes abs round divmod pow ord chr hex oct bin format any
    all range isinstance issubclass json.dumps collections.Counter"""
)
READING_CALLS = PURE_CALLS | words(
    """print type hash hasattr callable json.dump pprint.pprint pprint.pformat dataclasses.asdict
    logging.debug logging.info logging.warning logging.error"""
)
# The result shares nothing that can change with any other object.
FRESH_CALLS = words(
    """copy.deepcopy json.loads json.load orjson.loads ujson.loads pickle.loads pickle.load
    marshal.loads yaml.safe_load yaml.load tomllib.loads tomllib.load ast.literal_eval os.getenv
    os.environ.get time.time random.random random.randint random.uniform"""
)
TEXT_MAKERS = words(
    "dumps dump safe_dump join format encode decode read read_text read_bytes dedent"
)
# They pass on a function's arguments and result untouched.
PLAIN_DECORATORS = words("staticmethod classmethod property cached_property lru_cache cache")
# They reach variables without naming them.
SEE_VARIABLES = words("exec eval locals globals")
# Their result shows whether two items are one object.
SEE_SHARING = words(
    "copy.deepcopy pickle.dumps pickle.dump marshal.dumps yaml.dump yaml.safe_dump yaml.dump_all"
)

# The result depends on the arguments alone, and nothing else happens.
REPEATABLE_CALLS = PURE_CALLS | words(
    """list tuple set frozenset dict sorted reversed iter filter map sum min max next enumerate zip
    bytearray ValueError KeyError TypeError IndexError LookupError json.loads yaml.safe_load
    tomllib.loads ast.literal_eval copy.copy copy.deepcopy collections.defaultdict collections.deque
    collections.OrderedDict functools.reduce datetime.datetime.strptime datetime.timedelta
    datetime.datetime.fromisoformat datetime.date.fromisoformat fractions.Fraction"""
)
REPEATABLE_MODULES = words(
    "math cmath re string itertools hashlib base64 zlib struct textwrap unicodedata statistics "
    "heapq bisect difflib"
)
