"""The provider block, and the environment variables that stand in for its arguments."""

from __future__ import annotations

import os

from language.values.types import BOOL, STRING
from providers.driver.checks import duration, matching, one_of
from providers.driver.environment import switch
from providers.driver.fields import STRING_MAP, STRINGS, Data, Fields, block, optional, required
from providers.google.products import PRODUCTS

DELETION_POLICY = one_of("DELETE", "PREVENT", "ABANDON")
_ENDPOINT = matching(r"https?://[^/]+(/[^/]+)+/", 'a URL that ends with the version and a slash, such as ".../v1/"')

FIELDS: Fields = {
    **{f"{product}_custom_endpoint": optional(STRING) for product in PRODUCTS.split()},
    "credentials": optional(STRING, "A key's JSON, or the path of a file that holds it.", sensitive=True),
    "access_token": optional(
        STRING,
        "A bearer token, or the path of a file that holds one. It is never renewed.",
        sensitive=True,
        conflicts=("credentials", "external_credentials"),
    ),
    "external_credentials": block(
        {
            "audience": required(STRING, "The workload identity provider."),
            "service_account_email": required(STRING, "The service account to act as."),
            "identity_token": required(STRING, "A JWT from the outside identity provider.", sensitive=True),
        },
        "Workload identity federation.",
        conflicts=("credentials",),
    ),
    "impersonate_service_account": optional(STRING, "A service account to act as."),
    "impersonate_service_account_delegates": optional(STRINGS, "The chain of accounts that leads to it."),
    "scopes": optional(STRINGS, "OAuth scopes. Without it, cloud-platform and userinfo.email."),
    "project": optional(STRING, "The project of objects that name none."),
    "zone": optional(STRING, "The zone of TPUs that name none."),
    "user_project_override": optional(BOOL, "Whether to charge quota to `billing_project`, or else the object's."),
    "billing_project": optional(STRING, "See `user_project_override`."),
    "request_reason": optional(STRING, "Sent with each request, for audit logs."),
    "request_timeout": optional(STRING, "How long one request may take. Without it, 120s.", check=duration),
    "default_labels": optional(STRING_MAP, "Labels for every TPU VM."),
    "add_terraform_attribution_label": optional(
        BOOL, 'Whether TPU VMs get the label `goog-terraform-provisioned = "true"`. Without it, they do.'
    ),
    "terraform_attribution_label_addition_strategy": optional(
        STRING, "PROACTIVE adds that label to existing VMs too.", check=one_of("CREATION_ONLY", "PROACTIVE")
    ),
    "deletion_policy": optional(STRING, "The policy of objects that name none.", check=DELETION_POLICY),
    "universe_domain": optional(STRING, "The APIs' domain, if it isn't googleapis.com."),
    "tpu_v2_custom_endpoint": optional(STRING, "The address of Cloud TPU.", check=_ENDPOINT),
    "gkeonprem_custom_endpoint": optional(STRING, "The address of GKE on-prem.", check=_ENDPOINT),
    "iam_credentials_custom_endpoint": optional(STRING, "The address used for impersonation.", check=_ENDPOINT),
    # These have no bearing on the driver's types, or on how it polls.
    "region": optional(STRING),
    "poll_interval": optional(STRING, check=duration),
    "prefer_global_endpoints": optional(BOOL),
    "prefer_regional_endpoints": optional(BOOL),
    "batching": block({"enable_batching": optional(BOOL), "send_after": optional(STRING)}, shape="list"),
}

_VARIABLES = {
    "project": ("GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"),
    "zone": ("GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"),
    "impersonate_service_account": ("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",),
    "billing_project": ("GOOGLE_BILLING_PROJECT",),
    "request_reason": ("CLOUDSDK_CORE_REQUEST_REASON",),
    "tpu_v2_custom_endpoint": ("GOOGLE_TPU_V2_CUSTOM_ENDPOINT",),
    "gkeonprem_custom_endpoint": ("GOOGLE_GKEONPREM_CUSTOM_ENDPOINT",),
    "iam_credentials_custom_endpoint": ("GOOGLE_IAM_CREDENTIALS_CUSTOM_ENDPOINT",),
}
_CREDENTIAL_VARIABLES = {
    "access_token": ("GOOGLE_OAUTH_ACCESS_TOKEN",),
    "credentials": ("GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"),
}


def with_environment(config: Data) -> Data:
    """The block wins over the environment, whose credentials count only if the block has none."""
    has_credentials = any(config[name] for name in ("access_token", "credentials", "external_credentials"))
    settings = dict(config)
    for name, variables in (_VARIABLES | ({} if has_credentials else _CREDENTIAL_VARIABLES)).items():
        settings[name] = config[name] or next(filter(None, map(os.environ.get, variables)), None)
    settings["user_project_override"] = switch(config["user_project_override"], "USER_PROJECT_OVERRIDE")
    return settings
