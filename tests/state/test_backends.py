import time

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from msgspec import json
from werkzeug import Response

from language.diagnostics import EngineError
from state import locks, transfer
from state.backends.arguments import open_backend
from state.cipher import CLEAR
from state.errors import Superseded
from state.locks import LockHeld
from state.workspaces import Workspaces
from tests.support.states import at, holding, ids, intent, interrupted, remote_store, thing, unfolded

WITH_HEARTBEATS = pytest.mark.parametrize("remote", ["s3", "dynamodb", "gcs"], indirect=True)
ON_S3 = pytest.mark.parametrize("remote", ["s3"], indirect=True)


def s3_error(code, status):
    return Response(f"<Error><Code>{code}</Code><Message>No.</Message></Error>", status, mimetype="application/xml")


def test_a_run_is_seen_from_another_machine_before_it_ends(remote, tmp_path):
    store = remote_store(remote, tmp_path / "one")
    with store.lock("apply"):
        journal = store.begin(store.read())
        journal.record({at("a"): thing("1")})
        journal.commit()
        journal.intend(intent("b"))
        journal.commit()
        with pytest.raises(LockHeld), remote_store(remote, tmp_path / "two").lock("plan"):
            pass
    successor = remote_store(remote, tmp_path / "two")
    with successor.lock("apply"):
        found = successor.read()
        assert (ids(found), list(found.pending)) == ({"a": "1"}, [at("b")])
        journal = successor.begin(found)
        journal.record({at("b"): thing("2")})
        journal.close()
    assert successor.storage.journal.read() == []
    assert ids(successor.history.load(journal.snapshot.serial)) == {"a": "1", "b": "2"}


def test_a_write_is_conditional_even_without_the_lock(remote, tmp_path):
    for winner in "1", "2":
        slow = remote_store(remote, tmp_path)
        slow.read()
        remote_store(remote, tmp_path).write(holding(a=winner))
        with pytest.raises(Superseded):
            slow.write(holding(b="0"))
        assert ids(remote_store(remote, tmp_path).read()) == {"a": winner}


@WITH_HEARTBEATS
def test_a_paused_holder_is_taken_over_and_can_do_no_harm(remote, tmp_path, monkeypatch):
    monkeypatch.setenv("ENGINE_LOCK_LEASE", "1")
    warnings = []
    paused, successor = remote_store(remote, tmp_path), remote_store(remote, tmp_path / "two", warn=warnings.append)
    paused.storage.lock(locks.new_lock("apply", ""), paused.warn)
    journal = unfolded(paused)
    journal.record({at("a"): thing("1")})
    journal.commit()
    paused.storage._locks[0]._stop.set()
    with successor.lock("apply"):
        assert "Took over" in warnings[0].summary
        interrupted(successor, {at("b"): thing("2")})
        journal.record({at("late"): thing("3")})
        with pytest.raises(Superseded):
            journal.commit()
        with pytest.raises(EngineError, match="state diff current"):
            journal.close()
        paused.storage.unlock()
        successor.storage._locks[0]._renewed = (0, 0)
        successor.storage.confirm_lock()
    assert ids(remote_store(remote, tmp_path).read()) == {"a": "1", "b": "2"}
    assert {each.operation for each in successor.history.entries()} == {"recovery"}
    rescued = transfer.read_file(paused, str(tmp_path / "errored.tfstate"))
    assert ids(rescued) == {"a": "1", "late": "3"}
    with pytest.raises(EngineError, match="not pushed"):
        transfer.push(remote_store(remote, tmp_path), rescued, force=False)


@WITH_HEARTBEATS
def test_another_tools_lock_is_only_released_by_its_id(remote, tmp_path):
    store = remote_store(remote, tmp_path)
    theirs = locks.LockInfo("their-id", who="someone@else", created="2001-01-01T00:00:00Z")
    store.storage._locks[0]._cell.put(json.encode(theirs), "")
    with pytest.raises(LockHeld, match=r"(?s)their-id.*someone@else"), store.lock("apply", 0.1):
        pass
    with pytest.raises(EngineError, match="Wrong lock ID"):
        store.storage.force_unlock("another")
    store.storage.force_unlock("their-id")
    with pytest.raises(EngineError, match="not locked"):
        store.storage.force_unlock("their-id")


@pytest.mark.parametrize("remote", ["s3", "gcs", "pg"], indirect=True)
def test_workspaces_are_separate(remote, tmp_path):
    backend = open_backend(remote.kind, remote.arguments, str(tmp_path), str(tmp_path))
    workspaces = Workspaces(backend, CLEAR, CLEAR, str(tmp_path), print)
    workspaces.create("z", 0)
    workspaces.create("a&b=c", 0, holding(a="1"))
    assert workspaces.names() == ["default", "a&b=c", "z"]
    assert [ids(workspaces.store(name).read()) for name in workspaces.names()] == [{}, {"a": "1"}, {}]
    with pytest.raises(EngineError, match="not empty"):
        workspaces.delete("a&b=c", 0, force=False)
    assert workspaces.delete("a&b=c", 0, force=True) == 1
    assert workspaces.names() == ["default", "z"]
    assert workspaces.store("a&b=c").history.entries() == []


def test_results_are_kept_locally_when_the_backend_fails(remote, tmp_path, monkeypatch):
    remote.arguments |= {"max_retries": 0} if remote.kind == "s3" else {}
    store = remote_store(remote, tmp_path)
    with store.lock("apply"):
        journal = store.begin(store.read())
        journal.record({at("a"): thing("1")})
        journal.commit()
        if remote.kind == "pg":
            sessions = "FROM pg_stat_activity WHERE pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory')"
            remote.server.connection.execute(f"SELECT pg_terminate_backend(pid, 5000) {sessions}")
        remote.server.intercept = lambda request, forward: s3_error("Broken", 400)
        journal.record({at("b"): thing("2")})
        with pytest.raises(EngineError, match="The backend failed"):
            journal.commit()
        with pytest.raises(EngineError, match=r"engine state push \S*errored\.tfstate"):
            journal.close()
        remote.server.intercept = None
    warnings = []
    later = remote_store(remote, tmp_path, warn=warnings.append)
    if remote.kind == "pg":
        with later.lock("plan"):
            later.read()
        assert "state push" in warnings[0].detail
    assert (tmp_path / "errored.tfstate").stat().st_mode & 0o777 == 0o600
    transfer.push(later, transfer.read_file(later, str(tmp_path / "errored.tfstate")), force=False)
    assert ids(remote_store(remote, tmp_path).read()) == {"a": "1", "b": "2"}


@pytest.mark.parametrize("remote", ["s3", "gcs"], indirect=True)
def test_a_missing_bucket_is_not_an_empty_state(remote, tmp_path):
    remote.arguments["bucket"] = "misspelt"
    with pytest.raises(EngineError, match=r"(?i)no ?such ?bucket"):
        remote_store(remote, tmp_path).storage.read()


@ON_S3
def test_a_write_whose_reply_is_lost_is_not_a_conflict(remote, tmp_path):
    lost = set()

    def lose_first_reply(request, forward):
        reply = forward()
        if request.method == "PUT" and ".engine/" not in request.path and request.path not in lost:
            lost.add(request.path)
            return s3_error("InternalError", 500)
        return reply

    remote.server.intercept = lose_first_reply
    store = remote_store(remote, tmp_path)
    with store.lock("apply"):
        store.write(holding(a="1"))
    assert len(lost) == 2
    assert [key for key in remote.server.objects(remote.name) if ".engine/" not in key] == [remote.arguments["key"]]


@ON_S3
def test_a_policy_that_allows_only_terraforms_keys_still_loses_nothing(remote, tmp_path):
    remote.server.intercept = lambda request, forward: (
        s3_error("AccessDenied", 403) if ".engine" in request.url else forward()
    )
    warnings = []
    store = remote_store(remote, tmp_path, warn=warnings.append)
    with store.lock("apply"):
        journal = store.begin(store.read())
        journal.intend(intent("a"))
        journal.commit()
    assert [each.summary for each in warnings] == ["The journal and history stay on this machine"]
    assert list(remote_store(remote, tmp_path / "two").read().pending) == [at("a")]


@ON_S3
def test_a_store_without_if_match_can_still_be_locked_and_written(remote, tmp_path):
    remote.server.intercept = lambda request, forward: (
        s3_error("NotImplemented", 501) if "If-Match" in request.headers else forward()
    )
    store = remote_store(remote, tmp_path)
    for identifier in "12":
        with store.lock("apply"):
            time.sleep(0.4)
            store.write(holding(a=identifier))
    assert ids(remote_store(remote, tmp_path).read()) == {"a": "2"}


@ON_S3
def test_s3_options_reach_the_object(remote, tmp_path):
    role = {"role_arn": "arn:aws:iam::123456789012:role/state", "duration": "1h", "tags": {"a": "b"}}
    remote.arguments |= {"encrypt": True, "kms_key_id": "key-1", "state_tags": {"a b": "c=d+"}, "assume_role": role}
    remote_store(remote, tmp_path).write(holding(a="1"))
    where = {"Bucket": "states", "Key": remote.arguments["key"]}
    assert remote.server.s3.head_object(**where)["SSEKMSKeyId"] == "key-1"
    assert remote.server.s3.get_object_tagging(**where)["TagSet"] == [{"Key": "a b", "Value": "c=d+"}]
    remote.arguments["allowed_account_ids"] = [111111111111]
    with pytest.raises(EngineError, match="123456789012"):
        remote_store(remote, tmp_path).read()


@pytest.mark.parametrize("remote", ["dynamodb"], indirect=True)
def test_a_stale_digest_is_repaired_only_if_we_left_it(remote, tmp_path):
    remote_store(remote, tmp_path).write(holding(a="1"))
    remote.server.intercept = lambda request, forward: (
        Response('{"__type": "Broken"}', 400) if "PutItem" in request.headers.get("X-Amz-Target", "") else forward()
    )
    with pytest.raises(EngineError, match="Broken"):
        remote_store(remote, tmp_path).write(holding(a="2"))
    remote.server.intercept = None
    assert ids(remote_store(remote, tmp_path).read()) == {"a": "2"}
    remote.server.s3.put_object(Bucket="states", Key=remote.arguments["key"], Body=b'{"version": 4}')
    with pytest.raises(EngineError, match="doesn't match its digest"):
        remote_store(remote, tmp_path).read()


@pytest.mark.parametrize("remote", ["pg"], indirect=True)
def test_names_stay_text_in_postgresql(remote, tmp_path):
    remote.arguments |= {"schema_name": f'{remote.name}"; %s $1 {{x}}', "table_name": "a'b"}
    store = remote_store(remote, tmp_path, "w'; --")
    with store.lock("apply"):
        store.write(holding(a="1"))
    assert ids(remote_store(remote, tmp_path, "w'; --").history.load(1)) == {"a": "1"}


@pytest.mark.parametrize("remote", ["http"], indirect=True)
def test_http_never_takes_a_redirect_for_a_write_nor_shows_a_password(remote, tmp_path):
    remote.arguments["address"] = remote.arguments["address"].replace("//", "//user:hunter2@") + "?token=hunter2"
    remote.server.intercept = lambda request, forward: (
        Response(status=302, headers={"Location": "/login"}) if request.method == "POST" else forward()
    )
    with pytest.raises(EngineError, match="302") as caught:
        remote_store(remote, tmp_path).write(holding(a="1"))
    assert "hunter2" not in str(caught.value)


@ON_S3
def test_a_journal_that_cannot_be_deleted_brings_nothing_back(remote, tmp_path):
    remote.server.intercept = lambda request, forward: (
        s3_error("AccessDenied", 403) if request.method in ("DELETE", "POST") else forward()
    )
    journal = unfolded(remote_store(remote, tmp_path))
    journal.record({at("a"): thing("1")})
    journal.commit()
    journal.close()
    remote_store(remote, tmp_path).write(holding())
    assert ids(remote_store(remote, tmp_path).read()) == {}


@pytest.mark.parametrize("remote", ["http"], indirect=True)
def test_a_failed_write_that_arrived_is_not_taken_for_another_runs(remote, tmp_path):
    store = remote_store(remote, tmp_path)
    journal = store.begin(store.read())
    remote.server.intercept = lambda request, forward: (
        forward() and Response(status=504) if request.method == "POST" else forward()
    )
    journal.record({at("a"): thing("1")})
    with pytest.raises(EngineError, match="504"):
        journal.commit()
    remote.server.intercept = None
    journal.record({at("b"): thing("2")})
    journal.close()
    assert ids(remote_store(remote, tmp_path / "two").read()) == {"a": "1", "b": "2"}


@pytest.mark.parametrize("remote", ["http"], indirect=True)
def test_no_new_work_starts_once_the_backend_has_failed(remote, folder):
    chain = """
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "touch a" }
        }
        resource "terraform_data" "b" {
          depends_on = [terraform_data.a]
          provisioner "local-exec" { command = "touch b" }
        }
    """
    folder.write(remote.block + chain).run("init")
    remote.server.intercept = lambda request, forward: (
        Response(status=500) if request.method == "POST" and (folder.path / "a").exists() else forward()
    )
    assert "engine state push" in folder.run("apply", "-auto-approve", status=1).stderr
    assert not (folder.path / "b").exists()
    remote.server.intercept = None
    folder.run("state", "push", "errored.tfstate")
    assert "terraform_data.a: Creat" not in folder.run("apply", "-auto-approve").stdout


@pytest.mark.parametrize("remote", ["gcs"], indirect=True)
def test_gcs_signs_in_with_a_service_account_and_sends_the_customers_key(remote, tmp_path):
    pem = rsa.generate_private_key(65537, 2048).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    account = {"type": "service_account", "client_email": "a@b", "token_uri": f"{remote.server.url}/token"}
    (tmp_path / "account.json").write_bytes(json.encode(account | {"private_key": pem.decode()}))
    remote.arguments |= {"access_token": None, "credentials": "account.json", "encryption_key": "A" * 43 + "="}
    uploads = {}

    def watch(request, forward):
        if request.path == "/token":
            return Response('{"access_token": "granted", "expires_in": 3600}')
        uploads[request.args.get("name")] = request.headers["Authorization"], "x-goog-encryption-key" in request.headers
        return forward()

    remote.server.intercept = watch
    store = remote_store(remote, tmp_path)
    with store.lock("apply"):
        store.write(holding(a="1"))
    assert uploads[f"{remote.name}/default.tfstate"] == ("Bearer granted", True)
    assert uploads[f"{remote.name}/default.tflock"] == ("Bearer granted", False)
