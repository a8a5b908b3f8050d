"""The two steps by which a site says who is coming: a login, and then a signed launch."""

import secrets
from collections.abc import Mapping
from typing import Any

import jwt
import msgspec
from pylti1p3.contrib.flask.message_launch import FlaskMessageLaunch
from pylti1p3.contrib.flask.request import FlaskRequest
from pylti1p3.exception import LtiException, ToolConfException
from pylti1p3.tool_config.dict import ToolConfDict

from dojo.grader import ENGLISH, _, language_tag, nearest_language
from dojo.server.errors import Refused
from dojo.server.lti.claims import Details, Id, Person
from dojo.server.lti.platforms import MAX_URL_LENGTH, Platform, origin_of, platforms_of, with_query
from dojo.server.lti.site_keys import Keys, keys_of
from dojo.server.lti.tickets import refusal, seal
from dojo.server.store.database import Database

QUEST_PARAMETER = "dojo_quest"

_LTI = "https://purl.imsglobal.org/spec/lti/claim/"
# A site whose clock is a moment ahead issues tokens in our future. The login has its own limit.
_CHECKS: Any = {"verify_aud": False, "verify_iat": False, "require": ["exp", "iat", "nonce"]}


class Login(msgspec.Struct):
    """OpenID's `state`. It is signed and not stored, so that no stranger writes to the database."""

    issuer: str
    client_id: str
    nonce: str


class Picker(msgspec.Struct):
    """How the site wants to be told which quests were picked."""

    deep_link_return_url: str
    accept_multiple: bool = False
    data: Any = None


class Launch(msgspec.Struct):
    nonce: str
    platform_id: int
    context_id: str  # the site's course
    context_title: str
    person: Person
    quest_id: str  # like the URLs, "" where there is none
    column_url: str
    columns_url: str
    roster_url: str
    picker: Picker | None
    framed: bool  # as the site says
    language: str = ""  # the one of dojo's in which the site speaks to them, unless that is English


class _Context(msgspec.Struct):
    id: Id
    title: str | None = None
    label: str | None = None


class _Claims(
    Details,
    rename={
        **{name: _LTI + name for name in ("deployment_id", "message_type", "roles", "context")},
        **{name: _LTI + name for name in ("custom", "lis", "launch_presentation")},
        "grades": "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint",
        "roster": "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice",
        "picker": "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings",
    },
):
    sub: Id
    nonce: str
    deployment_id: str
    message_type: str
    roles: list[str]
    context: _Context
    azp: str | None = None
    picker: Picker | None = None
    # PHP writes an empty object as [].
    custom: Any = None
    lis: Any = None
    launch_presentation: Any = None
    grades: Any = None
    roster: Any = None


def begin_login(db: Database, asked: Mapping[str, str], launch_url: str) -> tuple[Login, str]:
    """The login, and where on the site the browser goes with it."""
    known = platforms_of(db, asked.get("iss", ""), asked.get("client_id"))
    deployment = asked.get("lti_deployment_id") or asked.get("deployment_id")
    known = [one for one in known if one.deployment_id == deployment] or known
    if len({one.client_id for one in known}) != 1:
        raise _unregistered(asked.get("iss", ""), asked.get("client_id", ""), deployment or "")
    if not asked.get("login_hint"):
        raise refusal(_("The course site did not say who you are."))
    platform = known[0]
    login = Login(platform.issuer, platform.client_id, secrets.token_hex(16))
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": seal(db, login),
        "nonce": login.nonce,
        **{name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked},
    }
    return login, with_query(platform.login_url, query)


def read_launch(db: Database, login: Login, id_token: str) -> tuple[Platform, Launch]:
    """Check that the site signed it, lately, for this login. Its nonce is not yet used up."""
    known = platforms_of(db, login.issuer, login.client_id)
    if not known:
        raise _unregistered(login.issuer, login.client_id, "")
    try:
        keys = keys_of(known[0])
        try:
            claims = _verified(known[0], id_token, keys)
        except LtiException:
            claims = _verified(known[0], id_token, keys_of(known[0], again=True))
    except Refused as error:
        raise Refused(
            "unavailable",
            _("dojo cannot check this link with your course site just now."),
            _("Try again in a minute, or show your teacher this: {reason}").format(
                reason=error.message
            ),
        ) from None
    except (LtiException, ToolConfException, jwt.PyJWTError) as error:
        raise _unsound(str(error)) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        # The library reads a token's parts before it checks their types.
        raise _unsound(str(error)) from None
    if claims.nonce != login.nonce or claims.azp not in (None, login.client_id):
        raise _unsound("It answers another login.")
    platform = next((one for one in known if one.deployment_id == claims.deployment_id), None)
    if platform is None:
        raise _unregistered(login.issuer, login.client_id, claims.deployment_id)
    return platform, _launch_from(platform, claims)


def _verified(platform: Platform, id_token: str, keys: Keys) -> _Claims:
    client = {
        "client_id": platform.client_id,
        "auth_login_url": platform.login_url,
        "auth_token_url": platform.token_url,
        "key_set": {"keys": [key for key in keys if key.get("alg", "RS256") == "RS256"]},
        "deployment_ids": [],
    }
    configuration: Any = {platform.issuer: client}
    form = FlaskRequest({}, {}, {"id_token": id_token}, True)
    message = FlaskMessageLaunch(form, ToolConfDict(configuration))
    message.set_auto_validation(False).set_jwt_verify_options(_CHECKS)
    # Its checks of the state and the nonce need a cookie, and take the same launch twice.
    message.validate_jwt_format().validate_registration().validate_jwt_signature()
    return msgspec.convert(message.validate_message().get_launch_data(), _Claims, strict=False)


def _launch_from(platform: Platform, claims: _Claims) -> Launch:
    picker = claims.picker if claims.message_type == "LtiDeepLinkingRequest" else None
    if not picker and claims.message_type != "LtiResourceLinkRequest":
        raise _unsound(f"dojo does not take a {claims.message_type}.")
    if picker and origin_of(picker.deep_link_return_url.partition("?")[0]) not in platform.origins:
        raise unknown_address(picker.deep_link_return_url.partition("?")[0])
    context = claims.context
    return Launch(
        nonce=claims.nonce,
        platform_id=platform.id,
        context_id=context.id,
        context_title=(context.title or context.label or context.id)[:200],
        person=claims.person(claims.sub, claims.roles, _text(claims.lis, "person_sourcedid")),
        # Not from the link's URL: Canvas lets a student launch any URL of a tool's.
        quest_id=_text(claims.custom, QUEST_PARAMETER),
        column_url=_text(claims.grades, "lineitem"),
        columns_url=_text(claims.grades, "lineitems"),
        roster_url=_text(claims.roster, "context_memberships_url"),
        picker=picker,
        framed=_text(claims.launch_presentation, "document_target") in ("iframe", "frame"),
        language=_language(_text(claims.launch_presentation, "locale")),
    )


def _language(locale: str) -> str:
    """English is a site's default, so it says less about a reader than their browser does."""
    found = nearest_language(language_tag(locale))
    return found if found and found != ENGLISH else ""


def _text(claim: Any, name: str) -> str:
    found = claim.get(name) if isinstance(claim, dict) else None
    return (
        found
        if isinstance(found, str) and len(found.encode(errors="replace")) <= MAX_URL_LENGTH
        else ""
    )


def unknown_address(url: str) -> Refused:
    return Refused(
        "invalid",
        _("dojo does not know your course site by the address {address}.").format(
            address=origin_of(url) or url[:100]
        ),
        _("Ask your teacher to add it, under Settings and then Course site."),
    )


def _unsound(reason: str) -> Refused:
    message = _("dojo refused what your course site sent: {reason}")
    return refusal(message.format(reason=reason[:200]))


def _unregistered(issuer: str, client_id: str, deployment_id: str) -> Refused:
    step = _(
        "Show your teacher this: issuer {issuer}, client ID {client}, deployment ID {deployment}"
    )
    return Refused(
        "invalid",
        _("This course site is not registered in dojo."),
        step.format(
            issuer=issuer[:255] or "?",
            client=client_id[:255] or "?",
            deployment=deployment_id[:255] or "?",
        ),
    )
