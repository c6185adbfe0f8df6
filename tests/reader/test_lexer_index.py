import random

import pytest
from pygments.lexers import get_lexer_by_name

from tgpress.reader.lexer_index import indexed

LANGUAGES = """c cpp python pycon rust go java js ts haskell ocaml julia r matlab latex bash console
sql yaml json toml html css diff ruby csharp fortran lean make docker""".split()
PIECES = (
    r"""
#include <x> #if 0 if IF Select def class fn let int return f( ) { } [ ] ; : :: , . = == -> <- <a> </a>
" ' ` ''' \ \n // /* */ # -- % $ ${x} @ 0 0x1F 1e-3 -2.5 x_1 Имя λ ſ >>> - + ! ? & | ~ ^
""".split()
    + [" ", "    ", "\t", "\n", "\n\n"] * 8
)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_tokens_are_those_of_pygments_alone(language):
    plain, ours = get_lexer_by_name(language), indexed(get_lexer_by_name(language))
    chance = random.Random(language)
    for _ in range(40):
        code = "".join(chance.choices(PIECES, k=40)) + "\n"
        assert list(ours.get_tokens_unprocessed(code)) == list(plain.get_tokens_unprocessed(code))
