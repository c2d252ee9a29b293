import functools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor


def echo(value, _more=None):  # => unpickle 8; pickle 8
    return value


if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context) as executor:
        executor.submit(echo, 1)  # => pickle 3; unpickle 1
        executor.submit(functools.partial(echo, 1)).result()  # => pickle 1; unpickle 1
        list(executor.map(echo, range(4), chunksize=2))  # => pickle 2; unpickle 2
    pool = context.Pool(1)  # and the pool's own signals, which vary
    pool.apply(echo, [1])  # => pickle 1; unpickle 1
    pool.map(echo, [1, 2], 1)  # => pickle 2; unpickle 2
    list(pool.imap(echo, [1]))  # => pickle 1; unpickle 1
    pool.terminate()  # signals, which vary
    messages = context.JoinableQueue()
    for _ in range(2):
        messages.put([1])  # => pickle 2
        messages.put([2])  # => pickle 2
        messages.get(), messages.get()  # => unpickle 4
