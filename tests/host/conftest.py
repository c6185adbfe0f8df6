import re

import pytest

from tests.support import Server


class Host(Server):
    def __init__(self, blog, *arguments, key=None):
        super().__init__(blog, "host", "--data", "data", "--port", "0", *arguments)
        self.key = key or next(iter(re.findall(r"#invite=(\S+)", self.said)), "")

    def api(self, method, path, key=None, headers=None, body=None, **fields):
        headers = {"Authorization": f"Bearer {self.key if key is None else key}", **(headers or {})}
        content = {"body": body} if body else {"json": fields} if fields else {}
        return self.request(method, f"api/{path}", headers=headers, **content)

    def publish(self, markdown, **fields):
        answer = self.api("POST", "posts", markdown=markdown, **fields)
        assert answer.status == 201, answer.data
        return answer.json()


@pytest.fixture
def start(blog):
    started = []
    yield (
        lambda *arguments, **options: (
            started.append(Host(blog, *arguments, **options)) or started[-1]
        )
    )
    for one in started:
        one.stop()


@pytest.fixture
def host(start):
    return start("--rhash", "abc123")
