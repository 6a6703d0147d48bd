"""What Yandex's services share: errors, ids, operations, tokens and discovery."""

from __future__ import annotations

from base64 import b32hexencode, urlsafe_b64decode
from collections.abc import Callable
from functools import wraps
from os import urandom

import msgspec

from providers.sandbox.cloud import BadField, Handler, Refusal, Request, Routes, World
from providers.sandbox.protobuf import CODES, packed, status_for
from providers.sandbox.store import Json, Record

_OPERATION = "yandex_operation"
_AUDIENCE = "https://iam.api.cloud.yandex.net/iam/v1/tokens"
PUBLIC_PATHS = ("/iam/v1/tokens", "/endpoints")
ROUTES = Routes("")


def refusal(status: str, message: str, *details: Json) -> Refusal:
    number, http_status = CODES[status]
    return Refusal(http_status, {"code": number, "message": message} | ({"details": list(details)} if details else {}))


def refuse(http_status: int, message: str) -> Refusal:
    return Refusal(http_status, {"code": CODES[status_for(http_status)][0], "message": message})


def refuse_field(fault: BadField) -> Refusal:
    return refusal("INVALID_ARGUMENT", f"Validation error: {fault.name}: {fault.problem}")


def new_id(prefix: str) -> str:
    return (prefix + b32hexencode(urandom(15)).decode().lower())[:20]


def once_per_key(handler: Callable[..., Record]) -> Handler:
    """A repeat of a request with an Idempotency-Key gets the first one's operation, as it now stands."""

    @wraps(handler)
    def answer(world: World, request: Request, *arguments: str) -> Json:
        given = request.headers.get("idempotency-key")
        key = f"{request.method} {request.path} {given}"
        if given and (earlier := world.store.find(_OPERATION, name=key)):
            return earlier[0].body
        operation = handler(world, request, *arguments)
        operation.name = key
        world.store.put(operation)
        return operation.body

    return answer


def begin_operation(world: World, group: Record, verb: str) -> Record:
    """An operation on a node group, not yet stored. One that was still running on it is aborted."""
    end_operation(world, group, error={"code": CODES["ABORTED"][0], "message": "A later operation took over."})
    id = group.notes["operation"] = new_id("cat")
    body = {
        "id": id,
        "description": f"{verb} node group",
        **dict.fromkeys(("createdAt", "modifiedAt"), world.timestamp()),
        "createdBy": "aje0sandbox000000000",
        "done": False,
        "metadata": packed(f"yandex.cloud.k8s.v1.{verb}NodeGroupMetadata", {"nodeGroupId": group.id}),
    }
    return Record(_OPERATION, id, body=body)


def end_operation(world: World, group: Record, **outcome: Json) -> None:
    if operation := world.store.get(_OPERATION, group.notes.pop("operation", "")):
        operation.body |= {"done": True, "modifiedAt": world.timestamp(), **outcome}
        world.store.put(operation)


@ROUTES.on("GET", "/operations/{id}")
def _get_operation(world: World, request: Request, id: str) -> Json:
    operation = world.store.get(_OPERATION, id)
    if operation is None:
        raise refusal("NOT_FOUND", f"Operation {id} not found")
    return operation.body


@ROUTES.on("GET", "/endpoints")
def _list_endpoints(world: World, request: Request) -> Json:
    services = ("managed-kubernetes", "operation", "iam")
    return {"endpoints": [{"id": service, "address": request.headers.get("host", "")} for service in services]}


@ROUTES.on("POST", "/iam/v1/tokens")
def _exchange(world: World, request: Request) -> Json:
    if not request.body.get("yandexPassportOauthToken") and not _is_sound(str(request.body.get("jwt"))):
        raise refusal("UNAUTHENTICATED", "The request needs an OAuth token, or a PS256 JWT for this service.")
    return {"iamToken": "t1.sandbox.token", "expiresAt": world.timestamp(12 * 3600)}


def _is_sound(jwt: str) -> bool:
    """The signature isn't checked, as the sandbox has no keys."""
    try:
        header, claims = (
            msgspec.json.decode(urlsafe_b64decode(part + "=="), type=dict) for part in jwt.split(".")[:-1]
        )
    except ValueError:
        return False
    return bool(header.get("alg") == "PS256" and header.get("kid") and claims.get("aud") in (_AUDIENCE, [_AUDIENCE]))
