"""The `s3` backend's arguments, and the AWS clients that they describe."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Literal

from language.diagnostics import error
from language.durations import seconds
from state.backends.arguments import Arguments
from state.errors import BackendError, Denied


class Endpoints(Arguments):
    dynamodb: str | None = None
    iam: str | None = None
    s3: str | None = None
    sso: str | None = None
    sts: str | None = None


class _Role(Arguments):
    role_arn: str | None = None
    duration: str | None = None
    policy: str | None = None
    policy_arns: frozenset[str] | None = None
    session_name: str | None = None


class AssumeRole(_Role):
    external_id: str | None = None
    source_identity: str | None = None
    tags: dict[str, str] | None = None
    transitive_tag_keys: frozenset[str] | None = None

    REQUIRED = ("role_arn",)


class WebIdentity(_Role):
    web_identity_token: str | None = None
    web_identity_token_file: str | None = None


class Settings(Arguments):
    bucket: str | None = None
    key: str | None = None
    region: str | None = None
    workspace_key_prefix: str | None = None
    use_lockfile: bool | None = None
    dynamodb_table: str | None = None

    acl: str | None = None
    encrypt: bool | None = None
    kms_key_id: str | None = None
    sse_customer_key: str | None = None
    state_tags: dict[str, str] | None = None
    lock_tags: dict[str, str] | None = None

    access_key: str | None = None
    secret_key: str | None = None
    token: str | None = None
    profile: str | None = None
    shared_config_files: frozenset[str] | None = None
    shared_credentials_file: str | None = None
    shared_credentials_files: frozenset[str] | None = None
    assume_role: AssumeRole | None = None
    assume_role_with_web_identity: WebIdentity | None = None
    allowed_account_ids: frozenset[str] | None = None
    forbidden_account_ids: frozenset[str] | None = None
    ec2_metadata_service_endpoint: str | None = None
    ec2_metadata_service_endpoint_mode: Literal["IPv4", "IPv6"] | None = None
    skip_metadata_api_check: bool | None = None

    endpoints: Endpoints | None = None
    endpoint: str | None = None
    dynamodb_endpoint: str | None = None
    iam_endpoint: str | None = None
    sts_endpoint: str | None = None
    sts_region: str | None = None
    use_path_style: bool | None = None
    force_path_style: bool | None = None
    use_dualstack_endpoint: bool | None = None
    use_fips_endpoint: bool | None = None
    custom_ca_bundle: str | None = None
    insecure: bool | None = None
    http_proxy: str | None = None
    https_proxy: str | None = None
    no_proxy: str | None = None
    max_retries: int | None = None
    retry_mode: Literal["standard", "adaptive"] | None = None
    skip_s3_checksum: bool | None = None
    # These switch off checks that we never make.
    skip_credentials_validation: bool | None = None
    skip_region_validation: bool | None = None
    skip_requesting_account_id: bool | None = None

    ENVIRONMENT: ClassVar[Mapping[str, tuple[str, ...]]] = {
        "region": ("AWS_REGION", "AWS_DEFAULT_REGION"),
        "sse_customer_key": ("AWS_SSE_CUSTOMER_KEY",),
        "endpoint": ("AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT"),
        "dynamodb_endpoint": ("AWS_ENDPOINT_URL_DYNAMODB", "AWS_DYNAMODB_ENDPOINT"),
        "sts_endpoint": ("AWS_ENDPOINT_URL_STS", "AWS_STS_ENDPOINT"),
        "retry_mode": ("AWS_RETRY_MODE",),
    }
    REQUIRED = ("bucket", "key", "region")
    OPENTOFU_ONLY = ("state_tags", "lock_tags")


class Refused(BackendError):
    def __init__(self, place: str, reason: str, code: str) -> None:
        super().__init__(place, reason)
        self.code = code


@contextmanager
def translated(place: str) -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError, ConfigParseError

    try:
        yield
    except ClientError as problem:
        facts = problem.response.get("Error", {})
        code = str(facts.get("Code", ""))
        reason = f"{problem.operation_name} was refused with {code}: {facts.get('Message', '')}"
        raise (Denied(place, reason) if code in ("AccessDenied", "403") else Refused(place, reason, code)) from None
    except ConfigParseError as problem:
        raise BackendError(place, f"{problem}. It must be INI in UTF-8, with no byte-order mark") from None
    except (BotoCoreError, ValueError, OSError) as problem:
        raise BackendError(place, problem) from None


class Clients:
    """Made when first needed, since botocore is slow to load."""

    def __init__(self, settings: Settings, folder: str) -> None:
        for first, second in (("allowed_account_ids", "forbidden_account_ids"), ("kms_key_id", "sse_customer_key")):
            if getattr(settings, first) and getattr(settings, second):
                raise error("Conflicting backend arguments", f'Give "{first}" or "{second}", not both.', path=(first,))
        if settings.endpoints and settings.endpoints.sso:
            raise error(
                "Unsupported backend argument", '"endpoints.sso": use AWS_ENDPOINT_URL_SSO.', path=("endpoints",)
            )
        for name in ("shared_config_files", "shared_credentials_files"):
            if len(getattr(settings, name) or ()) > 1:
                raise error("Unsupported backend argument", f'"{name}" can name only one file.', path=(name,))
        self._settings = settings
        self._folder = folder
        self._session: Any = None
        self._clients: dict[str, Any] = {}

    def get(self, service: str) -> Any:
        if service not in self._clients:
            self._session = self._session or self._sign_in()
            self._clients[service] = self._create(self._session, service)
        return self._clients[service]

    def _path(self, path: str) -> str:
        return os.path.join(self._folder, os.path.expanduser(path))

    def _sign_in(self) -> Any:
        import botocore.session

        settings = self._settings
        session = botocore.session.Session(profile=settings.profile or None)
        credentials_file = min(settings.shared_credentials_files or (), default=settings.shared_credentials_file)
        config_file = min(settings.shared_config_files or (), default=None)
        variables = {
            "credentials_file": credentials_file and self._path(credentials_file),
            "config_file": config_file and self._path(config_file),
            "region": settings.region,
            "ec2_metadata_service_endpoint": settings.ec2_metadata_service_endpoint,
            "ec2_metadata_service_endpoint_mode": settings.ec2_metadata_service_endpoint_mode,
        }
        for name, value in variables.items():
            if value:
                session.set_config_variable(name, value)
        if settings.skip_metadata_api_check:
            session.get_component("credential_provider").remove("iam-role")
        if settings.access_key or settings.secret_key:
            if not (settings.access_key and settings.secret_key):
                raise error("Missing backend argument", '"access_key" and "secret_key" go together.')
            session.set_credentials(settings.access_key, settings.secret_key, settings.token or None)
        for role in (settings.assume_role_with_web_identity, settings.assume_role):
            if role:
                self._assume(session, role)
        if settings.allowed_account_ids or settings.forbidden_account_ids:
            account = self._create(session, "sts").get_caller_identity()["Account"]
            if account in (settings.forbidden_account_ids or ()) or account not in (
                settings.allowed_account_ids or [account]
            ):
                raise error("Wrong AWS account", f"The backend's arguments rule out the account {account}.")
        return session

    def _assume(self, session: Any, role: AssumeRole | WebIdentity) -> None:
        from botocore.credentials import DeferredRefreshableCredentials

        role.require()
        sts = self._create(session, "sts", signed=isinstance(role, AssumeRole))

        def refresh() -> dict[str, str]:
            call = sts.assume_role if isinstance(role, AssumeRole) else sts.assume_role_with_web_identity
            found = call(**self._role_request(role))["Credentials"]
            return {
                "access_key": found["AccessKeyId"],
                "secret_key": found["SecretAccessKey"],
                "token": found["SessionToken"],
                "expiry_time": found["Expiration"].isoformat(),
            }

        # botocore has no public way to give a session credentials that refresh themselves.
        session._credentials = DeferredRefreshableCredentials(refresh, "assume-role")

    def _role_request(self, role: AssumeRole | WebIdentity) -> dict[str, Any]:
        request: dict[str, Any] = {
            "RoleArn": role.role_arn or os.environ.get("AWS_ROLE_ARN"),
            "RoleSessionName": role.session_name or os.environ.get("AWS_ROLE_SESSION_NAME") or "engine",
            "DurationSeconds": _seconds(role.duration),
            "Policy": role.policy,
            "PolicyArns": [{"arn": arn} for arn in sorted(role.policy_arns or ())],
        }
        if isinstance(role, AssumeRole):
            request |= {
                "ExternalId": role.external_id,
                "SourceIdentity": role.source_identity,
                "Tags": [{"Key": key, "Value": value} for key, value in (role.tags or {}).items()],
                "TransitiveTagKeys": sorted(role.transitive_tag_keys or ()),
            }
        elif role.web_identity_token:
            request["WebIdentityToken"] = role.web_identity_token
        elif path := role.web_identity_token_file or os.environ.get("AWS_WEB_IDENTITY_TOKEN_FILE"):
            with open(self._path(path), encoding="utf-8-sig") as file:
                request["WebIdentityToken"] = file.read().strip()
        return {name: value for name, value in request.items() if value}

    def _create(self, session: Any, service: str, signed: bool = True) -> Any:
        from botocore import UNSIGNED
        from botocore.config import Config

        settings = self._settings
        older = {"s3": settings.endpoint, "dynamodb": settings.dynamodb_endpoint, "sts": settings.sts_endpoint}
        endpoint = getattr(settings.endpoints, service, None) or older[service]
        endpoint = endpoint if not endpoint or "://" in endpoint else f"https://{endpoint}"
        checksums = "when_required" if settings.skip_s3_checksum else None
        config = Config(
            connect_timeout=20,
            retries={
                "max_attempts": 5 if settings.max_retries is None else settings.max_retries,
                "mode": settings.retry_mode or "standard",
            },
            s3={"addressing_style": "path" if settings.use_path_style or settings.force_path_style else "auto"},
            signature_version=None if signed else UNSIGNED,
            proxies=self._proxies(endpoint or f"https://{service}.{settings.region}.amazonaws.com"),
            use_dualstack_endpoint=settings.use_dualstack_endpoint,
            use_fips_endpoint=settings.use_fips_endpoint,
            request_checksum_calculation=checksums,
            response_checksum_validation=checksums,
        )
        bundle = self._path(settings.custom_ca_bundle) if settings.custom_ca_bundle else None
        region = (service == "sts" and settings.sts_region) or settings.region
        verify = False if settings.insecure else bundle
        return session.create_client(service, region, endpoint_url=endpoint or None, verify=verify, config=config)

    def _proxies(self, url: str) -> dict[str, str] | None:
        """None leaves them to the environment."""
        settings = self._settings
        if not (settings.http_proxy or settings.https_proxy or settings.no_proxy):
            return None
        from urllib import parse, request

        given = {
            "http": settings.http_proxy,
            "https": settings.https_proxy or settings.http_proxy,
            "no": settings.no_proxy,
        }
        proxies = request.getproxies() | {scheme: proxy for scheme, proxy in given.items() if proxy}
        bypass = request.proxy_bypass_environment(parse.urlsplit(url).netloc, proxies)  # type: ignore[attr-defined]
        return {} if bypass else proxies


def _seconds(duration: str | None) -> int:
    length = seconds(duration or "0")
    if length is None:
        raise error("Invalid backend argument", f'A role\'s "duration" is written like 1h30m, not "{duration}".')
    return int(length)
