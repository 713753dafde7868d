"""A small folder of pages, and ways to serve and read it."""

import base64
from contextlib import asynccontextmanager
from functools import partial

import httpx2

from bothways.apps.docs import create_app
from bothways.testing import serve
from tests.support import eventually

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
FILES = {
    "README.md": "# Kettle manual\n\nStart with [installing](guide/install.md#from-source).\n",
    "guide/install.md": """---
title: Installing
description: Getting the kettle onto a machine.
order: 1
---

Read this first. It needs a [proxy](../guide/deployment.md#behind-a-proxy).

## From a package

```python
def boil(litres: int) -> str:  # at sea level
    return "hot" * 2
```

| | Default |
|---|--:|
| `--no-auth` | 12 |

![A green dot](../images/dot.png)

> [!WARNING]
> The lid gets hot.

- [x] Fill it

## From source

Compile the C++ parts, then see the [settings][conf].

### On Windows

Use the other compiler.

## From source

A second section of the same name.

[conf]: settings.toml
""",
    "guide/deployment.md": "# Deployment\n\nRun it anywhere.\n\n"
    + "Filler that makes the page long.\n\n" * 60
    + "## Behind a proxy\n\nForward the host header. See [the top](#deployment).\n\n"
    + "More filler.\n\n" * 30,
    "guide/settings.toml": "litres = 2\n",
    "한국어/배포.md": "# 안내\n\n## 서버 운영\n\n서버에 배포하려면 Docker를 먼저 설치하세요. 🚀\n",
    "images/dot.png": PIXEL,
}


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


class Site:
    def __init__(self, server, http, folder):
        self.server, self.url, self.http, self.folder = server, server.url, http, folder
        self.call = server.client(user=None, surface="site_tool").call

    async def search(self, query):
        return [result["path"] for result in (await self.call("search_docs", query=query))["results"]]

    async def html(self, path):
        response = await self.http.get(path)
        assert response.status_code == 200
        return response.text

    async def article(self, path):
        return (await self.html(path)).partition("<article>")[2].rpartition("</article>")[0]

    async def read(self, path):
        return (await self.call("lookup_page", path=path))["content"]

    async def guide(self, topic):
        """The page of a new guide, once it is done or has failed, and its address."""
        url = (await self.call("generate_custom_guide", topic=topic))["url"]
        return await eventually(partial(self.html, url), lambda html: "not finished" not in html), url


@asynccontextmanager
async def open_site(folder, writer=None, options=None, **settings):
    async with (
        serve(create_app(folder, writer, **options or {}), **settings) as server,
        httpx2.AsyncClient(base_url=server.url, trust_env=False) as http,
    ):
        yield Site(server, http, folder)
