"""The pieces of Discord's markup that both reading and writing must recognise."""

import re

CUSTOM_EMOJI = re.compile(r"<a?:(?P<name>\w{1,32}):(?P<id>[0-9]{1,20})>", re.ASCII)

_NAME = r"[^\s<>:/]{1,32}+"
COMMAND_MENTION = rf"</{_NAME}(?: {_NAME}){{0,2}}:[0-9]{{1,20}}>"
"""The only tag that may hold spaces."""

TAG = re.compile(
    r"<(?:(?:@[!&]?|#|a?:[A-Za-z0-9_]{1,32}:)[0-9]{1,20}"
    r"|t:-?[0-9]{1,17}(?::[A-Za-z])?"
    rf"|id:[a-z-]{{1,20}}(?::[0-9]{{1,20}})?)>|{COMMAND_MENTION}"
)
"""Whatever Discord draws as one thing: a mention, a custom emoji, a timestamp, a guild link."""
AROUND_TAGS = re.compile(f"({TAG.pattern})")
"""Splits text so that every second part is a tag."""

QUOTE_MARK = r"(?:>>>|>)"
LINE_MARK = r"(?:#{1,3}|-#|[-*]|[0-9]{1,9}\.)"
"""Makes a heading, small print or a list item, when it starts a line and a space follows."""
