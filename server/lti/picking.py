"""Deep linking: telling a site which quests a teacher has picked."""

from collections.abc import Sequence
from typing import Any

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from dojo.server.courses.quests import ClassQuest
from dojo.server.errors import Refused
from dojo.server.lti.connections import expect_columns
from dojo.server.lti.launches import QUEST_PARAMETER, Picker
from dojo.server.lti.platforms import Platform
from dojo.server.lti.services import TAG
from dojo.server.lti.tool import signer
from dojo.server.store.scope import Scope


def picked_message(
    scope: Scope, platform: Platform, picker: Picker, quests: Sequence[ClassQuest], launch_url: str
) -> str:
    """The signed answer, which the teacher's browser takes to the site."""
    if not quests or (len(quests) > 1 and not picker.accept_multiple):
        raise Refused("invalid", f"Choose {'a' if picker.accept_multiple else 'one'} quest.")
    registration = signer(scope.db).set_issuer(platform.issuer).set_client_id(platform.client_id)
    settings: Any = {"data": picker.data}
    link = DeepLink(registration, platform.deployment_id, settings)
    message = link.get_message_jwt([_resource(quest, launch_url) for quest in quests])
    with scope.write() as connection:
        expect_columns(connection, scope)
    # The library writes a null where the site sent no `data`.
    return str(link.encode_jwt({name: part for name, part in message.items() if part is not None}))


def odd_points(platform: Platform, quests: Sequence[ClassQuest]) -> list[ClassQuest]:
    """Those that Moodle refuses as it comes. Of several, it leaves them out and says nothing."""
    return [one for one in quests if platform.is_moodle and (one.points % 1 or one.points > 100)]


def _resource(quest: ClassQuest, launch_url: str) -> DeepLinkResource:
    resource = DeepLinkResource().set_title(quest.title).set_url(launch_url)
    if quest.points:
        column = LineItem().set_score_maximum(quest.points).set_label(quest.title)
        resource.set_lineitem(column.set_resource_id(quest.id).set_tag(TAG))
    return resource.set_custom_params({QUEST_PARAMETER: quest.id})
