"""A Bot API on loopback that enforces the documented limits, and can be told to misbehave."""

import contextlib
import email
import io
import json
import time
from http.server import BaseHTTPRequestHandler

from aiogram.methods import EditMessageText, SendMessage, SendRichMessage
from PIL import Image
from pydantic import BaseModel

from tests.support import serving

TOKEN = "12345:very-secret_token"
METHODS = {
    "sendMessage": SendMessage,
    "sendRichMessage": SendRichMessage,
    "editMessageText": EditMessageText,
}


def validate(method, fields):
    """By aiogram's models, which would let a misspelt optional field through by themselves."""

    def no_extras(value):
        if isinstance(value, BaseModel):
            assert not value.model_extra, value.model_extra
            value = list(value.__dict__.values())
        for inner in value if isinstance(value, list) else ():
            no_extras(inner)

    no_extras(METHODS[method].model_validate(fields))
    if "rich_message" in fields:
        every = list(parts(fields["rich_message"]["blocks"]))
        strings = [part for part in every if isinstance(part, str)]
        assert sum(map(len, strings)) <= 32_768
        assert max(len(string.encode()) for string in strings) < 35_000
        tables = [part["cells"] for part in every if isinstance(part, dict) and "cells" in part]
        held = (len(p.get("blocks", p.get("items", ()))) for p in every if isinstance(p, dict))
        assert len(fields["rich_message"]["blocks"]) + sum(held) + sum(map(len, tables)) <= 500
        assert all(len(row) <= 20 for table in tables for row in table)
        assert json.dumps(fields).count('"media"') <= 50


def parts(value, depth=0):
    assert depth <= 16
    if isinstance(value, list):
        for inner in value:
            yield from parts(inner, depth)
    elif value is not None:
        yield value
        for key in ("text", "expression", "summary", "caption", "blocks", "items", "cells"):
            yield from parts(value.get(key), depth + 1) if isinstance(value, dict) else ()


class Telegram:
    """`script` says how to answer the next requests. `messages` is the channel."""

    def __init__(self):
        self.script, self.requests, self.messages = [], [], []
        self.on_request = lambda: None

    def answer(self, method, fields, files):
        validate(method, fields)
        for name in (m.partition('"')[0] for m in json.dumps(fields).split("attach://")[1:]):
            width, height = Image.open(io.BytesIO(files[name])).size
            assert max(width, height) <= 20 * min(width, height) and width + height <= 10_000
        if method == "editMessageText":
            self.messages[fields["message_id"] - 1] = fields
            return fields["message_id"]
        self.messages.append(fields)
        return len(self.messages)


@contextlib.contextmanager
def fake_telegram():
    telegram = Telegram()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            _, token, method = self.path.split("/")
            fields, files = _decoded(self.headers["Content-Type"], body)
            telegram.requests.append((method, time.monotonic()))
            telegram.on_request()
            step = telegram.script.pop(0) if telegram.script else "ok"
            if token != f"bot{TOKEN}":
                step = (401, {"description": "Unauthorized"})
            if isinstance(step, tuple):
                return self.reply(step[0], {"ok": False, "error_code": step[0], **step[1]})
            number = telegram.answer(method, fields, files)
            if step == "hang":
                time.sleep(1)
            if step in ("ok", "5xx"):
                self.reply(
                    *(
                        (200, {"ok": True, "result": {"message_id": number}})
                        if step == "ok"
                        else (502, "")
                    )
                )
            return None

        def reply(self, status, answer):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_):
            pass

    with serving(Handler) as telegram.url:
        yield telegram


def _decoded(kind, body):
    if kind == "application/json":
        return json.loads(body), {}
    form = email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload()
    named = {part.get_param("name", header="content-disposition"): part for part in form}
    files = {
        name: part.get_payload(decode=True) for name, part in named.items() if part.get_filename()
    }
    assert files, "JSON is expected unless something is uploaded"
    texts = {name: part.get_payload() for name, part in named.items() if name not in files}
    return {
        name: text if name == "chat_id" else json.loads(text) for name, text in texts.items()
    }, files
