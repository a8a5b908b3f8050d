"""A course site on loopback. The LTI in it is lti1p3platform's, and the gradebook is ours.

That library takes any score, so the gradebook answers as Canvas's and Moodle's source says.
"""

import logging
import threading
import uuid
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from inspect import isfunction
from urllib.parse import urlencode

from classes import SCALE
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, Response, jsonify, render_template_string, request
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.response import generate_next_link
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService
from werkzeug.serving import make_server

from dojo.server.lti import connections, identities, leases, outbox, platforms, tickets, tool
from dojo.server.lti.claims import Person
from dojo.server.lti.launches import Launch
from dojo.server.people.accounts import issue_token
from dojo.server.store.grade_changes import grades_may_change

VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = (f"{VOCABULARY}membership#{name}" for name in ("Learner", "Instructor"))
ASSISTANT = f"{VOCABULARY}membership/Instructor#TeachingAssistant"
PAGE = 2  # members

POSTING = """<form method="post" action="{{ launch_url }}">
<input type="hidden" name="id_token" value="{{ id_token }}">
<input type="hidden" name="state" value="{{ state }}"><button>Launch</button></form>
<script>document.forms[0].submit()</script>"""


def canvas_error(status, kind, message):
    return {"errors": {"type": kind, "message": message}}, status


@cache
def key_pair(name):
    key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    # As an object, since reading it for each signature would take most of these tests' time.
    return key, public.decode()


@dataclass
class User:
    name: str
    roles: list = field(default_factory=lambda: [LEARNER])
    email: str = field(default_factory=lambda: f"{uuid.uuid4().hex[:8]}@example.edu")
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    status: str = "Active"


class _Registration(Registration):
    def get_kid(self):
        """The library's own reads the private key as text."""
        return self.get_jwks()[0]["kid"]


class _Platform(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **_):
        return self._registration


class _Request(Request):
    def build_metadata(self, sent):
        query = {name: int(text) if name == "page" else text for name, text in sent.args.items()}
        parts = {"method": sent.method, "headers": sent.headers, "form_data": sent.form}
        return parts | {"get_data": query, "json": sent.get_json(force=True, silent=True)}


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return render_template_string(POSTING, **launch_data)


class CourseSite:
    """`kind` says whose rules its gradebook has."""

    def __init__(self, kind="canvas", host="127.0.0.1", issuer=None):
        self.kind, self.client_id, self.deployment_id = kind, uuid.uuid4().hex, "1:sample"
        self.key, self.context, self.tool_keys, self.tool_url = "site", "course-1", None, ""
        self.members, self.columns, self.links, self.picked = [], [], {}, []
        self.grades, self.taken, self.asked, self.answers = {}, [], [], []
        self.on_score = lambda: None
        app = Flask(__name__)
        for view in (self.course, self.auth, self.keys, self.roster, self.items):
            app.get(f"/{view.__name__}")(view)
        for view in (self.token, self.pick):
            app.post(f"/{view.__name__}")(view)
        self.token_path = "mod/lti/token.php" if kind == "moodle" else "token"
        app.post("/mod/lti/token.php")(self.token)
        app.post("/items/<column>/scores")(self.scores)
        app.before_request(self._note)
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://{host}:{self._server.port}"
        self.issuer, self.client = issuer or self.url, app.test_client()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def register_in(self, db, **changes):
        urls = (f"{self.url}/{name}" for name in ("auth", self.token_path, "keys"))
        ids = self.issuer, self.client_id, self.deployment_id
        platform = platforms.Platform(0, *ids, *urls, [self.url], **{"private": True} | changes)
        self.platform = platforms.register(db, platform)
        self.tool_keys = {"keys": tool.signer(db).get_jwks()}
        return self

    def connect_to(self, scope, quest=SCALE):
        """Without a browser, for tests of what follows."""
        self.register_in(scope.db)
        teacher = Person(uuid.uuid4().hex, "teacher", "Sample Teacher", "", "")
        urls = self.column(quest), f"{self.url}/items", f"{self.url}/roster"
        launch = Launch(
            "", self.platform.id, self.context, "Sample", teacher, quest, *urls, None, False
        )
        connections.connect(scope.db, self.platform, launch, issue_token(scope, "link"))
        connections.learn_from(scope, launch)
        return self

    def know(self, scope, *students):
        """Make each of them the site's user whose ID is their name."""
        pairs = [(Person(one.name, "student", one.name, "", ""), one.id) for one in students]
        with scope.write(alone=True) as connection:
            identities.bind(connection, scope, self.platform, pairs)

    def column(self, quest):
        return f"{self.url}/items/{quest}?type_id=7"

    def link(self, user, quest="", *, picks=False, lasts=300, **claims):
        """The address at which the user's launch begins."""
        hint = uuid.uuid4().hex
        self.links[hint] = user, quest, picks, lasts, claims
        login = _Login(None, self._platform())
        login.set_lti_message_hint(hint)
        return login.initiate_login(user.id)

    def page_with(self, framed_url):
        return f"{self.url}/course?{urlencode({'src': framed_url})}"

    def _platform(self):
        private, public = key_pair(self.key)
        ours = _Registration().set_iss(self.issuer).set_client_id(self.client_id)
        ours.set_deployment_id(self.deployment_id).set_oidc_login_url(self.tool_url + "/lti/login")
        ours.set_launch_url(self.tool_url + "/lti/launch")
        ours.set_deeplink_launch_url(self.tool_url + "/lti/launch")
        ours.set_platform_private_key(private).set_platform_public_key(public)
        ours.set_tool_key_set_url(self.tool_url + "/lti/keys").set_tool_key_set(self.tool_keys)
        return _Platform(registration=ours)

    def _note(self):
        """`answers` has pairs of a path's ending and what to answer once in place of the usual."""
        self.asked.append(request.path)
        for planned in self.answers:
            if request.path.endswith(planned[0]):
                self.answers.remove(planned)
                return planned[1]() if isfunction(planned[1]) else planned[1]
        return None

    def course(self):
        frame = '<iframe src="{{ request.args.src }}" width="900" height="640"></iframe>'
        return render_template_string(frame)

    def keys(self):
        return self._platform().get_jwks()

    def auth(self):
        user, quest, picks, lasts, claims = self.links[request.args["lti_message_hint"]]
        launch = _Launch(_Request(request), self._platform()).set_id_token_expiration(lasts)
        launch.set_user_data(user.id, user.roles, user.name, user.email)
        launch.set_launch_context_claim(self.context, context_title=f"Site's {self.context}")
        launch.set_ags(f"{self.url}/items", quest and self.column(quest))
        launch.set_nrps(f"{self.url}/roster")
        if picks:
            launch.set_dl(f"{self.url}/pick", extra_data="sample-data")
        else:
            launch.set_resource_link_claim(f"link-{quest}")
            launch.set_custom_parameters_claim({"dojo_quest": quest})
        launch.set_extra_claims(claims)
        return launch.lti_launch()

    def pick(self):
        self.picked = self._platform().validate_deeplinking_resp(request.form)
        for item in self.picked:
            self.columns.append(
                item["lineItem"] | {"id": self.column(item["lineItem"]["resourceId"])}
            )
        return "Added"

    def token(self):
        return self._platform().get_access_token(request.form)

    def roster(self):
        site = self

        class Members(NamesRoleProvisioningService):
            def get_context_by_id(self):
                return Context(site.context, "", "")

            def get_member_data_page(self, page=1, **_filters):
                chosen = site.members[(page - 1) * PAGE :][:PAGE]
                return {"content": [vars(one) | {"user_id": one.id} for one in chosen]}

        service = Members(_Request(request), self._platform(), f"{self.url}/roster")
        reply = service.handle_resp(service.handle_get_members)
        response, page = jsonify(reply.result), request.args.get("page", 1, int)
        if page * PAGE < len(self.members):
            response.headers["Link"] = generate_next_link(f"{self.url}/roster?page={page + 1}")
        return response, reply.code

    def _gradebook(self):
        site = self

        class Gradebook(AssignmentsGradesService):
            find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None

            def find_lineitems(self):
                return {"content": site.columns, "has_next": False}

            def update_score(self, column, score):
                site.grades[column, score["userId"]] = score
                site.taken.append((column, score["userId"], score.get("scoreGiven")))
                return UpdateScoreStatus.SUCCESS

        return Gradebook(
            _Request(request), self._platform(), f"{self.url}/items", allow_creating_lineitems=False
        )

    def items(self):
        service = self._gradebook()
        reply = service.handle_resp(service.handle_get_lineitems)
        return jsonify(reply.result["content"]), reply.code

    def scores(self, column):
        assert request.args.to_dict() == {"type_id": "7"}
        assert request.content_type == "application/vnd.ims.lis.v1.score+json"
        score = request.get_json(force=True)
        if last := self.grades.get((column, score["userId"])):
            before, now = (datetime.fromisoformat(one["timestamp"]) for one in (last, score))
            if self.kind == "moodle" and int(before.timestamp()) >= int(now.timestamp()):
                return Response(status="409 Refusing score with an earlier timestamp")
            if self.kind == "canvas" and before > now:
                words = f"Provided timestamp of {now} before last updated timestamp of {before}"
                return canvas_error(400, "bad_request", words)
        service = self._gradebook()
        reply = service.handle_resp(service.handle_update_score, line_item_id=column)
        self.on_score()
        return ("" if self.kind == "moodle" else {"resultUrl": request.url}), reply.code


def fill_the_outbox(scope, student):
    """Give a course a row in each of the tables that are about its site. Nothing is sent."""
    with CourseSite() as site:
        site.connect_to(scope).know(scope, student)
    outbox.take_in_changes(leases.take_lease(scope), site.platform)
    tickets.use_once(scope.db, "sample")
    with scope.write() as connection:
        grades_may_change(connection, scope.course_id, [student.id])
