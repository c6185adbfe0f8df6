"""The picture on a post's preview card."""

from tgpress.model import tree
from tgpress.model.files import Fonts
from tgpress.model.memo import Memo
from tgpress.model.names import digest, media_path


def cover_of(
    post: tree.Post, figures: list[tree.Figure], title: str, site: str, fonts: Fonts, memo: Memo
) -> tree.Picture | tree.Url:
    """The author's choice, else the first picture, else a title card."""
    for source in (post.front.cover, *(figure.source for figure in figures)):
        if isinstance(source, tree.Picture | tree.Url):
            return source
    key = digest("card", title, site, fonts.key)
    if known := memo.recall([key], tree.Picture):
        return known[key]
    from tgpress.media.title_card import SIZE, title_card

    data = title_card(title, site, fonts)
    card = tree.Picture(media_path(data, ".png"), *SIZE)
    memo.remember(key, card, {card.path: data})
    return card
