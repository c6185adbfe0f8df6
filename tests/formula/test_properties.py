from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.legality import assert_legal

SUM = " + ".join(f"a_{n} x^{n}" for n in range(6))
LEAVES = [
    *r"x = + - , . | \| ( ) {} \quad \! \; \\ & ' \sum \sin \dots \mod{m} \pmod{m} \tag{1} \label{a} \eqref{a}".split(),
    *r"\hspace{-9em} \hspace{30em} \rule{0em}{0em} \rule{1em}{40em} \phantom{x} \text{} \not \Huge \tiny \hline \color{red}".split(),
    *(
        SUM,
        r"\text{ several words that go on for long enough to wrap }",
        r"\def\a{b}",
        r"\text{☃}",
        r"\ce{A -> B}",
    ),
]
FORMS = [
    *r"{A B} A^{B} {A}_{B} \frac{A}{B} \sqrt[A]{B} \left(A\right)^{B} \left\{A\right.B \boxed{A}B \underbrace{A}_{B}".replace(
        "{A B}", "{A~B}"
    ).split(),
    *r"\hat{A}B \llap{A}B \smash{A}B \cancel{A}B \bbox[yellow]{A}B \mathop{A}_{B} \mathbf{A}B \substack{A\\B} \text{$A$}B".split(),
    *(
        rf"\begin{{{name}}} A & B \\ B \end{{{name}}}"
        for name in ("aligned", "align", "cases", "pmatrix", "eqnarray")
    ),
    *(rf"\begin{{{name}}} A \\ B \end{{{name}}}" for name in ("gather", "multline", "equation")),
    r"\begin{array}{ll} A & B \\ & A \end{array}",
]
formulas = st.recursive(
    st.lists(st.sampled_from(LEAVES), max_size=4).map(" ".join),
    lambda inner: st.tuples(st.sampled_from(FORMS), inner, inner).map(
        lambda parts: parts[0].translate({ord("A"): f" {parts[1]} ", ord("B"): f" {parts[2]} "})
    ),
    max_leaves=5,
)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
@given(formulas)
def test_any_formula_gives_legal_pictures_or_a_diagnostic(blog, tex):
    page = blog.show(f"```math\n{tex}\n```\n\nAs $`{tex}`$.\n\n## In $`{tex}`$", "--lenient")
    assert_legal(page, blog.site / "post")
    assert blog.run("send", "post", "--rich", "--dry-run").code in (0, 1)
