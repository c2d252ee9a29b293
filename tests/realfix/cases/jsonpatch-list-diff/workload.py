from jsonpatch import make_patch

BEFORE = {"items": [{"id": n, "state": "open"} for n in range(1200)]}
AFTER = {
    "items": [
        {**item, "state": "done"} if item["id"] % 200 == 50 else item for item in BEFORE["items"]
    ]
}


def run():
    return make_patch(BEFORE, AFTER)
