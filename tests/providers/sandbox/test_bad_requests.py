"""Whatever is done to a good request, the sandbox answers, and what it then holds goes on working."""

import json
import os
import random
import shutil
from copy import deepcopy

from tests.support.tools import ROOT

ROUNDS = int(os.environ.get("ENGINE_SANDBOX_FUZZ", "1500"))
ODD = [None, "", "x", "é/%", 0, -1, 1.5, 10**30, True, [], [None], [{}], {}, {"x": {}}, "1.1.1.1/32", "::/0"]


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def test_no_request_breaks_it(rehearsal):
    (rehearsal.path / "providers.tf.json").unlink()
    shutil.copy(ROOT / "examples/every-cloud/main.tf", rehearsal.path)
    rehearsal.apply()
    rehearsal.write((rehearsal.path / "main.tf").read_text().replace("size = 2", "size = 3")).apply()
    good, chance = [each for each in rehearsal.exchanges if each.request], random.Random(1)
    headers = rehearsal.client.headers
    statuses = set()
    for number in range(ROUNDS):
        exchange = chance.choice(good)
        body = deepcopy(exchange.request) | ({"name": f"n{number}"} if "name" in exchange.request else {})
        body.pop("etag", None)
        holder, key = chance.choice(list(places(body)))
        holder[key] = deepcopy(chance.choice(ODD))
        target = exchange.target.partition("&requestId")[0].replace("Id=", f"Id=n{number}")
        statuses.add(rehearsal.cloud.answer(exchange.method, target, headers, json.dumps(body).encode()).status)
    assert {200, 400} <= statuses <= {200, 400, 404, 409}
    assert rehearsal.cloud.objects()
