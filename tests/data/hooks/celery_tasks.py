# needs: celery
import copy
from concurrent.futures import ThreadPoolExecutor

from celery import Celery
from celery.app.trace import trace_task_ret

app = Celery("tasks", broker="memory://")


@app.task(name="score", bind=True, autoretry_for=[KeyError])  # => deserialize 1 in score
def score(self, rows):
    copy.deepcopy(rows)  # => deepcopy 2 in score


score.apply([1]).get()  # => 2 requests score
with ThreadPoolExecutor() as pool:  # as a worker's pool of threads does
    message = "score", "id", {}, "[[1], {}, {}]", "application/json", "utf-8"
    pool.submit(trace_task_ret, *message, app=app).result()
