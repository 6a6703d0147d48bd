"""A scriptable plugin for what real ones won't do on demand. Its server is grpcio's, so it shares no HTTP/2 code.

A `fake_thing` misbehaves as its `behaviour` says. Each call is appended to the file `calls` in the working folder.
"""

import base64
import json
import os
import ssl
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from providers.plugin import messages as m
from providers.plugin.certificate import new_identity

SOURCE = "example.com/test/fake"
REQUIRE = f'terraform {{\n  required_providers {{\n    fake = {{ source = "{SOURCE}" }}\n  }}\n}}\n'
UNKNOWN = msgspec.msgpack.Ext(0, b"\0")
stopped = threading.Event()
settings = {}


def write_package(folder, body=None, name="fake"):
    """A package whose program is this module, or the shell script `body`."""
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / f"terraform-provider-{name}"
    root = Path(__file__).parents[2]
    program.write_text(f"#!/bin/sh\n{body or f'PYTHONPATH={root} exec {sys.executable} -m {__name__}'}\n")
    program.chmod(0o755)
    return program


def install(folder):
    """Initialize a `Folder`, whose configuration has `REQUIRE`, with this plugin."""
    from engine.install.installed import this_platform

    write_package(folder.path.parent / "mirror" / SOURCE / "1.0.0" / this_platform())
    folder.run("init", f"-plugin-dir={folder.path.parent / 'mirror'}")


def calls(path):
    """Each call so far, as a method's name, a process id, and a detail."""
    log = path / "calls"
    return [tuple(json.loads(line)) for line in log.read_text().splitlines()] if log.exists() else []


def log(method, detail=""):
    with open("calls", "a") as file:
        file.write(json.dumps([method, os.getpid(), detail]) + "\n")


def pack(value):
    return m.DYNAMIC_VALUE.encode(msgpack=msgspec.msgpack.encode(value))


def unpack(data):
    return msgspec.msgpack.decode(m.DYNAMIC_VALUE.decode(data).data("msgpack"))


def diagnostic(summary, *path, severity=1):
    steps = [m.STEP.encode(attribute_name=each) if isinstance(each, str) else b"\x18" + bytes([each]) for each in path]
    return m.DIAGNOSTIC.encode(severity=severity, summary=summary, attribute=m.PATH.encode(steps=steps))


def attribute(name, type_=b'"string"', **flags):
    return m.ATTRIBUTE[6].encode(name=name, type=type_, **flags)


def schema(*attributes, version=0):
    return m.SCHEMA.encode(version=version, block=m.BLOCK.encode(attributes=list(attributes)))


def named(name, value):
    return [m.MAP_ENTRY.encode(key=name, value=value)]


def get_schema(request):
    rules = m.NESTED_TYPE.encode(attributes=[attribute("port", b'"number"', optional=True)], nesting=2)
    thing = schema(
        attribute("id", computed=True),
        attribute("name", optional=True),
        attribute("behaviour", optional=True),
        attribute("password", optional=True, write_only=True),
        attribute("rules", b"", nested_type=rules, optional=True),
        version=1,
    )
    return {
        "provider": schema(attribute("region", optional=True), attribute("proxy", optional=True)),
        "managed": named("fake_thing", thing),
        "ephemeral": named("fake_lease", schema(attribute("token", computed=True))),
        "meta": schema(attribute("module", optional=True)),
        "capabilities": b"" if os.environ.get("FAKE_OLD") else m.SERVER_CAPABILITIES.encode(schema_optional=True),
    }


def configure(request):
    settings.update(unpack(request.data("config")))
    return {}


def validate(request):
    behaviour = unpack(request.data("config"))["behaviour"]
    found = {"invalid": diagnostic("Bad port", "rules", 0, "port"), "warn": diagnostic("Careful", "name", severity=2)}
    return {"diagnostics": [found[behaviour]] if isinstance(behaviour, str) and behaviour in found else []}


def upgrade(request):
    stored = json.loads(m.RAW_STATE.decode(request.data("raw")).data("json"))
    return {"upgraded": m.DYNAMIC_VALUE.encode(json=json.dumps(stored).encode())}


def read(request):
    behaviour = unpack(request.data("state"))["behaviour"]
    if behaviour == "mute":
        return {}
    deferred = b"\x08\x01" if behaviour == "defer" else b""
    return {"state": request.data("state"), "private": request.data("private"), "deferred": deferred}


def plan(request):
    proposed = unpack(request.data("proposed"))
    return {"state": pack(proposed | {"id": proposed["id"] or UNKNOWN, "password": None}), "private": b"planned"}


def apply(request):
    planned, config = unpack(request.data("planned")), unpack(request.data("config"))
    if planned is None:
        return {"state": pack(None)}
    log("applying", [config["password"], request.text("private"), unpack(request.data("meta"))])
    answer = {"state": pack(planned | {"id": f"{settings['region']}/{planned['name']}"}), "private": b"applied"}
    match planned["behaviour"]:
        case "crash":
            os.write(2, b'{"@level":"debug","@message":"hunter2"}\npanic: out of cheese\n\n' + b"\tmain.go:1\n" * 500)
            os._exit(2)
        case "chatty":
            for stream in sys.stdout, sys.stderr:
                print("x" * 2_000_000, file=stream, flush=True)
        case "hang":
            stopped.wait(60)
            return answer | {"diagnostics": [diagnostic("Stopped early")]}
        case "half":
            return answer | {"diagnostics": [diagnostic("Half made")]}
        case "fail":
            return {"state": pack(None), "diagnostics": [diagnostic("Not made")]}
        case "garbage":
            return {"state": pack([1, 2])}
        case "status":
            raise RuntimeError("100% wrong ✗")
    return answer


def lease(private):
    return {"private": private, "renew_at": m.TIMESTAMP.encode(seconds=int(time.time()) + 1, nanos=500_000_000)}


HANDLERS = {
    m.GET_SCHEMA: get_schema,
    m.VALIDATE_PROVIDER: lambda request: {},
    m.CONFIGURE: configure,
    m.VALIDATE["managed"]: validate,
    m.VALIDATE["ephemeral"]: lambda request: {},
    m.UPGRADE: upgrade,
    m.READ: read,
    m.PLAN: plan,
    m.APPLY: apply,
    m.OPEN: lambda request: lease(b"1") | {"result": pack({"token": "s3cret"})},
    m.RENEW: lambda request: lease(request.data("private") + b"1"),
    m.CLOSE: lambda request: log("closing", request.text("private")) or {},
    m.STOP: lambda request: stopped.set() or {},
}


def serve():
    import grpc

    def answering(method):
        def answer(request, context):
            log(method.name)
            return method.response.encode(**HANDLERS[method](method.request.decode(request)))

        return grpc.unary_unary_rpc_method_handler(answer)

    log("start")
    server = grpc.server(ThreadPoolExecutor(16), options=[("grpc.max_receive_message_length", -1)])
    methods = {method.name: answering(method) for method in HANDLERS}
    shutdown = {"Shutdown": grpc.unary_unary_rpc_method_handler(lambda *_: log("Shutdown") or os._exit(0))}
    services = {"tfplugin6.Provider": methods, "plugin.GRPCController": shutdown}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(*each) for each in services.items()])
    certificate, key = new_identity()
    client = os.environ["PLUGIN_CLIENT_CERT"].encode()
    credentials = grpc.ssl_server_credentials([(key.encode(), certificate.encode())], client, require_client_auth=True)
    port = server.add_secure_port("127.0.0.1:0", credentials)
    server.start()
    presented = new_identity()[0] if os.environ.get("FAKE_OTHER_CERTIFICATE") else certificate
    encoded = base64.b64encode(ssl.PEM_cert_to_DER_cert(presented)).decode().rstrip("=")
    print(f"1|6|tcp|127.0.0.1:{port}|grpc|{encoded}", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    serve()
