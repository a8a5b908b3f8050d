"""dojo as a site sees it: its addresses, its key, and the settings to paste into the site."""

from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pylti1p3.registration import Registration
from sqlalchemy import Connection, insert, select

from dojo.server.store.database import Database
from dojo.server.store.schema import lti_key

LOGIN_PATH, LAUNCH_PATH = "/lti/login", "/lti/launch"
KEYS_PATH, CANVAS_PATH = "/lti/keys", "/lti/canvas.json"

SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMNS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"


def ensure_key(connection: Connection) -> None:
    """The transaction must be `alone`."""
    if not connection.scalar(select(lti_key.c.id)):
        pem = rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        connection.execute(insert(lti_key).values(id=1, private_key=pem.decode()))


def signer(db: Database) -> Registration:
    """What the library signs with. It has no key until a site is registered."""
    registration = Registration()
    if pem := db.value(select(lti_key.c.private_key)):
        registration.set_tool_private_key(pem).set_tool_public_key(_public_half(pem))
    return registration


@lru_cache(maxsize=1)
def _public_half(pem: str) -> str:
    key = serialization.load_pem_private_key(pem.encode(), None).public_key()
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_bytes(serialization.Encoding.PEM, form).decode()


def moodle_settings(server: str) -> dict[str, str]:
    """By the labels of Moodle's form."""
    return {
        "Tool name": "dojo",
        "Tool URL": server + LAUNCH_PATH,
        "LTI version": "LTI 1.3",
        "Public key type": "Keyset URL",
        "Public keyset": server + KEYS_PATH,
        "Initiate login URL": server + LOGIN_PATH,
        "Redirection URI(s)": server + LAUNCH_PATH,
        "Tool configuration usage": "Show in activity chooser and as a preconfigured tool",
        "Default launch container": "New window",
        "Supports Deep Linking (Content-Item Message)": "Ticked",
        "IMS LTI Assignment and Grade Services": "Use this service for grade sync only",
        "IMS LTI Names and Role Provisioning": (
            "Use this service to retrieve members' information as per privacy settings"
        ),
        "Share launcher's name with tool": "Always",
        "Share launcher's email with tool": "Always",
        # With "Always", a quest that is worth nothing would get a column of 100 points.
        "Accept grades from the tool": (
            "As specified in Deep Linking definition or Delegate to teacher"
        ),
    }


def canvas_settings(server: str) -> dict[str, str]:
    """By the labels of Canvas's form for an LTI key."""
    return {
        "Method": "Enter URL",
        "JSON URL": server + CANVAS_PATH,
        "Redirect URIs": server + LAUNCH_PATH,
    }


def canvas_configuration(server: str) -> dict[str, Any]:
    picker = {"message_type": "LtiDeepLinkingRequest", "selection_height": 600}
    placements = (
        "assignment_selection",
        "course_assignments_menu",
        "link_selection",
        "module_menu_modal",
    )
    return {
        "title": "dojo",
        "description": "Quests for learning to build AI agents, graded as students submit them.",
        "oidc_initiation_url": server + LOGIN_PATH,
        "target_link_uri": server + LAUNCH_PATH,
        "public_jwk_url": server + KEYS_PATH,
        "scopes": [SCORE_SCOPE, COLUMNS_SCOPE, ROSTER_SCOPE],
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(server).netloc,
                "privacy_level": "public",
                "settings": {
                    "text": "dojo",
                    "placements": [{"placement": name, **picker} for name in placements],
                },
            }
        ],
    }
