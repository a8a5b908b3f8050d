"""The settings that a site's administrator is sent."""

import json

from support import Dojo


def test_setup_takes_a_servers_address_and_not_a_pages(tmp_path):
    dojo = Dojo(tmp_path / "home", tmp_path)

    settings = json.loads(dojo("class", "lti", "setup", "example.edu/dojo/", "--json").stdout)
    assert settings["moodle"]["Public keyset"] == "https://example.edu/dojo/lti/keys"
    refused = dojo("class", "lti", "setup", "https://example.edu/c/main/teacher/course-site")
    assert (refused.returncode, "Write it like this" in refused.stderr) == (2, True)
