from github import Github
from github.Issue import Issue

GITHUB = Github()
TIMES = dict.fromkeys(["created_at", "updated_at", "closed_at"], "2023-10-05T14:48:00Z")
ISSUES = [
    {"number": n, "title": f"Issue {n}", "state": "closed", "user": {"login": "someone"}, **TIMES}
    for n in range(1500)
]


def run():
    return [GITHUB.create_from_raw_data(Issue, issue) for issue in ISSUES]
