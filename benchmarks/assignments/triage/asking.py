"""How a teacher asks without dojo: the SDK's method is a mock, so no request is ever built."""

import os
from unittest.mock import MagicMock, patch

os.environ["OPENAI_API_KEY"] = "unused"


def asked(ticket, said):
    from problem import label

    reply = MagicMock()
    reply.choices[0].message.content = said
    with patch("openai.resources.chat.Completions.create", return_value=reply) as create:
        return label(ticket), create.call_args.kwargs["messages"]
