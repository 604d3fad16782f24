"""A client for Google Cloud Storage, from the settings of Google's connector for Hadoop."""

import os
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import pyarrow.fs

from firesteel.stores.settings import Refused, is_on, scheme_and_host, under

LARGEST_COPY = 5 << 40

_VARIABLE = "GOOGLE_APPLICATION_CREDENTIALS"
_KEY_FILE = "auth.service.account.json.keyfile"
_AUTH_TYPES = {"APPLICATION_DEFAULT", "COMPUTE_ENGINE", "SERVICE_ACCOUNT_JSON_KEYFILE", "UNAUTHENTICATED"}
_UNBUILT = ("encryption.", "requester.pays.", "proxy.", "auth.access.token.", "auth.service.account.keyfile")


def connect(_scheme: str, _bucket: str, settings: Mapping[str, str]) -> Any:
    keys = under("google.cloud.", settings) | under("fs.gs.", settings)
    for key in keys:
        if key.startswith(_UNBUILT) or key.startswith("auth.service.account.private"):
            raise Refused(f"the setting fs.gs.{key}")
    auth_type = keys.get("auth.type", "APPLICATION_DEFAULT").upper()
    if auth_type not in _AUTH_TYPES:
        raise Refused(f"the setting fs.gs.auth.type={auth_type}")
    # pyarrow has no other way to take a key file, and the variable is the whole process's.
    if _KEY_FILE in keys and keys[_KEY_FILE] != os.environ.get(_VARIABLE):
        raise Refused(f"the setting fs.gs.{_KEY_FILE} unless {_VARIABLE} names the same file")
    scheme, host = scheme_and_host(keys.get("storage.root.url", ""), is_secure=True)
    return pyarrow.fs.GcsFileSystem(
        anonymous=auth_type == "UNAUTHENTICATED" or is_on(keys.get("auth.null.enable", "false")),
        target_service_account=keys.get("auth.impersonation.service.account"),
        project_id=keys.get("project.id"),
        scheme=scheme,
        endpoint_override=host or None,
        retry_time_limit=timedelta(minutes=1),
    )
