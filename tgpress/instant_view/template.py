"""The template to paste into Telegram's editor. It is saved once for a domain."""

import re
from typing import Final
from urllib.parse import urlsplit

from tgpress.model.settings import Settings

TEMPLATE_FILE: Final = "instant-view.txt"
EDITOR_URL: Final = "https://instantview.telegram.org/my/"

_RULES: Final = """\
<pic>: //article//img[contains(@class, "inline")]
title: //article/header/h1
body: //article/div[@class="body"]
author: //meta[@name="author"]/@content
published_date: //article/header//time/@data-unix
description: //meta[@property="og:description"]/@content
image_url: //meta[@property="og:image"]/@content
site_name: //meta[@property="og:site_name"]/@content
channel: //meta[@name="telegram:channel"]/@content
@remove: $body//a[@class="back"]
@set_attr(href, @data-iv): $body//a[@data-iv]
@set_attr(href, @data-href): $body//img[@data-href]
@wrap_inner(<reference>): $body/ol[@class="notes"]/li/p[1]
@set_attr(name, ./../../@id): $@
@before(<anchor>, name, @id): $body//*[@id][not(self::li)]
"""


def template(settings: Settings) -> str:
    folder = re.sub(r"[^\w/%-]", lambda sign: "\\" + sign[0], urlsplit(settings.base_url).path)
    return f'~version: "2.1"\n# Written by tgpress\n?path: {folder or "/"}.+\n{_RULES}'
