"""A client for an Azure storage account, from the settings of Hadoop's ABFS and WASB."""

from collections.abc import Mapping
from typing import Any

import pyarrow.fs

from firesteel.stores.settings import Refused, is_on, scheme_and_host, under

LARGEST_COPY = 256 * 10**6


def connect(_scheme: str, authority: str, settings: Mapping[str, str]) -> Any:
    container, _, host = authority.partition("@")
    account, _, domain = host.partition(".")
    general = under("fs.azure.", settings)
    keys = general | {key.removesuffix(f".{host}"): value for key, value in general.items()}
    for key in keys:
        if key.startswith(("encryption.", "account.keyprovider")):
            raise Refused(f"the setting fs.azure.{key}")
    cloud = domain.partition(".")[2]
    scheme, endpoint = scheme_and_host(keys.get("abfs.endpoint", ""), is_on(keys.get("always.use.https", "true")))
    # An endpoint of its own has the account in its path, which pyarrow adds.
    endpoint = endpoint.removesuffix(f"/{account}")
    return pyarrow.fs.AzureFileSystem(
        account,
        blob_storage_authority=endpoint or f".blob.{cloud}",
        dfs_storage_authority=endpoint or f".dfs.{cloud}",
        blob_storage_scheme=scheme,
        dfs_storage_scheme=scheme,
        **_credentials(keys, container),
    )


def _credentials(keys: Mapping[str, str], container: str) -> dict[str, str | None]:
    """None at all leaves it to Azure's own chain."""
    auth_type = keys.get("account.auth.type", "SharedKey").lower()
    if token := keys.get(f"sas.{container}") or (auth_type == "sas" and keys.get("sas.fixed.token")):
        return {"sas_token": "?" + token.removeprefix("?")}
    if auth_type == "sharedkey":
        return {"account_key": keys.get("account.key")}
    provider = keys.get("account.oauth.provider.type", "").rpartition(".")[2]
    client_id = keys.get("account.oauth2.client.id")
    if auth_type == "oauth" and provider == "ClientCredsTokenProvider":
        # The endpoint is https://HOST/TENANT/oauth2/token.
        tenant = keys.get("account.oauth2.client.endpoint", "").partition("/oauth2/")[0].rpartition("/")[2]
        return {"tenant_id": tenant, "client_id": client_id, "client_secret": keys.get("account.oauth2.client.secret")}
    if auth_type == "oauth" and provider == "MsiTokenProvider":
        return {"client_id": client_id}
    raise Refused(f"Azure's credentials of the type {auth_type} {provider}".rstrip())
