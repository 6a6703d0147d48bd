"""Servers for each remote backend, on loopback, and the arguments that point at them."""

import base64
import glob
import hashlib
import json
import logging
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager
from urllib.parse import quote

import httpx
from werkzeug import Request, Response
from werkzeug.serving import make_server

from tests.support.tools import need

KINDS = ("s3", "dynamodb", "gcs", "pg", "http")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """Serves one request at a time, which makes an emulator's conditional writes atomic.

    A test may set `intercept(request, forward)`, which answers in the server's place.
    """

    def __init__(self, handle, tls=None):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.intercept = None
        self._handle = handle
        self._turn = threading.Lock()
        self._server = make_server("127.0.0.1", 0, self._application, threaded=True, ssl_context=tls)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def _application(self, environ, start_response):
        request = Request(environ)
        with self._turn:
            forward = lambda: self._handle(request)  # noqa: E731
            response = self.intercept(request, forward) if self.intercept else forward()
        return response(environ, start_response)

    def close(self):
        self._server.shutdown()


class Aws(Server):
    def __init__(self):
        import botocore.session
        from moto.server import DomainDispatcherApplication, create_backend_app

        moto = DomainDispatcherApplication(create_backend_app)
        super().__init__(lambda request: Response.from_app(moto, request.environ, buffered=True))
        session = botocore.session.Session()
        session.set_credentials("test", "test")
        self.s3, self.dynamodb = (
            session.create_client(name, "us-east-1", endpoint_url=self.url) for name in ("s3", "dynamodb")
        )
        self.s3.create_bucket(Bucket="states")
        self.dynamodb.create_table(
            TableName="locks",
            KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )

    def arguments(self, name, **locking):
        return {
            "bucket": "states",
            "key": f"{name}/main.tfstate",
            "region": "us-east-1",
            "access_key": "test",
            "secret_key": "test",
            "endpoints": dict.fromkeys(("s3", "dynamodb", "sts"), self.url),
            "use_path_style": True,
            "skip_credentials_validation": True,
            "skip_requesting_account_id": True,
            "skip_metadata_api_check": True,
            **locking,
        }

    def objects(self, prefix):
        listed = self.s3.list_objects_v2(Bucket="states", Prefix=prefix).get("Contents", ())
        return {each["Key"]: self.s3.get_object(Bucket="states", Key=each["Key"])["Body"].read() for each in listed}


class Gcs(Server):
    """The emulator ignores `ifGenerationMatch` and sends no `x-goog-generation`, so this adds both in front of it."""

    def __init__(self):
        from gcp_storage_emulator.server import create_server

        port = free_port()
        self._emulator = create_server("127.0.0.1", port, in_memory=True, default_bucket="states")
        self._emulator.start()
        self._client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False)
        super().__init__(self._forward)

    def _forward(self, request):
        body, path = request.get_data(), request.environ["RAW_URI"]
        name = request.args.get("name") or request.path.partition("/o/")[2] or request.path.partition("/states/")[2]
        found = self._client.get(f"/storage/v1/b/states/o/{quote(name, safe='')}") if name else None
        generation = found.json().get("generation", "0") if found and found.is_success else "0"
        if request.args.get("ifGenerationMatch", generation) != generation:
            return Response('{"error": {"code": 412, "message": "conditionNotMet"}}', 412, mimetype="application/json")
        headers = {"Content-Type": request.content_type or "application/json"}
        reply = self._client.request(request.method, path, content=body, headers=headers)
        headers = {"Content-Type": reply.headers.get("content-type", ""), "x-goog-generation": generation}
        return Response(reply.content, reply.status_code, headers)

    def arguments(self, name):
        endpoint = f"{self.url}/storage/v1/"
        return {"bucket": "states", "prefix": name, "access_token": "test", "storage_custom_endpoint": endpoint}

    def close(self):
        super().close()
        self._emulator.stop()


class Http(Server):
    def __init__(self):
        self.states, self.locks = {}, {}
        super().__init__(self._answer)

    def _answer(self, request):
        name, body = request.path, request.get_data()
        holder = json.loads(self.locks[name])["ID"] if name in self.locks else None
        if not request.authorization or request.authorization.password != "pass word":
            return Response(status=401)
        if body and request.headers["Content-MD5"] != base64.b64encode(hashlib.md5(body).digest()).decode():
            return Response(status=400)
        if request.method == "GET":
            return Response(self.states[name]) if name in self.states else Response(status=404)
        claimed = json.loads(body)["ID"] if request.method == "UNLOCK" else request.args.get("ID")
        if holder and claimed != holder:
            return Response(self.locks[name], 423)
        if request.method in ("LOCK", "POST"):
            (self.locks if request.method == "LOCK" else self.states)[name] = body
        else:
            (self.locks if request.method == "UNLOCK" else self.states).pop(name, None)
        return Response()

    def arguments(self, name):
        addresses = dict.fromkeys(("address", "lock_address", "unlock_address"), f"{self.url}/{name}")
        return addresses | {"username": "user", "password": "pass word", "retry_max": 0}


class Postgres:
    def __init__(self):
        import psycopg

        found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
        need(found, "PostgreSQL")
        programs = os.path.dirname(os.path.realpath(found))
        self._folder, port = tempfile.mkdtemp(prefix="engine-pg-"), free_port()
        # It refuses to run as root.
        options = {"user": "nobody" if os.getuid() == 0 else None, "cwd": self._folder, "stdout": subprocess.DEVNULL}
        if options["user"]:
            shutil.chown(self._folder, "nobody")
        subprocess.run(
            [f"{programs}/initdb", "-N", "-Atrust", "-Utest", "-EUTF8", "--no-locale", "data"], check=True, **options
        )
        command = [f"{programs}/postgres", "-Ddata", "-F", "-h127.0.0.1", f"-p{port}", "-k", ""]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **options)
        self.url = f"postgres://test@127.0.0.1:{port}/postgres?sslmode=disable"
        while True:
            assert self._process.poll() is None
            try:
                self.connection = psycopg.connect(self.url, autocommit=True)
                break
            except psycopg.OperationalError:
                time.sleep(0.05)

    def arguments(self, name):
        return {"conn_str": self.url, "schema_name": name}

    def close(self):
        self.connection.close()
        self._process.send_signal(2)
        self._process.wait()
        shutil.rmtree(self._folder)


class Remote:
    """A place for one test's state. "dynamodb" is the s3 backend with its locks in a table."""

    def __init__(self, kind, server):
        self.server, self.name = server, f"t{uuid.uuid4().hex[:12]}"
        self.kind = "s3" if kind == "dynamodb" else kind
        locking = {"s3": {"use_lockfile": True}, "dynamodb": {"dynamodb_table": "locks"}}.get(kind, {})
        self.arguments = server.arguments(self.name, **locking)

    @property
    def block(self):
        lines = "".join(f"    {name} = {json.dumps(value)}\n" for name, value in self.arguments.items())
        return f'terraform {{\n  backend "{self.kind}" {{\n{lines}  }}\n}}\n'


@contextmanager
def servers():
    """Gives a function from a kind to a new `Remote`. Each server starts when it is first needed."""
    started = {}

    def remote(kind):
        start = {"s3": Aws, "dynamodb": Aws, "gcs": Gcs, "pg": Postgres, "http": Http}[kind]
        if start not in started:
            started[start] = start()
        started[start].intercept = None
        return Remote(kind, started[start])

    try:
        yield remote
    finally:
        for server in started.values():
            server.close()
